"""The methods section of a comparison."""

from crimetrics.comparison.findings import Findings
from crimetrics.comparison.grids import STACK
from crimetrics.comparison.selection import NEARLY_EQUAL, NOTABLE_AUC
from crimetrics.data.encoding import FEWEST_ROWS
from crimetrics.learners.rectified import NETWORKS
from crimetrics.report.wording import counted, listed

SURVIVAL_METHODS = {
    ("cox",): "Cox regression used Efron's method for ties.",
    ("weibull", "lognormal", "loglogistic"): "Accelerated failure time models ({}) were fitted by maximum "
    "likelihood, with any time of 0 set to half the least other time.",
    ("cure",): "The split-population model (Schmidt and Witte, 1989) multiplied a logistic chance of ever "
    "having the event by a lognormal time, with a ridge penalty.",
    ("logistic", "gam", "gbm", "nnet"): "Discrete-time models ({}) learned the hazard from a row for each "
    "person and period at risk.",
    ("forest",): "The survival forest was grown on log-rank scores, with a life table in each leaf.",
}


def methods(result: Findings) -> list[str]:
    parts = _design, _encoding, _models, _over_time, _tuning, _choice, _figures
    paragraphs = (each(result) for each in parts)
    return [" ".join(filter(None, sentences)) for sentences in paragraphs if sentences]


def _design(result: Findings) -> list[str]:
    used = result.procedure
    if used.site:
        split = (
            "In internal–external cross-validation (Royston et al., 2004), each value of "
            f"{result.cohort.names.site} in turn gave the test rows. The training rows were those of the "
            "other sites, less any of a person who was tested."
        )
    elif used.by_condition:
        split = (
            f"The {result.tested.n:,} rows with {used.split} were the test rows, and the other "
            f"{result.n_train:,} the training rows."
        )
    elif used.splits > 1:
        repeats = used.splits // (used.folds + 1)
        over = f", {repeats} times over" if repeats > 1 else ""
        split = (
            f"The rows were divided at random into {used.folds + 1} parts with balanced outcomes"
            f"{over}. Each part in turn was the test set, and the "
            "others were the training rows."
        )
    else:
        how = f"by the column {used.split}" if used.split else "at random, with balanced outcomes,"
        split = (
            f"The rows were split {how} into {result.n_train:,} training and {result.tested.n:,} test rows."
        )
    return [
        f"Following Tollenaar and van der Heijden ({2019 if result.lineup.timed else 2013}), we assessed "
        f"{counted(len(result.models), 'model')} for predicting {result.cohort.names.outcome}: "
        f"{listed((result.named(name) for name in result.models), most=20)}.",
        split,
    ]


def _encoding(result: Findings) -> list[str]:
    gaps = any(each.missing for each in result.predictors)
    return [
        f"The {counted(len(result.predictors), 'predictor')} gave "
        f"{counted(result.procedure.encoded_columns, 'standardised column')}, with ordered text as numbers "
        "and categories as indicators.",
        f"A missing value was replaced by the mean, and flagged if at least {FEWEST_ROWS} rows lacked it."
        if gaps
        else "",
        "All this was learned anew from the rows of each fit. The outcome classes were not rebalanced.",
    ]


def _models(result: Findings) -> list[str]:
    """What a reader could not tell from a model's name."""
    sentences = []
    if "nnet" in result.models:
        setting = result.models["nnet"].params
        units = counted(setting["hidden"], f"{setting.get('units', 'logistic')} hidden unit")
        sentences.append(
            f"The neural network averaged the logits of {NETWORKS} networks, each with {units}. They read "
            "the columns' normal scores, and were fitted by Adam (Kingma and Ba, 2015) with ridge and lasso "
            "penalties."
            if setting.get("units") == "rectified"
            else f"The neural network had {units}, and weight decay."
        )
    if "forest" in result.models:
        sentences.append(
            "Each tree of the forest grew on a random half of the rows (Friedman and Hall, 2007)."
        )
    return sentences


def _over_time(result: Findings) -> list[str]:
    if not result.lineup.timed:
        return []
    used = {
        text: [name for name in names if name in result.models] for names, text in SURVIVAL_METHODS.items()
    }
    return [
        *(text.format(listed(result.named(each) for each in names)) for text, names in used.items() if names),
        "Each model was fitted once for the event and once for the competing event, and the two hazards were "
        "combined into a cumulative incidence (Aalen and Johansen, 1978)."
        if result.cohort.names.competing
        else "",
        "In tuning and choosing, the Brier score was weighted for censoring (Graf et al., 1999) and averaged "
        "over the horizons.",
    ]


def _tuning(result: Findings) -> list[str]:
    settings = counted(sum(model.settings_tried for model in result.models.values()), "setting")
    if result.procedure.protocol == "paper":
        return [
            f"As in that study, all {settings} were fitted to the training rows. Each model's setting, its "
            "Platt calibration (a logistic regression on the risk, or on the margin) and the choice between "
            "raw and calibrated risks were then taken from the test rows, by SAR. The test figures are "
            "therefore optimistic.",
            "The stack's non-negative weights were fitted to the test rows too."
            if STACK in result.models
            else "",
        ]
    margins = ", or where a model gives only margins."
    timed = (
        "; for Cox's and the parametric models, only by more than 1.96 standard errors. Each horizon had its "
        "own calibration, and no risk was left below an earlier horizon's."
    )
    return [
        f"Of {settings} in all, each model took the one with the lowest Brier score after calibration, in "
        f"{result.procedure.folds}-fold cross-validation within the training rows. Platt calibration, a "
        "logistic regression on the logit or margin, was fitted to the out-of-fold scores. It was kept "
        f"where it lowered the cross-validated Brier score{timed if result.lineup.timed else margins}",
        "The stack's non-negative weights were fitted to the out-of-fold risks."
        if STACK in result.models
        else "",
        "Each model was then refitted to the training rows and scored once on the test rows.",
    ]


def _choice(result: Findings) -> list[str]:
    if result.procedure.protocol == "paper":
        best = "the highest SAR on the test rows"
    elif result.procedure.splits > 1:
        best = "the lowest Brier score over the splits, so its own figures are slightly optimistic"
    else:
        best = "the lowest cross-validated Brier score in the training rows"
    order = ", ".join(result.named(name) for name in result.lineup.by_transparency if name in result.models)
    return [
        f"The best model has {best}. The recommended one is the first, in the order {order}, whose Brier "
        "score on the same rows is not reliably higher (a paired one-sided test at 2.5%, divided by the "
        f"number of other models for a difference of under {NEARLY_EQUAL:.0%}).",
        f"A model was passed over because its AUC was reliably lower than the best's, by over {NOTABLE_AUC}."
        if any(model.ranks_worse for model in result.models.values())
        else "",
        f"Models count as equally good if they pass that test or come within {NEARLY_EQUAL:.0%} of the "
        "best's Brier score."
        if result.spread
        else "",
    ]


def _figures(result: Findings) -> list[str]:
    return [
        "AUC intervals are those of DeLong et al. (1988) on the logit scale, and differences are paired.",
        "AUCs were averaged over the splits, never pooled, and the variances of AUCs and Brier scores "
        "include the covariance between splits, estimated from the inner folds' fits."
        if result.procedure.splits > 1
        else "",
        "Importance is the rise in the recommended model's Brier score when one predictor is shuffled among "
        "test rows (a sample of them, where there are many)."
        if result.importance
        else "",
        "Nonlinearity was tested in the training rows by chi-squared tests of a piecewise linear term added "
        "to the logistic regression, the clearest first, at 1% for all predictors together."
        if result.shapes
        else "",
    ]
