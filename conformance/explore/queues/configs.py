"""The area `config`: configurations of Kueue, and the trees that make use of what each has."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from random import Random
from typing import Any

from conformance.explore.queues.additions import Addition, Change, Objects
from conformance.explore.queues.gates import Gates
from conformance.explore.queues.trees import GPU, Draw
from conformance.model.rules import STRATEGIES, Rules
from conformance.scenario.queue_script import Setup, new_step
from conformance.scenario.short_form import Fields, kind_of

_LARGE, _SHARE, _FREE, _IGNORED = "example.com/large", "example.com/share", "example.com/free", "ignored.example.com"
_CREDITS = "example.com/credits"
_RESOURCES = {
    "excludeResourcePrefixes": [_IGNORED],
    "transformations": [
        {"input": _LARGE, "strategy": "Replace", "outputs": {"cpu": "2"}},
        {"input": GPU, "strategy": "Retain", "outputs": {_CREDITS: "1"}},
        {"input": _SHARE, "strategy": "Replace", "multiplyBy": "cpu", "outputs": {_CREDITS: "1"}},
        {"input": _FREE, "strategy": "Replace"},
    ],
}
_BY_USAGE = {"admissionMode": "UsageBasedAdmissionFairSharing"}
_WRITES = [
    *[("patch", "workloads.kueue.x-k8s.io/status")] * 6,
    *(("update", f"{each}.kueue.x-k8s.io/status") for each in ("clusterqueues", "localqueues")),
    ("update", "workloads.kueue.x-k8s.io"),
]


# Each section that has timers, with timers that fire at once or not within a play.
_TIMELESS: dict[str, Any] = {
    "admissionFairSharing": {"usageHalfLifeTime": "1h", "usageSamplingInterval": "1h"},
    "waitForPodsReady": {"timeout": "1h", "recoveryTimeout": "1h", "blockAdmission": False},
    "objectRetentionPolicies": {"workloads": {"afterFinished": "0s"}},
}


def depends_on_time(setup: Setup) -> bool:
    """Then two plays of one script need not end alike."""
    return setup.has_faults or without_timers(setup).config != setup.config


def without_timers(setup: Setup) -> Setup:
    config = {key: {**section, **_TIMELESS.get(key, {})} for key, section in setup.config.items()}
    return replace(setup, config=config, has_faults=False)


def with_readiness(setup: Setup) -> Setup:
    """Kueue then says of each job whether its Pods are ready, and evicts none for that."""
    return replace(setup, config={**setup.config, "waitForPodsReady": _TIMELESS["waitForPodsReady"]})


def draw_config(random: Random, fair_sharing: bool, gates: Gates, wanted: Collection[str] = ()) -> dict[str, Any]:
    """A tree uses only some of what it has, so it has much. It has each `wanted` section."""
    requeuing = {"timestamp": random.choice(["Eviction", "Creation"]), "backoffLimitCount": random.randint(0, 2)}
    sections: dict[str, Any] = {
        "admissionFairSharing": {
            "usageHalfLifeTime": random.choice(["4s", "10s", "10s", "1m"]),
            "usageSamplingInterval": "2s",
            "resourceWeights": {"cpu": random.choice([1, 2]), GPU: random.choice([0, 1, 5])},
        },
        "waitForPodsReady": {
            "timeout": "4s",
            "recoveryTimeout": random.choice(["0s", "3s"]),
            "blockAdmission": False,
            "requeuingStrategy": requeuing | {"backoffBaseSeconds": 1, "backoffMaxSeconds": 2},
        },
        "resources": _RESOURCES,
        "objectRetentionPolicies": {"workloads": {"afterFinished": random.choice(["0s", "3s"])}},
        "featureGates": gates.draw(random),
    }
    if fair_sharing:
        sections["fairSharing"] = {"preemptionStrategies": [random.choice(STRATEGIES)]}
    return {key: section for key, section in sections.items() if section and (random.random() < 0.65 or key in wanted)}


class Configured(Addition):
    def __init__(self, draw: Draw, setup: Setup) -> None:
        super().__init__(draw)
        self._rules = rules = Rules.of(setup.config)
        self._is_by_usage = bool(rules.usage_sharing) and draw.chance(0.7)
        self._has_unready = bool(rules.readiness) and draw.chance(0.5)
        draw.has_idle_cycle = False
        draw.has_reclaim = setup.config.get("featureGates", {}).get("ReclaimablePods", True)
        self._transformed = [_SHARE, _SHARE, _FREE, f"{_IGNORED}/disk", *([_LARGE] if draw.chance(0.2) else [])]
        if rules.resources:
            draw.resources = [*draw.resources, _CREDITS]
        if self._is_by_usage:
            draw.queues = draw.queues[:2]
        self.moves = {
            self._change_weight: 4 if self._is_by_usage else 0,
            self._change_scope: 1 if self._is_by_usage else 0,
            self._change_readiness: 8 if self._has_unready else 0,
            self._fail_write: 25 if setup.has_faults else 0,
        }

    def tree(self, tree: dict[str, Fields]) -> dict[str, Fields]:
        for name in self._draw.queues if self._is_by_usage else ():
            tree[f"ClusterQueue/{name}"]["admissionScope"] = dict(_BY_USAGE)
            for number in range(self._draw.one_of(1, 2)):
                weight = {"fairSharing": self._weight()} if self._draw.chance(0.3) else {}
                tree[f"LocalQueue/{name}{number + 2}"] = {"clusterQueue": name, **weight}
        return tree

    def _weight(self) -> Fields:
        return {"weight": self._draw.one_of("0", "0.5", "1", "3", "10")}

    def newcomer(self, name: str, fields: Fields) -> tuple[str, Fields]:
        draw = self._draw
        if self._rules.readiness:
            fields["podsReady"] = not (self._has_unready and draw.chance(0.25))
        for pod_set in fields["podSets"] if self._rules.resources else ():
            if draw.chance(0.4):
                pod_set["requests"][draw.one_of(*self._transformed)] = draw.one_of(1, 1, 1, 2)
        return super().newcomer(name, fields)

    def _change_weight(self, objects: Objects) -> Iterator[Change]:
        for target in self._any(objects, "LocalQueue"):
            if (weight := self._weight()) != objects[target].get("fairSharing"):
                yield new_step("change", target, {"fairSharing": weight}), None

    def _change_scope(self, objects: Objects) -> Iterator[Change]:
        for target in self._any(objects, "ClusterQueue"):
            yield (
                new_step("change", target, {"admissionScope": None}),
                new_step("change", target, {"admissionScope": _BY_USAGE}),
            )

    def _change_readiness(self, objects: Objects) -> Iterator[Change]:
        workloads = [each for each in objects if kind_of(each) == "Workload"]
        for target in self._draw.random.sample(workloads, min(1, len(workloads))):
            is_ready = objects[target]["podsReady"]
            recovery = new_step("change", target, {"podsReady": True}) if is_ready else None
            yield new_step("change", target, {"podsReady": not is_ready}), recovery

    def _fail_write(self, objects: Objects) -> Iterator[Change]:
        verb, resource = self._draw.one_of(*_WRITES)
        status = self._draw.one_of(500, 500, 409, 429, 504)
        fields = {"verb": verb, "resource": resource, "status": status, "nth": self._draw.one_of(1, 1, 2, 3)}
        yield new_step("fail-write", None, fields), None
