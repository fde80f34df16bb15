"""Default `compare` against release 0.1.0, which is read from the repository's history."""

import compileall
import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from cards import PUBLIC, cohorts
from measure import CRIMETRICS, HERE, Race, heading, process, row, shown
from models import AUC_TOLERANCE, COHORT, SEED

import crimetrics
from crimetrics.stats.logistic import expit

RELEASE = "adb7666"
FEW_ROWS, FURTHER_ROWS = 10_000, 30_000
BRIER_TOLERANCE = 0.0005
WIDE = ("--outcome", "y", "--predictors", "x*")


def general(rows):
    return crimetrics.simulate("general", rows=rows, seed=SEED).rows


def many_categories(rows):
    """200 predictors, 150 of them categories, and a 2% base rate."""
    rng = np.random.default_rng(SEED)
    numbers, kinds = rng.normal(size=(rows, 50)).round(2), rng.choice(["red", "green", "blue"], (rows, 150))
    y = rng.random(rows) < expit(0.3 * numbers[:, :4].sum(axis=1) + 0.5 * (kinds[:, 0] == "red") - 4.25)
    return (
        pd.concat([pd.DataFrame(numbers), pd.DataFrame(kinds)], axis=1, ignore_index=True)
        .add_prefix("x")
        .assign(y=y)
    )


JOBS = {
    "2,500 rows": (general, 2_500, COHORT),
    "50,000 rows": (general, 50_000, COHORT),
    "159,298 rows": (general, 159_298, COHORT),
    "200 predictors, 2,000 rows": (many_categories, 2_000, WIDE),
    "200 predictors, 20,000 rows": (many_categories, 20_000, WIDE),
}


def both(people, *flags):
    people.to_csv("data.csv", index=False)
    command = (*CRIMETRICS, "compare", "data.csv", *flags, "--out", "out", "--overwrite", "--json")
    return process(*command), process("env", f"PYTHONPATH={Path('src').resolve()}", *command)


def unpack_release():
    archive = subprocess.run(
        ["git", "archive", RELEASE, "src"], cwd=HERE.parent, check=True, capture_output=True
    )
    subprocess.run(["tar", "x"], input=archive.stdout, check=True)
    compileall.compile_dir("src", quiet=1)


def release():
    unpack_release()
    for job, (make, rows, flags) in JOBS.items():
        timed = judged = both(make(rows), *flags)
        if rows < FEW_ROWS:
            # So few test rows would show mostly chance, so the AUCs come from a run with many more.
            part = pd.Series(["train"] * rows + ["test"] * FURTHER_ROWS)
            judged = both(make(len(part)).assign(part=part), *flags, "--split", "part")
        new, old = (json.loads(run.output)["models"] for run in judged)
        gaps = pd.Series({name: new[name]["auc"] - old[name]["auc"] for name in old})
        agreement = f"AUC {gaps.mean():+.4f} on average, {gaps.min():+.4f} at worst ({gaps.idxmin()})"
        yield Race(f"Default `compare`, {job}", "0.1.0", *timed, agreement, gaps.min() >= -AUC_TOLERANCE)


def public_cohorts():
    """The challenge's later years hold those not yet arrested. They add supervision, but jobs would leak."""
    people, last = pd.read_csv(PUBLIC / "nij_full.csv.gz"), "Condition_Other"
    for year in (1, 2, 3):
        outcome = f"Recidivism_Arrest_Year{year}"
        flags = ("--outcome", outcome, "--predictors", f"Gender:{last}", "--split", "Training_Sample")
        yield f"NIJ, year {year}", people, (*flags, "--by", "Gender")
        people, last = people[people[outcome] == "No"], "DrugTests_Other_Positive"
    for name, people in list(cohorts())[:2]:
        predictors = ",".join(people.columns.drop(["y", "part"]))
        yield name, people, ("--outcome", "y", "--predictors", predictors, "--split", "part")
    people = pd.read_csv(PUBLIC / "savry_catalonia.csv")
    yield "SAVRY", people, ("--outcome", "recid_2015", "--predictors", "i0*,i1*,i2*")


def brier(result, role):
    """With groups, the mean of theirs, as in the challenge."""
    model = result["models"][result[role]]
    groups = [each.get("calibration", each)["brier"] for each in (model.get("groups") or {}).values()]
    return np.mean(groups) if groups else model["final"]["brier"]


def accuracy():
    unpack_release()
    heading("Cohort", "`best`", "In 0.1.0", "Recommended", "In 0.1.0", "Time", "In 0.1.0")
    for name, people, flags in public_cohorts() if PUBLIC.is_dir() else ():
        runs = both(people, *flags)
        new, old = results = [json.loads(run.output) for run in runs]
        roles = ("best", "recommended")
        scores = [f"{brier(each, role):.5f} ({each[role]})" for role in roles for each in results]
        row(name, *scores, *map(shown, runs))
        if brier(new, "best") > brier(old, "best") + BRIER_TOLERANCE:
            yield Race(name, "0.1.0", *runs, "the Brier score is worse", agrees=False)
