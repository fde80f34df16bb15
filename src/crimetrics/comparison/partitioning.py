"""Choosing a design for these rows, and refusing one that leaves too few of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools, Ints
from crimetrics.cohort.horizons import FEWEST_AT_RISK, is_thin, still_followed
from crimetrics.comparison.cases import Cases
from crimetrics.comparison.design import Design
from crimetrics.errors import Fix, InputError
from crimetrics.report.wording import counted

SMALL_CLASS, SMALL_ROWS = 1_500, 20_000
"""Below both sizes, one random split would be mostly noise."""
TEST_ONE_IN = {"nested": 3, "paper": 2}
FEWEST_PER_FOLD = 2
MAX_REPEATED_ROWS = 500_000


def plan(cases: Cases, protocol: str, folds: int, repeats: int | None, seed: int) -> Design:
    if cases.site is not None:
        others = {"split": cases.training is not None, "repeats": repeats, "protocol": protocol == "paper"}
        for option in filter(others.get, others):
            raise InputError(
                f"--site makes each site the test rows in turn, so leave out --{option}.", option
            )
        return _by_site(cases, cases.site, folds, seed)
    if repeats and (cases.training is not None or protocol == "paper"):
        other = "--protocol paper" if protocol == "paper" else "--split"
        raise InputError(f"{other} uses a single split, so leave out --repeats.", "repeats")
    if repeats and repeats * len(cases.event) > MAX_REPEATED_ROWS:
        raise InputError(
            f"--repeats times the number of rows may be at most {MAX_REPEATED_ROWS:,}. Use fewer repeats, or "
            "none: with many rows, one split is enough.",
            "repeats",
        )
    if protocol == "paper" and cases.cohort.horizons:
        raise InputError(
            "--protocol paper chooses by SAR, a measure for a yes/no outcome. Leave it out with --time.",
            "protocol",
        )
    rng = np.random.default_rng(seed)
    everyone = np.ones(len(cases.event), dtype=bool)
    small = min(cases.cohort.outcome_counts) < SMALL_CLASS and len(cases.event) < SMALL_ROWS
    if cases.training is None and protocol == "nested" and (repeats or small):
        _refuse_too_few(cases, everyone, folds, extra_parts=1)
        partitions = (cases.cohort.folds(folds + 1, rng) for _ in range(repeats or 1))
        return Design(protocol, folds, tuple(partitions), rotating=True)

    training = cases.training
    if training is None:
        training = cases.cohort.folds(TEST_ONE_IN[protocol], rng) > 0
    _refuse_short_follow_up(cases, {"training": training, "test": ~training})
    _refuse_too_few(cases, training, folds, extra_parts=0)
    if protocol == "paper" and min(cases.cohort.take(~training).outcome_counts) < FEWEST_PER_FOLD:
        raise InputError(
            "--protocol paper tunes on the test rows, which have too few of one outcome. Use the default.",
            "protocol",
        )
    parts = np.full(len(training), folds)
    cohort = cases.cohort.take(training)
    if cohort.people is not None:
        # Numbered by their first row, so that the draw does not depend on how people are named.
        cohort = replace(cohort, people=pd.factorize(cohort.people)[0])
    parts[training] = cohort.folds(folds, rng)
    return Design(protocol, folds, (parts,), rotating=False)


def _by_site(cases: Cases, site: Ints, folds: int, seed: int) -> Design:
    cohort, rng = cases.cohort, np.random.default_rng(seed)
    person = np.arange(len(site)) if cohort.people is None else pd.factorize(cohort.people)[0]
    cohort = replace(cohort, people=None if cohort.people is None else person)
    partitions = [cohort.folds(folds, rng).astype(np.int8)]
    for each in np.unique(site):
        test = site == each
        training = ~np.isin(person, person[test])
        _refuse_too_few(cases, training, folds, extra_parts=0)
        _refuse_short_follow_up(cases, {"training": training})
        parts = np.where(test, folds, folds + 1).astype(np.int8)
        parts[training] = cohort.take(training).folds(folds, rng)
        partitions.append(parts)
    return Design("nested", folds, tuple(partitions), rotating=True, by_site=True)


def _refuse_short_follow_up(cases: Cases, sides: dict[str, Bools]) -> None:
    """As when the test rows are the latest releases."""
    for kind, rows in sides.items() if cases.cohort.horizons else ():
        cohort = cases.cohort.take(rows)
        if (followed := still_followed(cohort)) < FEWEST_AT_RISK and is_thin(cohort):
            assert cohort.time is not None
            raise InputError(
                f"Too few people are still at risk at --horizon {cohort.horizons[-1]:g} in the {kind} rows: "
                f"{followed}, and the longest time there is {cohort.time.max():g}. Choose a shorter horizon, "
                f"or another --{'split' if cases.site is None else 'site'}.",
                "horizon",
            )


def _refuse_too_few(cases: Cases, training: Bools, folds: int, extra_parts: int) -> None:
    cohort = cases.cohort.take(training)
    events, others = cohort.outcome_counts
    if len(cohort.horizons) > 1:
        events = cohort.at(cohort.horizons[0]).outcome_counts[0]
    fewest, needed = min(events, others), FEWEST_PER_FOLD * (folds + extra_parts)
    if fewest >= needed:
        return
    possible = fewest // FEWEST_PER_FOLD - extra_parts
    found = f"{counted(fewest, 'person', 'people')} {'with' if events <= others else 'without'} the event"
    advice = f"Use --folds {possible}, or more data" if possible >= 2 else "Models need more data than this"
    if cohort.horizons:
        early = events <= others
        found += f" by --horizon {cohort.horizons[0 if early else -1]:g}"
        advice += f", or a {'longer' if early else 'shorter'} horizon"
    raise InputError(
        f"Too few events for {folds} folds: the {'rows' if extra_parts else 'training rows'} hold {found}, "
        f"and at least {needed} are needed. {advice}.",
        "folds",
        [Fix(f"Use {possible} folds", "folds", str(possible))] if possible >= 2 else [],
    )
