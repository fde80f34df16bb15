"""The whole-number card with 8 questions against FasterRisk with 8 terms, on the same rows.

FasterRisk needs NumPy 1. Install it in an environment of its own, and name that environment's Python in the
variable FASTERRISK_PYTHON. The two public cohorts are run if the folder `shared` is beside the repository.
"""

import json
import os
import sys

import numpy as np
import pandas as pd
from measure import HERE, PEERS, Race, Run, call, process

import crimetrics
from crimetrics.data.loading import load
from crimetrics.data.predictors import read_predictors
from crimetrics.learners.points.learner import Points, fit_cards
from crimetrics.scoring.points_card import answer_sheet

PUBLIC = HERE.parents[1] / "shared" / "data" / "recidivism"


def cohorts():
    if PUBLIC.is_dir():
        rows = pd.read_csv(PUBLIC / "compas_two_year.csv")
        names = ["sex", "age", *rows.filter(like="juv_"), "priors_count", "c_charge_degree"]
        yield "COMPAS", rows[names].assign(y=rows.two_year_recid, part=np.where(rows.id % 3, "train", "test"))
        rows = pd.read_csv(PUBLIC / "nc_1978.csv").query("FILE < 3")
        y, part = rows.RECID * (rows.TIME <= 24), np.where(rows.FILE == 1, "train", "test")
        yield "North Carolina", rows.loc[:, "WHITE":"TSERVD"].assign(y=y, part=part)
    rows = crimetrics.simulate("general", rows=20_000, seed=8).rows
    yield "20,000 simulated rows", rows.drop(columns="source", errors="ignore")


def cards():
    for name, people in cohorts():
        people.to_csv("cohort.csv", index=False)
        python = os.environ.get("FASTERRISK_PYTHON", sys.executable)
        peer = json.loads(process(python, PEERS / "with_fasterrisk.py", "cohort.csv").output)
        names = list(people.columns.drop(["y", "part"]))
        options = {"split": "part", "models": "points", "predictions": "risks.csv", "overwrite": True}
        crimetrics.compare("cohort.csv", outcome="y", predictors=names, jobs=1, **options)
        tested = pd.read_csv("risks.csv")
        both = tested.points, np.array(peer["risks"])
        briers = [np.mean(np.square(risks - tested.y)) for risks in both]
        areas = [crimetrics.auc(tested.y, risks).estimate for risks in both]
        found = "Brier score {:.4f} against {:.4f}; AUC {:.3f} against {:.3f}".format(*briers, *areas)
        times = call(_one_fit(people, names)), Run(peer["seconds"])
        yield Race(f"One card, {name}", "FasterRisk", *times, found, briers[0] <= briers[1])


def _one_fit(people, names):
    """From the predictors as they were read to the test rows' risks, as for the peer."""
    read = read_predictors(load(people, {}, predictors=("predictors", [names])))
    training, event = (people.part == "train").to_numpy(), people.y.to_numpy() == 1

    def fit():
        columns = answer_sheet(read.inputs).transform(read.values)
        (card,) = fit_cards(columns[training], event[training], None, [Points().setting()], read.inputs)
        return card.risk(columns[~training])

    return fit
