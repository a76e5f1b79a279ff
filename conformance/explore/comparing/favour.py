"""Steers a search towards the code in which a checkout differs from its base."""

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from random import Random
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)


class Favour(Generic[K]):
    """Chooses what to draw next, such as an area. Every second choice goes by who has run the changed code."""

    def __init__(
        self, hits_of: Callable[[K], Counter[str]], is_hinted: Callable[[K], bool] = lambda key: False
    ) -> None:
        """`hits_of` says how often each changed block has run so far. What `is_hinted` is tried first."""
        self._hits_of = hits_of
        self._is_hinted = is_hinted
        self._chosen = Counter[K]()
        self._lock = threading.Lock()

    def choose(self, keys: Sequence[K], random: Random) -> K:
        with self._lock:
            shares = self._shares(keys) if self._chosen.total() % 2 else {}
            if shares:
                (key,) = random.choices(list(shares), list(shares.values()))
            else:
                key = min(keys, key=lambda each: (self._chosen[each], not self._is_hinted(each)))
            self._chosen[key] += 1
            return key

    def _shares(self, keys: Sequence[K]) -> dict[K, float]:
        """Each block counts the same. So a rare one is not drowned by one that runs all the time."""
        rates = {
            key: {block: count / self._chosen[key] for block, count in self._hits_of(key).items() if count}
            for key in keys
            if self._chosen[key]
        }
        totals = {block: sum(each.get(block, 0) for each in rates.values()) for of in rates.values() for block in of}
        return {key: sum(rate / totals[block] for block, rate in of.items()) for key, of in rates.items() if of}
