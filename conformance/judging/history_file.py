"""The format of `history/*.json`: a recording as it is stored, with a timeline for people to read."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, Literal

from conformance.history.assertions import History, ended_history
from conformance.history.describe import narrate
from conformance.history.record import Action, Change, Operation
from conformance.history.requests import Request
from conformance.judging.failures import Failure, StoredStep
from conformance.judging.recording import Expectation, Parties, Recording
from conformance.judging.results import Entry
from conformance.kube.objects import Kind, wrap
from conformance.model.dispatch import Worker
from conformance.model.readings import Reading
from conformance.model.rules import UNKNOWN_RULES, Rules
from conformance.scenario.adapter import Draft, Gang, adapter_for
from conformance.scenario.job_view import JobView
from conformance.stack.adapter import AdapterFile
from conformance.stack.gang import GangScheduler
from conformance.stack.versions import Build


class StoredAction(Entry):
    """Something that the test did."""

    seconds: float = 0
    action: str
    operation: Operation | None = None
    harmless: bool = False
    """It gives no controller a reason to stop a Pod."""
    target: str | None = None
    may_stop: int | None = None
    """How many running Pods it calls for stopping, unless it is harmless. Null for any number."""


class StoredChange(Entry):
    """One version of an object."""

    seconds: float = 0
    violation: bool = False
    type: Literal["ADDED", "MODIFIED", "DELETED"]
    writer: str | None = None
    changes: list[str] = []
    object: dict[str, Any]
    before_entry: int = 0
    """In `queueSpecs`: how many entries the history had at that time."""


class StoredJob(Entry):
    """A job as the test meant it."""

    uid: str
    intent: dict[str, Any]
    companions: list[dict[str, Any]] = []
    counts: dict[str, int]


class StoredWorker(Entry):
    """What a test did and saw on one worker cluster."""

    kinds: list[tuple[str, str]]
    requests: list[Request]
    entries: list[StoredAction | StoredChange]


class HistoryFile(Entry):
    """All that judging needs in order to come to the same results again. `Recording` says more of each key."""

    schema_version: Literal[1]
    test: str
    """The name of the result that it was written for."""
    message: str = ""
    timeline: list[str] = []
    adapter: dict[str, Any] | None = None
    """As an adapter file. Of a Python class it has only the name, and loading never imports that."""
    gang_scheduler: dict[str, Any] | None = None
    scheduler_acts: bool = True
    parties: Parties = Parties()
    builds: dict[str, Build] = {}
    older_builds: dict[str, Build] = {}
    validators: dict[str, str] | None = None
    kueue_resources: dict[str, Any] | None = {}
    queue_rules: Rules = UNKNOWN_RULES
    has_one_etcd: bool = False
    checks_integration: bool = False
    missing_workarounds: list[str] = []
    waived: dict[str, str] = {}
    reported: frozenset[StoredStep] = frozenset()
    max_lag: float | None = None
    expectation: Expectation | None = None
    failure: Failure | None = None
    failed_at: int | None = None
    settled: bool = True
    quiet_seconds: float = 0
    flavor_labels: dict[str, dict[str, str]] = {}
    flavor_tolerations: dict[str, list[dict[str, Any]]] = {}
    node_labels: dict[str, dict[str, str]] = {}
    has_worker_cluster: bool = False
    worker_jobs: list[dict[str, Any]] = []
    worker_job_versions: list[dict[str, Any]] = []
    on_workers: list[StoredWorker] = []
    workers: list[Worker] = []
    log_lines: list[str] = []
    readings: list[Reading] = []
    jobs: list[StoredJob]
    kinds: list[tuple[str, str]]
    """The apiVersion and kind of all that was watched."""
    queue_specs: list[StoredChange] = []
    requests: list[Request] = []
    entries: list[StoredAction | StoredChange]

    @property
    def is_old(self) -> bool:
        return "builds" not in self.model_fields_set

    def describe_kind(self, adapter: AdapterFile, scheduler: GangScheduler) -> None:
        """Without what only starts programs or makes jobs. Flags and configuration may hold a user's secrets."""
        unneeded = {"args", "config", "for_versions", "extends", "shapes", "choices"}
        self.adapter = adapter.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude=unneeded)
        self.gang_scheduler = scheduler.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude=unneeded)


_CONVERTED = {"adapter", "jobs", "on_workers", "queue_specs"}
# These are the same in the file and in a recording.
_AS_THEY_ARE = {each.name for each in fields(Recording)} & HistoryFile.model_fields.keys() - _CONVERTED


def dump(recording: Recording, test: str, message: str = "", timeline: list[str] | None = None) -> dict[str, Any]:
    file = HistoryFile(
        schema_version=1,
        test=test,
        message=message,
        timeline=timeline or [],
        jobs=[
            StoredJob(uid=job.stored.uid, intent=job.intent.job, companions=job.intent.companions, counts=job.counts)
            for job in recording.jobs
        ],
        kinds=_kinds_of(recording),
        queue_specs=[_stored(change, before_entry=change.index) for change in recording.queue_specs],
        entries=_entries_of(recording),
        **{name: getattr(recording, name) for name in _AS_THEY_ARE},
    )
    if recording.on_workers:
        file.on_workers = [
            StoredWorker(kinds=_kinds_of(each), requests=list(each.requests), entries=_entries_of(each))
            for each in recording.on_workers
        ]
    if recording.adapter and recording.gang:
        file.describe_kind(recording.adapter.file, recording.gang.scheduler)
        file.scheduler_acts = recording.gang.acts
    return file.model_dump(mode="json", exclude_unset=True)


def _kinds_of(recording: Recording) -> list[tuple[str, str]]:
    return [(kind.api_version, kind.kind) for kind in recording.history.kinds]


def _entries_of(recording: Recording) -> list[StoredAction | StoredChange]:
    moment, entries = recording.failure.moment if recording.failure else None, list[StoredAction | StoredChange]()
    for entry, facts in narrate(recording.history.entries):
        if isinstance(entry, Action):
            said = {"operation": entry.operation, "harmless": entry.harmless, "target": entry.operation.target}
            entries.append(
                StoredAction(seconds=round(entry.seconds, 4), action=entry.text, may_stop=entry.may_stop, **said)
            )
        else:
            entries.append(_stored(entry, violation=entry.index == moment, writer=entry.writer, changes=facts))
    return entries


def _stored(change: Change, **more: Any) -> StoredChange:
    return StoredChange(seconds=round(change.seconds, 4), type=change.type, object=change.object.data, **more)


def load(file: HistoryFile, adapter: AdapterFile | None = None) -> Recording:
    """`adapter` takes the place of the file's own, and must be given if that names a Python class."""
    specs = [Change(each.before_entry, each.seconds, each.type, wrap(each.object)) for each in file.queue_specs]
    history = _history_of(file)
    recording = Recording(history, queue_specs=specs, **{name: getattr(file, name) for name in _AS_THEY_ARE})
    if not file.adapter:
        return recording
    scheduler = GangScheduler.model_validate(file.gang_scheduler)
    kind = adapter_for((adapter or AdapterFile.model_validate(file.adapter | {"python": None})).under(scheduler))
    gang = Gang(scheduler, kind, file.scheduler_acts)
    firsts: Mapping[str, Change] = {change.object.uid: change for change in reversed(history.changes(kind.kind))}
    jobs = []
    for job in file.jobs:
        jobs.append(JobView(history, kind, Draft(job.intent, job.companions), firsts[job.uid].object, gang))
        jobs[-1].counts = job.counts
    on_workers = tuple(Recording(_history_of(each), kind, requests=each.requests) for each in file.on_workers)
    return replace(recording, adapter=kind, gang=gang, jobs=tuple(jobs), on_workers=on_workers)


def _history_of(stored: HistoryFile | StoredWorker) -> History:
    entries = [_loaded(index, entry) for index, entry in enumerate(stored.entries)]
    return ended_history([Kind(*kind) for kind in stored.kinds], entries)


def _loaded(index: int, entry: StoredAction | StoredChange) -> Action | Change:
    if isinstance(entry, StoredChange):
        return Change(index, entry.seconds, entry.type, wrap(entry.object), entry.writer)
    operation = entry.operation or Operation(do="note", target=entry.target)
    return Action(index, entry.seconds, entry.action, operation, 0 if entry.harmless else entry.may_stop)
