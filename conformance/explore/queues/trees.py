"""Draws the objects of a tree, and new values for their fields."""

import copy
import itertools
from collections.abc import Collection
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeVar

from conformance.scenario.short_form import Fields

T = TypeVar("T")
GPU, LICENCE = "example.com/gpu", "example.com/licence"
TAINT = {"key": "reserved", "effect": "NoSchedule"}
TOLERATION = {"key": "reserved", "operator": "Exists"}
SHARED_CLASS = "WorkloadPriorityClass/shared"
BUSY_CYCLE, CYCLE, LONE_QUEUE = "quota in use under a cycle", "a cycle of Cohorts", "a queue outside any Cohort"
LIMITS_ALONE = "a Workload with limits alone on its nodes"
HAZARDS = (BUSY_CYCLE, CYCLE, LIMITS_ALONE, LONE_QUEUE)
"""Shapes that a search stops drawing once they have brought Kueue down. Of those in one tree, the first is blamed."""
_FLAT: dict[str, str | None] = {"root": None}
_TEAMS: dict[str, str | None] = {"root": None, "left": "root", "right": "root", "third": "root"}
_SHAPES: list[dict[str, str | None]] = [
    {},
    *[_FLAT] * 4,
    *[{"root": None, "left": "root", "right": "root"}] * 3,
    {"root": None, "left": "root"},
    _TEAMS,
    {"root": None, "left": "root", "right": "root", "deep": "left"},
]
"""Each Cohort with its parent."""


@dataclass
class Draw:
    """The vocabulary of one tree. Each tree has only some of the features, so that those which it has meet often."""

    random: Random
    flavors: list[str]
    resources: list[str]
    """Those that `flavors` provide."""
    has_licences: bool
    """A second resource group."""
    cohorts: dict[str, str | None]
    queues: list[str]
    checks: list[str]
    has_selectors: bool
    has_limits: bool
    has_slow_jobs: bool
    has_time_limits: bool
    has_priority_classes: bool
    has_ties: bool
    """Its queues are alike, in Cohorts that are alike, and its Workloads have one size."""
    has_idle_cycle: bool
    quota_scale: int = 1
    provisioning_checks: list[str] = field(default_factory=list)
    """Queues list them beside `checks`, and Kueue answers them."""
    keeps_check_rules: bool = False
    has_reclaim: bool = True

    @classmethod
    def of(cls, random: Random, avoid: Collection[str]) -> "Draw":
        def now_and_then(chance: float) -> bool:
            return random.random() < chance

        has_ties = now_and_then(0.15)
        checks: list[str] = random.choice([[]] * 7 + [["k1"], ["k1", "k2"]])
        shape = random.choice([_FLAT, _TEAMS, _TEAMS] if has_ties else _SHAPES)
        return cls(
            random,
            flavors=["f1", "f2", "f3"][: random.choice([1, 1, 1, 1, 2, 2, 3])],
            resources=random.choice([["cpu"]] * 4 + [["cpu", GPU]] * 2 + [["cpu", "pods"]]),
            has_licences=now_and_then(0.12),
            cohorts=shape or (_FLAT if LONE_QUEUE in avoid else {}),
            queues=["a", "b", "c", "d"][: 3 if has_ties else random.choice([2, 2, 2, 3, 3, 4])],
            checks=checks,
            has_selectors=now_and_then(0.25),
            has_limits=now_and_then(0.5),
            # Checks and ties matter most while an eviction is under way.
            has_slow_jobs=now_and_then(0.7 if checks or has_ties else 0.3),
            has_time_limits=now_and_then(0.08),
            has_priority_classes=now_and_then(0.6),
            has_ties=has_ties,
            has_idle_cycle=now_and_then(0.15) and CYCLE not in avoid,
        )

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def one_of(self, *options: T) -> T:
        return self.random.choice(options)

    def tree(self) -> dict[str, Fields]:
        tree = {f"ResourceFlavor/{name}": self.flavor(name) for name in self.flavors}
        if self.has_licences:
            tree["ResourceFlavor/pool"] = {}
        tree |= {f"AdmissionCheck/{name}": {} for name in self.checks}
        if self.has_priority_classes:
            tree[SHARED_CLASS] = {"value": 0}
        for name, parent in self.cohorts.items():
            if parent or self.chance(0.5):  # a root may be implicit
                tree[f"Cohort/{name}"] = self.cohort(parent)
        for name in self.queues:
            tree[f"ClusterQueue/{name}"] = self.cluster_queue()
            tree[f"LocalQueue/{name}"] = {"clusterQueue": name}
        if self.has_ties:
            self._make_alike(tree)
        if self.chance(0.2):
            tree["LocalQueue/second"] = {"clusterQueue": self.queues[0]}
        if self.has_idle_cycle:
            tree |= {"Cohort/hen": {"parentName": "egg"}, "Cohort/egg": {"parentName": "hen"}}
            tree["ClusterQueue/idle"] = {"cohortName": "hen", "quota": self.quota(True)}
        return tree

    def _make_alike(self, tree: dict[str, Fields]) -> None:
        teams = [name for name, parent in self.cohorts.items() if parent] or list(self.cohorts)
        first = tree[f"ClusterQueue/{self.queues[0]}"]
        first["quota"] = {flavor: dict.fromkeys(of, 2) for flavor, of in first["quota"].items()}
        for name, team in zip(self.queues, itertools.cycle(teams)):
            tree[f"ClusterQueue/{name}"] = copy.deepcopy(first) | {"cohortName": team}
            tree[f"Cohort/{team}"] = without_nulls({"parentName": self.cohorts[team]})

    def flavor(self, name: str) -> Fields:
        if not self.has_selectors:
            return {}
        return without_nulls(
            {key: self.field_of_flavor(key, name) for key in ("nodeLabels", "nodeTaints", "tolerations")}
        )

    def field_of_flavor(self, key: str, name: str) -> Any:
        if key == "nodeLabels":
            return self.one_of({"zone": name}, {"zone": name}, {"zone": "f1"}, {"disk": "ssd"}, None)
        return self.one_of([TAINT], None) if key == "nodeTaints" else self.one_of([TOLERATION], None, None, None)

    def cohort(self, parent: str | None) -> Fields:
        fields = {"parentName": parent, "fairSharing": self.weight()}
        return without_nulls(fields | {"quota": self.quota(bool(parent), most=3) if self.chance(0.45) else None})

    def cohort_name(self) -> str | None:
        return self.random.choice([*self.cohorts, *list(self.cohorts)[1:]]) if self.cohorts else None

    def cluster_queue(self) -> Fields:
        cohort = self.cohort_name()
        fields = {"cohortName": cohort, "quota": self.quota(bool(cohort))}
        keys = ("preemption", "queueingStrategy", "flavorFungibility", "fairSharing", "admissionChecksStrategy")
        return without_nulls(fields | {key: self.field_of_queue(key) for key in keys})

    def field_of_queue(self, key: str) -> Any:
        if key == "queueingStrategy":
            return "StrictFIFO" if self.chance(0.15) else None
        draws = {
            "preemption": self._preemption,
            "flavorFungibility": self._fungibility,
            "fairSharing": self.weight,
            "admissionChecksStrategy": self._check_rules,
        }
        return draws[key]()

    def quota(self, has_parent: bool, most: int = 4) -> Fields:
        flavors = self.random.sample(self.flavors, len(self.flavors) - (len(self.flavors) > 1 and self.chance(0.3)))
        most = max(2, most - len(flavors) + 1)
        quota = {flavor: {name: self.amount(has_parent, most) for name in self.resources} for flavor in flavors}
        return quota | ({"pool": {LICENCE: self.amount(has_parent, 3)}} if self.has_licences else {})

    def amount(self, has_parent: bool, most: int = 5) -> int | Fields:
        """The quota of one resource of one flavor."""
        nominal = self.random.choice([0, 1, *range(2, most + 1), *range(2, most + 1), most]) * self.quota_scale
        limits = {}
        if has_parent and self.has_limits and self.chance(0.35):
            limits["borrowingLimit"] = self.random.randint(0, 3 * self.quota_scale)
        if has_parent and self.has_limits and self.chance(0.35):
            limits["lendingLimit"] = self.random.randint(0, nominal)
        return {"nominalQuota": nominal, **limits} if limits else nominal

    def weight(self) -> Fields | None:
        return {"weight": self.one_of("0", "0.5", "2", "3")} if self.chance(0.25) else None

    def _preemption(self) -> Fields | None:
        policy: Fields = {
            "withinClusterQueue": self.one_of(*["LowerPriority"] * 9, *["LowerOrNewerEqualPriority"] * 3, None),
            "reclaimWithinCohort": self.one_of(*["Any"] * 4, *["LowerPriority"] * 3, None),
        }
        if policy["reclaimWithinCohort"] and self.chance(0.55):
            threshold = {"maxPriorityThreshold": self.random.randint(0, 12)} if self.chance(0.5) else {}
            policy["borrowWithinCohort"] = {"policy": "LowerPriority", **threshold}
        return without_nulls(policy) or None

    def _fungibility(self) -> Fields | None:
        if len(self.flavors) == 1 or self.chance(0.4):
            return None
        policy = {key: self.one_of("MayStopSearch", "TryNextFlavor") for key in ("whenCanBorrow", "whenCanPreempt")}
        if "MayStopSearch" not in policy.values() and self.chance(0.6):
            policy["preference"] = self.one_of("BorrowingOverPreemption", "PreemptionOverBorrowing")
        return policy

    def _check_rules(self) -> Fields | None:
        rules: list[Fields] = [
            {"name": name} for name in (*self.checks, *self.provisioning_checks) if self.chance(0.75)
        ]
        for rule in rules:
            if self.chance(0.3):
                rule["onFlavors"] = [self.random.choice(self.flavors)]
        return {"admissionChecks": rules} if rules else None

    def workload(self, local_queue: str, priority: int) -> Fields:
        pod_sets = [self._pod_set()]
        if self.chance(0.15):
            pod_sets.append({"name": "other", **self._pod_set()})
        if pod_sets[0].get("count", 1) > 1 and self.chance(0.25):
            pod_sets[0] |= {"minCount": 1, "count": self.random.randint(2, 5)}
        fields: Fields = {"queueName": local_queue, "priority": priority, "podSets": pod_sets}
        if self.has_priority_classes:
            fields["priorityClass"] = "gone"  # Kueue would give it the value of a class that exists
        if self.has_slow_jobs and self.chance(0.5):
            fields["stopsAfter"] = self.random.randint(1, 3)
        if self.has_time_limits and self.chance(0.3):
            fields["maximumExecutionTimeSeconds"] = self.random.randint(1, 3)
        return fields

    def _pod_set(self) -> Fields:
        count, size = self.one_of(*[(1, 1)] * 4, (1, 2), (1, 2), (2, 1), (2, 1), (3, 1), (1, 3), (2, 2))
        if self.has_ties:
            count, size = 1, 2
        requests = {"cpu": size}
        if GPU in self.resources and self.chance(0.6):
            requests = self.one_of({GPU: 1}, {"cpu": size, GPU: 1}, {"cpu": 1, GPU: size})
        if self.has_licences and self.chance(0.5):
            requests[LICENCE] = 1
        fields: Fields = {"count": count, "requests": requests} if count > 1 else {"requests": requests}
        if self.has_selectors and self.chance(0.35):
            fields["nodeSelector"] = self.one_of({"zone": self.random.choice(self.flavors)}, {"disk": "ssd"})
        elif self.has_selectors and self.chance(0.25):
            fields["affinity"] = self._affinity()
        if self.has_selectors and self.chance(0.4):
            fields["tolerations"] = [TOLERATION]
        return fields

    def _affinity(self) -> Fields:
        terms = []
        for _ in range(self.one_of(1, 1, 2)):
            key, value = self.one_of(*(("zone", name) for name in self.flavors), ("disk", "ssd"), ("rack", "r1"))
            terms.append(
                {"matchExpressions": [{"key": key, "operator": self.one_of("In", "NotIn"), "values": [value]}]}
            )
        return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}


def without_nulls(fields: Fields) -> Fields:
    return {key: value for key, value in fields.items() if value is not None}
