"""Which areas have a stack at which time of a search, and how that stack is set up."""

import itertools
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from random import Random

from conformance.explore.options import Area
from conformance.explore.queues import configs, devices
from conformance.explore.queues.gates import Gates
from conformance.explore.queues.hints import Hints
from conformance.model.rules import DEVICE_GATES, ELASTIC_GATE
from conformance.providers.base import provider_of
from conformance.scenario.adapter import Adapter, adapter_for
from conformance.scenario.queue_script import Setup
from conformance.stack.plan import Plan
from conformance.stack.spec import Capability
from conformance.stack.versions import is_release, within

WITH_JOBS: tuple[Area, ...] = ("jobs", "multikueue")
_SHARING_A_STACK: tuple[tuple[Area, ...], ...] = (
    ("quota", "values"),
    ("topology",),
    ("jobs",),
    ("config",),
    ("provisioning", "devices"),
    ("multikueue",),
)
"""A change to a node has all queues retried, so trees with nodes keep apart from the rest."""
# A gate has few turns, and the earlier an area is here, the more of Kueue it runs.
_ORDER_OF_COMPARING = ("jobs", "quota", "values", "config", "topology", "provisioning", "devices", "multikueue")
_MOST_STACKS = 3
_SHORTEST_TURN, _SHORTEST_COMPARED_TURN, _LONGEST_TURN = 40, 105, 300
# So that the stacks do not all start at once.
_STAGGER_SECONDS = 10
_EXTENDED_RESOURCE_GATES = ("DRAExtendedResources", "KueueDRAIntegrationExtendedResource")
_WORKERS = 2
Group = tuple[tuple[Area, ...], bool | None]
"""Areas that share a stack, and whether that has fair sharing. None is for each kind of preemption by turns."""


@dataclass(frozen=True)
class Turn:
    """Some areas, on a stack of their own. Equal turns that follow each other keep their stack."""

    areas: tuple[Area, ...]
    setup: Setup

    @property
    def group(self) -> Group:
        return self.areas, self.setup.fair_sharing if set(self.areas) & set(_SHARING_A_STACK[0]) else None


@dataclass(frozen=True)
class Features:
    """What the stack has that some area needs."""

    gates: Gates
    adapters: Sequence[Adapter] = ()
    why_no_workers: str | None = None
    has_dra: bool = True

    @classmethod
    def of(cls, plan: Plan, gates: Gates) -> "Features":
        adapters = [adapter_for(plan.adapter(job, plan.default_setting.gang_scheduler)) for job in plan.adapters]
        why = provider_of(plan.stack).why_cannot_give(plan, [Capability.WORKER_CLUSTER])
        kubernetes = plan.parts["kubernetes"].version
        return cls(gates, adapters, why, not is_release(kubernetes) or within(kubernetes, ">=1.34"))

    def kinds_for(self, area: Area) -> list[Adapter]:
        needed = ("multikueue", "managedBy") if area == "multikueue" else ()
        return [each for each in self.adapters if area in WITH_JOBS and all(map(each.claims, needed))]

    def why_left_out(self, area: Area) -> str | None:
        gate = {"topology": "TopologyAwareScheduling", "multikueue": "MultiKueue"}.get(area)
        if gate and self.gates.is_off(gate):
            return f"Kueue's feature gate {gate} is off"
        if area in WITH_JOBS and not self.kinds_for(area):
            return "no job kind of the stack has what it needs"
        if area == "devices" and not self.has_dra:
            return "it needs Kubernetes 1.34"
        if area == "devices" and not self.gates.to_turn_on(*DEVICE_GATES):
            return "this Kueue has no feature gate for DRA that may be turned on"
        return self.why_no_workers if area == "multikueue" else None


class Rota:
    """Each of a few places has one stack at a time. The turns go round the places, so all areas get some."""

    def __init__(
        self,
        seed: str,
        areas: Sequence[Area],
        budget: float,
        features: Features,
        is_compared: bool = False,
        choose: Callable[[Sequence[Group], Random], Group] | None = None,
        hints: Hints | None = None,
    ) -> None:
        """In a search that `is_compared`, each place has two stacks. `choose` takes the place of the fixed order."""
        self.hints = hints or Hints()
        self.is_compared = is_compared
        self._choose = choose
        self.features = features
        self.left_out = {area: why for area in areas if (why := features.why_left_out(area))}
        self.areas = [area for area in areas if area not in self.left_out]
        groups = [tuple(each for each in group if each in self.areas) for group in _SHARING_A_STACK]
        # The first has a turn with each kind of preemption. The others have them by turns.
        self._round: list[Group] = [(groups[0], fair) for fair in (False, True) if groups[0]]
        self._round += [(group, None) for group in groups[1:] if group]
        if is_compared:
            self._round.sort(key=lambda group: (bool(group[1]), _ORDER_OF_COMPARING.index(group[0][0])))
        most = 2 if is_compared else _MOST_STACKS
        self.places = 1 if self.areas == ["multikueue"] else max(2, min(most, len(self._round)))
        shortest = _SHORTEST_COMPARED_TURN if is_compared else _SHORTEST_TURN
        self.turn_seconds = max(shortest, min(_LONGEST_TURN, budget * self.places / max(1, len(self._round))))
        self._named_gates = features.gates.to_reach(self.hints.gates)
        self._seed = seed
        self._config_turns = itertools.count()
        self._turn = cache(self._draw_turn)
        self._lock = threading.Lock()

    def turn_at(self, place: int, seconds: float) -> Turn:
        """So many seconds into the search."""
        earlier = int((seconds + place * _STAGGER_SECONDS) / self.turn_seconds)
        with self._lock:
            return self._turn(place + self.places * earlier)

    def _draw_turn(self, number: int) -> Turn:
        rounds, position = divmod(number, len(self._round))
        random, gates = Random(f"{self._seed}/{number}"), self.features.gates
        areas, fair = self._choose(self._round, random) if self._choose else self._round[position]
        if fair is None:
            fair = (rounds + position + Random(self._seed).randrange(2)) % 2 == 1
        setup = Setup(fair, has_jobs=areas[0] in WITH_JOBS, workers=_WORKERS if "multikueue" in areas else 0)
        if "config" in areas:
            config = configs.draw_config(random, fair, gates, self.hints.sections)
            setup = replace(setup, config=config, has_faults=random.random() < 0.3)
            if self.is_compared and next(self._config_turns) % 2 == 0:
                setup = configs.without_timers(setup)
        elif "jobs" in areas:
            setup = replace(setup, config={"featureGates": on} if (on := gates.to_turn_on(ELASTIC_GATE)) else {})
            if self.is_compared and (fair or "waitForPodsReady" in self.hints.sections):
                setup = configs.with_readiness(setup)
        elif "devices" in areas:
            on = gates.to_turn_on(*DEVICE_GATES, *_EXTENDED_RESOURCE_GATES)
            setup = replace(setup, config={"featureGates": on, "resources": {"deviceClassMappings": devices.MAPPINGS}})
        if self._named_gates and number % 2 == 0:  # the other turns show what the change does without them
            on = {**setup.config.get("featureGates", {}), **self._named_gates}
            setup = replace(setup, config={**setup.config, "featureGates": on})
        return Turn(areas, setup)
