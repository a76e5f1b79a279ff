"""Which script a turn plays next."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping

from conformance.explore.options import Area
from conformance.explore.queues.rota import Rota, Turn
from conformance.explore.queues.scripts import draw_script
from conformance.explore.queues.trees import CYCLE, LIMITS_ALONE
from conformance.explore.queues.values import Schemas
from conformance.kube.objects import BATCH_JOB
from conformance.scenario.queue_script import QueueScript

# A cycle of Cohorts may cost a stack half a minute. So only one stack gets any, and a short search none.
_SCRIPTS_BEFORE_CYCLES = 30


class Drawer:
    """Numbers the scripts of each area and kind of preemption, so that a seed and a shard decide them."""

    def __init__(self, seed: int, rota: Rota, first: int, stride: int, avoid: Mapping[bool, set[str]]) -> None:
        self.rota = rota
        self._seed, self._first, self._stride, self._avoid = seed, first, stride, avoid
        self._drawn: dict[object, Iterator[int]] = defaultdict(itertools.count)

    def next_script(self, turn: Turn, schemas: Schemas) -> tuple[Area, QueueScript]:
        fair = turn.setup.fair_sharing
        own = next(self._drawn[turn.areas, fair])
        area, number = turn.areas[own % len(turn.areas)], self._first + own * self._stride
        may_cycle = not fair and area in ("quota", "values") and own >= _SCRIPTS_BEFORE_CYCLES
        avoid = self._avoid[fair] | (set() if may_cycle else {CYCLE})
        if self.rota.is_compared and own < _SCRIPTS_BEFORE_CYCLES:  # it may cost two stacks at their next restart
            avoid.add(LIMITS_ALONE)
        kinds = self.rota.features.kinds_for(area)
        # A batch Job can do the most, so it has every other script, unless a change is about other kinds.
        favoured = [*filter(self.rota.hints.points_to, kinds)] * 2 or [job for job in kinds if job.kind == BATCH_JOB]
        kinds = [each for kind in kinds for each in (*favoured, kind)]
        adapter = kinds[own % len(kinds)] if kinds else None
        return area, draw_script(f"{self._seed}/{fair}/{number}", area, turn.setup, schemas, avoid, adapter)
