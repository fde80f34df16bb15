"""Inputs with many columns, at half their usual size, that size and ten times it."""

import shlex

import numpy as np
import pandas as pd
from lists import survey
from measure import CRIMETRICS, heading, process, row, shown
from models import SEED

from crimetrics.stats.logistic import expit


def forty_items(rows):
    rng = np.random.default_rng(SEED)
    ratings = np.digitize(rng.normal(size=(rows, 40)) + 0.5 * rng.normal(size=(rows, 1)), [0, 1])
    y = rng.random(rows) < expit(0.08 * ratings.sum(axis=1) - 3)
    return pd.DataFrame(ratings).add_prefix("H").assign(y=y)


def eight_control_items(rows):
    answers = survey(rows)
    return answers.assign(count=answers["count"] + np.random.default_rng(SEED).binomial(3, 0.4, rows))


LIST = "itemcount data.csv --count count --treat treat --covariates age+morality+need+income --control-items"
# The data, the command, and the usual number of rows.
JOBS = {
    "`weigh`, 40 items": (forty_items, "weigh data.csv --outcome y --items H*", 1000),
    "`itemcount`, 8 control items": (eight_control_items, f"{LIST} 8", 2400),
}


def wide():
    heading("Command", "Usual rows", "Half of that", "Usual", "Ten times")
    for job, (make, command, usual) in JOBS.items():
        runs = []
        for rows in (usual // 2, usual, 10 * usual):
            make(rows).to_csv("data.csv", index=False)
            runs.append(process(*CRIMETRICS, *shlex.split(command), "--out", "out", "--overwrite"))
        row(job, f"{usual:,}", *map(shown, runs))
    return ()
