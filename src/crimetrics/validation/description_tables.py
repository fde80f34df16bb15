"""The tables that describe the sample."""

from crimetrics.evaluation.presentation.view import SCORE, Record, table
from crimetrics.report.table import Cell, Field, Table
from crimetrics.validation.description import ByOutcome
from crimetrics.validation.findings import Findings

WHO = Field("who", "People")
COHENS_D = Field("cohens_d", "Cohen's d", "decimal", 2)
SPREAD = [
    Field("mean", "Mean", "decimal", 2),
    Field("sd", "SD", "decimal", 2),
    Field("lowest", "Lowest", "decimal", 2),
    Field("highest", "Highest", "decimal", 2),
]
MOST_IN_MATRIX = 10
POOLED_ENDS = "Where few people share an outcome's lowest or highest value, it is given as a range."


def scores_by_outcome(result: Findings) -> Table:
    notes = [
        "Cohen's d is the gap between the two outcomes' means, in pooled standard deviations.",
        POOLED_ENDS,
    ]
    for name, found in result.scores.items():
        if found.protective:
            notes.append(
                f"For {name}, which is protective, d is above 0 if those with the event scored lower."
            )
        if found.words:
            steps = ", ".join(f"{found.sign * value:zg} = {word}" for value, word in found.words.items())
            notes.append(f"{name} counts as {steps}.")
    if result.cohort.censored:
        notes.append("People who left follow-up early have neither outcome; the means allow for them.")
    return table(
        "scores_by_outcome",
        f"The scores by outcome{result.cohort.by_horizon}",
        [SCORE, WHO, "n", *SPREAD, COHENS_D],
        ({"score": name, **row} for name, each in result.descriptions.items() for row in _records(each)),
        " ".join(notes),
    )


def correlations(result: Findings) -> Table:
    title, note = "Correlations between the scores", "Pearson's r, on the rows that have both scores."
    names, r = list(result.scores), {(each.a, each.b): each.r for each in result.correlations}
    if len(names) > MOST_IN_MATRIX:
        columns: list[str | Field] = [
            Field("a", "Score"),
            Field("b", "With"),
            "n",
            Field("r", "r", "decimal", 2),
        ]
        return table("correlations", title, columns, map(vars, result.correlations), note)
    fields = [SCORE, *(Field(f"r_{name}", name, "decimal", 2) for name in names[:-1])]
    rows: list[list[Cell]] = [
        [name, *(r.get((other, name), "") for other in names[:-1])] for name in names[1:]
    ]
    return Table("correlations", title, fields, rows, note)


def follow_up(result: Findings) -> Table:
    found, names = result.follow_up, result.cohort.names
    note = f"An event ends the time at risk. Here it counts whenever it came. {POOLED_ENDS}"
    if found and found.median is not None:
        length = names.duration(round(found.median, 1))
        note = f"The median follow-up, by reverse Kaplan–Meier, was {length}. {note}"
    records = _records(found.time_at_risk) if found else []
    return table("length_of_follow_up", f"Time at risk ({names.time})", [WHO, "n", *SPREAD], records, note)


def _records(found: ByOutcome) -> list[Record]:
    return [
        {"who": "All", **vars(found.everyone), "cohens_d": found.cohens_d or ""},
        {"who": "With the event", **vars(found.with_event)},
        {"who": "Without", **vars(found.without_event)},
    ]
