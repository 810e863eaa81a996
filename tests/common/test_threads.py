import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from perceptron._common.lock import Lock
from perceptron._common.threads import at_once, each, stop_if_abandoned

on_unix = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and timers")


def test_results_come_in_order_and_errors_are_raised():
    assert each(str, range(7), 3) == list("0123456")
    with pytest.raises(ZeroDivisionError):
        each(lambda part: 1 / part, [1, 0], 2)


def test_helpers_and_their_helpers_stop_when_the_caller_is_interrupted():
    started, stopped = threading.Barrier(3, timeout=30), threading.Semaphore(0)

    def endless(_):
        started.wait()
        with pytest.raises(KeyboardInterrupt):
            for _ in range(30_000):
                stop_if_abandoned()
                time.sleep(0.001)
        stopped.release()

    def interrupted():
        started.wait()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        at_once(lambda job: job(), [interrupted, lambda: at_once(endless, [0, 1])])
    assert stopped.acquire(timeout=30) and stopped.acquire(timeout=30)
    assert at_once(lambda _: stop_if_abandoned(), range(4)) == [None] * 4


@pytest.mark.parametrize("before", ["", "each(str, range(4), 2)"])
def test_a_thread_that_outlives_the_main_one_can_use_threads(before):
    code = f"""if True:
        import threading
        from perceptron._common.threads import each
        {before}
        def late():
            threading.main_thread().join()
            print(*each(str, range(4), 2))
        threading.Thread(target=late).start()
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("0 1 2 3\n", "")


@contextmanager
def held_elsewhere(lock):
    taken, finished = threading.Event(), threading.Event()

    def hold():
        with lock:
            taken.set()
            finished.wait()

    holder = threading.Thread(target=hold, daemon=True)
    holder.start()
    assert taken.wait(30), "the lock has leaked"
    try:
        yield
    finally:
        finished.set()
        holder.join()


@contextmanager
def interrupted_after(seconds):
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, seconds)
            yield
    finally:
        signal.signal(signal.SIGALRM, before)


@on_unix
def test_ctrl_c_ends_a_wait_for_the_lock_and_does_not_leak_it():
    lock = Lock()
    with held_elsewhere(lock), interrupted_after(0.05), lock:
        pytest.fail("two threads hold the lock")
    with lock, lock:
        pass
    with held_elsewhere(lock):
        pass


@on_unix
def test_ctrl_c_at_any_moment_does_not_leak_the_lock():
    lock = Lock()
    for attempt in range(10):
        with interrupted_after(0.02 + attempt / 7000):
            while True:
                with lock:
                    str(attempt)
        with held_elsewhere(lock):
            pass


@on_unix
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_does_not_wait_for_a_thread_that_it_lacks():
    busy, free = Lock(), Lock()
    with held_elsewhere(busy):
        if not (child := os.fork()):
            try:
                signal.alarm(30)
                with free, pytest.raises(RuntimeError, match="forked"), busy:
                    pass
                os._exit(each(int, ["0", "7"], 2)[1])
            finally:
                os._exit(1)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
