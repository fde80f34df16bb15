"""Refusing to join predictors and outcomes whose periods overlap, so that a reoffence would be a prior."""

from crimetrics.data.column import Column
from crimetrics.data.provenance import HISTORY_RULES, Provenance
from crimetrics.data.roles.dates import Dates, as_dates
from crimetrics.data.text import caseless
from crimetrics.records.reading import INDEX_DATE, Roster


def refuse_later_history(roster: Roster) -> None:
    """For `followup`, on what `history` wrote for one date."""
    if HISTORY_RULES not in roster.table.header or (column := _copied(roster, INDEX_DATE)) is None:
        return
    if (late := _dates(column, roster) > roster.index).any():
        raise column.error(
            "the priors were counted up to this date, which is after release, so they would include the "
            f"offences that they are to predict. Run history again with --at {roster.index_name}.",
            late,
            option="release",
        )


def refuse_earlier_outcomes(roster: Roster) -> None:
    """For `history`, on what `followup` wrote."""
    is_followed_up = Provenance.of(roster.table.header.names).is_followed_up
    if not is_followed_up or (column := _copied(roster, "event_date")) is None:
        return
    if (early := _dates(column, roster) < roster.index).any():
        raise column.error(
            "this outcome is before the index date, so it would also count as a prior. Give the release as "
            "--at, or use a file of people that has no outcomes.",
            early,
            option="at",
        )


def _copied(roster: Roster, name: str) -> Column | None:
    return next((each.column for each in roster.copies if caseless(each.name) == name), None)


def _dates(column: Column, roster: Roster) -> Dates:
    """Read beside the index dates, which may settle whether the day or the month comes first."""
    return as_dates([column, roster.dataset.one("release")], roster.date_order)[0]
