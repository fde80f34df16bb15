"""`compare` against caret and scikit-learn, on the same rows, folds and grid."""

import json
import sys
from pathlib import Path

import numpy as np
from measure import CRIMETRICS, HERE, PEERS, Race, Run, process

import crimetrics
from crimetrics.comparison.inputs import prepare
from crimetrics.data.predictors import load_with_predictors

GRID = json.loads((HERE / "grid.json").read_text())
NINE = {name: values for name, values in GRID.items() if name not in ("mars", "fda")}
PREDICTORS = "sex:drug_offences"
COHORT = ("--outcome", "y", "--predictors", PREDICTORS)
AUC_TOLERANCE = 0.002
SLOW_PEER_SECONDS = 1.5
# Seed 0 was used while tuning the code.
SEED = 8


def cohort(rows):
    """Write the simulated cohort for crimetrics, and again for the peers with the folds that it uses."""
    people = crimetrics.simulate("general", rows=rows, seed=SEED).rows
    people.to_csv("ours.csv", index=False)
    dataset = load_with_predictors("ours.csv", PREDICTORS, {"outcome": "y", "split": "part"})
    study = prepare(dataset, PREDICTORS, None, "nested", 5, None, 0, []).study
    fold = study.design.partitions[0][np.argsort(study.cases.origin)]
    people.drop(columns="part").assign(fold=fold).to_csv("peer.csv", index=False)


def ours(grid, repeats):
    Path("grid.json").write_text(json.dumps(grid))
    flags = ("--split", "part", "--grid", "grid.json", "--jobs", 2, "--out", "out", "--overwrite", "--json")
    return process(*CRIMETRICS, "compare", "ours.csv", *COHORT, *flags, repeats=repeats)


def sklearn_nine():
    Path("nine.json").write_text(json.dumps(NINE))
    return process(sys.executable, PEERS / "with_sklearn.py", "peer.csv", "nine.json")


def race(job, peer_name, product, peer):
    found, expected = json.loads(product.output)["models"], json.loads(peer.output)
    gaps = {name: found[name]["auc"] - expected[name]["auc"] for name in expected}
    worst = min(gaps, key=gaps.get)
    agreement = f"worst AUC difference {gaps[worst]:+.4f} ({worst})"
    return Race(job, peer_name, product, peer, agreement, gaps[worst] >= -AUC_TOLERANCE)


def each_model(rows, product, peers):
    """Models whose faster peer is slow. Ours are seconds on one core, halved for the peer's two."""
    for name, model in json.loads(product.output)["models"].items():
        rivals = {
            peer: found[name] for peer, run in peers.items() if name in (found := json.loads(run.output))
        }
        if not rivals:
            continue
        fastest = min(rivals, key=lambda peer: rivals[peer]["seconds"])
        gap = model["auc"] - max(rival["auc"] for rival in rivals.values())
        if rivals[fastest]["seconds"] > SLOW_PEER_SECONDS:
            times = Run(model["seconds"] / 2), Run(rivals[fastest]["seconds"])
            yield Race(f"`{name}`, {rows:,} rows", fastest, *times, f"AUC {gap:+.4f}", gap >= -AUC_TOLERANCE)


def sample():
    cohort(20_000)
    eleven = ours(GRID, repeats=3)
    peers = {"caret": process("Rscript", PEERS / "with_caret.R", "peer.csv", HERE / "grid.json")}
    yield race("`compare`, eleven models, 20,000 rows", "caret", eleven, peers["caret"])
    peers["scikit-learn"] = sklearn_nine()
    yield race("`compare`, nine models, 20,000 rows", "scikit-learn", ours(NINE, 3), peers["scikit-learn"])
    yield from each_model(20_000, eleven, peers)
    cohort(159_298)
    yield Race("`compare`, eleven models, 159,298 rows", "caret on 20,000", ours(GRID, 1), peers["caret"])


def whole_cohort():
    cohort(159_298)
    nine, peer = ours(NINE, repeats=1), sklearn_nine()
    yield race("`compare`, nine models, 159,298 rows", "scikit-learn", nine, peer)
    yield from each_model(159_298, nine, {"scikit-learn": peer})
