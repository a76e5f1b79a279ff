"""Steers a search towards the code in which a checkout differs from its base."""

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from random import Random
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)


class Favour(Generic[K]):
    """Chooses what to draw next, such as an area. Some turns go round all, so that no guess shuts anything out."""

    def __init__(self, hits_of: Callable[[K], Counter[str]], hint_of: Callable[[K], int] = lambda key: 0) -> None:
        """`hits_of` says how often each changed block has run so far, and `hint_of` how much the change names a key."""
        self._hits_of = hits_of
        self._hint_of = hint_of
        self._chosen = Counter[K]()
        self._lock = threading.Lock()

    def choose(self, keys: Sequence[K], random: Random) -> K:
        """Of the keys that have had equally few turns, the earliest is the next to get one."""
        with self._lock:
            hints = _as_shares({key: self._hint_of(key) ** 2 for key in keys})
            period = 3 if hints else 2
            is_favoured = self._chosen.total() % period < period - 1
            hits = _as_shares(self._by_hits(keys)) if is_favoured else {}
            if hits:  # a hint is wrong if two turns have run nothing that others have run
                hints = {key: share for key, share in hints.items() if key in hits or self._chosen[key] < 2}
            if hints and not self._chosen:
                key = max(hints, key=hints.__getitem__)
            elif is_favoured and (hints or hits):
                (key,) = random.choices(keys, [2 * hints.get(each, 0) + hits.get(each, 0) for each in keys])
            else:
                key = min(keys, key=lambda each: (self._chosen[each], each not in hints))
            self._chosen[key] += 1
            return key

    def _by_hits(self, keys: Sequence[K]) -> dict[K, float]:
        """Each block counts the same. So a rare one is not drowned by one that runs all the time."""
        rates = {
            key: {block: count / self._chosen[key] for block, count in self._hits_of(key).items() if count}
            for key in keys
            if self._chosen[key]
        }
        totals = {block: sum(each.get(block, 0) for each in rates.values()) for of in rates.values() for block in of}
        return {key: sum(rate / totals[block] for block, rate in of.items()) for key, of in rates.items()}


def _as_shares(weights: dict[K, float]) -> dict[K, float]:
    total = sum(weights.values())
    return {key: weight / total for key, weight in weights.items() if weight}
