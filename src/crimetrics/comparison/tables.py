"""A comparison's tables."""

from dataclasses import replace
from itertools import starmap

from crimetrics.comparison.assessment import ModelFigures
from crimetrics.comparison.card_presentation import card_tables
from crimetrics.comparison.criteria import Criteria
from crimetrics.comparison.findings import Findings
from crimetrics.comparison.shapes import LEVEL
from crimetrics.comparison.verdict import deciding_rows
from crimetrics.data.encoding import Input
from crimetrics.evaluation.presentation import follow_up, groups, sites
from crimetrics.evaluation.presentation import tables as shared
from crimetrics.evaluation.presentation.coefficients import coefficient_table, ratio_name
from crimetrics.evaluation.presentation.sentences import brier_name
from crimetrics.evaluation.presentation.view import Record, View, field_of, table
from crimetrics.learners.settings import Setting
from crimetrics.report.table import Cell, Field, Table
from crimetrics.report.wording import counted, listed

MODEL, PREDICTOR = Field("model", "Model"), Field("predictor", "Predictor")
CRITERIA = (
    field_of("auc"),
    Field("rmse", "RMSE", "decimal"),
    Field("acc", "Acc. at 0.5", "decimal"),
    Field("acc_base_rate", "Acc. at base rate", "decimal"),
    Field("sar", "SAR", "decimal"),
)


def tables(result: Findings, view: View) -> list[Table]:
    if result.lineup.timed:
        all_models = replace(view, evaluations=[model.evaluation for model in result.models.values()])
        first = [_models_over_time(result), shared.horizons(all_models)]
        calibration = shared.calibration(view)
    else:
        changes = {name: _brier_gap(model) for name, model in result.models.items()}
        first = [_models(result)]
        calibration = shared.calibration(
            view, extra={Field("vs_logistic", "Brier less logistic's", "signed", 4): changes}
        )
    every = [
        *first,
        *card_tables(result),
        *sites.tables(view),
        _choice(result),
        _raw_and_calibrated(result, view),
        calibration,
        shared.at_cutoff(view, note="The cut-off is the base rate of the training rows."),
        *groups.tables(view),
        shared.bands(view),
        *follow_up.tables(view),
        shared.net_benefit(view),
        shared.cutoffs(view),
        _spread(result),
        _coefficients(result),
        _shapes(result),
        _predictors(result),
    ]
    return [_with_full_names(table, result) for table in every if table.rows]


def _with_full_names(shown: Table, result: Findings) -> Table:
    """Readers get the models' full names. The records keep the short ones."""
    names = result.full_names | {"constant": "Constant"}
    fields = [
        replace(field, words=names)
        if field == MODEL
        else replace(field, heading=names.get(field.heading, field.heading))
        for field in shown.fields
    ]
    return replace(shown, fields=fields)


def title(each: Input) -> str:
    return f"{each.name}: {each.label}" if each.label and each.label != each.name else each.name


def _criteria(figures: Criteria) -> list[Cell]:
    return [figures.auc, figures.rmse, figures.acc, figures.acc_base_rate, figures.sar]


def _models(result: Findings) -> Table:
    rows: list[list[Cell]] = [
        [name, *_criteria(model.final), model.vs_reference.auc.as_estimate() if model.vs_reference else ""]
        for name, model in result.models.items()
    ]
    rows.append(["constant", *_criteria(result.constant), ""])
    fields = [MODEL, *CRITERIA, Field("vs_logistic", "AUC less logistic's", "signed")]
    shown = slice(None if result.lineup.reference in result.models and len(result.models) > 1 else -1)
    return Table(
        "models",
        "How well each model predicts on the test rows, in order of SAR",
        fields[shown],
        [row[shown] for row in rows],
        "AUC: how often a person with the event gets a higher risk than one without. RMSE: the typical error "
        "of a risk. Acc.: the share classified correctly at that cut-off. SAR = (AUC + accuracy at 0.5 + 1 − "
        "RMSE) / 3. The constant model gives everyone the base rate. The top row may lead by luck alone, so "
        "it need not be the recommended model.",
        headline=True,
    )


def _brier_gap(model: ModelFigures) -> Cell:
    return model.vs_reference.brier if model.vs_reference else ""


def _models_over_time(result: Findings) -> Table:
    def record(name: str, model: ModelFigures) -> Record:
        found = model.evaluation
        areas = {f"auc_{horizon:g}": each["auc"].estimate for horizon, each in found.horizons.items()}
        briers = {"mean_brier": model.mean_brier.estimate, "vs_cox": _brier_gap(model)}
        return {"model": name, "c_index": found.overall["c_index"].estimate, **briers, **areas}

    return table(
        "models",
        f"How well each model predicts on the test rows, in order of {brier_name(result.cohort)}",
        [
            MODEL,
            Field("mean_brier", "Brier score", "decimal", 4),
            Field("vs_cox", "Less Cox's", "signed", 4),
            "c_index",
            *(
                Field(f"auc_{each:g}", f"AUC at {result.cohort.names.duration(each)}", "decimal")
                for each in result.cohort.horizons
            ),
        ],
        [*starmap(record, result.models.items()), {"model": "constant", "mean_brier": result.constant_brier}],
        "Brier score: the mean squared error of the risks, allowing for censoring and averaged over the "
        "horizons; lower is better. Harrell's C: how often the one of two people who has the event sooner "
        "gets the higher risk. AUC: how often a person with the event by that time gets a higher risk than "
        "one without. The constant model gives everyone the base rate. The top row may lead by luck alone, "
        "so it need not be the recommended model.",
        headline=True,
    )


def _setting(setting: Setting, result: Findings) -> str:
    members = [(result.full_names[name], weight) for name, weight in setting.get("weights", {}).items()]
    pairs = members or setting.items()
    return ", ".join(
        f"{key.replace('_', ' ')} {format(value, '.3g') if isinstance(value, float) else value}"
        for key, value in pairs
    )


def _choice(result: Findings) -> Table:
    def verdict(name: str, model: ModelFigures) -> str:
        marks = [
            mark
            for mark, holder in (("best", result.best), ("recommended", result.recommended))
            if holder == name
        ]
        if model.ranks_worse:
            return "not reliably higher, but a lower AUC"
        return ", ".join(marks) or ("reliably higher" if model.reliably_worse else "not reliably higher")

    settings = " The settings are those chosen for all rows." if result.procedure.splits > 1 else ""
    return Table(
        "choice",
        "How the models were tuned and chosen",
        [
            MODEL,
            Field("setting", "Setting"),
            field_of("brier"),
            Field("verdict", "Against the best's"),
        ],
        [
            [
                name,
                _setting(model.params, result),
                model.selection_brier,
                verdict(name, model),
            ]
            for name, model in sorted(result.models.items(), key=lambda item: item[1].selection_brier)
        ],
        f"The Brier score is the mean squared error of the risks, so lower is better. It is "
        f"{'averaged over the horizons and ' if result.cohort.horizons[1:] else ''}measured "
        f"{deciding_rows(result)}. The verdicts rest on it alone, and allow for the number of "
        f"models.{settings}",
    )


def _raw_and_calibrated(result: Findings, view: View) -> Table:
    rows: list[list[Cell]] = []
    for name, model in result.models.items():
        if model.gives_risks:
            rows.append([name, "raw", not model.uses_calibration, *_criteria(model.raw)])
        rows.append([name, "calibrated", model.uses_calibration, *_criteria(model.calibrated)])
    each_split = " Each split made its own choice; the one shown is for all rows."
    return Table(
        "raw_and_calibrated",
        f"Raw and calibrated risks{view.when}",
        [MODEL, Field("risks", "Risks"), Field("final", "Final"), *CRITERIA],
        rows,
        (
            "Calibration rescales the risks of each horizon apart."
            if result.lineup.timed
            else "A model without a raw row gives only margins, which calibration turns into risks."
        )
        + (each_split if result.procedure.splits > 1 else ""),
    )


def _spread(result: Findings) -> Table:
    spread, rows = result.spread, []
    models = listed((result.named(name) for name in (spread.models if spread else ())), most=15)
    if spread:
        rows = [
            ("Highest risk less lowest, for the median person", spread.median),
            ("The same, at the 90th percentile", spread.ninetieth_percentile),
            ("People put on both sides of the base rate", spread.disagree_at_base_rate),
            ("People put on both sides of 50%", spread.disagree_at_half),
        ]
    return Table(
        "spread",
        "One person's risk across equally good models",
        [Field("measure", "Measure"), Field("value", "Value", "percent")],
        rows,
        f"The models: {models}. Equal performance over everyone does not mean equal risks for one person.",
    )


def _coefficients(result: Findings) -> Table:
    timed = result.lineup.timed
    note = (
        "It is refitted on all rows, before any recalibration. A gap was filled with the mean, which suits "
        "prediction but can bias a ratio. A dash marks a term that sets too few people apart to be shown."
    )
    title = f"{ratio_name(timed)}s of the {'Cox' if timed else 'logistic'} model"
    return coefficient_table("coefficients", title, result.coefficients, timed=timed, note=note)


def _shapes(result: Findings) -> Table:
    return Table(
        "shapes",
        "Which effects are not straight lines",
        [PREDICTOR, Field("p", "p for nonlinearity", "p"), Field("transform", "Term to try")],
        [
            [shape.input.name, shape.p, shape.transform or ""]
            for shape in sorted(result.shapes, key=lambda shape: (not shape.transform, shape.p))
        ],
        f"A term is suggested where p is below {LEVEL / max(len(result.shapes), 1):.2g}, which allows for "
        "the number of predictors tested. Add it to --predictors after a comma.",
    )


def _read_as(each: Input) -> str:
    if each.kind == "ordered":
        return "ordered: " + " < ".join(
            each.levels if len(each.levels) < 5 else [*each.levels[:2], "…", each.levels[-1]]
        )
    return counted(len(each.levels), "category", "categories") if each.kind == "category" else "number"


def _predictors(result: Findings) -> Table:
    rises: list[Cell] = [*result.importance] or [None] * len(result.predictors)
    importance = Field("importance", "Importance", "signed", 4)
    return Table(
        "predictors",
        "The predictors",
        [PREDICTOR, Field("read_as", "Read as"), Field("missing", "Missing", "count"), importance],
        [
            [title(each.input), _read_as(each.input), each.missing, rise]
            for each, rise in zip(result.predictors, rises, strict=True)
        ],
        "Numbers that only name categories, such as district codes, belong in the formula as C(name).",
    )
