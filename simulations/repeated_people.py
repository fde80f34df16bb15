"""How often simulated files are asked about repeated people, and about tallies.

Run: python simulations/repeated_people.py [FILES]
"""

import sys
from functools import partial

import numpy as np
import pandas as pd

from crimetrics.data.loading import load
from crimetrics.errors import InputError

ITEMS = [f"h{number}" for number in range(10)]
USES = {
    "validate": {"outcome": "y", "score": "total"},
    "weigh": {"outcome": "y", "items": ITEMS},
    "compare": {"outcome": "y", "predictors": ["age", "sex", "priors", "total"]},
}


def cohort(rng, key, likeness, fixed=False):
    """Traits with this intraclass correlation within `key`. With `fixed`, sex and birth never change."""

    def trait(share):
        return np.sqrt(share) * rng.normal(size=key.max() + 1)[key] + np.sqrt(1 - share) * noise()

    def noise():
        return rng.normal(size=len(key))

    risk = trait(likeness)
    items = {name: np.digitize(0.6 * risk + 0.8 * trait(likeness), [-0.4, 0.6]) for name in ITEMS}
    return pd.DataFrame(
        {
            "nummer": rng.permutation(key.max() + 1)[key] + 1000,
            "age": (420 + 90 * trait(0.99 if fixed else likeness)).astype(int),
            "sex": (trait(1 if fixed else likeness) > 1).astype(int),
            "priors": np.exp(1 + trait(likeness)).astype(int),
            **items,
            "total": sum(items.values()),
            "y": (0.6 * risk + noise() > 0.5).astype(int),
        }
    )


def people(rng, count, rows, retest=0.8):
    return cohort(rng, np.repeat(np.arange(count), rows), retest, fixed=True)


def few_repeaters(rng, count, repeaters):
    return cohort(rng, np.r_[np.arange(count), np.arange(repeaters)], 0.8, fixed=True)


def units(rng, count, rows, likeness, attributes=1):
    """Officers, sites or postcodes, with columns that describe the unit itself."""
    key = rng.integers(count, size=count * rows)
    own = {f"unit_{number}": rng.integers(10, size=count)[key] for number in range(attributes)}
    return cohort(rng, key, likeness).assign(**own)


def households(rng, count, numbered):
    key = np.repeat(np.arange(count), rng.integers(1, 4, count))
    frame = cohort(rng, key, 0.3).assign(
        region=rng.integers(12, size=count)[key], income=rng.integers(10, 90, count)[key]
    )
    return frame.assign(member=frame.groupby("nummer").cumcount()) if numbered else frame


def strangers(rng, count):
    """With quantities that determine other columns."""
    frame = cohort(rng, np.arange(count), 0)
    bands = np.array(["young", "adult", "older"])[np.digitize(frame.age, [360, 480])]
    return frame.assign(years=frame.age // 12, band=bands, decile=frame.total.rank(pct=True) * 10 // 1)


def coarse(rng, count):
    return strangers(rng, count)[["y", "sex", "priors", "years"]].rename(columns={"sex": "total"})


FILES = {
    **{f"{n} people, {k} rows each": partial(people, count=n, rows=k) for n in (30, 300) for k in (2, 3, 10)},
    "300 people, 2 rows, retest .6": partial(people, count=300, rows=2, retest=0.6),
    **{f"{k} of 500 people twice": partial(few_repeaters, count=500, repeaters=k) for k in (10, 25, 50)},
    "40 officers of 10, ICC .1": partial(units, count=40, rows=10, likeness=0.1),
    "40 officers of 10, ICC .3": partial(units, count=40, rows=10, likeness=0.3),
    "15 sites of 6, ICC .2": partial(units, count=15, rows=6, likeness=0.2),
    "300 postcodes of 3, ICC .15": partial(units, count=300, rows=3, likeness=0.15, attributes=6),
    "300 households, ICC .3": partial(households, count=300, numbered=False),
    "the same, members numbered": partial(households, count=300, numbered=True),
    **{f"{n} unrelated people": partial(strangers, count=n) for n in (30, 100, 1000)},
    **{f"{n} people, coarse columns": partial(coarse, count=n) for n in (10, 30, 300)},
}


def is_asked(frame, columns):
    try:
        load(frame, columns | {"id": None})
    except InputError as error:
        if not error.fixes:
            raise
        return True
    return False


if __name__ == "__main__":
    files = int(sys.argv[1]) if sys.argv[1:] else 100
    print(f"| File | {' | '.join(USES)} |\n|---|---|---|---|")
    for name, make in FILES.items():
        frames = [make(np.random.default_rng(seed)) for seed in range(files)]
        uses = list(USES.values())[: None if "h0" in frames[0] else 1]
        shares = [np.mean([is_asked(frame, columns) for frame in frames]) for columns in uses]
        print(f"| {name} | {' | '.join(f'{share:.0%}' for share in shares)} |", flush=True)
