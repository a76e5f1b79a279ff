"""How far a run has come: one line that is rewritten on a terminal, and a line now and then in a log."""

import sys
import time

from conformance.judging.results import Outcome, Result
from conformance.programs.progress import duration, say
from conformance.report.scrub import printable

_LOG_EVERY_SECONDS = 15
# With fewer, the time left would be that of the stack's start.
_ENOUGH_TO_ESTIMATE = 3


class RunProgress:
    """Counts the executions that need a stack, and names each new failure as it comes."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._done: set[str] = set()
        self._bad = 0
        self._first: float | None = None
        self._said = time.monotonic()
        self._on_terminal = sys.stderr.isatty()
        self._show(f"0 of {total} tests; waiting for the stack")

    def add(self, execution: str, results: list[Result]) -> None:
        self._done.add(execution)
        now = time.monotonic()
        self._first = self._first or now
        for result in results:
            if result.outcome in (Outcome.FAILED, Outcome.ERROR):
                self._bad += 1
                self.clear()
                say(printable(f"  {result.outcome}: {result.name}"))
        done = len(self._done)
        line = f"{done} of {self._total} tests" + (f", {self._bad} failed or broke" if self._bad else "")
        if _ENOUGH_TO_ESTIMATE <= done < self._total:
            line += f"; about {duration((now - self._first) / (done - 1) * (self._total - done))} left"
        if self._on_terminal or done in (_ENOUGH_TO_ESTIMATE, self._total) or now - self._said >= _LOG_EVERY_SECONDS:
            self._said = now
            self._show(line)

    def _show(self, line: str) -> None:
        self.clear()
        print(f"  {line}", end="" if self._on_terminal else "\n", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._on_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
