import gc
import threading
from functools import partial

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from reporter.parallel import progress, tasks


def tree(depth, label=()):
    return label if depth == 0 else tasks.run([partial(tree, depth - 1, (*label, k)) for k in range(3)])


@pytest.mark.parametrize("jobs", [1, 2, 5])
def test_results_come_in_order_however_deeply_tasks_nest(jobs):
    alone = tree(4)
    with tasks.workers(jobs):
        assert tree(4) == alone and tasks.run([]) == []
    assert alone[2][0][1][2] == (2, 0, 1, 2)


def test_idle_threads_help_with_a_tasks_own_tasks_and_there_are_no_more_than_jobs():
    meeting = threading.Barrier(3, timeout=30)

    def meet():
        meeting.wait()
        return threading.get_ident()

    with tasks.workers(3):
        _, threads = tasks.run([int, lambda: tasks.run([meet] * 6)])
    assert len(set(threads)) == 3


def test_the_first_error_in_order_is_raised_and_later_tasks_are_not_started():
    failed, started = threading.Event(), []

    def slow():
        failed.wait(30)
        raise KeyError

    def quick():
        failed.set()
        raise ValueError

    with tasks.workers(2), pytest.raises(KeyError):
        tasks.run([slow, quick, partial(started.append, 1)])
    assert not started


def test_an_interrupt_does_not_wait_for_running_tasks():
    running, release, caller = threading.Event(), threading.Event(), threading.get_ident()
    finished = []

    def task():
        if threading.get_ident() == caller:
            running.wait(30)
            raise KeyboardInterrupt
        running.set()
        finished.append(release.wait(30))

    with pytest.raises(KeyboardInterrupt), tasks.workers(2):
        tasks.run([task] * 10)
    assert not finished
    release.set()


def test_blas_has_one_thread_inside_and_the_callers_afterwards(monkeypatch):
    def threads():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    import scipy.linalg  # noqa: F401

    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    with threadpool_limits(2):
        with tasks.workers(2):
            assert tasks.run([threads] * 4) == [{1}] * 4
        assert threads() == {2}


def test_only_the_outermost_step_reports_progress():
    events = []
    token = progress.listener.set(lambda *event: events.append(event))
    with tasks.workers(2):
        tasks.run([partial(tasks.run, [int], "inner")] * 2, "outer")
    progress.listener.reset(token)
    assert events == [("outer", 0, 2), ("outer", 1, 2), ("outer", 2, 2)]


def test_both_steps_run_at_once():
    meeting = threading.Barrier(2, timeout=30)
    with tasks.workers(2):
        assert tasks.both(lambda: meeting.wait() * 0, lambda: [meeting.wait() * 0]) == (0, [0])


def test_the_caller_gets_its_thresholds_of_garbage_collection_back():
    before = gc.get_threshold()
    gc.set_threshold(701, 11, 12)
    try:
        with tasks.workers(1):
            assert gc.get_threshold()[0] > 701
        assert gc.get_threshold() == (701, 11, 12)
    finally:
        gc.set_threshold(*before)
