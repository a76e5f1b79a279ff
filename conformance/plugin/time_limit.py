"""Ending a test that does not end by itself."""

import contextlib
import signal
import threading
from collections.abc import Iterator


class OutOfTime(BaseException):
    """No `Exception`, so that a loop which catches those ends too. It says nothing about a subject."""


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # only that one gets signals
        yield
        return

    def expire(*_: object) -> None:
        raise OutOfTime(f"the test did not end in {seconds:g} s; --test-timeout sets another limit")

    previous = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


@contextlib.contextmanager
def not_counted() -> Iterator[None]:
    """For the wait for a stack, which other tests may hold."""
    left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, left)
