"""The stacks of a search. Each runs for as long as a play or a follow-up has a use for it."""

import contextlib
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from conformance.errors import HarnessError
from conformance.explore.queues.rota import Turn
from conformance.explore.queues.runner import QueueRunner
from conformance.scenario.queue_script import QueueScript, Setup

NewRunner = Callable[[Setup, Turn | None], QueueRunner]
"""On the stack of a turn, Kueue is restarted now and then."""


class RunnerPool:
    def __init__(self, new_runner: NewRunner) -> None:
        self.started: list[QueueRunner] = []
        self._new_runner = new_runner
        self._running: dict[Turn, QueueRunner] = {}
        self._users = Counter[Turn]()
        self._lock = threading.RLock()
        self.is_closed = False
        self._closing = ThreadPoolExecutor()

    def start(self, setup: Setup, turn: Turn | None = None) -> QueueRunner:
        """One that nobody shares."""
        with self._lock:
            if self.is_closed:
                raise HarnessError("the search has ended")
            self.started.append(self._new_runner(setup, turn))
            return self.started[-1]

    @contextlib.contextmanager
    def using(self, turn: Turn) -> Iterator[QueueRunner]:
        with self._lock:
            if turn not in self._running:
                self._running[turn] = self.start(turn.setup, turn)
            self._users[turn] += 1
            runner = self._running[turn]
        try:
            yield runner
        finally:
            with self._lock:
                self._users[turn] -= 1
                if not self._users[turn] and not self.is_closed:
                    self._closing.submit(self._running.pop(turn).close)

    def turn_for(self, script: QueueScript) -> Turn:
        """One whose stack can play it, and runs now if there is such a one."""
        with self._lock:
            suitable = [each for each in self._running if ("topology" in each.areas) == script.has_topology]
        return next((each for each in suitable if each.setup == script.setup), Turn((), script.setup))

    def close(self) -> None:
        with self._lock:
            was_closed, self.is_closed = self.is_closed, True
            for runner in () if was_closed else self.started:
                self._closing.submit(runner.close)
        self._closing.shutdown()
