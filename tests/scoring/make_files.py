"""Makes the kept files of the current format from simulated data: `python tests/scoring/make_files.py`.

They stand for the files that users keep. Once a format is released, add to its folder but never remake it.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat

import crimetrics
from crimetrics.checklists.catalog import METHODS
from crimetrics.cohort.cohort import Cohort
from crimetrics.instruments.written import from_toml
from crimetrics.learners.catalog import survival_learner
from crimetrics.scoring.model_file import archive, fingerprint, to_bytes
from crimetrics.scoring.over_time import OverTime
from crimetrics.scoring.risk_curves import CurveStack, Recalibrated

PREDICTORS = "age,age^2,log1p(priors),sex,offence,need,sex:need,I(priors > 3)"
GRIDS = {
    "logistic": {"logistic": {}},
    "lda": {"lda": {}},
    "tree": {"tree": {"max_depth": [4]}},
    "mars": {"mars": {"degree": [1], "terms": [9]}},
    "fda": {"fda": {"degree": [2], "terms": [9]}},
    "adaboost": {"adaboost": {"trees": [10], "max_depth": [2]}},
    "logitboost": {"logitboost": {"stumps": [20]}},
    "nnet": {"nnet": {"hidden": [3], "decay": [1]}},
    "nnet-rectified": {"nnet": {"units": ["rectified"], "hidden": [2], "decay": [3]}},
    "svm": {"svm": {"kernel": ["linear"], "C": [0.1]}},
    "svm-rbf": {"svm": {"kernel": ["rbf"], "C": [0.3]}},
    "knn": {"knn": {"k": [25]}},
    "pls": {"pls": {"components": [2]}},
    "gam": {"gam": {"knots": [6]}},
    "gbm": {"gbm": {"trees": [20], "leaves": [4], "rate": [0.1]}},
    "forest": {"forest": {"trees": [10], "leaf": [10]}},
    "points": {"points": {"penalty": [1]}},
    "stack": {"logistic": {}, "tree": {"max_depth": [3]}, "gam": {"knots": [6]}, "stack": {}},
}
NAMES = (*METHODS, *GRIDS)


def people(rows, seed):
    rng = np.random.default_rng(seed)
    age, priors = rng.integers(18, 70, rows), rng.poisson(rng.gamma(2, 1.5, rows))
    need, male = rng.integers(0, 3, rows), rng.random(rows) < 0.7
    logit = 2.5 * (age < 30) + 0.4 * priors + 1.2 * need * male * (age < 45) - 2.6
    frame = pd.DataFrame(
        {
            "y": (rng.logistic(logit) > 0).astype(int),
            "part": np.where(np.arange(rows) % 4, "train", "test"),
            "age": age,
            "priors": priors,
            "sex": np.where(male, "male", "female"),
            "offence": rng.choice(["drugs", "theft", "violence"], rows),
            "need": np.array(["low", "moderate", "high"])[need],
        }
    )
    for number, sign in enumerate([1, 1, 0.5, 0.2, -1], 1):
        frame[f"H{number}"] = np.digitize(rng.normal(sign * logit, 3), [-1.5, 1.5])
    gaps = ["age", "offence", "H1", "H3"]
    frame[gaps] = frame[gaps].mask(rng.random((rows, len(gaps))) < 0.08)
    return frame


def study(name, data):
    if name in METHODS:
        options = {"items": "H*", "reverse": "H5", "methods": [name], "repeats": 1}
        return crimetrics.weigh(data, outcome="y", keep=name, jobs=1, **options)
    options = {"predictors": PREDICTORS, "grid": GRIDS[name], "split": "part", "folds": 2, "save_rows": True}
    return crimetrics.compare(data, outcome="y", keep=name.partition("-")[0], jobs=1, **options)


def coded():
    """From an SPSS file with a missing-value code, value labels, a 0/1 column and a rare category."""
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(rng.integers([18, 0, 1], [60, 2, 3], (200, 3)), columns=["age", "male", "site"])
    frame["y"] = (rng.logistic(frame["male"] + frame["site"] - frame["age"] / 20) > 0).astype(int)
    frame.loc[:1, "site"] = 3
    frame.loc[2:9, "age"] = frame.loc[10:19, "male"] = frame.loc[20:29, "site"] = -9
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "coded.sav")
        pyreadstat.write_sav(frame, path, variable_value_labels={"site": {1: "a", 2: "b", 3: "rare"}})
        options = {"missing": -9, "models": ["logistic"], "folds": 2, "repeats": 1, "jobs": 1}
        return crimetrics.compare(path, outcome="y", predictors="age,male,site", **options).instrument


def aliased(model="logistic", rows=600):
    """H2 is recorded for men only, who have the higher risk."""
    frame = people(rows, seed=4).assign(H2=lambda d: (d.H2 == 2).astype(float).mask(d.sex == "female"))
    frame["y"] = (np.random.default_rng(5).logistic(frame["H2"].fillna(-2) / 2) > 0).astype(int)
    options = {"grid": GRIDS[model], "split": "part", "folds": 2, "jobs": 1}
    return crimetrics.compare(frame, outcome="y", predictors="sex,H2,priors", **options).instrument


def with_dates(frame):
    born = np.datetime64("1960-02-29") + 400 * np.arange(len(frame)) % 12_000
    return frame.assign(
        born=born.astype(str), released=(born + 9_000 + 300 * frame["priors"].to_numpy()).astype(str)
    )


def derived():
    derive = {
        "total": "sum(H1:H4, reverse(H5))",
        "years": "max(years(born, released), 26)",
        "man": '(sex == "male") * (released >= 2000)',
    }
    options = {"derive": derive, "grid": GRIDS["logistic"], "split": "part", "folds": 2, "jobs": 1}
    return crimetrics.compare(
        with_dates(people(300, seed=1)), outcome="y", predictors=list(derive), **options
    ).instrument


def over_time():
    """Every kind of rule for horizons, in two files."""
    base, rng = coded(), np.random.default_rng(6)
    columns = rng.normal(size=(200, len(base.form.centre)))
    cause = rng.choice(3, 200)
    cohort = Cohort(cause == 1, time=30 * rng.exponential(np.exp(-columns[:, 0])), horizons=(12.0, 24.0))
    settings = {"cure": {}, "gbm": {"trees": 5}, "forest": {"trees": 3, "leaf": 20}, "nnet": {}}
    competing = replace(cohort, competing=cause == 2)
    members = [survival_learner(name)(**each).fit_rule(columns, competing) for name, each in settings.items()]
    stack = Recalibrated(CurveStack(tuple(members), np.full(4, 0.25)), np.zeros(2), np.array([0.9, 1.1]))
    curves = {"cox": survival_learner("cox")().fit_rule(columns, cohort), "curves": stack}
    return {name: replace(base, model=OverTime.of(cohort.horizons, each)) for name, each in curves.items()}


def timed(competing=None):
    """A checklist with a risk at two horizons."""
    frame, rng = people(300, seed=1), np.random.default_rng(7)
    frame["months"] = np.ceil(rng.exponential(np.where(frame["y"], 15, 40)))
    frame["y"] += 2 * (1 - frame["y"]) * (rng.random(300) < 0.2 * bool(competing))
    options = {"time": "months", "horizon": "12,24", "time_unit": "months", "competing": competing}
    options |= {"methods": ["shrunk"], "keep": "shrunk", "repeats": 1, "jobs": 1}
    return crimetrics.weigh(frame, outcome="y", items="H*", reverse="H5", **options).instrument


def updated(instrument):
    """Refitted on people whose sex alone decides their risk."""
    frame, rng = people(600, seed=8), np.random.default_rng(8)
    frame = frame.assign(male=(frame["sex"] == "male").astype(int), site=rng.choice(["a", "b"], 600))
    frame["y"] = (rng.logistic(2 * frame["male"] - 1.5) > 0).astype(int)
    frame["months"] = rng.uniform(1, np.where(frame["y"], 30, 60))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "old.crimetrics")).write_bytes(to_bytes(instrument))
        time = "months" if instrument.horizons else None
        return crimetrics.update(path, frame, outcome="y", keep="refit", time=time, id="none").instrument


def norm_table():
    items = "".join(f"H{number} = {{ points = [0, 1, 2] }}\n" for number in range(1, 6))
    text = (
        'title = "Norms"\noutcome = "y"\npopulation = "Simulated."\nmax_omitted = 1\nnorms = [\n'
        '{ from = 0, risk = 0.2, band = "low" }, { from = 5, risk = 0.6, band = "high" }]\n'
    )
    return from_toml(f"{text}[items]\n{items}".encode(), "norms.toml")


def main():
    folder = Path(__file__).with_name(f"format_{archive.VERSION}")
    folder.mkdir(exist_ok=True)
    instruments = {name: study(name, people(300, seed=1)).instrument for name in NAMES}
    instruments |= {"coded": coded(), "aliased": aliased(), "norm_table": norm_table()} | over_time()
    instruments |= {"derived": derived(), "timed": timed(), "timed_competing": timed(2)}
    instruments |= {f"updated_{name}": updated(instruments[name]) for name in ("mars", "curves")}
    new = with_dates(people(40, seed=2)).drop(columns=["y", "part"])
    new = new.assign(male=(new["sex"] == "male").astype(int), site=np.resize(["a", "2", "rare", "-9"], 40))
    new.to_csv(folder / "people.csv", index=False)
    pd.DataFrame({name: each.predict(new) for name, each in instruments.items()}).to_csv(
        folder / "risks.csv", index=False, float_format="%.12f"
    )
    pd.Series(map(fingerprint, instruments.values()), list(instruments), name="fingerprint").to_csv(
        folder / "fingerprints.csv", index_label="name"
    )
    for name, instrument in instruments.items():
        (folder / f"{name}.crimetrics").write_bytes(to_bytes(instrument))


if __name__ == "__main__":
    main()
