"""Following everyone by the same rules."""

from dataclasses import replace

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools, Ints
from crimetrics.data.roles.dates import Dates
from crimetrics.data.text import quoted, with_counts
from crimetrics.errors import InputError
from crimetrics.records.coverage import refuse_early_end
from crimetrics.records.dated import Offences
from crimetrics.records.kinds import KindSpec, find_kinds
from crimetrics.records.matching import is_many
from crimetrics.records.overlap import refuse_later_history
from crimetrics.records.plan import Plan, window_column, window_name
from crimetrics.records.reading import Records
from crimetrics.records.releases import Releases, find_releases, rows_counted
from crimetrics.records.result import FollowUp, WindowRate
from crimetrics.records.rows import one_row_each, with_columns
from crimetrics.records.timeline import OffenceLine, months_later, on_line, own_stretch
from crimetrics.records.windows import DIED, Followed, Outcomes
from crimetrics.report.wording import counted
from crimetrics.stats.clusters import rate
from crimetrics.stats.survival import cumulative_incidence


def follow_up(records: Records, plan: Plan, types: KindSpec, file: str | None) -> FollowUp:
    roster, offences = records.roster, records.offences
    _refuse_unusable(records)
    refuse_later_history(roster)
    releases = find_releases(roster, plan.each_release)
    reasons = _exclusions(records, releases, plan)
    reason = np.select(list(reasons.values()), range(len(reasons)), -1)
    eligible = reason < 0
    followed = _followed(records, releases, eligible, plan)
    counts, notes = _offences_that_count(offences, plan)
    kinds = find_kinds(offences.kinds.get("type"), types, "type")

    line = _line(offences, counts, plan)
    windows = {months: months_later(followed.release, months) for months in plan.windows}
    by_window = {months: _outcomes(followed, line, end, plan) for months, end in windows.items()}
    outcomes, end = by_window[plan.months], windows[plan.months]
    refuse_early_end(offences.dates, followed.release, outcomes, plan.until)
    columns = _outcome_columns(outcomes)
    rates = [_rate(months, followed, by_window[months], windows[months], plan) for months in windows]
    if len(windows) > 1 or plan.censor or records.died is not None:
        for months, own in by_window.items():
            # An early reoffender's outcome is known too, but keeping only those would raise the rate.
            unknown = windows[months] > plan.last_day
            columns[window_column(months)] = pd.arrays.IntegerArray(own.event.astype(int), unknown)

    def of_type(members: Bools) -> tuple[Ints, Ints, WindowRate]:
        own = _outcomes(followed, _line(offences, counts & members, plan), end, plan)
        return own.status, own.days_at_risk, _rate(plan.months, followed, own, end, plan)

    for name, (status, days, found) in kinds.each(of_type).items() if kinds else ():
        # event_1 and event_date mean something else.
        part = f"type_{name}" if name[0].isdigit() or name == "date" else name
        columns |= {f"event_{part}": status, f"days_at_risk_{part}": days}
        rates.append(replace(found, kind=part))

    merged, order = one_row_each(roster, releases), releases.in_file_order
    shown, excluded = order[eligible[order]], order[~eligible[order]]
    places = (np.cumsum(eligible) - 1)[shown]
    table, renamed = with_columns(
        merged.frame[eligible[order]], {name: each[places] for name, each in columns.items()}, roster
    )
    why = {"excluded_because": np.array(list(reasons), dtype=object)[reason[excluded]]}
    notes += [*(kinds.notes if kinds else ()), *_about_outcomes(followed, line, outcomes)]
    notes += [*_about_records(records, releases, plan), *renamed, *merged.notes("release")]
    ids = roster.dataset.optional("id")
    return FollowUp(
        rows=table,
        excluded=with_columns(merged.frame[~eligible[order]], why, roster)[0],
        rates=tuple(rates),
        plan=plan,
        followed_in_full=int((end <= plan.last_day).sum()),
        deaths=None if records.died is None else int((outcomes.status == DIED).sum()),
        horizons=_horizons(followed, outcomes, windows),
        id=ids.name if ids is not None and (np.diff(followed.people) == 0).any() else None,
        linkage=records.linkage,
        file=file,
        notes=(*records.notes, *notes),
        sample=rows_counted(records, releases, {why: reason == at for at, why in enumerate(reasons)}),
    )


def _refuse_unusable(records: Records) -> None:
    dataset, dates = records.roster.dataset, records.offences.dates
    if any(each.name == records.roster.index_name for each in dataset.many("offence")):
        raise InputError(
            f"{quoted(records.roster.index_name)} is both --release and --offence. Choose one.", "offence"
        )
    if is_many(undated := int(np.isnat(dates).sum()), len(dates)):
        raise InputError(
            f"{undated:,} of the {len(dates):,} records have a conviction but no offence date, so they could "
            "not count. Fill in the dates, or name the conviction's date as --offence.",
            "offence",
        )


def _exclusions(records: Records, releases: Releases, plan: Plan) -> dict[str, Bools]:
    """Each reason, with the releases to which it applies. The first that applies is given."""
    last = f"{plan.last_day}" + (f", which leaves {window_name(plan.lag)} for conviction" if plan.lag else "")
    reasons = {"no release date": np.isnat(releases.dates)}
    if records.died is not None:
        reasons["died before release"] = records.died[releases.people] < releases.dates
    if plan.censor:
        reasons[f"released after {last}"] = releases.dates > plan.last_day
    else:
        short = months_later(releases.dates, plan.months) > plan.last_day
        reasons[f"released less than {window_name(plan.months)} before {last}"] = short
    if np.any(list(reasons.values()), axis=0).all():
        found = "; ".join(f"{why}: {marked.sum():,}" for why, marked in reasons.items() if marked.any())
        advice = "" if plan.censor else ", choose fewer --years, or add --censor"
        raise InputError(
            f"Nobody in {records.roster.dataset.sample.name} can be followed ({found}). Check --release and "
            f"--until{advice}.",
            "until" if plan.censor else "years",
        )
    return reasons


def _followed(records: Records, releases: Releases, eligible: Bools, plan: Plan) -> Followed:
    people, spells, custody = releases.people[eligible], records.spells, None
    if spells is not None:
        ends = np.where(np.isnat(spells.ends), np.maximum(spells.starts, plan.until), spells.ends)
        custody = on_line(spells.people, spells.starts), on_line(spells.people, ends)
    died = None if records.died is None else records.died[people]
    return Followed(people, releases.dates[eligible], died, custody)


def _offences_that_count(offences: Offences, plan: Plan) -> tuple[Bools, list[str]]:
    if offences.convicted is None or plan.lag is None:
        return offences.counted, []
    undated = np.isnat(offences.dates)
    failing = {"no date of its own": undated, "no conviction": np.isnat(offences.convicted)}
    if not plan.lag_from_window:
        late = offences.convicted > months_later(offences.dates, plan.lag)
        failing[f"a conviction more than {window_name(plan.lag) if plan.lag else '0 days'} later"] = late
    reasons = with_counts((why, marked.sum()) for why, marked in failing.items() if marked.any())
    notes = [f"An offence does not count if it has: {reasons}."] if reasons else []
    return offences.counted & ~np.any(list(failing.values()), axis=0), notes


def _line(offences: Offences, counts: Bools, plan: Plan) -> OffenceLine:
    kept = slice(None) if counts.all() else np.flatnonzero(counts)
    convicted = offences.convicted[kept] if plan.lag_from_window and offences.convicted is not None else None
    return OffenceLine.of(offences.points[kept], convicted)


def _outcomes(followed: Followed, line: OffenceLine, end: Dates, plan: Plan) -> Outcomes:
    return followed.outcomes(line, np.minimum(end, plan.last_day), plan.convicted_by(end))


def _outcome_columns(outcomes: Outcomes) -> dict[str, np.ndarray | pd.arrays.IntegerArray]:
    custody = {} if outcomes.days_in_custody is None else {"days_in_custody": outcomes.days_in_custody}
    return {
        "event": outcomes.status,
        "days_at_risk": outcomes.days_at_risk,
        **custody,
        "event_date": outcomes.event_date,
    }


def _rate(months: int, followed: Followed, outcomes: Outcomes, end: Dates, plan: Plan) -> WindowRate:
    people = followed.people if plan.each_release else None
    if (end <= plan.last_day).all():
        found = rate(outcomes.event, people)
    else:
        # Windows differ by the lengths of their months, and are all taken to be the shortest.
        horizon = (end - followed.release).astype(int).min()
        time, died = np.minimum(outcomes.days, horizon), outcomes.status == DIED
        (found,) = cumulative_incidence(
            time, outcomes.event, np.array([horizon]), people, died if died.any() else None
        )
    return WindowRate(None, months, int(outcomes.event.sum()), found.estimate if found.size else None)


def _horizons(followed: Followed, outcomes: Outcomes, windows: dict[int, Dates]) -> tuple[int, ...]:
    """The windows in days, as far as anyone was at risk."""
    longest = int(outcomes.days_at_risk[outcomes.status == 0].max(initial=0))
    days = [int((end - followed.release).astype(int).min()) for end in windows.values()]
    return tuple(each for each in days if each <= longest) or (longest,)


def _about_outcomes(followed: Followed, line: OffenceLine, outcomes: Outcomes) -> list[str]:
    dawn, dusk = own_stretch(followed.people)
    later = line.first_between(on_line(followed.people, outcomes.stop) + 1, dusk) < dusk
    earlier = line.first_between(dawn, dusk) < on_line(followed.people, followed.release)
    facts = {
        "had an offence dated before release, which is no event": earlier,
        "had an offence on the day of release, which is an event": outcomes.event & (outcomes.days == 0),
        "first offended after their follow-up, which is no event": later & (outcomes.status == 0),
        "had an offence dated after their death, which is no event. Check those dates": later
        & (outcomes.status == DIED),
        "spent days in custody, which are subtracted from days_at_risk": outcomes.days
        > outcomes.days_at_risk,
    }
    return [f"{int(who.sum()):,} of the eligible {fact}." for fact, who in facts.items() if who.any()]


def _about_records(records: Records, releases: Releases, plan: Plan) -> list[str]:
    notes, offences = [], records.offences.dates
    if again := len(np.unique(records.roster.people[releases.of_row < 0])):
        notes.append(
            f"For {counted(again, 'person', 'people')} released more than once, the first release was "
            "followed. Add --each-release to follow them all."
        )
    if later := int((offences > plan.until).sum()):
        notes.append(
            f"The file has {counted(later, 'offence')} dated after --until {plan.until}. Check that date."
        )
    elif not (offences > plan.last_day - np.timedelta64(365, "D")).any():
        notes.append(
            f"The file has no offence in the year before --until {plan.until}. If the records end earlier, "
            "give that date, or people will wrongly count as free of offences."
        )
    return notes
