"""How often `update` changes a model, `score` reports drift, and a new site falls in its predicted range.

Run `python simulations/update.py [update|drift|sites] [RUNS]`. docs/methods/update.md has the results.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.special import expit

import crimetrics
from crimetrics.cohort.cohort import Cohort
from crimetrics.data.encoding import Input, learn_encoder
from crimetrics.data.terms import Factor
from crimetrics.evaluation.groups import Grouping
from crimetrics.evaluation.score import Score, Scored
from crimetrics.evaluation.sites import Siting, assess_sites
from crimetrics.evaluation.splits import Splits
from crimetrics.scoring.calibrated import Calibrated
from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.linear import Linear
from crimetrics.scoring.model_card import Card
from crimetrics.scoring.model_file import to_bytes
from crimetrics.stats.logistic import fit_logistic
from crimetrics.updating.changes import CHANGES, Fitter, choose
from crimetrics.updating.models import Stated

EFFECTS = np.array([0.6, 0.4, -0.4, 0.3, 0.2, 0.2, 0.1, 0])
INPUTS = [Input(f"x{at}", "", "number", -9, 9, False) for at in range(len(EFFECTS))]
PEOPLE = 2_000
UPDATES = {
    "No drift": {},
    "No drift, censored": {"censored": True},
    "No drift; model fitted to 2,000 others": {"fitted_to": 2_000},
    "Odds halved": {"odds": 0.5},
    "Odds halved, censored": {"odds": 0.5, "censored": True},
    "Odds halved; base rate 10%": {"odds": 0.5, "intercept": -2.5},
    "Odds half as high again": {"odds": 1.5},
    "Slope 0.6": {"slope": 0.6},
    "The strongest effect is gone": {"lost": 0.6},
}


def recommended(rng, odds=1.0, slope=1.0, lost=0.0, intercept=-0.8, fitted_to=0, censored=False):
    values = rng.normal(size=(len(EFFECTS), PEOPLE))
    encoder = learn_encoder(INPUTS, [(Factor("column", each.name),) for each in INPUTS], values)
    start, effects = intercept, EFFECTS
    if fitted_to:
        earlier = rng.normal(size=(fitted_to, len(EFFECTS)))
        fit = fit_logistic(earlier, rng.logistic(size=fitted_to) < intercept + earlier @ EFFECTS)
        start, effects = fit.intercept, fit.coefficients
    rule = Linear(start + effects @ encoder.centre, effects * encoder.scale)
    truth = intercept + np.log(odds) + slope * (EFFECTS @ values) - lost * values[0]
    until = rng.exponential(size=PEOPLE) / np.logaddexp(0, truth)
    cohort = Cohort(until <= 1)
    if censored:
        leaving = rng.uniform(0, 2.5, PEOPLE)
        cohort = Cohort(until < leaving, time=np.minimum(until, leaving), horizons=(1.0,))
    stated = Stated(Instrument(Card("", "", ""), encoder, Calibrated(rule)), values)
    return choose(Fitter(stated, cohort).cross_validated(0)).recommended


def update(runs):
    print(f"| Newer cohort | {' | '.join(CHANGES)} |")
    for name, drift in UPDATES.items():
        rng = np.random.default_rng(0)
        counts = Counter(recommended(rng, **drift) for _ in range(runs))
        print(f"| {name} | {' | '.join(f'{counts[each] / runs:.1%}' for each in CHANGES)} |", flush=True)


def drift(runs):
    """Every study is scored against a fresh sample of each size."""
    sizes, options = (30, 300, 20_000), {"outcome": "y", "predictors": "sex:fines", "jobs": 1, "id": "none"}
    grids = {"logistic": {}, "tree": {"max_depth": [3]}, "forest": {"trees": [30], "leaf": [5]}}
    print(f"| Model | Built on | {' | '.join(f'{size:,} rows' for size in sizes)} |")
    fresh = crimetrics.simulate("general", rows=200_000, seed=10**6).rows
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.crimetrics")
        for model, built_on in (("logistic", 400), ("logistic", 6_000), ("tree", 1_000), ("forest", 1_000)):
            alarms = Counter()
            for seed in range(runs):
                rows = crimetrics.simulate("general", rows=built_on, seed=seed).rows
                study = crimetrics.compare(rows, grid={model: grids[model]}, folds=3, **options)
                path.write_bytes(to_bytes(study.instrument))
                for size in sizes:
                    found = crimetrics.score(path, fresh.sample(size + 5, random_state=seed)).drift
                    alarms[size] += bool(found and (found.shifted or found.shifted_bands))
            shares = " | ".join(f"{alarms[size]} of {runs}" for size in sizes)
            print(f"| {model} | {built_on:,} | {shares} |", flush=True)


def sites(runs):
    """Sites of 400 people, whose log odds and slopes vary."""
    rng, grid = np.random.default_rng(0), np.random.default_rng(1).normal(size=20_000)
    print("| Sites | E/O | Slope |")
    for count in (4, 8, 25):
        covered, site = Counter(), np.repeat(np.arange(count), 400)
        for _ in range(runs):
            shift, slope = rng.normal(0, 0.3, count + 1), rng.normal(1, 0.15, count + 1)
            x = rng.normal(size=len(site))
            splits = Splits.whole(Cohort(rng.logistic(size=len(x)) < shift[site] - 0.8 + slope[site] * x))
            taken = [splits.take(np.flatnonzero(site == at)) for at in range(count)]
            grouping = Grouping(list(map(str, range(count))), *zip(*taken, strict=True), 0)
            scored = Scored(splits, Score("risk", x, expit(x - 0.8)))
            pooled = assess_sites(scored, Siting("site", grouping)).pooled
            ratio = expit(grid - 0.8).mean() / expit(shift[-1] - 0.8 + slope[-1] * grid).mean()
            for key, truth in (("eo", ratio), ("slope", slope[-1])):
                low, high = pooled[key].prediction_interval
                covered[key] += low <= truth <= high
        print(f"| {count} | {covered['eo'] / runs:.1%} | {covered['slope'] / runs:.1%} |", flush=True)


if __name__ == "__main__":
    studies = {"update": (update, 200), "drift": (drift, 20), "sites": (sites, 300)}
    for study, usual in [studies[sys.argv[1]]] if sys.argv[1:] else studies.values():
        study(int(sys.argv[2]) if sys.argv[2:] else usual)
