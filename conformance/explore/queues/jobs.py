"""The areas `jobs` and `multikueue`: real jobs in the trees, and the worker clusters that they may be sent to."""

from collections.abc import Iterator

from conformance.explore.queues.additions import Addition, Change, Objects
from conformance.explore.queues.racks import Racks
from conformance.explore.queues.trees import Draw
from conformance.scenario.adapter import Adapter
from conformance.scenario.queue_script import new_step
from conformance.scenario.settings import settings_of
from conformance.scenario.short_form import Fields, kind_of

# The tree decides the first four. A queue takes no Pod with a priority of its own for more important.
_NOT_DRAWN = ("size", "replicas", "priority", "suspend", "topology", "limit-range", "pod-priority", "minAvailable")
_WORKERS = ("Worker/one", "Worker/two")
_DISPATCH = "multikueue"


class Jobs(Addition):
    """Most newcomers are jobs of one kind. The rest stay bare Workloads, and compete with them."""

    share = 0.75

    def __init__(self, draw: Draw, adapter: Adapter, has_elastic: bool, racks: Racks | None = None) -> None:
        super().__init__(draw)
        draw.resources = [name for name in draw.resources if "/" not in name]
        draw.has_licences = draw.has_selectors = draw.has_idle_cycle = draw.has_time_limits = False
        draw.checks = []
        self._adapter = adapter
        self._racks = racks
        self._has_elastic = has_elastic and adapter.can_be_elastic and not racks
        self._settings = {name: each for name, each in settings_of(adapter).items() if each.topic not in _NOT_DRAWN}
        self._size = "replicas" if adapter.file.replicas and not adapter.claims("resizable") else "size"
        self._has_size = self._size in settings_of(adapter)
        has_controller = adapter.claims("controller")
        self.moves = {
            self._resize: 30 if self._has_size and has_controller else 0,
            self._scale_through_zero: 8 if adapter.claims("scale-to-zero") else 0,
            self._edit: 6,
            self._move: 4,
            self._end_pod: 18,
            self._remove_workload: 3 if has_controller else 0,
            self._remove_in_foreground: 2 if has_controller else 0,
        }

    def tree(self, tree: dict[str, Fields]) -> dict[str, Fields]:
        for flavor in () if self._racks else self._draw.flavors:
            tolerations = {"tolerations": [{"key": flavor, "operator": "Exists"}]} if self._draw.chance(0.5) else {}
            tree[f"ResourceFlavor/{flavor}"] = {"nodeLabels": {"pool": flavor}, **tolerations}
        return tree

    def newcomer(self, name: str, fields: Fields) -> tuple[str, Fields]:
        draw = self._draw
        if not draw.chance(self.share):
            return super().newcomer(name, fields)
        job: Fields = {"queueName": fields["queueName"], "priority": fields["priority"]}
        if self._has_size:
            job[self._size] = draw.one_of(1, 1, 2, 2, 3)
        if self._adapter.work_queue and draw.chance(0.3):
            job |= self._adapter.work_queue
        if self._has_elastic and draw.chance(0.7):
            job["elastic"] = True
        if draw.has_slow_jobs and draw.chance(0.5):
            job["slowToStop"] = True
        job |= self._some_settings(draw.one_of(0, 0, 1, 2), editable_only=False)
        if self._racks:
            job["topologyRequest"] = {draw.one_of("required", "preferred"): draw.one_of(*self._racks.levels)}
            job |= (
                {"cleanPodPolicy": "All"} if "cleanPodPolicy" in self._settings else {}
            )  # or its Pods keep their room
        if job.get("elastic"):
            job.pop("minSize", None)
        return f"Job/j{name[1:]}", job

    def _some_settings(self, count: int, editable_only: bool) -> Fields:
        names = [name for name, each in self._settings.items() if each.editable or not editable_only]
        chosen = self._draw.random.sample(names, min(count, len(names)))
        return {name: self._draw.one_of(*self._settings[name].values) for name in chosen}

    def _size_field(self, job: Fields) -> str:
        return "spec.parallelism" if "spec.completions" in job else self._size

    def _resize(self, objects: Objects) -> Iterator[Change]:
        for target in self._any(objects, "Job"):
            job, key = objects[target], self._size_field(objects[target])
            size = self._draw.one_of(*{1, 2, 3, 4} - {job.get(key, job[self._size])})
            yield new_step("change", target, {key: size}), None

    def _scale_through_zero(self, objects: Objects) -> Iterator[Change]:
        for target in self._any(objects, "Job"):
            again = self._draw.one_of(objects[target][self._size] or 1, 1, 3)
            yield new_step("change", target, {self._size: 0}), new_step("change", target, {self._size: again})

    def _edit(self, objects: Objects) -> Iterator[Change]:
        for target in self._any(objects, "Job"):
            if changes := self._some_settings(1, editable_only=True):
                yield new_step("change", target, changes), None

    def _move(self, objects: Objects) -> Iterator[Change]:
        for target in self._any(objects, "Job"):
            yield new_step("change", target, {"queueName": self._draw.one_of(*self._draw.queues)}), None

    def _end_pod(self, objects: Objects) -> Iterator[Change]:
        ends = ("succeeded", "succeeded", "failed", "evicted") if self._adapter.claims("finishes") else ()
        for target in self._any(objects, "Job"):
            fields = {"how": self._draw.one_of(*ends, "deleted"), "of": self._draw.one_of(*self._adapter.pod_sets)}
            yield new_step("end-pod", target, fields), None

    def _remove_workload(self, objects: Objects) -> Iterator[Change]:
        for target in self._any(objects, "Job"):
            yield new_step("remove-workload", target), None

    def _remove_in_foreground(self, objects: Objects) -> Iterator[Change]:
        for target in self._any(objects, "Job"):
            yield new_step("remove", target, {"policy": "Foreground"}), None


class Dispatching(Jobs):
    """Every queue sends its jobs to two workers. Kueue rejects a bare Workload there, so there are none."""

    share = 1

    def __init__(self, draw: Draw, adapter: Adapter) -> None:
        super().__init__(draw, adapter, has_elastic=False)
        draw.flavors, draw.queues, draw.keeps_check_rules = draw.flavors[:1], draw.queues[:2], True
        self._settings = {}
        self.moves = {
            self._end_pod: 8,
            self._remove_workload: 3,
            self._remove_in_foreground: 2,
            self._cut_off: 3 if draw.chance(0.5) else 0,
            self._drain: 10,
            self._unlist: 4,
        }

    def tree(self, tree: dict[str, Fields]) -> dict[str, Fields]:
        for target in (each for each in tree if kind_of(each) == "ClusterQueue"):
            tree[target]["admissionChecksStrategy"] = {"admissionChecks": [{"name": _DISPATCH}]}
        first, second = _WORKERS
        workers: dict[str, Fields] = {first: {}, second: {} if self._draw.chance(0.7) else {"listed": False}}
        return workers | {f"AdmissionCheck/{_DISPATCH}": {"multiKueue": True}} | tree

    def _for_a_while(self, field: str) -> Iterator[Change]:
        target = self._draw.one_of(*_WORKERS)
        yield new_step("change", target, {field: False}), new_step("change", target, {field: True})

    def _cut_off(self, objects: Objects) -> Iterator[Change]:
        return self._for_a_while("reachable")

    def _drain(self, objects: Objects) -> Iterator[Change]:
        return self._for_a_while("admits")

    def _unlist(self, objects: Objects) -> Iterator[Change]:
        return self._for_a_while("listed")
