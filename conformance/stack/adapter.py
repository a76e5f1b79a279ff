"""The adapter file: all that the suites need to know about one job kind."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, WithJsonSchema, model_validator

from conformance.errors import suggest
from conformance.inputs import fieldpaths
from conformance.inputs.documents import Location
from conformance.inputs.manifests import Manifest, as_written, read_manifests
from conformance.inputs.models import Expression, InvalidValue, Model, Name, relative_to_file
from conformance.stack.features import JobFeature, Option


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
        if not path.exists():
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
    """Its name in the Workload."""
    template: FieldPath
    """Where its Pod template is."""
    count: FieldPath | None = None
    """Where its number of Pods is. Without it, or where that field is absent, the number is 1."""
    times: FieldPath | None = None
    """A second factor of that number."""
    resize: list[FieldPath] = []
    """The fields that set its size. The one pod set that has them is the one that tests resize."""
    pods: dict[str, str] = {}
    """Labels that its Pods carry. By default they are found by a label that the harness puts on the template."""


class Status(Model):
    """JMESPath expressions over the job."""

    suspended: Expression
    """True once the controller has acted on a suspend."""
    running: Expression
    succeeded: Expression
    failed: Expression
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
    fail: Name | None = None
    """The pod set in which one failed Pod fails the job. By default, the first."""


class Shape(Model):
    """A variation of the sample, as fields to set and the Pod counts that follow."""

    set: dict[FieldPath, Any]
    counts: dict[Name, int]
    """The pod sets that the Workload must then have, in order."""


class Reasons(Model):
    """The condition reasons that the kind documents."""

    suspended: str | None = None
    resumed: str | None = None


class AdapterFile(Model):
    """An adapter as it is written, before its sample is loaded."""

    schema_version: Literal[1] = 1
    name: Name
    components: list[Name] = []
    """The components that run this kind."""
    sample: Sample = Field(min_length=1)
    """A manifest, a list of them, or a file. The objects other than the job are created before it."""
    kind: str | None = None
    """Which of the sample's objects is the job. By default, the last."""
    set: dict[FieldPath, Any] = {}
    """Fields set in every job, for example to turn retries off. `${name}` is the name of the job and its companions."""
    set_for_gangs: dict[str, dict[FieldPath, Any]] = {}
    """Fields set under a gang scheduler, by its PodGroup API. `${schedulerName}` is that scheduler's."""
    suspend: FieldPath
    """Where its suspend field is. The sample, or `set`, must have it."""
    pod_sets: list[PodSet] = Field(min_length=1)
    """In the Workload's order."""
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

    @property
    def job_sample(self) -> Manifest:
        return [manifest for manifest in self.sample if self.kind in (None, manifest["kind"])][-1]

    @property
    def claims(self) -> frozenset[str]:
        implied = {
            "startTime": self.status.start_time,
            "two-pod-sets": len(self.pod_sets) == 2,
            "deletes-pod-group": "gang" in self.features and "keeps-pod-group" not in self.features,
        }
        return frozenset({*self.features, *self.options, *(name for name, holds in implied.items() if holds)})

    @property
    def left_to_tests(self) -> list[str]:
        """The paths in the sample of settings that tests choose for themselves. Each test starts without them.

        They name things in the user's cluster, or depend on a size or an order of start that the tests vary.
        """
        paths = [path for option, path in self.options.items() if option != "cleanPodPolicy"]
        if "mpi" in self.features:
            paths += ["spec.launcherCreationPolicy", "spec.runLauncherAsWorker", "spec.mpiImplementation"]
        of_kind = {None: self.job_sample, **{manifest["kind"]: manifest for manifest in self.sample}}
        given = (path for path in paths if fieldpaths.get(of_kind[split(path)[0]], split(path)[1]) is not None)
        return [path for path in given if path not in self.set]

    @model_validator(mode="after")
    def _check(self, info: ValidationInfo) -> Self:
        kinds = [manifest["kind"] for manifest in self.sample]
        if self.kind and self.kind not in kinds:
            raise InvalidValue(["kind"], f"the sample has no {self.kind}; {suggest(self.kind, kinds)}")
        if len(set(kinds)) < len(kinds):
            raise InvalidValue(["sample"], "the sample has two objects of one kind; keep one job and what it refers to")
        for location, path, must_exist in self._paths():
            self._check_path(location, path, must_exist)
        self._check_pod_sets()
        if self.python:
            file, colon, name = self.python.rpartition(":")
            path_to_file = relative_to_file(Path(file), info)
            if not colon or not path_to_file.is_file():
                raise InvalidValue(["python"], f"{self.python} must be FILE.py:Class, and the file must exist")
            self.python = f"{path_to_file}:{name}"
        return self

    def _paths(self) -> Iterator[tuple[Location, str, bool]]:
        yield from ((("set", path), path, False) for path in self.set)
        for api, fields in self.set_for_gangs.items():
            yield from ((("setForGangs", api, path), path, False) for path in fields)
        yield ("suspend",), self.suspend, True
        for index, pod_set in enumerate(self.pod_sets):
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
        elif location[-1] in ("count", "times") and not isinstance(fieldpaths.get(target, field), int):
            raise InvalidValue(location, f"{path} is not a whole number in the sample")

    def _check_pod_sets(self) -> None:
        names = [pod_set.name for pod_set in self.pod_sets]
        if len(set(names)) < len(names):
            raise InvalidValue(["podSets"], "two pod sets have the same name")
        if sum(bool(pod_set.resize) for pod_set in self.pod_sets) != 1:
            raise InvalidValue(["podSets"], "exactly one pod set must have `resize`, the fields that set its size")
        for key, listed in (("succeed", self.finish.succeed), ("fail", [self.finish.fail or names[0]])):
            for name in listed:
                if name not in names:
                    raise InvalidValue(["finish", key], f"unknown pod set {name!r}; {suggest(name, names)}")
