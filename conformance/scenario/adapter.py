"""Reading and writing the jobs of one kind: by its adapter file, by habits that no file describes, and as a gang."""

import copy
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jmespath

from conformance import labels
from conformance.errors import NotRunnable, Unsupported, UsageError
from conformance.inputs import fieldpaths
from conformance.inputs.fieldpaths import merge
from conformance.inputs.manifests import Manifest
from conformance.inputs.python import import_file
from conformance.kube.objects import POD, Kind, Object, Pod
from conformance.stack.adapter import AdapterFile, PodSet, split
from conformance.stack.gang import GangScheduler

DIRECTIVES = (
    "metadata.labels",
    "metadata.annotations",
    "spec.nodeSelector",
    "spec.tolerations",
    "spec.schedulingGates",
)


@dataclass
class Draft:
    """A job's manifest and the objects that it refers to, open to change."""

    job: Manifest
    companions: list[Manifest]

    def _locate(self, path: str) -> tuple[Manifest, str]:
        kind, field = split(path)
        return next((manifest for manifest in self.companions if manifest["kind"] == kind), self.job), field

    def get(self, path: str, default: Any = None) -> Any:
        """The value at a field path, such as `spec.template.spec.containers[0].name`."""
        return fieldpaths.get(*self._locate(path), default)

    def put(self, path: str, value: Any) -> None:
        """Sets the value at a field path."""
        fieldpaths.put(*self._locate(path), value)

    def put_all(self, fields: Mapping[str, Any]) -> None:
        """Sets the value at each path."""
        for path, value in fields.items():
            self.put(path, value)


class Adapter:
    """Subclass it, and name the subclass under `python:`, where paths and expressions are not enough."""

    work_queue: Mapping[str, object] = {}
    """The fields that give a job more completions than it runs at once, and have each Pod that ends replaced."""
    can_be_elastic = False
    """Kueue gives it a new slice of its Workload when it grows."""

    resizes_in_place = False
    """Whether its controller promises to keep a job's other Pods when the job is resized."""
    _varied_by_tests: tuple[str, ...] = ()

    def __init__(self, file: AdapterFile) -> None:
        self.file = file
        self.name = file.name
        self.kind = Kind.of(file.job_sample)
        self.pod_sets = {pod_set.name: pod_set for pod_set in file.pod_sets}
        self.resizable = next((each for each in file.pod_sets if each.resize), file.pod_sets[0]).name
        self.early_pod_sets = [pod_set.name for pod_set in file.pod_sets if not pod_set.late]
        """Those whose Pods do not wait for others."""
        self.child_kinds = [Kind(child.api_version, child.kind) for child in file.children]
        self._claims = file.claims

    def claims(self, feature: str) -> bool:
        """Whether the kind has that feature."""
        return feature in self._claims

    def require(self, feature: str) -> None:
        """For a test that has come to need a feature which it does not list."""
        if not self.claims(feature):
            raise Unsupported(f"{self.name} does not claim {feature}")

    def left_to_tests(self) -> list[str]:
        """The paths in the sample of settings that tests choose for themselves. Each test starts without them.

        They name things in the user's cluster, or depend on a size or an order of start that the tests vary.
        """
        options = [path for option, path in self.file.options.items() if option != "cleanPodPolicy"]
        sample = Draft(self.file.job_sample, self.file.sample)
        given = [path for path in (*options, *self._varied_by_tests) if sample.get(path) is not None]
        return [path for path in given if path not in self.file.set]

    def draft(self, name: str, namespace: str) -> Draft:
        """The sample under a new name, without what Kueue or a controller wrote into it."""
        sample = copy.deepcopy(self.file.sample)
        job = next(manifest for manifest in sample if manifest["kind"] == self.kind.kind)
        draft = Draft(job, [manifest for manifest in sample if manifest is not job])
        draft.put_all(dict.fromkeys(self.left_to_tests()))
        draft.put_all(filled(self.file.set, name=name))
        for manifest in sample:
            manifest["metadata"] = _without_kueue(manifest["metadata"]) | {"name": name, "namespace": namespace}
            manifest["metadata"].pop("generateName", None)
        self._prepare_sample(draft)
        if self.file.replicas:
            draft.put(self.file.replicas, 1)
        for pod_set in self.pod_sets:
            template = self.template(draft, pod_set)
            template["metadata"] = _without_kueue(template.get("metadata") or {})
        return draft

    def _prepare_sample(self, draft: Draft) -> None:
        """For a kind whose sample needs more than a new name."""

    def manifests(self, draft: Draft) -> list[Manifest]:
        """What submitting the job creates, after the objects that it refers to."""
        return [draft.job]

    def spec_of(self, version: Draft, intent: Draft) -> Draft:
        """Where to read a job's templates and counts: in its stored `version`, or in what the test has written."""
        return version

    def template(self, draft: Draft, pod_set: str) -> dict[str, Any]:
        """The Pod template itself, not a copy."""
        template: dict[str, Any] = draft.get(self.pod_sets[pod_set].template)
        return template

    def count(self, draft: Draft, pod_set: str) -> int:
        """In one Workload."""
        found: PodSet = self.pod_sets[pod_set]
        count, times = (int(draft.get(path, 1)) if path else 1 for path in (found.count, found.times))
        return count * times - found.minus

    def replicas(self, draft: Draft) -> int:
        """How many Workloads the job has."""
        return int(draft.get(self.file.replicas, 1)) if self.file.replicas else 1

    def counts(self, draft: Draft) -> dict[str, int]:
        """All the job's Pods, by pod set."""
        return {name: self.count(draft, name) * self.replicas(draft) for name in self.pod_sets}

    def late_pods(self, draft: Draft, counts: Mapping[str, int]) -> int:
        """How many of these Pods are created only once the others are ready."""
        return sum(count for name, count in counts.items() if name not in self.early_pod_sets)

    def name_in_workload(self, pod_set: str, job_name: str, pods: Iterable[Object]) -> str:
        """What the Workload calls a pod set. `pods` are the versions of that pod set's Pods."""
        return (self.pod_sets[pod_set].name_in_workload or pod_set).replace("${name}", job_name)

    def resize(self, draft: Draft, size: int) -> None:
        """Gives the resizable pod set `size` Pods."""
        pod_set = self.pod_sets[self.resizable]
        for factor in (pod_set.count, pod_set.times):
            if factor:
                draft.put(factor, 1)
        for path in pod_set.resize:
            draft.put(path, size + pod_set.minus)

    def directives(self, draft: Draft) -> dict[str, Any]:
        """The fields that admission may add to, by path. Empty and absent are the same."""
        paths = self.file.injected or [f"{p.template}.{field}" for p in self.file.pod_sets for field in DIRECTIVES]
        return {path: value for path in paths if (value := draft.get(path))}

    def set_suspend(self, draft: Draft, suspend: bool) -> None:
        """Asking a kind that has no such field to suspend makes the test `unsupported`."""
        if suspend:
            self.require("suspend-field")
        if self.file.suspend:
            draft.put(self.file.suspend, suspend)

    def is_suspended(self, job: Object) -> bool:
        """What the spec asks for."""
        return bool(self.file.suspend and job.get(self.file.suspend))

    def reports(self, job: Object, state: str) -> bool:
        """Whether the status says `suspended`, `running`, `succeeded` or `failed`."""
        expression = getattr(self.file.status, state)
        return bool(expression and jmespath.search(expression, job.data))

    def is_finished(self, job: Object) -> bool:
        """Whether its status says that it has succeeded or failed."""
        return self.reports(job, "succeeded") or self.reports(job, "failed")

    def active(self, job: Object) -> int:
        """The number of active Pods that its status reports."""
        return int(jmespath.search(self.file.status.active, job.data) or 0)

    def start_time(self, job: Object) -> str | None:
        """As its status has it. None for a kind that reports none."""
        expression = self.file.status.start_time
        return jmespath.search(expression, job.data) if expression else None

    def is_version_of(self, item: Object, job: Object) -> bool:
        """Whether an object of the job's kind is that job."""
        return item.uid == job.uid

    def is_pod_of(self, pod: Object, job: Object) -> bool:
        """A Pod that no job can claim counts for every job, so that losing a label cannot hide it."""
        return pod.labels.get(labels.JOB, job.name) == job.name

    def is_made_from(self, item: Object, job: Object) -> bool:
        """For a batch Job below one of the job's children."""
        return bool(item.get(f'spec.template.metadata.labels."{labels.JOB}"') == job.name)

    def pod_set_of(self, pod: Pod, job_name: str) -> str | None:
        """None if the Pod does not have the labels of any of this job's pod sets."""
        for name, pod_set in self.pod_sets.items():
            wanted = {key: value.replace("${name}", job_name) for key, value in pod_set.pods.items()}
            if (wanted or {labels.JOB: job_name, labels.POD_SET: name}).items() <= pod.labels.items():
                return name
        return None

    def pods_to_end(self, pods: dict[str, list[Pod]], succeed: bool) -> list[Pod]:
        """Which Pods, given by pod set, must exit for the job to succeed or to fail."""
        finish = self.file.finish
        if succeed:
            return [pod for name in finish.succeed or self.pod_sets for pod in pods[name]]
        return pods[finish.fail or next(iter(self.pod_sets))][:1]

    def is_expendable(self, pod: Pod) -> bool:
        """Of pod sets that are equally large, `check` deletes a Pod of which this is true."""
        return "worker" in pod.name


def filled(fields: Mapping[str, Any], **values: object) -> dict[str, Any]:
    """With each `${key}` replaced."""
    text = json.dumps(fields)
    for key, value in values.items():
        text = text.replace(f"${{{key}}}", json.dumps(str(value))[1:-1])
    return dict(json.loads(text))


def _without_kueue(metadata: dict[str, Any]) -> dict[str, Any]:
    written = (labels.KUEUE, "batch.kubernetes.io/", "controller-uid", "job-name")
    kept = {key: value for key, value in metadata.items() if key != "creationTimestamp"}
    for key in ("labels", "annotations"):
        kept[key] = {name: value for name, value in (kept.get(key) or {}).items() if not name.startswith(written)}
    return kept


class BatchJobAdapter(Adapter):
    """Kubernetes' own Job."""

    work_queue = {"spec.completions": 30, "spec.completionMode": "NonIndexed", "spec.backoffLimit": 10}
    can_be_elastic = True

    def _prepare_sample(self, draft: Draft) -> None:
        """The API server generates the selector from the job's UID."""
        draft.put_all({"spec.selector": None, "spec.manualSelector": None})


class MpiJobAdapter(Adapter):
    """For every file that claims the feature `mpi`."""

    resizes_in_place = True
    _varied_by_tests = ("spec.launcherCreationPolicy", "spec.runLauncherAsWorker", "spec.mpiImplementation")

    def late_pods(self, draft: Draft, counts: Mapping[str, int]) -> int:
        launcher_waits: bool = draft.get("spec.launcherCreationPolicy") == "WaitForWorkersReady"
        return super().late_pods(draft, counts) + int(launcher_waits)


class PlainPodsAdapter(Adapter):
    """No object stands for the job. Its draft has a template and a count for each pod set, to make Pods from."""

    def _prepare_sample(self, draft: Draft) -> None:
        spec = draft.job.pop("spec")
        draft.job["podSets"] = {name: {"template": {"spec": copy.deepcopy(spec)}} for name in self.pod_sets}

    def manifests(self, draft: Draft) -> list[Manifest]:
        return list(pod_manifests(self, draft, self.counts(draft)))

    def is_version_of(self, item: Object, job: Object) -> bool:
        return self.is_pod_of(item, job)

    def spec_of(self, version: Draft, intent: Draft) -> Draft:
        return intent

    def name_in_workload(self, pod_set: str, job_name: str, pods: Iterable[Object]) -> str:
        """Kueue names the pod sets of a group by a hash, which it writes on each Pod."""
        if self.file.workloads == "per-pod":
            return super().name_in_workload(pod_set, job_name, pods)
        return next((pod.annotations.get(f"{labels.KUEUE}/role-hash", pod_set) for pod in pods), pod_set)


def pod_manifests(adapter: Adapter, draft: Draft, counts: Mapping[str, int], made: int = 0) -> Iterator[Manifest]:
    """The first Pod has the job's name. `made` is how many it has had."""
    shared = copy.deepcopy(draft.job["metadata"])
    name = shared["name"]
    if adapter.file.workloads != "per-pod":
        shared["labels"][labels.POD_GROUP_NAME] = name
        shared["annotations"][f"{labels.KUEUE}/pod-group-total-count"] = str(sum(adapter.counts(draft).values()))
    for number, pod_set in enumerate(Counter(counts).elements(), made):
        template = copy.deepcopy(adapter.template(draft, pod_set))
        metadata = merge(template["metadata"], {**shared, "name": f"{name}-{number}" if number else name})
        yield POD.new(metadata["name"], metadata=metadata, spec=template["spec"])


def adapter_for(file: AdapterFile) -> Adapter:
    """The class that `python:` names goes on top of the kind's own, so it need not know that there is one."""
    of_kind = MpiJobAdapter if "mpi" in file.features else Adapter
    if file.is_plain_pods:
        of_kind = PlainPodsAdapter
    elif file.job_sample["apiVersion"] == "batch/v1":
        of_kind = BatchJobAdapter
    if not file.python:
        return of_kind(file)
    path, _, name = file.python.rpartition(":")
    own = getattr(import_file(Path(path)), name, None)
    if not isinstance(own, type) or not issubclass(own, Adapter):
        raise UsageError(f"{path}: {name} is not a subclass of conformance.Adapter")
    combined: type[Adapter] = of_kind if issubclass(of_kind, own) else type(name, (own, of_kind), {})
    return combined(file)


class Gang:
    """The PodGroups of a test's jobs, and what the gang scheduler in use can be asked."""

    def __init__(self, scheduler: GangScheduler, adapter: Adapter, acts: bool) -> None:
        """`acts` is false where only the operator's side is tested."""
        self.scheduler = scheduler
        self.pod_group_kind = Kind(scheduler.pod_group_api, "PodGroup")
        self.adapter = adapter
        self.acts = acts
        self._used = adapter.claims("gang") and bool(scheduler.scheduler_name)
        self.holds_pods_back = self._used and adapter.claims("waits-for-inqueue") and "queues" in scheduler.features
        """The operator creates no Pod until the scheduler has taken the PodGroup into its queue."""

    @property
    def places_pods(self) -> bool:
        return self.acts or not self._used

    def require_scheduler(self) -> None:
        if not self.places_pods:
            raise NotRunnable(
                f"it needs {self.scheduler.name} to act, and only the operator's side runs; "
                "give its programs with --binary and its manifests with --manifests"
            )

    def add_gang_fields(self, draft: Draft, min_available: int | None) -> None:
        """Writes into a job what a user must, for it to be scheduled as a gang."""
        if not self._used:
            return
        adapter, name = self.adapter, draft.job["metadata"]["name"]
        fields = adapter.file.set_for_gangs.get(self.scheduler.pod_group_api, {})
        draft.put_all(filled(fields, name=name, schedulerName=self.scheduler.scheduler_name))
        size = min_available or sum(adapter.counts(draft).values())
        if not adapter.claims("makes-pod-group"):
            # The job gets a PodGroup of the user's own, which each template names.
            draft.companions.append(self.scheduler.pod_group(name, size))
            for each in adapter.pod_sets.values():
                draft.put(f"{each.template}.{self.scheduler.link.path}", name)
        annotations = filled(self.scheduler.pod_annotations, name=name, minMember=size)
        for pod_set in adapter.pod_sets:
            adapter.template(draft, pod_set)["metadata"]["annotations"] |= annotations
