"""A simulated data set, with its truth and the command to try on it."""

import math
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from crimetrics.arrays import Floats
from crimetrics.errors import InputError
from crimetrics.report.call import command_line
from crimetrics.report.document import Document
from crimetrics.report.result import Result
from crimetrics.report.wording import counted, listed, number
from crimetrics.simulation import censored, checklist, cohorts, list_experiment, records

USUAL_ROWS = {"general": 159_298, "violent": 25_041, "sexual": 1_332, "checklist": 404, "list": 2_400}
USUAL_ROWS |= {"censored": 5_000, "competing": 5_000, "records": 20_000}
MOST_PEOPLE_WITH_RECORDS = 2_000_000


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Simulated(Result):
    kind: str
    rows: pd.DataFrame
    chance: Floats
    """Each row's true chance of the event, or of the sensitive trait."""
    truth: dict[str, Any]
    story: str
    example: str
    """A command line, with FILE and PEOPLE for the files' names."""
    file: str | None
    risks: dict[Any, Floats] = field(default_factory=dict)
    """Each person's true risk: under unequal follow-up by horizon, and for records by type of offence."""
    people: pd.DataFrame | None = None
    """The people to whom records belong. `chance` and `risks` are then in their order."""
    people_file: str | None = None

    def numbers(self) -> dict[str, Any]:
        n, columns = len(self.rows), list(self.rows.columns)
        return {"simulated": True, "kind": self.kind, "n": n, "columns": columns, "truth": self.truth}

    def describe(self) -> Document:
        made = counted(len(self.rows), "simulated row")
        where = f"are in {self.file}" if self.file else "were made; --to FILE writes them"
        files = {"FILE": self.file, "PEOPLE": self.people_file}
        example = command_line(["crimetrics", *(files.get(word) or word for word in self.example.split())])
        columns = listed(self.rows.columns, most=30)
        if self.people is not None:
            where += (
                f", and their {len(self.people):,} people in {self.people_file}" if self.people_file else ""
            )
            columns += f"; for the people, {listed(self.people.columns, most=30)}"
        return Document(
            "Simulated data",
            [f"{made} {where}. They describe no real person.", self.story],
            f"Columns: {columns}. Try: `{example}`",
        )


def simulated(kind: str, rows: int | None, seed: int, file: str | None, people_file: str | None) -> Simulated:
    size = rows or USUAL_ROWS[kind]
    if kind == "records":
        return _records(size, seed, file, people_file)
    if kind in ("censored", "competing"):
        return _censored(kind, size, seed, file)
    truth: dict[str, Any]
    if kind == "list":
        draw = list_experiment.list_experiment(size, seed)
        truth = {"prevalence": list_experiment.PREVALENCE, "coefficients": list_experiment.TRAIT}
        story = f"The sensitive trait's true prevalence is {number(truth['prevalence'], 'percent')}."
        example = (
            f"itemcount FILE --count count --treat treat --control-items {list_experiment.CONTROL_ITEMS}"
        )
    elif kind == "checklist":
        draw = checklist.checklist(size, seed)
        truth = {"base_rate": checklist.BASE_RATE, "auc": checklist.AUC}
        story = _story("gives all items the same weight", **truth)
        example = "weigh FILE --outcome y --items H1:H10"
    else:
        draw = cohorts.cohort(kind, size, seed)
        truth = {"base_rate": cohorts.COHORTS[kind].base_rate, "auc": cohorts.COHORTS[kind].auc}
        story = _story("is a logistic regression", **truth)
        example = "compare FILE --outcome y --predictors sex:drug_offences --split part"
    return Simulated(
        kind=kind, rows=draw.rows, chance=draw.chance, truth=truth, story=story, example=example, file=file
    )


def _censored(kind: str, size: int, seed: int, file: str | None) -> Simulated:
    deaths = kind == "competing"
    draw = censored.censored(size, seed, deaths)
    means = {months: float(risk.mean()) for months, risk in draw.risks.items()}
    risks = listed(f"{risk:.1%} by {months} months" for months, risk in means.items())
    story = f"The true model has proportional hazards, and these people's mean risk is {risks}."
    example = f"validate FILE --outcome y --score total --time months --horizon {censored.HORIZONS[-1]}"
    return Simulated(
        kind=kind,
        rows=draw.rows,
        chance=draw.risks[censored.HORIZONS[-1]],
        risks=draw.risks,
        truth={"risk": means, "log_hazard_ratios": censored.LOG_HAZARD_RATIOS},
        story=story + (" In y, 1 is reoffending and 2 is death." if deaths else ""),
        example=example + (" --competing 2" if deaths else ""),
        file=file,
    )


def _records(size: int, seed: int, file: str | None, people_file: str | None) -> Simulated:
    if size > MOST_PEOPLE_WITH_RECORDS:
        raise InputError(f"For records, --rows must be at most {MOST_PEOPLE_WITH_RECORDS:,} people.", "rows")
    draw = records.records(size, seed)
    means = {name: float(risk.mean()) for name, risk in draw.risks.items()}
    fall = -math.expm1(records.LOG_RATE_RATIOS["years_since_2014"])
    return Simulated(
        kind="records",
        rows=draw.records,
        people=draw.people,
        chance=draw.risks["any"],
        risks=draw.risks,
        truth={
            "risk": means,
            "log_rate_ratios": records.LOG_RATE_RATIOS,
            "regions": {name: effect for name, (_, effect) in records.REGIONS.items()},
            "until": str(records.UNTIL),
        },
        story=(
            f"The true risk within two years of release is {means['any']:.1%} for any offence, "
            f"{means['violent']:.1%} for a violent and {means['sexual']:.1%} for a sexual one. The rate of "
            f"offending differs by region, and falls by {fall:.0%} with each year of release. The records "
            f"hold the convictions up to {records.UNTIL}, each within 12 months of its offence."
        ),
        example=(
            "history FILE --people PEOPLE --id id --offence offence --convicted convicted --at released "
            "--born born --type type --to history.csv"
        ),
        file=file,
        people_file=people_file,
    )


def _story(model: str, base_rate: float, auc: float) -> str:
    return f"The true model {model}, with a base rate of {base_rate:.1%} and an AUC of {auc:.3f}."
