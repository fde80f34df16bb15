import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from joblib import cpu_count
from threadpoolctl import threadpool_info

import crimetrics
from crimetrics import progress
from crimetrics.errors import InputError
from crimetrics.parallel import local, open_workers, run_tasks
from crimetrics.parallel.round import Round

needs_cores = pytest.mark.skipif(cpu_count() < 2, reason="needs two cores")


def meeting(work):
    """A task that holds up the calling process until a worker has taken one too."""
    caller = os.getpid()

    def task(shared, number):
        folder, values = shared
        if os.getpid() != caller:
            (folder / "worker").write_text(str(os.getpid()))
        deadline = time.monotonic() + 120
        while not (folder / "worker").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        return work(values, number, os.getpid() != caller)

    return task


def test_small_work_stays_in_this_process_and_reports_progress():
    steps = []
    with progress.listening(lambda *step: steps.append(step)):
        results = list(run_tasks(lambda base, n: (base + n, os.getpid()), 10, [3, 1, 2], stage="Adding"))
    assert results == [(13, os.getpid()), (11, os.getpid()), (12, os.getpid())]
    assert steps == [("Adding", done, 3) for done in range(4)]


@needs_cores
def test_workers_join_long_work_on_one_thread_and_are_gone_afterwards(tmp_path):
    values = np.random.default_rng(0).normal(size=(300, 300))

    def work(values, number, in_worker):
        threads = {pool["num_threads"] for pool in threadpool_info()}
        return (values @ values)[number].sum(), in_worker, threads

    totals, in_worker, threads = zip(
        *run_tasks(meeting(work), (tmp_path, values), range(12), stage="", jobs=2), strict=True
    )
    alone = run_tasks(work_alone, values, range(12), stage="", jobs=1)
    assert list(totals) == list(alone)
    assert set(in_worker) == {True, False}
    assert set().union(*threads) == {1}
    assert not psutil.pid_exists(int((tmp_path / "worker").read_text(encoding="utf-8")))


def work_alone(values, number):
    return (values @ values)[number].sum()


def test_a_thread_keeps_to_its_batch_and_then_helps_with_anothers():
    work, mine, theirs = Round(None, None, range(9), batch=3), [], []
    with ThreadPoolExecutor(1) as other:
        other.submit(work.do_next, theirs.append).result()
        work.do_next(mine.append)
        other.submit(work.do_next, theirs.append).result()
        while work.do_next(mine.append):
            pass
    assert (theirs, mine) == ([3, 4], [0, 1, 2, 6, 7, 8, 5])


@needs_cores
def test_a_dead_workers_task_is_done_by_the_caller(tmp_path):
    task = meeting(lambda values, number, in_worker: os._exit(1) if in_worker else number)
    with open_workers(2) as workers:
        workers.prepare()
        assert list(workers.map(task, (tmp_path, None), range(6), "")) == list(range(6))


@needs_cores
def test_a_workers_input_error_reaches_the_caller_whole(tmp_path):
    def work(values, number, in_worker):
        if in_worker:
            raise InputError("Too few events.", "folds")

    with open_workers(2) as workers, pytest.raises(InputError, match="Too few") as raised:
        workers.prepare()
        list(workers.map(meeting(work), (tmp_path, None), range(6), ""))
    assert raised.value.option == "folds"


@needs_cores
def test_a_worker_that_grows_large_keeps_the_shared_data(tmp_path):
    def work(held, number, in_worker):
        if in_worker and not held:
            held.append(np.ones(45_000_000))
            time.sleep(1.2)  # loky's executor would look at its memory after a second.
        return os.getpid()

    shared, used = (tmp_path, []), set()
    with open_workers(2) as workers:
        workers.prepare()
        for _ in range(2):
            used |= set(workers.map(meeting(work), shared, range(2), ""))
            (tmp_path / "worker").unlink()
    assert len(used - {os.getpid()}) == 1


@needs_cores
def test_weigh_gives_the_same_numbers_when_a_worker_does_part(monkeypatch):
    rows = crimetrics.simulate("checklist", rows=150).rows
    options = {"outcome": "y", "items": "H1:H4", "repeats": 21, "methods": "multivariate,network"}
    alone = crimetrics.weigh(rows, jobs=1, **options)
    helped, run = threading.Event(), local._Process.run

    def run_and_tell(*arguments):
        result = run(*arguments)
        helped.set()
        return result

    monkeypatch.setattr(local._Process, "run", run_and_tell)
    monkeypatch.setattr(local, "STARTUP_SECONDS", 0)
    with progress.listening(lambda stage, done, total: done == 1 and helped.wait(120)):
        shared = crimetrics.weigh(rows, jobs=2, **options)
    assert helped.is_set()
    assert shared.to_dict()["tables"] == alone.to_dict()["tables"]


INTERRUPTED = """
import os, time
from crimetrics.parallel import run_tasks

def task(caller, number):
    if os.getpid() != caller:
        print(os.getpid(), flush=True)
    time.sleep(300)

try:
    list(run_tasks(task, os.getpid(), range(20), stage="", jobs=2))
except KeyboardInterrupt:
    pass
"""


@needs_cores
@pytest.mark.skipif(os.name != "posix", reason="sends a terminal's signal")
def test_ctrl_c_leaves_no_worker_and_no_traceback():
    with subprocess.Popen(
        [sys.executable, "-c", INTERRUPTED],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as run:
        worker = int(run.stdout.readline())
        os.killpg(run.pid, signal.SIGINT)
        assert run.communicate(timeout=120)[1] == b""
    assert not psutil.pid_exists(worker)


@needs_cores
@pytest.mark.skipif(os.name != "posix", reason="relies on a change of parent")
def test_a_worker_does_not_outlive_a_killed_caller():
    command = [sys.executable, "-c", INTERRUPTED]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        assert int(run.stdout.readline()) != run.pid
        run.kill()
        # The worker shares this pipe, which closes only when it has gone.
        assert run.communicate(timeout=60)[0] == b""
