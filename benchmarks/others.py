"""`weigh`, `auc_test` and `predict` against their peers."""

import json
import sys
from functools import partial

import numpy as np
import pandas as pd
from measure import CRIMETRICS, PEERS, Race, Run, call, process
from models import AUC_TOLERANCE, PREDICTORS, SEED
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import crimetrics
from crimetrics.checklists import inputs
from crimetrics.checklists.rotations import Design, rotate
from crimetrics.data.loading import load

MILLION = 1_000_000
WEIGH_TOLERANCE = 0.005
# Each model's setting, and scikit-learn's estimator of the same size.
PIPELINES = {
    "logistic": ({}, LogisticRegression(C=np.inf, solver="newton-cholesky")),
    "gbm": (
        {"trees": [300], "leaves": [8], "rate": [0.04]},
        HistGradientBoostingClassifier(
            learning_rate=0.04, max_iter=300, max_leaf_nodes=8, early_stopping=False
        ),
    ),
    "forest": (
        # Our trees see half the rows, and scikit-learn's 63% of them.
        {"trees": [100], "leaf": [16], "split": [32]},
        RandomForestClassifier(100, min_samples_leaf=20, random_state=0),
    ),
}
# Each weighting, scikit-learn's columns for it, and its coefficients on those columns.
CHECKLISTS = {
    "shrunk": ("weights", StandardScaler(), lambda rule, scaler: rule.coefficients * scaler.scale_),
    "nuffield": ("points", OneHotEncoder(), lambda rule, _: np.concatenate(rule.points)),
    "unit": ("a plain sum", FunctionTransformer(lambda items: items.sum(axis=1).to_frame()), lambda *_: 1),
}


def weigh():
    crimetrics.simulate("checklist", to="ratings.csv", seed=SEED, overwrite=True)
    cases = inputs.prepare(load("ratings.csv", {"outcome": "y", "items": "H*"}), None, None, None).cases
    design = Design(cases, None, (), 0)
    partitions = {f"P{number}": design.partition(number) for number in range(10)}
    pd.DataFrame(cases.ratings).add_prefix("H").assign(y=cases.event * 1, **partitions).to_csv("peer.csv")

    flags = ("--outcome", "y", "--items", "H*", "--out", "out", "--overwrite", "--json")
    ours = process(*CRIMETRICS, "weigh", "ratings.csv", *flags, repeats=3)
    peer = process(sys.executable, PEERS / "weigh_with_sklearn.py", "peer.csv")
    found = {name: method["auc"] for name, method in json.loads(ours.output)["methods"].items()}
    # A network's AUC moves by .002 with its random draws, so agreement is judged on the mean of five.
    found["network"] = np.mean(
        [
            crimetrics.auc(cases.event[place >= 3], rotation["network"].scores).estimate
            for fixed in (Design(cases, subsets, ("network",), 0) for subsets in partitions.values())
            for place, rotation in zip(fixed.places(0) * 5, rotate(fixed, range(5)), strict=True)
        ]
    )
    worst = min(found[name] - area for name, area in json.loads(peer.output).items())
    job = "`weigh`, 404 × 10, with its report"
    yield Race(
        job, "scikit-learn loop", ours, peer, f"worst AUC difference {worst:+.4f}", worst >= -WEIGH_TOLERANCE
    )
    yield Race(
        job,
        "importing pandas and scikit-learn",
        ours,
        process(sys.executable, "-c", "import pandas, sklearn", repeats=3),
    )


def auc_test():
    rng = np.random.default_rng(SEED)
    y = rng.integers(0, 2, MILLION)
    a, b = rng.normal(y * [[1.0], [0.997]])
    pd.DataFrame({"y": y, "a": a, "b": b}).to_csv("scores.csv", index=False)
    seconds, *expected = map(float, process("Rscript", PEERS / "with_proc.R", "scores.csv").output.split())
    test = crimetrics.auc_test(y, a, b)
    gap = np.abs(np.subtract([test.a.estimate, test.b.estimate, test.p], expected)).max()
    ours, agreement = call(lambda: crimetrics.auc_test(y, a, b)), f"AUCs and p within {gap:.0e}"
    yield Race("`auc_test`, 1,000,000 rows", "pROC", ours, Run(seconds), agreement, gap < 1e-6)


def predict():
    yield from _predict_checklists()
    yield from _predict_models()


def _predict_checklists():
    """Each pipeline is given the saved coefficients, so the risks must be the same. None checks a rating."""
    old, new = (crimetrics.simulate("checklist", rows=rows, seed=rows).rows for rows in (2_000, MILLION))
    ratings = new.filter(like="H")
    for method, (title, columns, coefficients) in CHECKLISTS.items():
        crimetrics.weigh(old, outcome="y", items="H*", methods=[method], keep=method, repeats=1).save(method)
        instrument = crimetrics.load(method)
        curve, last = instrument.model, LogisticRegression()
        pipeline = make_pipeline(columns, last).fit(old[ratings.columns], old.y)
        last.coef_[0] = curve.slope * coefficients(curve.rule, columns)
        person = ratings.head(1)
        logit = curve.score(person.to_numpy(float))
        last.intercept_ += logit - pipeline.decision_function(person)
        ours, peer = (call(partial(score, ratings)) for score in (instrument.predict, pipeline.predict_proba))
        gap = np.abs(instrument.predict(ratings) - pipeline.predict_proba(ratings)[:, 1]).max()
        job = f"`predict`, checklist with {title}, 1,000,000 rows"
        yield Race(job, "scikit-learn", ours, peer, f"risks within {gap:.0e}", gap < 1e-9)


def _predict_models():
    old, new = (crimetrics.simulate("general", rows=rows, seed=rows).rows for rows in (20_000, MILLION))
    encoder = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(drop="first", sparse_output=False),
    )
    inputs = new.drop(columns=["y", "part"])
    for name, (grid, estimator) in PIPELINES.items():
        crimetrics.compare(old, outcome="y", predictors=PREDICTORS, grid={name: grid}, keep=name).save(name)
        model = crimetrics.load(f"{name}/model.crimetrics")
        pipeline = make_pipeline(encoder, estimator).fit(old[inputs.columns], old.y)
        ours, peer = (call(partial(score, inputs), 2) for score in (model.predict, pipeline.predict_proba))
        some, y = inputs.head(100_000), new.y.head(100_000)
        gap = crimetrics.auc_test(y, model.predict(some), pipeline.predict_proba(some)[:, 1]).difference
        job = f"`predict`, {name}, 1,000,000 rows"
        yield Race(job, "scikit-learn", ours, peer, f"AUC {gap:+.4f}", gap >= -AUC_TOLERANCE)
