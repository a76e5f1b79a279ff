"""The area `topology`: nodes in racks and blocks, Workloads that ask for a level, and what happens to nodes."""

import itertools
from collections.abc import Collection, Iterator

from conformance.explore.queues.additions import Addition, Change, Objects
from conformance.explore.queues.trees import GPU, LIMITS_ALONE, TAINT, TOLERATION, Draw, without_nulls
from conformance.scenario.queue_script import new_step
from conformance.scenario.short_form import HOST, Fields, name_of

_LEVELS = [*[["rack", HOST]] * 4, *[["block", "rack", HOST]] * 4, [HOST], ["block", "rack"]]
_TOPOLOGY = "Topology/t"
# Quota is ample enough that the nodes are mostly what a Workload lacks.
_QUOTA_SCALE = 4


class Racks(Addition):
    """Every flavor of its tree has the topology, and nodes of its own."""

    def __init__(self, draw: Draw, avoid: Collection[str], has_pods: bool = False) -> None:
        """A tree that `has_pods` has real jobs. The scheduler must be able to bind each Pod where Kueue sends it."""
        super().__init__(draw)
        draw.flavors, draw.queues = draw.flavors[:2], draw.queues[: draw.one_of(1, 2, 2, 3)]
        draw.resources = [name for name in draw.resources if name != "pods"]
        draw.has_licences = draw.has_selectors = draw.has_ties = draw.has_idle_cycle = draw.has_time_limits = False
        draw.quota_scale = _QUOTA_SCALE
        self.levels = draw.one_of(*(each for each in _LEVELS if HOST in each or not has_pods))
        self._has_taints, self._has_selectors = draw.chance(0.4) and not has_pods, draw.chance(0.25)
        self._has_slices, self._has_groups = draw.chance(0.5), draw.chance(0.4)
        self._has_memory = draw.chance(0.85)  # which no Pod asks for
        self._has_limits_alone = draw.chance(0.25) and LIMITS_ALONE not in avoid
        self._numbers = itertools.count(1)
        self.moves = {self._add_node: 1.5, self._lose_node: 4}
        if not has_pods:
            self.moves |= {
                self._fail_node: 4,
                self._edit_node: 3,
                self._run_other_pod: 7,
                self._make_topology_again: 0.3,
            }

    def tree(self, tree: dict[str, Fields]) -> dict[str, Fields]:
        draw = self._draw
        nodes: dict[str, Fields] = {_TOPOLOGY: {"levels": self.levels}}
        for flavor in draw.flavors:
            tolerations = [TOLERATION] if self._has_taints and draw.chance(0.3) else None
            fields = {"nodeLabels": {"pool": flavor}, "topologyName": name_of(_TOPOLOGY), "tolerations": tolerations}
            tree[f"ResourceFlavor/{flavor}"] = without_nulls(fields)
            nodes |= dict(self._node(flavor) for _ in range(draw.random.randint(4, 7) // len(draw.flavors)))
        return nodes | tree

    def _node(self, flavor: str) -> tuple[str, Fields]:
        draw = self._draw
        labels = {"pool": flavor, "block": draw.one_of("b1", "b1", "b2"), "rack": draw.one_of("r1", "r2")}
        labels = {key: value for key, value in labels.items() if key == "pool" or key in self.levels}
        if self._has_selectors and draw.chance(0.6):
            labels["disk"] = "ssd"
        allocatable = {"cpu": draw.one_of(1, 2, 2, 3, 4, 4, 6), "pods": draw.one_of(2, 3, 10, 10, 10)}
        if self._has_memory:
            allocatable["memory"] = 1000
        if GPU in draw.resources and draw.chance(0.8):
            allocatable[GPU] = draw.one_of(1, 2, 4)
        taints = [TAINT] if self._has_taints and draw.chance(0.2) else None
        fields = {"labels": labels, "allocatable": allocatable, "taints": taints}
        return f"Node/n{next(self._numbers)}", without_nulls(fields)

    def newcomer(self, name: str, fields: Fields) -> tuple[str, Fields]:
        return super().newcomer(name, fields | {"podSets": self._pod_sets()})

    def _pod_sets(self) -> list[Fields]:
        draw = self._draw
        first = self._pod_set()
        if self._has_groups and draw.chance(0.35):
            request = {draw.one_of("required", "required", "preferred"): draw.one_of(*self.levels)}
            pair = [self._pod_set() | {"name": "leader", "count": 1}, first]
            grouped = [each | {"topologyRequest": request | {"podSetGroupName": "g"}} for each in pair]
            return draw.random.sample(grouped, 2)
        pod_sets = [first, self._pod_set() | {"name": "other"}] if draw.chance(0.15) else [first]
        return [without_nulls(each | {"topologyRequest": self._request(each["count"])}) for each in pod_sets]

    def _pod_set(self) -> Fields:
        draw = self._draw
        count, size = draw.one_of((1, 1), (1, 2), (1, 3), (2, 1), (2, 1), (2, 2), (3, 1), (4, 1), (4, 1), (6, 1))
        requests = {"cpu": size, GPU: 1} if GPU in draw.resources and draw.chance(0.4) else {"cpu": size}
        fields: Fields = {"count": 0 if draw.chance(0.02) else count, "requests": requests}
        if self._has_limits_alone and draw.chance(0.3):
            fields["limits"] = fields.pop("requests")
        if self._has_taints and draw.chance(0.4):
            fields["tolerations"] = [TOLERATION]
        if self._has_selectors and draw.chance(0.3):
            term = {"matchExpressions": [{"key": "disk", "operator": draw.one_of("Exists", "DoesNotExist")}]}
            required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
            fields |= draw.one_of({"nodeSelector": {"disk": "ssd"}}, {"affinity": {"nodeAffinity": required}})
        return fields

    def _request(self, count: int) -> Fields | None:
        draw = self._draw
        depth = draw.random.randrange(len(self.levels))
        level = self.levels[depth]
        request: Fields = draw.one_of(
            *[{"required": level}] * 4, *[{"preferred": level}] * 3, {"unconstrained": True}, {}
        )
        sizes = [size for size in (2, 3) if count and not count % size]
        if self._has_slices and sizes and draw.chance(0.6):
            request["podSetSliceRequiredTopology"] = draw.one_of(*self.levels[depth:])
            request["podSetSliceSize"] = draw.one_of(*sizes)
        return request or None

    def _add_node(self, objects: Objects) -> Iterator[Change]:
        yield new_step("add", *self._node(self._draw.one_of(*self._draw.flavors))), None

    def _lose_node(self, objects: Objects) -> Iterator[Change]:
        for target in self._any(objects, "Node"):
            for pod in [each for each, fields in objects.items() if fields.get("nodeName") == name_of(target)]:
                yield new_step("remove", pod), None
            back = (
                (target, objects[target]) if self._draw.chance(0.6) else self._node(objects[target]["labels"]["pool"])
            )
            yield new_step("remove", target), new_step("add", *back)

    def _fail_node(self, objects: Objects) -> Iterator[Change]:
        taint = TAINT | {"effect": self._draw.one_of("NoSchedule", "NoExecute", "PreferNoSchedule")}
        key, value = self._draw.one_of(("ready", False), ("unschedulable", True), *[("taints", [taint])] * 2)
        for target in self._any(objects, "Node"):
            before = objects[target].get(key)
            if before != value:
                yield new_step("change", target, {key: value}), new_step("change", target, {key: before})

    def _edit_node(self, objects: Objects) -> Iterator[Change]:
        for target in self._any(objects, "Node"):
            _, other = self._node(objects[target]["labels"]["pool"])
            key = self._draw.one_of("allocatable", "allocatable", "labels")
            if other[key] != objects[target][key]:
                yield new_step("change", target, {key: other[key]}), None

    def _run_other_pod(self, objects: Objects) -> Iterator[Change]:
        for node in self._any(objects, "Node"):
            target = f"Pod/p{next(self._numbers)}"
            fields = {"nodeName": name_of(node), "requests": {"cpu": self._draw.one_of(1, 1, 2)}}
            end = self._draw.one_of("remove", "complete")
            yield new_step("add", target, fields), new_step(end, target)

    def _make_topology_again(self, objects: Objects) -> Iterator[Change]:
        """Its finalizer holds it for as long as a flavor names it."""
        if _TOPOLOGY in objects:
            yield new_step("remove", _TOPOLOGY), new_step("add", _TOPOLOGY, objects[_TOPOLOGY])
