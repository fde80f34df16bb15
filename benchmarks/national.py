"""Default `compare` on national cohorts: on this machine, and what it sends to a Dask cluster."""

import json
import resource

import psutil
from measure import CRIMETRICS, heading, process, row, shown
from models import COHORT, SEED

import crimetrics

SIZES = 160_000, 1_600_000
COMPARE = (*CRIMETRICS, "compare", "data.csv", *COHORT, "--out", "out", "--overwrite", "--json")


def write_cohort(rows):
    crimetrics.simulate("general", rows=rows, seed=SEED, to="data.csv", overwrite=True)


def national():
    heading("Rows", "Default `compare`", "Against the first", "AUCs")
    first = None
    for rows in SIZES:
        write_cohort(rows)
        run = process(*COMPARE)
        first, models = first or run, json.loads(run.output)["models"]
        areas = ", ".join(f"{name} {model['auc']:.4f}" for name, model in models.items())
        row(f"{rows:,}", shown(run), f"{run.seconds / first.seconds:.1f}×", areas)
    return ()


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def sent_bytes():
    return psutil.net_io_counters(pernic=True)["lo"].bytes_sent


def cluster():
    """Two workers on this machine, so all the traffic is on its loopback device."""
    from distributed import Client, LocalCluster, get_task_stream

    heading("Rows", "Caller", "Tasks", "In all", "Longest", "Traffic", "A worker's peak")
    for rows in SIZES:
        write_cohort(rows)
        workers = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, memory_limit=0)
        with workers, Client(workers) as client, get_task_stream(client) as stream:
            before = sent_bytes()
            run = process(*COMPARE, "--scheduler", workers.scheduler_address)
            sizes = [sent_bytes() - before, max(client.run(peak_bytes).values())]
        # The first task only unpacks the shared data.
        steps = [
            step for task in stream.data[1:] for step in task["startstops"] if step["action"] == "compute"
        ]
        seconds = [step["stop"] - step["start"] for step in steps]
        times = f"{sum(seconds):.0f} s", f"{max(seconds):.1f} s"
        row(f"{rows:,}", shown(run), len(seconds), *times, *(f"{size / 2**20:,.0f} MB" for size in sizes))
    return ()
