"""How `compare` behaves on known truths: its intervals, its recommendation, and its test for leaks.

Run with `python simulations/compare.py [coverage] [recommendation] [nonlinearity] [leaks]`.
All data are simulated.
"""

import sys
from collections import defaultdict
from statistics import NormalDist
from string import ascii_lowercase

import numpy as np
import pandas as pd
from truths import true_auc, true_brier

import crimetrics
from crimetrics.comparison.assessment import HeldOut
from crimetrics.comparison.grids import settings_to_try
from crimetrics.comparison.inputs import prepare
from crimetrics.comparison.study import select_among
from crimetrics.comparison.trials import Trials
from crimetrics.data.encoding import Input
from crimetrics.data.predictors import load_with_predictors
from crimetrics.evaluation.differences import difference
from crimetrics.evaluation.leaks import find_leaks
from crimetrics.evaluation.measures import MEASURES
from crimetrics.learners.catalog import CARD, MODELS, learner
from crimetrics.parallel import open_workers
from crimetrics.stats.logistic import expit

TRUTHS = {
    "noise": lambda d: 0 * d.a,
    "weak linear": lambda d: 0.3 * d.a + 0.2 * d.b + 0.2 * d.c,
    "linear": lambda d: 0.8 * d.a + 0.5 * d.b + 0.3 * d.c,
    "bends": lambda d: 0.6 * d.a + 0.7 * abs(d.b) + 0.6 * (d.c > 0.5) - 0.76,
    "mild interactions": lambda d: 0.6 * d.a + 0.4 * d.b + 0.5 * d.a * d.b + 0.3 * d.c * d.d,
}
# The truth, rows, predictors, whether a person has several rows, and repeats.
COVERAGE_CELLS = [
    ("noise", 200, 5, False, 1),
    ("noise", 300, 24, False, 1),
    ("weak linear", 400, 10, True, 1),
    ("noise", 1500, 10, False, 1),
    ("weak linear", 5000, 24, True, None),
]
# The truth, training rows and samples.
RECOMMENDATION_CELLS = [
    ("noise", 400, 40),
    ("noise", 1500, 30),
    ("weak linear", 400, 30),
    ("linear", 400, 30),
    ("linear", 1500, 30),
    ("bends", 400, 15),
    ("bends", 1500, 20),
    ("mild interactions", 1500, 20),
]


def draw(rows, truth, predictors, rng, clustered=False):
    """Normal predictors, named by letters. With clusters, a person has up to four rows."""
    people, values, frailty = np.arange(rows), rng.normal(size=(rows, predictors)), 0
    if clustered:
        people = np.repeat(people, rng.integers(1, 5, rows))[:rows]
        values = 0.6 * values + 0.8 * rng.normal(size=values.shape)[people]
        frailty = rng.normal(0, 1.5, rows)[people]
    frame = pd.DataFrame(values, columns=list(ascii_lowercase[:predictors]))
    risk = expit(TRUTHS[truth](frame).to_numpy() - 1 + frailty)
    return frame.assign(outcome=rng.random(rows) < risk, risk=risk, person=people)


def _run(frame, models, repeats):
    """Without repeats, the column `part` marks the training rows. It stops short of the report."""
    names = [name for name in frame if len(name) == 1]
    roles = {"outcome": "outcome", "id": "person"} | ({} if repeats else {"split": "part"})
    study = prepare(load_with_predictors(frame, names, roles), names, None, "nested", 5, repeats, 0, []).study
    rows = int((~study.design.test(study.design.splits[0])).sum())
    settings = {name: settings_to_try(name, None, rows, len(names)) for name in models if name != "stack"}
    trials, held = Trials(study, settings, stacks=True, save_rows=False), HeldOut.of(study)
    with open_workers(jobs=1) as workers:
        overall = trials.run(workers)
    return trials, overall, held, {name: held.scored(trials, name) for name in models}


def _true_measures(risks, true_risks):
    """The population's AUC and Brier score."""
    return true_auc(risks, true_risks), true_brier(risks, true_risks)


def _targets(trials, new):
    """Each model's AUC and Brier score, as a mean over its fits. Each fit meets new people of its own."""
    cases, found = trials.study.cases, defaultdict(list)
    values, true_risks = new[[each.name for each in cases.inputs]].to_numpy().T, new.risk.to_numpy()
    for turn, (split, choices) in enumerate(trials.choices.items()):
        training, own = ~trials.study.design.test(split), slice(turn, None, len(trials.choices))
        encoder, columns = cases.encoder(training)
        met, scores = encoder.transform(values[:, own]), {}
        for name, settings in trials.settings.items():
            setting = [settings[choices.models[name].setting]]
            scores[name] = learner(name).score_grid(columns, cases.event[training], met, setting, 0)[0]
        for name, each in choices.with_stack(scores).items():
            found[name].append(_true_measures(choices.models[name].final.risks(each), true_risks[own]))
    return {name: np.mean(each, axis=0) for name, each in found.items()}


def coverage(samples=500, cells=COVERAGE_CELLS):
    """With repeats, every row takes a turn. Differences are from logistic regression."""
    for cell in cells:
        hits = pd.DataFrame(_covers(cell, seed) for seed in range(samples))
        yield {"cell": cell, **hits.mean()}


def _covers(cell, seed):
    truth, rows, predictors, clustered, repeats = cell
    rng = np.random.default_rng([1, COVERAGE_CELLS.index(cell), seed])
    frame, new = (draw(size, truth, predictors, rng, clustered) for size in (rows, 8 * rows))
    # In large samples, scoring new people by their neighbours would take most of the time.
    models = ("logistic", "tree", "knn", "stack") if rows < 1000 else ("logistic", "tree", "stack")
    trials, _, _, scored = _run(frame.assign(part=frame.person % 2), models, repeats)
    targets, hits = _targets(trials, new), {}
    for name, each in scored.items():
        found = {name: ([MEASURES[key].estimate(each) for key in ("auc", "brier")], targets[name])}
        if name != "logistic":
            gap = difference(each, scored["logistic"])
            found[f"{name} gain"] = [gap.auc, gap.brier], targets[name] - targets["logistic"]
        for label, (estimates, truths) in found.items():
            for key, estimate, target in zip(("AUC", "Brier"), estimates, truths, strict=True):
                hits[f"{key} {label}"] = bool(estimate.ci) and estimate.ci[0] <= target <= estimate.ci[1]
    return hits


def recommendation(first_seed=0, cells=RECOMMENDATION_CELLS):
    """What the recommended model, and the one that seemed best, lose to the truly best of all models."""
    for truth, rows, samples in cells:
        found = pd.DataFrame(_losses(truth, rows, first_seed + seed) for seed in range(samples))
        yield {"truth": truth, "rows": rows, **found.mean()}


def _losses(truth, rows, seed):
    frame = draw(rows + 1500, truth, 8, np.random.default_rng([9, seed, rows]))
    frame["part"] = np.where(frame.index < rows, "train", "test")
    trials, overall, held, scored = _run(frame, [name for name in MODELS if name != CARD], None)
    true_risks = frame.risk.to_numpy()[held.origin]
    targets = {name: _true_measures(each.risk, true_risks) for name, each in scored.items()}
    chosen, true = select_among(trials.study, overall, scored), pd.DataFrame(targets, ["auc", "brier"]).T
    figures = {"logistic": chosen.recommended == "logistic"}
    for label, name in (("recommended", chosen.recommended), ("best", chosen.best), ("logistic", "logistic")):
        figures[f"{label}: AUC lost"] = true.auc.max() - true.auc[name]
        figures[f"{label}: Brier, % more"] = 100 * (true.brier[name] / true.brier.min() - 1)
    return figures


def nonlinearity(samples=30, rows=4000):
    """How many samples have a bend reported."""
    for truth in ("noise", "linear", "mild interactions", "bends"):
        rng, found = np.random.default_rng(2), 0
        for _ in range(samples):
            frame = draw(rows, truth, 8, rng).assign(part=np.arange(rows) % 2)
            options = {
                "predictors": "a:h",
                "split": "part",
                "models": "logistic,gam",
                "id": "none",
                "jobs": 1,
            }
            result = crimetrics.compare(frame, outcome="outcome", **options)
            found += any(shape.transform for shape in result.shapes)
        yield {"truth": truth, "any bend": found}


def leaks(samples=500):
    """The share of honest normal predictors that are refused."""
    rng, inputs = np.random.default_rng(3), (Input("x", "", "number", 0, 0, False),)
    for area in (0.9, 0.97, 0.99):
        shift, refused = NormalDist().inv_cdf(area) * 2**0.5, {}
        for rows, base_rate in ((100, 0.4), (400, 0.05), (400, 0.4), (5000, 0.05), (5000, 0.4)):
            event = np.arange(rows) < rows * base_rate
            draws = rng.normal(size=(samples, 1, rows)) + shift * event
            found = (find_leaks(inputs, x, event) for x in draws)
            refused[f"{rows} at {base_rate:.0%}"] = np.mean([bool(each) for each in found])
        yield {"auc": area, **refused}


if __name__ == "__main__":
    for study in (coverage, recommendation, nonlinearity, leaks):
        if study.__name__ in (sys.argv[1:] or [study.__name__]):
            print(study.__name__, pd.DataFrame(study()).round(3).to_string(index=False), sep="\n")
