"""All that is known of one scenario, which is all that it is judged by."""

import functools
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, TypeVar, cast

from conformance.history.assertions import History, ended_history
from conformance.history.record import Change
from conformance.history.requests import Request
from conformance.inputs.fieldpaths import leaves
from conformance.judging.failures import Failure
from conformance.kube.client import FIELD_MANAGER
from conformance.kube.objects import Kind, Object
from conformance.model.dispatch import Worker
from conformance.model.readings import Reading
from conformance.model.rules import UNKNOWN_RULES, Rules
from conformance.scenario.adapter import Adapter, Gang
from conformance.scenario.job_view import JobView
from conformance.stack import kueue_config
from conformance.stack.plan import Plan
from conformance.stack.versions import Build
from conformance.steps import Step

T = TypeVar("T")
Fact = tuple[str, str]
"""A kind, and what is so of one object of it."""
_OF_READINGS: set[object] = set()


class Party(Enum):
    """The roles that a failure can be put down to. The stack says which component plays each."""

    KUEUE = auto()
    INTEGRATION = auto()
    OPERATOR = auto()
    SCHEDULER = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Parties:
    """The component that plays each part for one job kind and gang scheduler, if a single one does."""

    integration: str | None = None
    """Where the kind's Kueue adapter runs: in Kueue, or in the kind's own controller."""
    operator: str | None = None
    scheduler: str | None = None

    @classmethod
    def of(cls, plan: Plan, job: str | None, gang_scheduler: str) -> "Parties":
        if not job:
            return cls("kueue")
        operator = next(iter(plan.operator_components(job)), None)
        built_in = kueue_config.framework_of(plan.adapters[job].job_sample) in plan.kueue_frameworks
        gang = plan.gang_schedulers[gang_scheduler]
        scheduler = next(iter(gang.components), "kubernetes" if gang.is_native else None)
        return cls("kueue" if built_in else operator, operator, scheduler)

    def component(self, party: Party) -> str | None:
        found = {Party.INTEGRATION: self.integration, Party.OPERATOR: self.operator, Party.SCHEDULER: self.scheduler}
        return "kueue" if party is Party.KUEUE else found.get(party)

    def rules_out(self, component: str, party: Party) -> bool:
        """Whether a fault of that party cannot be a defect of this component.

        An integration is built on Kueue's library, and so has Kueue's defects wherever it runs.
        """
        if party is Party.INTEGRATION and component == "kueue":
            return False
        return self.component(party) not in (component, None)


@dataclass(frozen=True)
class EndState:
    """What several plays of a script came to without a fault."""

    facts: tuple[Fact, ...]
    unsure: frozenset[Fact] = frozenset()
    """Those on which the plays differ."""


@dataclass(frozen=True)
class Expectation:
    """What a player knows of its last operation. For a test, the laws work that out from the record."""

    since: int = 0
    """Where in the history the operation begins."""
    may_stop: int | None = None
    """How many running Pods it calls for stopping. None for any number."""
    admissible: bool = False
    """The job's queue is open to it and has room."""
    end_state: EndState | None = None
    """In a play with a fault: how things stand here without it."""


@dataclass(frozen=True)
class Recording:
    """A value: it has its own copy of the history, which no watch adds to. `history_file` stores and loads it."""

    history: History
    adapter: Adapter | None = None
    """None, like `gang`, for a scenario that has no job kind."""
    gang: Gang | None = None
    jobs: Sequence[JobView] = ()
    """Those that their controller must act on."""

    # What the history does not show
    queue_specs: Sequence[Change] = ()
    """Each version of a queue, or of what a queue depends on, that the scenario wrote or found."""
    requests: Sequence[Request] = ()
    """The scenario's own writes. No law reads them: they are for a reproduction."""
    flavor_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    flavor_tolerations: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    node_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Of the nodes that Pods are on, or have been."""
    log_lines: Sequence[str] = ()
    """The controllers' lines about the scenario's objects, as `PROGRAM: line`."""
    has_worker_cluster: bool = False
    """Its jobs run on another cluster, of which the history shows nothing."""
    worker_jobs: Sequence[Mapping[str, Any]] = ()
    """The jobs on the worker clusters, as they are now."""
    worker_job_versions: Sequence[Mapping[str, Any]] = ()
    on_workers: Sequence["Recording"] = ()
    """Of a test: the history and the requests on each worker cluster. They too are only for a reproduction."""
    workers: Sequence[Worker] = ()
    """Of a queue script: its worker clusters, as they are now."""
    readings: Sequence[Reading] = ()
    """Of Kueue's metrics and its visibility API. The last is the newest."""
    quiet_seconds: float = 0
    """Since the history's last entry."""

    # The stack
    parties: Parties = field(default_factory=Parties)
    builds: Mapping[str, Build] = field(default_factory=dict)
    """Of the components that the scenario involves."""
    older_builds: Mapping[str, Build] = field(default_factory=dict)
    """Those on which it began, if it upgrades them."""
    validators: Mapping[str, str] | None = None
    """The subjects' own admission webhooks and policies, if they are known."""
    kueue_resources: Mapping[str, Any] | None = field(default_factory=dict)
    """The `resources` section of Kueue's configuration. None where that cannot be read."""
    queue_rules: Rules = UNKNOWN_RULES
    """What the rest of that configuration means to the model of quota."""
    has_one_etcd: bool = False
    """Then resourceVersions order the changes of different kinds too."""

    # What the test or the script meant, and how it ended
    checks_integration: bool = False
    """The test is of a method of Kueue's job interface."""
    missing_workarounds: Sequence[str] = ()
    """The known defects whose workaround the cluster refused."""
    waived: Mapping[str, str] = field(default_factory=dict)
    """Globs of the laws that the test has waived, with its reasons."""
    reported: frozenset[Step] = frozenset()
    """The violations that an earlier stage or play has shown already, as their steps."""
    max_lag: float | None = None
    """For how many seconds Kueue may go on acting on an old version of an object. None for any time."""
    expectation: Expectation | None = None
    failure: Failure | None = None
    """The step at which it ended early."""
    failed_at: int | None = None
    """The length of the history at that time, if it has gone on since."""
    settled: bool = True
    """The controllers have had their time, and nothing held them back. If not, only final breaches count."""

    _derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def is_of_a_tree(self) -> bool:
        """It is of a queue script, whose player watches all that the script makes, and waits at its pauses."""
        return self.max_lag is not None

    def up_to(self, mark: int) -> "Recording":
        """As it stood before that entry of the history."""
        history = self.history.up_to(mark)
        return replace(self, history=history, jobs=tuple(job.seen_in(history) for job in self.jobs))

    def with_readings(self, readings: Sequence[Reading], reported: Set[Step] = frozenset()) -> "Recording":
        """With those readings, and those violations reported too. It keeps all that does not follow from either."""
        read = replace(self, readings=readings, reported=self.reported | reported)
        read._derived.update({key: value for key, value in self._derived.items() if key not in _OF_READINGS})
        return read

    def specs_of(self, kind: Kind) -> list[Change]:
        return [change for change in self.queue_specs if change.object.kind == kind]


def once(derive: Callable[[Recording], T]) -> Callable[[Recording], T]:
    """A recording never changes, so what follows from it need be worked out only once."""

    @functools.wraps(derive)
    def remembered(recording: Recording) -> T:
        if derive not in recording._derived:
            recording._derived[derive] = derive(recording)
        return cast(T, recording._derived[derive])

    return remembered


def once_for_readings(derive: Callable[[Recording], T]) -> Callable[[Recording], T]:
    """`once`, for what depends on `readings` or `reported`."""
    _OF_READINGS.add(derive)
    return once(derive)


@once
def by_job(recording: Recording) -> Mapping[str, Recording]:
    """By the UID of each job, the recording without the objects of the other jobs."""
    owned = {job.stored.uid: _uids_of(job) for job in recording.jobs}
    found = {}
    for uid, own in owned.items():
        others = set[str]().union(*owned.values()) - own
        changes = (each for each in recording.history.entries if isinstance(each, Change))
        history = ended_history(recording.history.kinds, (each for each in changes if each.object.uid not in others))
        found[uid] = replace(recording, history=history, jobs=())
    return found


def _uids_of(job: JobView) -> set[str]:
    """Its own, and those of all the Workloads, batch Jobs and Pods that it has had."""
    pods = (change.object for change in job.pod_changes())
    return {each.uid for each in (job.stored, *job.workload.versions(), *job.child_jobs.versions(), *pods)}


@once
def edits_in(recording: Recording) -> list[dict[str, Any]]:
    """Each has the `job`'s name, the `fields` of its spec that were set, and whether it was `suspended` then."""
    if not recording.adapter:
        return []
    edits, previous = [], dict[str, Object]()
    for change in recording.history.changes(recording.adapter.kind):
        job = change.object
        if change.writer == FIELD_MANAGER and job.uid in previous:
            before, after = _fields_of_spec(previous[job.uid]), _fields_of_spec(job)
            fields = [path for path, value in after.items() if before.get(path) != value]
            edits.append(
                {"job": job.name, "fields": fields, "suspended": bool(before.get(recording.adapter.file.suspend))}
            )
        previous[job.uid] = job
    return edits


@functools.lru_cache(maxsize=1024)
def _fields_of_spec(job: Object) -> dict[str, Any]:
    return leaves({"spec": job.get("spec", {})})
