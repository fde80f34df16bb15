"""Predictors from what each person's record held before their index date."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools, Floats
from crimetrics.data.provenance import HISTORY_RULES, Provenance
from crimetrics.data.roles.dates import Dates
from crimetrics.records.careers import Careers, Past, whole
from crimetrics.records.kinds import KindSpec, find_kinds
from crimetrics.records.overlap import refuse_earlier_outcomes
from crimetrics.records.reading import INDEX_DATE, Linkage, Records
from crimetrics.records.releases import Releases, find_releases, rows_counted
from crimetrics.records.rows import one_row_each, with_columns
from crimetrics.records.timeline import on_line
from crimetrics.report.call import command_line
from crimetrics.report.document import Document
from crimetrics.report.result import Result
from crimetrics.report.table import Field, Table
from crimetrics.report.wording import counted, number

PREFIXES = {"type": "priors", "disposal": "disposals"}
OLDEST = 120


@dataclass(frozen=True)
class Rules:
    kinds: Mapping[str, KindSpec]
    """The kinds that the user wants, by the option that names their column."""
    once_a_day: bool = False
    without_index: bool = False


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class History(Result):
    rows: pd.DataFrame
    """One for each person and index date. Neither the report nor the JSON holds them."""
    predictors: tuple[str, ...]
    rules: Rules
    by_conviction: bool
    people: int
    id: str
    index: str
    linkage: Linkage | None
    file: str | None

    def numbers(self) -> dict[str, Any]:
        return {
            "n": len(self.rows),
            "people": self.people,
            "with_priors": int((self.rows["priors"] > 0).sum()),
            "predictors": self.predictors,
            **(self.linkage.numbers() if self.linkage else {}),
        }

    def describe(self) -> Document:
        priors, noun = self.rows["priors"].dropna(), "conviction" if self.by_conviction else "offence"
        dates = f", at {len(self.rows):,} index dates" if len(self.rows) > self.people else ""
        people = counted(self.people, "person", "people")
        answer = [
            f"{len(self.predictors)} predictors were made for {people}{dates}.",
            f"{number((priors > 0).mean(), 'percent')} had an earlier {noun}, and the mean number was "
            f"{number(priors.mean(), digits=1)}.",
        ]
        fields = [
            Field("predictor", "Predictor"),
            Field("mean", "Mean", "decimal", 2),
            Field("empty", "Empty", "count"),
        ]
        columns = ((name, self.rows[name]) for name in self.predictors)
        means = [
            (name, each.mean() if each.count() else None, int(each.isna().sum())) for name, each in columns
        ]
        table = Table("predictors", "The predictors", fields, means, headline=True)
        return Document(
            "Criminal history", answer, self._basis(), tables=[table], methods=[self._methods(noun)]
        )

    def _basis(self) -> str:
        if not self.file:
            return "Nothing was written; --to FILE writes the rows."
        if Provenance.of(self.rows.columns).is_followed_up:
            span = f"{self.predictors[0]}:{self.predictors[-1]}"
            step = f"Next: `crimetrics compare … --predictors {span}` models the outcome."
        else:
            options = command_line(["--people", self.file, "--id", self.id, "--release", self.index])
            step = f"Next: `crimetrics followup … {options}` adds outcomes, or score gives new people a risk."
        return f"Their rows are in {self.file}. {step}"

    def _methods(self, noun: str) -> str:
        same_day = "once" if self.rules.once_a_day else "separately"
        index = f" The latest day's {noun}s were taken as the index case and left out."
        return (
            f"Predictors were derived from the {noun}s dated before each person's index date. Several on one "
            f"day counted {same_day}.{index if self.rules.without_index else ''} Career length ran from the "
            f"first {noun} to the index date, and density was the number of {noun}s divided by that length "
            f"in years plus one. With no earlier {noun}, career length was 0."
        )


def take_history(records: Records, rules: Rules, file: str | None) -> History:
    roster, offences = records.roster, records.offences
    releases = find_releases(roster, each_release=True)
    undated = np.isnat(releases.dates)
    if undated.all():
        raise roster.dataset.one("release").error("it holds no date. Name the column of index dates in --at.")
    refuse_earlier_outcomes(roster)
    # Until its conviction, an offence was not on the record that an assessor could see.
    dates = offences.dates if offences.convicted is None else offences.convicted
    counts = offences.counted & ~np.isnat(dates)
    points = on_line(offences.people, dates)

    past = Past.before(releases.people, releases.dates, rules.once_a_day)
    line = past.line(points[counts])
    if rules.without_index:
        # The index case is the latest of any kind, whichever offences are counted.
        past = past.without_last_day(line if offences.counted.all() else past.line(points[~np.isnat(dates)]))
    careers = Careers.of(releases.people, releases.dates, past, line)
    columns, notes = {"priors": whole(careers.priors, undated)}, []
    counting = _in_brief(records, rules)
    for option, prefix in PREFIXES.items():
        if kinds := find_kinds(offences.kinds.get(option), rules.kinds[option], option):
            by_kind = kinds.each(lambda members: whole(past.count(points[counts & members]), undated))
            columns |= {f"{prefix}_{name}": values for name, values in by_kind.items()}
            notes += kinds.notes
            counting += [
                f"{prefix}_{name} = {' + '.join(own)}" for name, own in sorted(kinds.gathered.items())
            ]
            if kinds.members and not rules.kinds[option]:
                notes.append(
                    f"For the same columns from another file, which may lack some, add --{option}s "
                    f"{','.join(kinds.members)}."
                )
    if records.born is not None:
        ages = careers.ages(records.born[releases.people])
        _refuse_impossible(ages, records, releases)
        columns |= {name: whole(values) for name, values in ages.items()}
    columns |= careers.timing()

    merged, order = one_row_each(roster, releases), releases.in_file_order
    stated = pd.Categorical.from_codes(np.zeros(len(order), dtype=np.int8), pd.Index(["; ".join(counting)]))
    own = columns if roster.has_index_column else {INDEX_DATE: releases.dates} | columns
    added = {name: each[order] for name, each in own.items()} | {HISTORY_RULES: stated}
    table, renamed = with_columns(merged.frame, added, roster)
    people = int((np.diff(releases.people) > 0).sum()) + 1
    notes = [*_about_records(releases, careers, rules, dates, undated), *notes]
    return History(
        rows=table,
        predictors=tuple(columns),
        rules=rules,
        by_conviction=offences.convicted is not None,
        people=people,
        id=ids.name if (ids := roster.dataset.optional("id")) is not None else "COLUMN",
        index=roster.index_name,
        linkage=records.linkage,
        file=file,
        notes=(*records.notes, *notes, *renamed, *merged.notes("the index date")),
        sample=rows_counted(records, releases, {}),
    )


def _in_brief(records: Records, rules: Rules) -> list[str]:
    """What was counted, so that `score` can tell whether new people were counted as the study's were."""
    choices = {"one a day": rules.once_a_day, "not the index case": rules.without_index}
    return [
        "offences" if records.offences.convicted is None else "convictions",
        *(words for words, chosen in choices.items() if chosen),
        *(f"not if {reason}" for reason in sorted(records.uncounted)),
    ]


def _refuse_impossible(ages: Mapping[str, Floats], records: Records, releases: Releases) -> None:
    problems = {
        "this birth is after the index date": ages["age"] < 0,
        f"this birth is more than {OLDEST} years before the index date": ages["age"] > OLDEST,
        "this birth is after the person's first offence": ages["age_first"] < 0,
    }
    for problem, marked in problems.items():
        if marked.any():
            column = records.roster.dataset.one("born")
            raise column.error(
                f"{problem}. Correct the dates, or empty this one.", marked[releases.of_row] & ~column.missing
            )


def _about_records(
    releases: Releases, careers: Careers, rules: Rules, dates: Dates, undated: Bools
) -> list[str]:
    notes = []
    if count := int(undated.sum()):
        notes.append(f"The predictors are empty for {counted(count, 'person', 'people')} with no index date.")
    if count := int(np.isnat(dates).sum()):
        notes.append(f"{counted(count, 'offence')} with no conviction date did not count.")
    if count := len(np.unique(releases.people[careers.shares_a_day])):
        notes.append(
            f"{counted(count, 'person', 'people')} had several priors on one day, and each counted. To count "
            "such a day once, add --once-a-day."
        )
    if not rules.without_index and (careers.priors[~undated] > 0).all():
        notes.append(
            "Everyone has at least one prior, so the index offence is probably among them. To leave it out, "
            "add --without-index."
        )
    return notes
