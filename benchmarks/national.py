"""Default `compare` on national cohorts: on this machine, and what it sends to a Dask cluster."""

import json
import pickle
import resource

import psutil
from distributed import Client, LocalCluster, get_task_stream
from measure import CRIMETRICS, heading, process, row, shown
from models import COHORT, SEED

import crimetrics

COMPARE = (*CRIMETRICS, "compare", "data.csv", *COHORT, "--out", "out", "--overwrite", "--json")


def write_cohort(rows):
    crimetrics.simulate("general", rows=rows, seed=SEED, to="data.csv", overwrite=True)


def national():
    heading("Rows", "Default `compare`", "Against the first", "AUCs")
    first = None
    for rows in (160_000, 1_600_000):
        write_cohort(rows)
        run = process(*COMPARE)
        first, models = first or run, json.loads(run.output)["models"]
        areas = ", ".join(f"{name} {model['auc']:.4f}" for name, model in models.items())
        row(f"{rows:,}", shown(run), f"{run.seconds / first.seconds:.1f}×", areas)
    return ()


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def cluster():
    """Two workers on this machine. All their traffic, and the caller's, is on the loopback device."""
    heading("Rows", "Caller", "Tasks", "Their time", "Longest", "Shared data", "Results", "Traffic", "Worker")
    for rows in (160_000, 1_600_000):
        write_cohort(rows)
        options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "memory_limit": 0}
        with LocalCluster(**options) as workers, Client(workers) as client, get_task_stream(client) as stream:
            before = psutil.net_io_counters(pernic=True)["lo"].bytes_sent
            run = process(*COMPARE, "--scheduler", workers.scheduler_address)
            traffic = psutil.net_io_counters(pernic=True)["lo"].bytes_sent - before
            memory = max(client.run(peak_megabytes).values())
        tasks = [task for task in stream.data if not task["key"].startswith(pickle.loads.__name__)]
        print(stream.data[0])
    return ()
