"""Each person's chance of the trait, for `--predictions`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from crimetrics.arrays import Floats
from crimetrics.data.dataset import Dataset
from crimetrics.stats.logistic import expit
from crimetrics.surveys.itemcount.fitted import MOST_SLACK, Fitted


def prediction_rows(dataset: Dataset, fits: Mapping[str, Fitted]) -> pd.DataFrame:
    """In file order, with a set of columns for each item or list. Rows outside a model are empty there."""
    rows, chances = dataset.one("count").rows, {}
    for name, fitted in fits.items():
        place = np.searchsorted(rows, fitted.answers.dataset.one("count").rows)
        for key, values in _chances(fitted).items():
            chances[f"{key}_{name}" if name else key] = column = np.full(len(rows), np.nan)
            column[place] = values[fitted.answers.merged.cells]
    frame: dict[str, object] = {"row": rows}
    for copied in (each for option in ("id", "by", "freq") for each in dataset.many(option)):
        frame[f"{copied.name} (data)" if copied.name in ("row", *chances) else copied.name] = copied.cells()
    return pd.DataFrame(frame | chances)


def _chances(fitted: Fitted) -> dict[str, Floats]:
    """For each pattern: from the covariates alone, with its interval, and given the answers too."""
    trait, terms = fitted.reported(), fitted.answers.pattern_design().matrix.T
    gradients, chance = terms.T @ trait.jacobian, fitted.chances()
    slack = chance * (1 - chance) * np.linalg.norm(gradients @ fitted.diagnosis.flat, axis=1)
    low = high = np.full(len(chance), np.nan)
    if overall := fitted.share(fitted.mean()).ci:
        variances = np.einsum("ij,ij->i", gradients @ fitted.covariance, gradients)
        margin = fitted.answers.sampling.critical * np.sqrt(np.maximum(variances, 0))
        low = expit(trait.values @ terms - margin) * (overall[0] > 0)
        high = np.maximum(expit(trait.values @ terms + margin), overall[1] == 1)
    posterior = fitted.likelihood.posterior(fitted.top.parameters)
    found = {"chance": chance, "chance_low": low, "chance_high": high, "posterior": posterior}
    return {key: np.where(slack > MOST_SLACK, np.nan, values) for key, values in found.items()}
