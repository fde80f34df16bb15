"""Recognising people who have several rows."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from crimetrics.data.column import Column
from crimetrics.data.declaring import typed
from crimetrics.data.roles.categories import value_ranks
from crimetrics.data.roles.dates import looks_like_dates, parse_date
from crimetrics.data.text import caseless, listed, quoted
from crimetrics.data.units.excerpt import PERSONAL, Excerpt
from crimetrics.data.units.likeness import ALIKE, FAIRLY_ALIKE, Likeness, Pairs, Trait, beyond_chance
from crimetrics.errors import Fix, InputError

FEWEST_PEOPLE, MOST_ROWS_EACH = 10, 50
MOST_TRAITS = 30
"""Of the columns in use, and again of the others."""
ENOUGH_PAIRS, ENOUGH_TRAITS = 30, 4
ALL_DIFFERENT = Fix("Every row is a different person", "id", "none")
_DESIGN = ("cluster", "strata", "weights", "split", "subsets", "by", "site")
_PERSON = re.compile(
    r"id|pid|person|(person|offender|prisoner|inmate|defendant|client|patient|subject|participant|respondent)"
    r"[\W_]?(id|no|nr|number)"
)


@dataclass(frozen=True)
class Key:
    """A column that seems to identify people."""

    name: str
    alike: tuple[str, ...]
    """The columns in which the rows of one value agree."""
    values: int


def ask_about_repeated_people(excerpt: Excerpt) -> None:
    if (key := find_key(excerpt)) is None:
        return
    subject = quoted(key.name) if key.name else "a column with no heading"
    evidence = f", and rows that share a value agree in {listed(key.alike, most=3)}" if key.alike else ""
    way = f"Add --id {typed(key.name)}" if key.name else "Give it a heading, and name it in --id"
    fixes = [Fix(f"{key.name} identifies a person", "id", key.name)] if key.name else []
    raise InputError(
        f"In {excerpt.table.source}, {subject} repeats{evidence}. So people seem to have several rows, and "
        f"each would be counted as several people. {way}. If every row is a different person, add --id none.",
        "id",
        [*fixes, ALL_DIFFERENT],
    )


def find_key(excerpt: Excerpt) -> Key | None:
    personal = excerpt.named_by(*PERSONAL)
    used = excerpt.named_by(*PERSONAL, *(option for option in excerpt.chosen if option not in _DESIGN))
    others = [at for at in excerpt.positions if at not in used]

    @cache
    def trait(position: int) -> Trait | None:
        column = excerpt.column(position)
        return Trait(column) if column is not None and len(column.numbers) > 1 else None

    keys = []
    for position in excerpt.positions:
        if position in personal or (column := _candidate(excerpt, position)) is None:
            continue
        traits = {
            at: other
            for at in used[:MOST_TRAITS] + others[:MOST_TRAITS]
            if at != position and (other := trait(at))
        }
        pairs = Pairs.of(column.per_row(value_ranks(column.numbers, column.texts), -1))
        if not pairs.same.size or _within_clusters(excerpt, pairs):
            continue
        found = {at: each.likeness(pairs) for at, each in traits.items() if not _counts_days(column, each)}
        alike = [at for at, each in found.items() if each.is_high]
        if (
            any(_mostly_alike(found, [at], 1) for at in personal)
            or _mostly_alike(found, used, 0.51)
            or (len(used) > ENOUGH_TRAITS and _mostly_alike(found, used, 2 / 3, FAIRLY_ALIKE))
            or _mostly_alike(found, list(found), 2 / 3)
            or any(traits[at].is_given_once(pairs) for at in personal if at in traits)
            or (len(alike) > 1 and any(each.numbers_occasions(pairs) for each in traits.values()))
            or (_is_headed_person(column.name) and (alike or _may_hide_people(excerpt, pairs, len(traits))))
        ):
            keys.append(Key(column.name, tuple(map(excerpt.name, alike)), len(column.numbers)))
    # Where people repeat, so does their age in days. The true key has the most values.
    return max(keys, key=lambda key: (_is_headed_person(key.name), key.values, len(key.alike)), default=None)


def _mostly_alike(
    found: Mapping[int, Likeness], positions: Iterable[int], share: float, least: float = ALIKE
) -> bool:
    columns = [found[at] for at in positions if at in found]
    return sum(each.correlation >= least for each in columns) >= share * len(columns) > 0 and beyond_chance(
        columns
    )


def _candidate(excerpt: Excerpt, position: int) -> Column | None:
    """The column, if it has many values that repeat a few times, and is neither a date nor a fraction."""
    whole = excerpt.in_use.get(position)
    # Most columns have too few values, whichever rows were drawn.
    if whole and len(excerpt.draw.order) - whole.missing.sum() > MOST_ROWS_EACH * len(whole.numbers):
        return None
    least = 2 if _is_headed_person(excerpt.name(position)) else FEWEST_PEOPLE
    if excerpt.has_fewer_texts(position, least) or excerpt.is_measurement(position):
        return None
    if (column := excerpt.column(position)) is None or (values := len(column.numbers)) < least:
        return None
    rows_each = 1 + (column.counts.sum() / values - 1) / excerpt.draw.share
    fractions = column.numbers[np.isfinite(column.numbers)] % 1 != 0
    few_times = rows_each <= min(MOST_ROWS_EACH, max(values / 2, 3))
    fits = few_times and column.counts.max() > 1 and fractions.sum() < values / 2
    return column if fits and not looks_like_dates(column) else None


def _within_clusters(excerpt: Excerpt, pairs: Pairs) -> bool:
    """Standard errors by cluster already allow for whatever repeats inside one."""
    clusters = filter(None, map(excerpt.column, excerpt.named_by("cluster")))
    return any(np.equal(*cluster.codes[pairs.same]).all() for cluster in clusters)


def _counts_days(key: Column, trait: Trait) -> bool:
    """Whether the key is this date over again, as the days from it to the end of the study are."""
    if not (trait.is_date and key.is_numeric):
        return False
    rows = np.flatnonzero(~key.missing & ~trait.column.missing)[:50]
    texts = [trait.column.code_text(code) for code in trait.column.codes[rows]]
    for order in ("dmy", "mdy"):
        days = np.array([parse_date(text, order) for text in texts], dtype="datetime64[D]").astype(float)
        if np.mean(np.abs(np.diff(days)) == np.abs(np.diff(key.to_numbers()[rows]))) > 0.5:
            return True
    return False


def _is_headed_person(name: str) -> bool:
    return bool(_PERSON.fullmatch(caseless(name)))


def _may_hide_people(excerpt: Excerpt, pairs: Pairs, traits: int) -> bool:
    """Whether the rows' unlikeness proves nothing, so that a heading such as "id" has to decide.

    A few pairs or columns cannot show likeness, and two releases of one person need share nothing.
    """
    return pairs.same.shape[1] < ENOUGH_PAIRS or traits < ENOUGH_TRAITS or "release" in excerpt.chosen
