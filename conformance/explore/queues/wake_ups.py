"""A change to any node or topology has Kueue retry every queue, and so would hide a missed retry in another tree."""

import threading
import time
from collections.abc import Callable

# Between two rounds, each tree has the time to take some steps that only its own retries can settle.
_SECONDS_BETWEEN_ROUNDS, _ROUND_SECONDS = 4, 0.4
_LONGEST_WAIT_SECONDS = 15
# A play reports a suspicion at least this often.
_SUSPICION_SECONDS = 1


class WakeUps:
    """The trees of one stack make such changes together, in rounds. No round begins while a tree seems to be stuck."""

    def __init__(self, playing: Callable[[], int]) -> None:
        self._playing = playing
        self._changed = threading.Condition()
        self._waiting = 0
        self._round_began = self._suspected = float("-inf")

    def note_suspicion(self) -> None:
        self._suspected = time.monotonic()

    def await_round(self) -> None:
        with self._changed:
            asked = time.monotonic()
            self._waiting += 1
            while self._round_began < asked - _ROUND_SECONDS:
                if self._may_begin(time.monotonic()):
                    self._round_began = time.monotonic()
                    self._changed.notify_all()
                else:
                    self._changed.wait(0.1)
            self._waiting -= 1

    def _may_begin(self, now: float) -> bool:
        if self._waiting >= self._playing():
            return True
        is_suspected = now - self._suspected < _SUSPICION_SECONDS
        return now - self._round_began > (_LONGEST_WAIT_SECONDS if is_suspected else _SECONDS_BETWEEN_ROUNDS)
