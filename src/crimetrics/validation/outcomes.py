"""A validation against several outcomes: a study of each, and one table of scores by outcomes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from crimetrics.data.column import Column
from crimetrics.data.dataset import Dataset
from crimetrics.data.roles.scales import NO
from crimetrics.data.text import caseless, value_text, with_counts
from crimetrics.errors import InputError
from crimetrics.report.chart import Axis, Chart, Dots
from crimetrics.report.document import Document
from crimetrics.report.labels import Labels
from crimetrics.report.result import Result
from crimetrics.report.table import Field, Table
from crimetrics.report.wording import counted, listed
from crimetrics.validation.answer import main_measure, on_best_score
from crimetrics.validation.inputs import Choices, prepare
from crimetrics.validation.study import Validation, study

MAX_OUTCOMES = 12
SHARED_KEYS = ("tables", "run")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Validations(Result):
    outcomes: dict[str, Validation]

    def numbers(self) -> dict[str, Any]:
        return {
            "outcomes": {
                name: {key: value for key, value in each.to_dict().items() if key not in SHARED_KEYS}
                for name, each in self.outcomes.items()
            }
        }

    def labelled(self, labels: Labels) -> Self:
        outcomes = {labels.of_names(name): each.labelled(labels) for name, each in self.outcomes.items()}
        return replace(self, outcomes=outcomes)

    def describe(self) -> Document:
        documents = {name: each._described for name, each in self.outcomes.items()}
        overview, scores = self._overview(), len(self._first.scores)
        lead = [f"Of the {scores} scores, these come first."] if scores > 1 else []
        charts, tables = [self._chart(overview.title)], [overview]
        # A chart's name becomes a file's, so it takes the outcome's number and not the user's text.
        for place, (name, document) in enumerate(documents.items(), 1):
            charts += [
                replace(each, name=f"{each.name}_{place}", title=f"{name}: {each.title}")
                for each in document.charts
            ]
            tables += [
                replace(each, name=f"{each.name}_{place}", title=f"{name}: {each.title}", headline=False)
                for each in document.tables
            ]
        return replace(
            next(iter(documents.values())),
            answer=[*lead, *(f"For {name}, {on_best_score(each)}" for name, each in self.outcomes.items())],
            basis=" ".join(self._bases(documents)),
            charts=charts,
            tables=tables,
            methods=list(dict.fromkeys(text for each in documents.values() for text in each.methods)),
        )

    @property
    def _first(self) -> Validation:
        return next(iter(self.outcomes.values()))

    @property
    def _measure(self) -> str:
        return "Harrell's C" if self._first.cohort.is_open_ended else "AUC"

    def _overview(self) -> Table:
        return Table(
            "scores_by_outcomes",
            f"{self._measure} of each score for each outcome{self._first.cohort.by_horizon}",
            [Field("score", "Score"), *(Field(f"for_{name}", name, "decimal") for name in self.outcomes)],
            [
                [score, *(main_measure(each, each.scores[score]) for each in self.outcomes.values())]
                for score in self._first.scores
            ],
            "With 95% intervals. Each cell uses the rows that have that score and that outcome.",
            headline=True,
        )

    def _chart(self, title: str) -> Chart:
        series = {
            name: [main_measure(each, found) for found in each.scores.values()]
            for name, each in self.outcomes.items()
        }
        return Chart(
            "scores_by_outcomes", title, [Dots(Axis(self._measure), list(self._first.scores), series, 0.5)]
        )

    def _bases(self, documents: dict[str, Document]) -> Iterator[str]:
        for name, each in self.outcomes.items():
            yield documents[name].basis
            if each.sample and self.sample and (own := each.sample.left_out[len(self.sample.left_out) :]):
                yield f"Left out for {name}: {with_counts(own)}."


def study_each_outcome(dataset: Dataset, choices: Choices) -> Validation | Validations:
    outcomes, times = dataset.many("outcome"), dataset.many("time")
    if len(outcomes) == 1:
        return study(prepare(dataset, choices), choices)
    if len(outcomes) > MAX_OUTCOMES:
        raise InputError(
            f"--outcome names {len(outcomes):,} columns; the limit is {MAX_OUTCOMES}.", "outcome"
        )
    if times and len(times) != len(outcomes):
        raise InputError(
            f"--time names {counted(len(times), 'column')} for {len(outcomes)} outcomes. Each outcome ends "
            "the time at risk at its own moment, so name a time for "
            f"{listed(each.name for each in outcomes)}, in that order.",
            "time",
        )
    studies, events = {}, _events(outcomes, choices.event)
    for place, outcome in enumerate(outcomes):
        own = {**dataset.columns, "outcome": (outcome,), "time": tuple(times[place : place + 1])}
        chosen = replace(choices, event=events[place])
        studies[outcome.name] = study(prepare(replace(dataset, columns=own), chosen), chosen)
    return Validations(outcomes=studies, notes=_notes(studies), sample=dataset.sample)


def _events(outcomes: Sequence[Column], event: object) -> list[object]:
    """--event 2 settles the outcomes that have a 2, and leaves those coded 0 and 1 alone."""
    has_it = [event is not None and bool(each.named(event).any()) for each in outcomes]
    # Whoever counts "no" as the event means that for all of them.
    if not any(has_it) or caseless(value_text(event)) in (*NO, "0"):
        return [event] * len(outcomes)
    return [event if own else None for own in has_it]


def _notes(studies: dict[str, Validation]) -> tuple[str, ...]:
    """Each once, with the outcomes that it is about unless those are all."""
    about: dict[str, list[str]] = {}
    for name, each in studies.items():
        for note in each.notes:
            about.setdefault(note, []).append(name)
    return tuple(
        note if len(names) == len(studies) else f"{listed(names)}: {note}" for note, names in about.items()
    )
