import threading

import pytest

from crimetrics.parallel.threads import THREADS, streamed


@pytest.mark.parametrize("tasks", [0, 1, 2, 3, 50])
def test_streamed_results_come_in_order(tasks):
    assert list(streamed(str, range(tasks))) == list(map(str, range(tasks)))


def test_a_stream_that_is_given_up_has_taken_few_tasks_and_leaves_no_thread():
    tasks, before = iter(range(50)), set(threading.enumerate())
    results = streamed(str, tasks)
    assert next(results) == "0"
    results.close()
    assert next(tasks) == THREADS + 1
    assert set(threading.enumerate()) <= before
