"""A tree of queues and what is done to it: the operations on a tree, and the format of their replay files."""

import contextlib
import json
import random
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, get_args

import yaml
from pydantic import BeforeValidator, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from conformance.errors import suggest
from conformance.history.record import Operation
from conformance.inputs import fieldpaths
from conformance.inputs.documents import Location
from conformance.inputs.models import InvalidValue, Model, Name
from conformance.providers.proxy.rules import FailureStatus, WriteVerb
from conformance.scenario import autoscaler, fleet, short_form, tree_jobs
from conformance.scenario.operations import ANY, NothingToActOn, Pauses, operation
from conformance.scenario.short_form import KINDS, NAMESPACE, Fields, kind_of
from conformance.scenario.workloads import as_finished

if TYPE_CHECKING:
    from conformance.scenario.targets import Targets

MAX_OBJECTS, MAX_STEPS = 200, 1000
ON_A_TREE: dict[str, tuple[str, ...]] = {"restart": ()}
"""The operations that a queue script can have, each with the kinds that it takes as its target."""
_WITH_FIELDS = ("change", "write-status", "reclaim", "answer", "provision", "end-pod", "fail-write")
_TARGETS = (*KINDS, "Job", "Worker")
_MOST_WORKERS = 2
_CHOICES: dict[str, dict[str, Collection[object] | None]] = {
    "provision": {"check": None, "condition": get_args(autoscaler.Answer)},
    "end-pod": {"how": tree_jobs.ENDS_OF_A_POD},
    "fail-write": {"verb": get_args(WriteVerb), "resource": None, "status": (*get_args(FailureStatus), 504)},
}
"""The fields that an operation needs, each with its values. None is for any text."""
_Act = Callable[["Targets", str, Fields], object]


def _on_a_tree(name: str, *kinds: str) -> Callable[[_Act], _Act]:
    """After the act come a pause, and another for as long as evicted Workloads go on giving up their quota."""

    def add(act: _Act) -> _Act:
        def effect(targets: "Targets", step: Operation) -> Pauses:
            targets.tree.begin_step()
            act(targets, step.target or "", step.set)
            if isinstance(step, QueueStep) and not step.settle:
                return
            yield ANY
            while targets.tree.stop_evicted():
                yield ANY

        effect.__doc__, ON_A_TREE[name] = act.__doc__, kinds
        operation(name, in_replays=False)(effect)
        return act

    return add


@_on_a_tree("add", *_TARGETS)
def _add(targets: "Targets", target: str, fields: Fields) -> None:
    """Creates the `target`, with the fields in `set`."""
    targets.tree.create(target, fields)


@_on_a_tree("change", *_TARGETS)
def _change(targets: "Targets", target: str, fields: Fields) -> None:
    """Changes the `target`'s fields, by their paths, in one write. `null` removes a field."""
    targets.tree.change(target, fields)


@_on_a_tree("remove", *(kind for kind in KINDS if kind != "Namespace"), "Job")
def _remove(targets: "Targets", target: str, fields: Fields) -> None:
    """Deletes the `target`. For a Job, `set` may have `policy: Foreground`."""
    targets.tree.remove(target, fields.get("policy", "Background"))


@_on_a_tree("complete", "Workload", "Pod", "Job")
def _complete(targets: "Targets", target: str, fields: Fields) -> None:
    """Marks the Workload as finished, or the Pod as succeeded. Of a Job, the Pods that decide it succeed."""
    if kind_of(target) == "Job":
        with targets.tree.refusals():
            targets.tree.jobs.complete(short_form.name_of(target))
        return
    targets.tree.now(target)
    if kind_of(target) == "Pod":
        targets.tree.write_status(target, "ends", lambda data: data["status"].update(phase="Succeeded"))
        return
    targets.tree.write_status(target, "finishes", as_finished, "finish")


@_on_a_tree("end-pod", "Job")
def _end_pod(targets: "Targets", target: str, fields: Fields) -> None:
    """Ends a running Pod, perhaps `of` a pod set. `how` is `succeeded`, `failed`, `evicted` or `deleted`."""
    with targets.tree.refusals():
        targets.tree.jobs.end_pod(short_form.name_of(target), fields["how"], fields.get("of"))


@_on_a_tree("remove-workload", "Job")
def _remove_workload(targets: "Targets", target: str, fields: Fields) -> None:
    """Deletes the job's Workload."""
    targets.tree.jobs.remove_workload(short_form.name_of(target))


@_on_a_tree("reclaim", "Workload")
def _reclaim(targets: "Targets", target: str, fields: Fields) -> None:
    """Has an admitted Workload give back the quota of Pods. `set` has their number for each pod set."""
    if not targets.tree.now(target).has("Admitted"):
        raise NothingToActOn(f"{target} is not admitted")
    pods = [{"name": name, "count": count} for name, count in fields.items()]
    targets.tree.write_status(target, "reclaims Pods of", lambda data: data["status"].update(reclaimablePods=pods))


@_on_a_tree("answer", "Workload")
def _answer(targets: "Targets", target: str, fields: Fields) -> None:
    """Answers for a Workload that has quota. `set` has the `check`, its `state`, and perhaps `requeueAfterSeconds`."""
    targets.tree.answer(target, fields)


@_on_a_tree("provision", "Workload")
def _provision(targets: "Targets", target: str, fields: Fields) -> None:
    """Answers its ProvisioningRequest. `set` has the `check`, the true `condition`, and perhaps `details`."""
    targets.tree.provision(target, fields)


@_on_a_tree("fail-write")
def _fail_write(targets: "Targets", target: str, fields: Fields) -> None:
    """Answers Kueue's `nth` `verb` of a `resource` within three steps with `status`. With 504 the write is made."""
    targets.tree.fail_write(fields)


@_on_a_tree("write-status", "Workload")
def _write_status(targets: "Targets", target: str, fields: Fields) -> None:
    """Changes fields of the Workload's status, by their paths, as another controller might."""

    def change(data: dict[str, Any]) -> None:
        try:
            data["status"] = short_form.changed(data.get("status", {}), fields)
        except LookupError as error:
            raise NothingToActOn(f"the status of {target}: {error}") from None

    targets.tree.now(target)
    targets.tree.write_status(target, f"sets {fields} in the status of", change)


@_on_a_tree("rest")
def _rest(targets: "Targets", target: str, fields: Fields) -> None:
    """Does nothing until Kueue has been quiet for 2 s."""
    targets.tree.stop_evicted()
    history, seconds = targets.scenario.history, targets.scenario.workspace.timeouts.rest
    history.eventually("Kueue comes to rest", lambda: history.quiet_for() > seconds, lambda: "it goes on writing")


@_on_a_tree("remove-all")
def _remove_all(targets: "Targets", target: str, fields: Fields) -> None:
    """Deletes all that is left, in a shuffled order."""
    left = targets.tree.targets
    random.Random(len(left)).shuffle(left)
    for each in left:
        with contextlib.suppress(NothingToActOn):  # a job may have gone by itself
            targets.tree.remove(each)


class QueueStep(Operation):
    """An operation on a tree, as a replay file has it."""

    do: Annotated[str, WithJsonSchema({"enum": list[Any](ON_A_TREE)})]
    target: str | None = None
    """`KIND/NAME`."""
    set: dict[str, Any] = {}
    settle: bool = True
    """If false, the next step follows at once."""
    note: str | None = None
    """For a reader: what the step amounts to, where its fields do not show that."""
    of: SkipJsonSchema[None] = None
    until: SkipJsonSchema[None] = None

    @model_validator(mode="after")
    def _fits_the_table(self) -> Self:
        if self.do not in ON_A_TREE:
            raise InvalidValue(["do"], f"{self.do!r} is not allowed; {suggest(self.do, ON_A_TREE)}")
        kinds = ON_A_TREE[self.do]
        if bool(kinds) != bool(self.target):
            raise InvalidValue(["do"], f"{self.do} {'needs' if kinds else 'takes no'} `target`")
        if self.role != ("kueue" if self.do == "restart" else None):
            raise InvalidValue(["do"], "restart needs `role: kueue`, and no other step takes a role")
        if self.do == "restart" and self.set not in ({}, _SIGTERM):
            raise InvalidValue(["set"], "restart takes `signal: SIGTERM`, or else uses SIGKILL")
        is_in_foreground = (self.do, kind_of(self.target or ""), self.set) == (
            "remove",
            "Job",
            {"policy": "Foreground"},
        )
        if self.do not in ("add", "restart") and not is_in_foreground and bool(self.set) != (self.do in _WITH_FIELDS):
            raise InvalidValue(["do"], f"{self.do} {'takes no' if self.set else 'needs'} `set`")
        if self.target:
            _check_target(["target"], self.target, kinds)
        if self.do == "answer" and not all(isinstance(self.set.get(key), str) for key in ("check", "state")):
            raise InvalidValue(["set"], "answer needs a `check` and a `state`")
        for key, choices in _CHOICES.get(self.do, {}).items():
            value = self.set.get(key)
            if value not in list(choices) if choices else not isinstance(value, str):
                wanted = f": one of {', '.join(map(str, choices))}" if choices else ""
                raise InvalidValue(["set"], f"{self.do} needs `{key}`{wanted}")
        for path in self.set if self.do in ("change", "write-status") else ():
            fieldpaths.parse(path)
        return self

    @property
    def feature(self) -> str:
        """What sort of step it is, whatever its names and numbers."""
        if self.note:
            return self.note
        words = [self.do, kind_of(self.target or "")]
        if self.do in ("change", "write-status") and self.target != NAMESPACE:
            words += sorted({str(fieldpaths.parse(path)[0]) for path in self.set})
        elif self.do != "add":
            words += [
                str(self.set[key]) for key in ("state", "signal", "condition", "how", "status") if key in self.set
            ]
        return " ".join(filter(None, words))

    @property
    def is_everyday(self) -> bool:
        """A Workload or a job comes or goes."""
        return self.do in ("add", "remove", "complete") and kind_of(self.target or "") in COMPETING

    def __str__(self) -> str:
        words = [self.do, self.target, self.role, _in_one_line(self.set) if self.set else None]
        words += [f"({self.note})"] if self.note else []
        return " ".join(filter(None, words)) + ("" if self.settle else ", and at once")


def new_step(do: str, target: str | None = None, fields: Mapping[str, Any] | None = None) -> QueueStep:
    """For a generator, whose steps need no checking."""
    return QueueStep.model_construct(do=do, target=target, set=dict(fields or {}))


_SIGTERM = {"signal": "SIGTERM"}
RESTARTS = tuple(QueueStep.model_construct(do="restart", role="kueue", set=each) for each in ({}, _SIGTERM))
REST = QueueStep.model_construct(do="rest")


COMPETING = ("Workload", "Job")
"""The kinds of target that ask for quota."""


@dataclass(frozen=True)
class Setup:
    """What a script needs of its stack."""

    fair_sharing: bool = False
    config: Mapping[str, Any] = field(default_factory=dict, hash=False)
    has_jobs: bool = False
    workers: int = 0
    has_faults: bool = False
    """Kueue is behind the proxy."""


class QueueScript(Model):
    """The objects with which a tree starts, and the steps that follow."""

    schema_version: Literal[1] = 1
    fair_sharing: bool = False
    """Whether Kueue runs with fair sharing."""
    config: dict[str, Any] = {}
    """A patch of Kueue's configuration."""
    job: Name | None = None
    """The job kind of its `Job` targets."""
    tree: dict[str, Annotated[Fields, BeforeValidator(lambda fields: fields or {})]]
    """By `KIND/NAME`, in the order of their creation."""
    steps: list[QueueStep] = []

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if len(self.tree) > MAX_OBJECTS or len(self.steps) > MAX_STEPS:
            raise InvalidValue([], f"a script may have {MAX_OBJECTS} objects in its tree, and {MAX_STEPS} steps")
        if not self.tree and not self.steps:
            raise InvalidValue(["tree"], "a script with no objects and no steps shows nothing")
        known: dict[str, Fields] = {NAMESPACE: {}}
        for target, fields in self.tree.items():
            _check_target(["tree", target], target, _TARGETS)
            known[target] = _checked(["tree", target], target, fields, {})
        for index, step in enumerate(self.steps):
            if step.target and step.do == "add":
                known[step.target] = _checked(["steps", index, "set"], step.target, step.set, {})
            elif step.target and step.target not in known:
                message = f"nothing before it makes {step.target}; {suggest(step.target, known)}"
                raise InvalidValue(["steps", index, "target"], message)
            elif step.target and step.do == "change":
                known[step.target] = _checked(["steps", index, "set"], step.target, known[step.target], step.set)
        self._check_jobs_and_workers()
        return self

    def _check_jobs_and_workers(self) -> None:
        if not self.job and any(kind_of(each.target or "") in ("Job", "Worker") for each in self.operations):
            raise InvalidValue(["tree"], "a script with a Job or a Worker needs the key `job`, with a job kind")
        if self.setup.workers > _MOST_WORKERS:
            raise InvalidValue(["tree"], f"a script may have {_MOST_WORKERS} Workers")
        for index, step in enumerate(self.steps):
            if step.do == "add" and kind_of(step.target or "") == "Worker":
                message = "a Worker is in the tree from the start. Give it `listed: false`, and change that"
                raise InvalidValue(["steps", index, "target"], message)

    @property
    def setup(self) -> Setup:
        workers = sum(kind_of(target) == "Worker" for target in self.tree)
        has_faults = any(step.do == "fail-write" for step in self.steps)
        return Setup(self.fair_sharing, self.config, bool(self.job), workers, has_faults)

    @property
    def operations(self) -> list[QueueStep]:
        """The making of the tree, with one pause at its end, and then the steps."""
        last = len(self.tree) - 1
        made = [
            QueueStep.model_construct(do="add", target=target, set=fields, settle=index == last)
            for index, (target, fields) in enumerate(self.tree.items())
        ]
        return [*made, *self.steps]

    @property
    def has_topology(self) -> bool:
        return any(kind_of(each.target or "") in ("Topology", "Node") for each in self.operations)

    @property
    def key(self) -> str:
        return self.model_dump_json()

    @property
    def title(self) -> str:
        extras = ["fair sharing"] if self.fair_sharing else []
        extras += [f"jobs of kind {self.job}"] if self.job else []
        return f"Kueue, with {' and '.join(extras)}" if extras else "Kueue"

    @property
    def beginning(self) -> str:
        return "create the tree"

    def describe_steps(self) -> list[str]:
        """The making of the tree is the first step."""
        objects = (f"{target} {_in_one_line(fields)}" if fields else target for target, fields in self.tree.items())
        config = f", configured {_in_one_line(self.config)}" if self.config else ""
        return [f"create, for {self.title}{config}: {'; '.join(objects)}", *map(str, self.steps)]

    def as_yaml(self) -> str:
        """With a line for each object and each step."""
        lines = [
            "schemaVersion: 1",
            f"fairSharing: {json.dumps(self.fair_sharing)}",
            *([f"config: {_in_one_line(self.config)}"] if self.config else []),
            *([f"job: {json.dumps(self.job)}"] if self.job else []),
            "tree:" if self.tree else "tree: {}",
        ]
        lines += [f"  {target}: {_in_one_line(fields)}" for target, fields in self.tree.items()]
        steps = [step.model_dump(by_alias=True, exclude_defaults=True) for step in self.steps]
        lines += ["steps:" if steps else "steps: []", *(f"  - {_in_one_line(step)}" for step in steps)]
        return "\n".join(lines) + "\n"


def _in_one_line(data: object) -> str:
    plain = json.loads(json.dumps(data))  # so that no two parts are one object, which YAML would give an anchor
    return yaml.safe_dump(plain, default_flow_style=True, sort_keys=False, width=float("inf")).strip()


def _check_target(location: Location, target: str, kinds: tuple[str, ...]) -> None:
    if kind_of(target) not in kinds:
        raise InvalidValue(
            location, f"{kind_of(target)!r} is not a kind that it can be; {suggest(kind_of(target), kinds)}"
        )
    if kind_of(target) == "Namespace" and target != NAMESPACE:
        raise InvalidValue(location, f"a script has one namespace, {NAMESPACE}")
    if not re.fullmatch(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?", short_form.name_of(target)):
        raise InvalidValue(location, f"{target!r} is not KIND/NAME, with a name that Kubernetes allows")


def _checked(location: Location, target: str, fields: Fields, changes: Fields) -> Fields:
    """What Kueue's own fields may hold is for the API server to say. This checks only what the script abbreviates."""
    try:
        fields = short_form.changed(fields, changes)
    except LookupError:
        return fields  # the step will not be taken
    if kind_of(target) == "Worker" and (unknown := fields.keys() - fleet.USUAL.keys()):
        raise InvalidValue(location, f"a Worker has no {min(unknown)!r}; {suggest(min(unknown), fleet.USUAL)}")
    if kind_of(target) in ("Job", "Worker"):
        return fields  # which fields a job has depends on its kind
    try:
        short_form.manifest_of(target, fields)
    except (AttributeError, LookupError, TypeError, ValueError):
        message = (
            "`quota` is like {FLAVOR: {cpu: 4}}, `podSets` like [{count: 2, requests: {cpu: 1}}], "
            "`owner` like batch/v1/Job/gone, and a name is text. A Topology needs `levels`, a Node `allocatable`, "
            "and a Pod `nodeName`"
        )
        raise InvalidValue(location, f"{target} is malformed: {message}") from None
    if not isinstance(fields.get("stopsAfter", 0), int):
        raise InvalidValue(location, "`stopsAfter` is a number of steps")
    return fields
