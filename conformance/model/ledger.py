"""The arithmetic of borrowing and lending (sources.BALANCES), and of shares (sources.FAIR_PREEMPTION)."""

import itertools
import math
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from fractions import Fraction

from conformance.model.tree import Node
from conformance.model.units import Slot, Usage

Share = Fraction | float
"""It is infinite for a node that borrows with a weight of zero."""


@dataclass(frozen=True)
class Overdraft:
    """A node that would use more than it has and may borrow."""

    node: Node
    slot: Slot
    excess: int


@dataclass(frozen=True)
class Reading:
    """One answer to each question that the docs leave open about a share."""

    beyond_parent: bool = False
    """What the parent could itself borrow counts as lendable."""
    only_listed: bool = False
    """Usage of a flavor that an edit has taken out of the node's quotas does not count as borrowed."""


READINGS_OF_SHARE = tuple(Reading(*answers) for answers in itertools.product((False, True), repeat=2))


@dataclass(frozen=True)
class Ledger:
    """What each ClusterQueue uses. No method is for a node that is in a cycle."""

    usage: Mapping[Node, Usage]
    lend_nothing: Set[Node] = frozenset()
    """Queues whose unused quota is left out of their Cohort's."""
    _balances: dict[Node, dict[Slot, int]] = field(default_factory=dict, init=False, compare=False, repr=False)

    def used(self, queue: Node, slot: Slot) -> int:
        return self.usage.get(queue, {}).get(slot, 0)

    def plus(self, queue: Node, usage: Usage, times: int = 1) -> "Ledger":
        own = dict(self.usage.get(queue, {}))
        for slot, count in usage.items():
            own[slot] = own.get(slot, 0) + count * times
        changed = replace(self, usage={**self.usage, queue: own})
        changed._balances.update(self._balances)
        for node in queue.path():
            changed._balances.pop(node, None)
        return changed

    def minus(self, queue: Node, usage: Usage) -> "Ledger":
        return self.plus(queue, usage, -1)

    def balance(self, node: Node, slot: Slot) -> int:
        """What the node's subtree has left. It is negative if the subtree borrows. KEP-79 calls it T."""
        known = self._balances.setdefault(node, {})
        if slot not in known:
            balance = node.quota(slot).nominal - self.used(node, slot)
            for child in node.children:
                balance += self._lent(child, slot, self.balance(child, slot))
            known[slot] = balance
        return known[slot]

    def room(self, node: Node, slot: Slot) -> int:
        """How much more the node's subtree may use. It is negative if a cut in quota has left the tree in debt."""
        balance, limit = self.balance(node, slot), node.quota(slot).borrowing_limit
        if not node.parent:
            return balance
        kept = balance - self._lent(node, slot, balance)
        from_parent = self.room(node.parent, slot)
        room = kept + max(0, from_parent) if kept else from_parent
        return room if limit is None else min(room, balance + limit)

    def _lent(self, node: Node, slot: Slot, balance: int) -> int:
        limit = 0 if node in self.lend_nothing else node.quota(slot).lending_limit
        return balance if limit is None else min(balance, limit)

    def overdraft(self, queue: Node, added: Usage, old_debts_count: bool = False) -> Overdraft | None:
        """The first limit that the queue would pass by using that much more.

        A cut in quota can leave an ancestor over its limit. Whether a queue may then still use quota that it does not
        lend is not clear from the docs. With `old_debts_count` it may not.
        """
        for slot, count in added.items():
            if count <= 0:
                continue
            for node in queue.path():
                before = self.balance(node, slot)
                limit = node.quota(slot).borrowing_limit if node.parent else 0
                if limit is not None and before - count < -limit and (count or old_debts_count):
                    return Overdraft(node, slot, count - before - limit)
                count = self._lent(node, slot, before) - self._lent(node, slot, before - count)
        return None

    def fits(self, queue: Node, added: Usage) -> bool:
        """On some reading of the docs."""
        return not self.overdraft(queue, added)

    def surely_fits(self, queue: Node, added: Usage) -> bool:
        """On every reading."""
        return not self.overdraft(queue, added, old_debts_count=True)

    def would_borrow(self, queue: Node, added: Usage) -> bool:
        return any(count > max(0, self.balance(queue, slot)) for slot, count in added.items())

    def borrowed(self, node: Node, only_listed: bool = False) -> dict[str, int]:
        """Of each resource, over all flavors."""
        found: dict[str, int] = {}
        for slot in {slot for each in node.subtree() for slot in self.usage.get(each, ())}:
            if only_listed and not any(slot in each.quotas for each in node.subtree()):
                continue
            if (balance := self.balance(node, slot)) < 0:
                found[slot.resource] = found.get(slot.resource, 0) - balance
        return found

    def share(self, node: Node, reading: Reading) -> Share:
        """The largest part that the node borrows of any lendable resource, over its weight."""
        if not node.parent:
            return 0
        largest = Fraction()
        for resource, count in self.borrowed(node, reading.only_listed).items():
            if lendable := _lendable(node.parent, resource, reading.beyond_parent):
                largest = max(largest, Fraction(count, lendable))
        if not largest:
            return 0
        return largest / node.weight if node.weight else math.inf


def _lendable(cohort: Node, resource: str, beyond: bool) -> int:
    slots = {slot for node in cohort.root.subtree() for slot in node.quotas if slot.resource == resource}
    unused = Ledger({})
    return sum(unused.room(cohort, slot) if beyond else unused.balance(cohort, slot) for slot in slots)
