"""Run crimetrics beside its peers on simulated data, on two cores, and print Markdown tables.

Usage: python benchmarks/run.py [JOB ...]

By default it runs every job but the LONG ones. It exits 1 if an answer disagrees with the peer's.
The R peers install from Debian: see docs/performance.md.
"""

import compileall
import os
import sys
import tempfile
from contextlib import chdir

import cards
import every_command
import lists
import models
import national
import others
import psychometrics
import records
import regression
import release
import survival
import wide
from measure import heading

import crimetrics

RACES = (
    release.release,
    models.sample,
    models.whole_cohort,
    survival.survival,
    survival.survival_growth,
    cards.cards,
    others.weigh,
    lists.itemcount,
    lists.list_models,
    others.auc_test,
    others.predict,
)
RACES += (regression.regress, regression.regress_growth)
RACES += (psychometrics.reliability, records.records, records.register)
TABLES = (every_command.every_command, wide.wide, release.accuracy, national.national, national.cluster)
JOBS = {job.__name__: job for job in (*RACES, *TABLES)}
LONG = ("release", "accuracy", "national", "cluster", "register", "survival_growth")


def main(names):
    if unknown := set(names) - set(JOBS):
        sys.exit(f"Unknown: {', '.join(unknown)}. The jobs are {', '.join(JOBS)}.")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    # An installed package has its bytecode, as the peers do.
    compileall.compile_dir(crimetrics.__path__[0], quiet=1)
    jobs = [job for name, job in JOBS.items() if name in names or not (names or name in LONG)]
    if jobs[0] in RACES:
        heading("Job", "crimetrics", "Peer", "Ratio", "Agreement")
    agreed = True
    for job in jobs:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for race in job():
                race.print()
                agreed &= race.agrees
    sys.exit(0 if agreed else 1)


if __name__ == "__main__":
    main(sys.argv[1:])
