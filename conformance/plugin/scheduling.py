"""Which xdist worker runs which test, when a run has several stacks."""

from collections import Counter
from collections.abc import Callable, Sequence

import pytest
from xdist.remote import Producer
from xdist.scheduler import LoadScheduling
from xdist.workermanage import WorkerController

from conformance.plugin.side_by_side import stack_of_worker
from conformance.stack.variant import Setting

_WORTH_A_SWITCH = 8
"""A stack joins another's setting only for so many tests."""


def turn_of(setting: Setting, stack: int, stacks: int) -> tuple[object, ...]:
    """Orders the settings for a stack. The second takes all that have worker clusters, so that those start once."""
    has_worker_clusters = bool(setting.variant.workers)
    suits_the_stack = stacks == 1 or has_worker_clusters == (stack == 1)
    return not suits_the_stack, setting.rank


class Turns:
    """Deals out whole settings, so that few are entered twice. A stack that finds none left joins the longest."""

    def __init__(self, settings: Sequence[Setting | None], stacks: int) -> None:
        """There is a setting for each test, or None if it needs no stack."""
        self._ranks = [setting and setting.rank for setting in settings]
        self._untaken = {setting.rank: setting for setting in settings if setting}
        self._stacks = stacks
        self._current: dict[int, object] = {}

    def next_for(self, stack: int, pending: Sequence[int]) -> int:
        """One of the pending tests. Those of one setting keep their order."""
        ranks = [self._ranks[test] for test in pending]
        if None in ranks:
            return pending[ranks.index(None)]
        if self._current.get(stack) not in ranks:
            self._current[stack] = self._take(stack) or Counter(ranks).most_common(1)[0][0]
        return next(test for test in pending if self._ranks[test] == self._current[stack])

    def has_work_for(self, stack: int, pending: Sequence[int]) -> bool:
        left = Counter(self._ranks[test] for test in pending)
        return bool(self._untaken) or self._current.get(stack) in left or max(left.values()) >= _WORTH_A_SWITCH

    def _take(self, stack: int) -> object:
        first = min(self._untaken.values(), key=lambda setting: turn_of(setting, stack, self._stacks), default=None)
        return first and self._untaken.pop(first.rank).rank


class StackScheduling(LoadScheduling):  # type: ignore[misc]
    """Each worker keeps to one stack, and gets the tests whose turn it is there."""

    def __init__(
        self,
        config: pytest.Config,
        log: Producer,
        setting_of: Callable[[str], Setting | None],
        stacks: Callable[[], int],
    ) -> None:
        """Under plain pytest, the number of stacks is known only after collection."""
        super().__init__(config, log)
        self._setting_of = setting_of
        self._stacks = stacks
        self._turns: Turns | None = None

    def check_schedule(self, node: WorkerController, duration: float = 0) -> None:
        stack = self._stack_of(node)
        others_go_on = any(self._stack_of(other) != stack and not other.shutting_down for other in self.nodes)
        if self._turns and self.pending and others_go_on and not self._turns.has_work_for(stack, self.pending):
            node.shutdown()
        super().check_schedule(node, duration)

    def _stack_of(self, node: WorkerController) -> int:
        return stack_of_worker(node.gateway.id, self._stacks())

    def _send_tests(self, node: WorkerController, num: int) -> None:
        if self._stacks() == 1:
            super()._send_tests(node, num)
            return
        self._turns = self._turns or Turns([self._setting_of(node_id) for node_id in self.collection], self._stacks())
        self.maxschedchunk = 1
        for _ in range(min(num, 2, len(self.pending))):
            test = self._turns.next_for(self._stack_of(node), self.pending)
            self.pending.remove(test)
            self.pending.insert(0, test)
            super()._send_tests(node, 1)
