"""The adapter file: all that the suites need to know about one job kind."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PrivateAttr,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from conformance import labels
from conformance.errors import suggest
from conformance.inputs import fieldpaths
from conformance.inputs.documents import Location
from conformance.inputs.manifests import Manifest, as_written, read_manifests
from conformance.inputs.models import Expression, InvalidValue, Model, Name, Text, relative_to_file
from conformance.inputs.withholding import withhold
from conformance.stack.features import AnyFeature, JobFeature, Option
from conformance.stack.gang import GangScheduler


def split(path: str) -> tuple[str | None, str]:
    """`TrainingRuntime:spec.template` is a field of the sample's TrainingRuntime; without a kind, of the job."""
    kind, colon, rest = path.partition(":")
    return (kind, rest) if colon and kind.isalnum() else (None, path)


def _field_path(path: str) -> str:
    fieldpaths.parse(split(path)[1])
    return path


def _sample(value: Any, info: ValidationInfo) -> list[Manifest]:
    if isinstance(value, str):
        path = relative_to_file(Path(value), info)
        if not os.path.exists(path):
            raise ValueError(f"{value} does not exist")
        return read_manifests(path)
    if isinstance(value, dict) and value.get("kind") == "List":
        value = value.get("items")
    return [as_written(item) for item in (value if isinstance(value, list) else [value])]


FieldPath = Annotated[str, AfterValidator(_field_path)]
Sample = Annotated[list[Manifest], BeforeValidator(_sample), WithJsonSchema({"type": ["string", "object", "array"]})]


class PodSet(Model):
    """Where a job keeps the template and the count of one kind of Pod."""

    name: Name
    """Its name in the Workload, unless `nameInWorkload` gives another."""
    name_in_workload: str | None = None
    """For a name that depends on the job's, which is `${name}`."""
    template: FieldPath = ""
    """Where its Pod template is. Plain Pods have none: each pod set is made from the sample Pod."""
    count: FieldPath | None = None
    """Where its number of Pods is. Without it, or where that field is absent, the number is 1."""
    times: FieldPath | None = None
    """A second factor of that number."""
    minus: NonNegativeInt = 0
    """How many Pods of other pod sets that number includes."""
    resize: list[FieldPath] = []
    """The fields that set its size. The one pod set that has them is the one that tests resize."""
    late: bool = False
    """Its Pods are created only once the others are ready."""
    pods: dict[str, str] = {}
    """Labels that its Pods carry. By default they are found by a label that the harness puts on the template."""


class Status(Model):
    """JMESPath expressions over the job."""

    suspended: Expression | None = None
    """True once the controller has acted on a suspend. Leave it out if the status does not say."""
    running: Expression
    succeeded: Expression | None = None
    """A kind that finishes needs it, and `failed`."""
    failed: Expression | None = None
    active: Expression
    """A number: the active Pods that the job reports."""
    start_time: Expression | None = None


class Child(Model):
    """An object that the operator makes between the job and its Pods."""

    api_version: str
    kind: str
    suspended: Expression | None = None
    """True once its own controller has acted on a suspend."""


class Finish(Model):
    """Whose Pods must end for the job to succeed or to fail."""

    succeed: list[Name] = []
    """The pod sets whose Pods must exit with 0 for the job to succeed. By default, all."""
    otherwise: list[Name] = []
    """For `check`: in a job that has none of those, the first of these that it has."""
    fail: Name | None = None
    """The pod set in which one failed Pod fails the job. By default, the first."""
    fail_seconds: NonNegativeFloat = 0
    """How much longer than a step its controller may take to notice that Pod."""


class Shape(Model):
    """A variation of the sample, as fields to set and the Pod counts that follow."""

    set: dict[FieldPath, Any]
    counts: dict[Name, int]
    """The pod sets that the Workload must then have, in order."""


class Reasons(Model):
    """The condition reasons that the kind documents."""

    suspended: str | None = None
    resumed: str | None = None


class GangApi(Model):
    """What is different about a kind's jobs when they are gangs of one PodGroup API."""

    without: list[AnyFeature] = []
    """The features that they lose."""
    options: dict[Option, FieldPath] = {}
    """The settings that they gain."""


class AdapterFile(Model):
    """An adapter as it is written, before its sample is loaded."""

    schema_version: Literal[1] = 1
    name: Name
    components: list[Name] = []
    """The components that run this kind."""
    args: dict[Name, list[Text]] = {}
    """Flags that their programs need to serve it."""
    kueue_frameworks: list[str] = []
    """Kueue's built-in integrations that it needs, besides those of its components."""
    local_only: str | None = None
    """Why it can be tested only on the `local` provider, if so."""
    sample: Sample = Field(min_length=1)
    """A manifest, a list of them, or a file. The objects other than the job are created before it."""
    kind: str | None = None
    """Which of the sample's objects is the job. By default, the last."""
    set: dict[FieldPath, Any] = {}
    """Fields set in every job, for example to turn retries off. `${name}` is the name of the job and its companions."""
    set_for_gangs: dict[str, dict[FieldPath, Any]] = {}
    """Fields set under a gang scheduler, by its PodGroup API. `${schedulerName}` is that scheduler's."""
    gang_apis: dict[str, GangApi] = {}
    """With the feature `gang`: the PodGroup APIs that its controller writes. By default, all but Kubernetes' own."""
    hold: Literal["suspend-field", "scheduling-gate"] = "suspend-field"
    """How Kueue holds it: suspended, with no Pod, or with its Pods behind a scheduling gate."""
    suspend: FieldPath = ""
    """Where its suspend field is, if it is held by one. The sample, or `set`, must have it."""
    finishes: bool = True
    """False for a kind that runs until it is deleted."""
    workloads: Literal["per-job", "per-pod", "per-group"] = "per-job"
    """What gets a Workload: the job, each of its Pods, or each group of Pods."""
    replicas: FieldPath | None = None
    """Where it keeps its number of Pods or groups, if each gets a Workload. The pod sets then describe one."""
    poll_seconds: NonNegativeFloat = 0
    """How long its controller may sleep before it looks at a job again. Waits allow for that."""
    pod_sets: list[PodSet] = Field(min_length=1)
    """In the Workload's order."""
    run_first: Expression | None = None
    """For `check`: the pod sets that must succeed before the others start, from a job and what it names, by kind."""
    injected: list[FieldPath] = []
    """Where Kueue writes what it adds on admission, if not into the Pod templates."""
    status: Status
    children: list[Child] = []
    """Kinds between the job and its Pods, other than batch Jobs."""
    finish: Finish = Field(default_factory=Finish)
    features: list[JobFeature] = []
    options: dict[Option, FieldPath] = {}
    """Where the kind keeps the settings that some requirements need. Giving one claims those requirements."""
    reasons: Reasons = Field(default_factory=Reasons)
    shapes: dict[Name, Shape] = {}
    """Further jobs whose pod sets `adapter.podsets` checks."""
    choices: dict[FieldPath, list[Any]] = {}
    """Further fields that `conformance explore` varies, each with the values to try."""
    python: str | None = None
    """`FILE.py:Class`, a subclass of `conformance.Adapter`."""

    _lost: frozenset[str] = PrivateAttr(default=frozenset())
    _gained: frozenset[str] = PrivateAttr(default=frozenset())

    @property
    def job_sample(self) -> Manifest:
        return [manifest for manifest in self.sample if self.kind in (None, manifest["kind"])][-1]

    @property
    def is_plain_pods(self) -> bool:
        """No controller makes its Pods: the user does, and so the harness."""
        return (self.job_sample["apiVersion"], self.job_sample["kind"]) == ("v1", "Pod")

    @property
    def built_in_operator(self) -> list[str] | None:
        """The components that run a kind of Kubernetes' own. None for any other kind."""
        if self.is_plain_pods:
            return []
        return ["kubernetes"] if self.job_sample["apiVersion"] in ("batch/v1", "apps/v1") else None

    def describes(self, manifest: Manifest) -> bool:
        """A Pod on its own and a Pod of a group have different adapters."""
        if any(manifest[key] != self.job_sample[key] for key in ("apiVersion", "kind")):
            return False
        paths = [f'metadata.{key}."{labels.POD_GROUP_NAME}"' for key in ("labels", "annotations")]
        in_group = any(fieldpaths.get(manifest, path) for path in paths)
        return not self.is_plain_pods or (self.workloads != "per-pod") == in_group

    @property
    def claims(self) -> frozenset[str]:
        makes_pod_group = "gang" in self.features and "gang" not in self._lost
        implied = {
            self.hold: True,
            "controller": not self.is_plain_pods,
            "deletes-pod-group": makes_pod_group and "keeps-pod-group" not in self.features,
            "deletes-pods": "leaves-pods-to-gc" not in self.features,
            "finishes": self.finishes,
            "gang-of-one": makes_pod_group,
            "makes-pod-group": makes_pod_group,
            "plain-pods": self.is_plain_pods,
            "replicas": self.replicas,
            "requeues": self.workloads != "per-pod",
            "resizable": any(pod_set.resize for pod_set in self.pod_sets),
            "shapes": self.shapes,
            "startTime": self.status.start_time,
            "time-limit": self.suspend or self.is_plain_pods,
            "two-pod-sets": len(self.pod_sets) == 2,
        }
        found = frozenset({*self.features, *self.options, *(name for name, holds in implied.items() if holds)})
        return found - self._lost | self._gained

    def under(self, scheduler: GangScheduler) -> Self:
        """With the claims that it has under that gang scheduler."""
        adapter, api = self.model_copy(), self.gang_apis.get(scheduler.pod_group_api)
        if api:
            adapter._lost, adapter.options = frozenset(api.without), self.options | api.options
        elif self.gang_apis or scheduler.is_native:
            adapter._lost = frozenset({"gang"})
            adapter._gained = frozenset({"gang"} if scheduler.is_native and "scheduling-group" in self.features else ())
        return adapter

    @model_validator(mode="after")
    def _check(self, info: ValidationInfo) -> Self:
        kinds = [manifest["kind"] for manifest in self.sample]
        if self.kind and self.kind not in kinds:
            raise InvalidValue(["kind"], f"the sample has no {self.kind}; {suggest(self.kind, kinds)}")
        if len(set(kinds)) < len(kinds):
            raise InvalidValue(["sample"], "the sample has two objects of one kind; keep one job and what it refers to")
        self._check_shape()
        for location, path, must_exist in self._paths():
            self._check_path(location, path, must_exist)
        self._check_pod_sets()
        self.sample = withhold(self.sample)
        if self.python:
            file, colon, name = self.python.rpartition(":")
            path_to_file = relative_to_file(Path(file), info)
            if not colon or not path_to_file.is_file():
                raise InvalidValue(["python"], f"{self.python} must be FILE.py:Class, and the file must exist")
            self.python = f"{path_to_file}:{name}"
        return self

    def _check_shape(self) -> None:
        """The keys that the way it is held, and its Workloads, call for or rule out."""
        if self.hold == "suspend-field" and not self.suspend:
            raise InvalidValue([], "the key 'suspend' is missing; a kind without one has `hold: scheduling-gate`")
        if self.hold == "scheduling-gate" and (self.suspend or self.status.suspended):
            raise InvalidValue(["hold"], "a kind that is held by a gate has neither `suspend` nor `status.suspended`")
        if self.hold == "suspend-field" and (self.is_plain_pods or self.workloads != "per-job"):
            raise InvalidValue([], "plain Pods, and a kind with several Workloads, need `hold: scheduling-gate`")
        for key in ("succeeded", "failed"):
            if self.finishes and not getattr(self.status, key):
                raise InvalidValue(["status"], f"the key {key!r} is missing; or say `finishes: false`")
        if self.replicas and self.workloads == "per-job":
            raise InvalidValue(["replicas"], "this counts a job's Workloads; say `workloads: per-pod` or `per-group`")
        if self.workloads == "per-pod" and [(each.count, each.resize) for each in self.pod_sets] != [(None, [])]:
            raise InvalidValue(["podSets"], "with a Workload for each Pod there is one pod set, and it has no count")
        for index, pod_set in enumerate(self.pod_sets):
            if not self.is_plain_pods and not pod_set.template:
                raise InvalidValue(["podSets", index], "the key 'template' is missing")
        if self.is_plain_pods:
            self._locate_plain_pod_sets()

    def _locate_plain_pod_sets(self) -> None:
        """Their draft has a template and a count for each pod set, from which the Pods are made."""
        if not fieldpaths.get(self.job_sample, "spec.containers[0].name"):
            raise InvalidValue(["sample"], "the Pod has no spec.containers")
        for pod_set in self.pod_sets:
            pod_set.template = f'podSets."{pod_set.name}".template'
            if self.workloads != "per-pod" and pod_set is self.pod_sets[-1]:
                pod_set.count = f'podSets."{pod_set.name}".count'
                pod_set.resize = [pod_set.count]

    def _paths(self) -> Iterator[tuple[Location, str, bool]]:
        yield from ((("set", path), path, False) for path in self.set)
        for api, fields in self.set_for_gangs.items():
            yield from ((("setForGangs", api, path), path, False) for path in fields)
        yield from (((key,), path, True) for key in ("suspend", "replicas") if (path := getattr(self, key)))
        for index, pod_set in enumerate([] if self.is_plain_pods else self.pod_sets):
            for key in ("template", "count", "times"):
                if path := getattr(pod_set, key):
                    yield ("podSets", index, key), path, True
            yield from ((("podSets", index, "resize", i), path, True) for i, path in enumerate(pod_set.resize))
        yield from ((("options", option), path, False) for option, path in self.options.items())
        yield from ((("choices", path), path, False) for path in self.choices)
        for name, shape in self.shapes.items():
            yield from ((("shapes", name, "set", path), path, False) for path in shape.set)

    def _check_path(self, location: Location, path: str, must_exist: bool) -> None:
        """A field that the harness writes may be absent from the sample, unless it looks like a slip of the pen."""
        kind, field = split(path)
        targets = {manifest["kind"]: manifest for manifest in self.sample}
        if kind and kind not in targets:
            raise InvalidValue(location, f"the sample has no {kind}; {suggest(kind, targets)}")
        target = targets[kind] if kind else self.job_sample
        why = fieldpaths.why_missing(target, field)
        if why and location[0] == "set" and not fieldpaths.cannot_create(target, field, typos=False):
            fieldpaths.put(target, field, self.set[path])
        elif why and (must_exist or fieldpaths.cannot_create(target, field)):
            raise InvalidValue(location, f"{path} matches nothing in the sample: {why}")
        elif location[-1] == "template" and not fieldpaths.get(target, f"{field}.spec.containers[0].name"):
            raise InvalidValue(location, f"{path} is not a Pod template: it has no spec.containers")
        elif location[-1] in ("count", "times", "replicas") and not isinstance(fieldpaths.get(target, field), int):
            raise InvalidValue(location, f"{path} is not a whole number in the sample")

    def _check_pod_sets(self) -> None:
        names = [pod_set.name for pod_set in self.pod_sets]
        if len(set(names)) < len(names):
            raise InvalidValue(["podSets"], "two pod sets have the same name")
        if sum(bool(pod_set.resize) for pod_set in self.pod_sets) != (self.workloads != "per-pod"):
            raise InvalidValue(["podSets"], "exactly one pod set must have `resize`, the fields that set its size")
        for key, listed in (("succeed", self.finish.succeed), ("fail", [self.finish.fail or names[0]])):
            for name in listed:
                if name not in names:
                    raise InvalidValue(["finish", key], f"unknown pod set {name!r}; {suggest(name, names)}")
