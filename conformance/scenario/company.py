"""Scenarios that are played at the same time, and share one held watch or one crash."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class Company:
    """Its members come to the same meetings in the same order, unless they leave first."""

    def __init__(self, members: int = 1) -> None:
        self.is_shared = members > 1
        self._members = members
        self._changed = threading.Condition()
        self._brought: list[Any] = []
        self._outcome: Future[Any] = Future()

    @contextlib.contextmanager
    def membership(self) -> Iterator[None]:
        """Nobody waits for a member that has left."""
        try:
            yield
        finally:
            with self._changed:
                self._members -= 1
                self._changed.notify_all()

    def meet(self, act: Callable[[list[Any]], T], bringing: object = None) -> T:
        """Waits for all members. One of them then acts on what they have brought, and each gets the outcome."""
        with self._changed:
            outcome: Future[T] = self._outcome
            self._brought.append(bringing)
            self._changed.wait_for(lambda: outcome.done() or len(self._brought) == self._members)
            if not outcome.done():
                brought, self._brought, self._outcome = self._brought, [], Future()
                try:
                    outcome.set_result(act(brought))
                except BaseException as error:  # it is raised again in each member
                    outcome.set_exception(error)
                self._changed.notify_all()
        return outcome.result()
