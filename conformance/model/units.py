"""The model counts in whole units: thousandths of a CPU, and ones of every other resource."""

import functools
import math
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from conformance.quantities import amount


class Slot(NamedTuple):
    """One resource of one flavor. Quota is kept for each slot."""

    flavor: str
    resource: str

    def __str__(self) -> str:
        return f"{self.resource} of {self.flavor}"


Usage = dict[Slot, int]


@functools.lru_cache(maxsize=4096)
def units(resource: str, quantity: str | int | Decimal) -> int:
    """Kubernetes rounds a finer quantity up."""
    number = quantity if isinstance(quantity, Decimal) else amount(quantity) or Decimal()
    return math.ceil(number * 1000 if resource == "cpu" else number)


def spelt(resource: str, count: int) -> str:
    """As a quantity."""
    if resource != "cpu":
        return str(count)
    return f"{count}m" if count % 1000 else str(count // 1000)


def readable(resource: str, count: int) -> str:
    """As a quantity too, with the largest binary suffix that leaves a whole number of bytes."""
    is_of_bytes = "memory" in resource or "storage" in resource or resource.startswith("hugepages")
    for suffix, power in (("Ti", 40), ("Gi", 30), ("Mi", 20), ("Ki", 10)) if is_of_bytes and count else ():
        if not count % (1 << power):
            return f"{count >> power}{suffix}"
    return spelt(resource, count)


def summed(parts: Iterable[Usage]) -> Usage:
    total: Usage = {}
    for part in parts:
        for slot, count in part.items():
            total[slot] = total.get(slot, 0) + count
    return total
