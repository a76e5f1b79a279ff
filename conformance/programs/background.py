"""Downloads that go on beside a build, and end with it."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Self, TypeVar

Value = TypeVar("Value")
_SECONDS_TO_UNWIND = 2


class Background:
    """Unlike an executor, it makes no interrupt wait for its work: leaving the block kills that work's tools."""

    def __init__(self) -> None:
        self._threads: list[threading.Thread] = []
        self._kills: set[Callable[[], None]] = set()
        self._is_abandoned = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_abandoned = True
        for kill in list(self._kills):
            kill()
        deadline = time.monotonic() + _SECONDS_TO_UNWIND
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def start(self, work: Callable[[], Value]) -> Future[Value]:
        outcome: Future[Value] = Future()

        def run() -> None:
            _CURRENT.set(self)
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        self._threads.append(thread)
        return outcome


_CURRENT: ContextVar[Background | None] = ContextVar("background", default=None)


@contextlib.contextmanager
def if_abandoned(kill: Callable[[], None]) -> Iterator[None]:
    """Has `kill` called if this is background work, and its block is left first."""
    background = _CURRENT.get() or Background()
    background._kills.add(kill)
    try:
        if background._is_abandoned:
            kill()
        yield
    finally:
        background._kills.discard(kill)
