"""The scikit-learn estimator around a fitted rule.

It follows scikit-learn's protocol without inheriting from it. That library takes a second to import in every
process, so only the methods that its users call load it.
"""

import inspect
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crimetrics.arrays import Bools, Floats
from crimetrics.scoring.calibrated import Calibrated, calibrate
from crimetrics.scoring.rule import Rule
from crimetrics.stats.logistic import expit

if TYPE_CHECKING:
    from sklearn.utils import Tags


class RuleClassifier(ABC):
    """A two-class estimator that predicts through `rule_`, the plain arrays that a model file holds."""

    gives_logit: ClassVar[bool] = True
    """Whether the rule's score is the logit of a risk. Points and margins are calibrated after fitting."""

    @abstractmethod
    def fit_rule(self, columns: Floats, event: Bools) -> Rule: ...

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        from sklearn.utils.multiclass import check_classification_targets, type_of_target
        from sklearn.utils.validation import validate_data

        columns, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        if (target := type_of_target(labels)) != "binary":
            raise ValueError(f"Only binary classification is supported. The type of the target is {target}.")
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise ValueError("The outcome has only one class.")
        event = labels == self.classes_[1]
        rule = self.fit_rule(columns, event)
        if self.gives_logit:
            self.rule_ = Calibrated(rule)
        else:
            self.rule_ = calibrate(rule, self.calibration_scores(rule, columns, event), event)
        return self

    def calibration_scores(self, rule: Rule, columns: Floats, event: Bools) -> Floats:
        """The training rows' scores. A model that can memorise its rows must hold them out instead."""
        return rule.score(columns)

    def decision_function(self, X: ArrayLike) -> Floats:
        """The logit of the risk."""
        from sklearn.utils.validation import check_is_fitted, validate_data

        check_is_fitted(self)
        return self.rule_.score(validate_data(self, X, dtype=np.float64, reset=False))

    def predict_proba(self, X: ArrayLike) -> Floats:
        risk = expit(self.decision_function(X))
        return np.column_stack([1 - risk, risk])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        from sklearn.metrics import accuracy_score

        return accuracy_score(y, self.predict(X), sample_weight=sample_weight)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params():
            raise ValueError(f"{self} has no parameter {min(unknown)!r}.")
        vars(self).update(params)
        return self

    def get_metadata_routing(self) -> Any:
        """Where routing is switched on, a pipeline cannot score without this."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(type(self).__name__)
        request.score.add_request(param="sample_weight", alias=None)
        return request

    def __repr__(self) -> str:
        params = ", ".join(f"{key}={value!r}" for key, value in self.get_params().items())
        return f"{type(self).__name__}({params})"

    def __sklearn_tags__(self) -> "Tags":
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags(
            "classifier", TargetTags(required=True), classifier_tags=ClassifierTags(multi_class=False)
        )
