"""From a recording to plain manifests, and the shell commands that send its requests again.

A test waits on Python predicates, which no script can run. So wherever the test waited, the script awaits the
conditions that the objects had gained by then, and lets the controllers settle. The commands are those of functions.sh.
"""

import json
import math
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from conformance import labels
from conformance.history.record import Action
from conformance.history.requests import Request
from conformance.inputs.manifests import Manifest
from conformance.inputs.models import Model
from conformance.judging.recording import Recording
from conformance.kube.objects import (
    LOCAL_QUEUE,
    MULTIKUEUE_CLUSTER,
    NAMESPACE,
    NODE,
    POD,
    WORKLOAD,
    Kind,
    Object,
    timestamp,
)

Command = Sequence[str]
MAIN = "main"
_PATIENCE_SECONDS = 15
_DECISIONS = ("QuotaReserved", "Admitted", "Evicted", "Finished")
_MILESTONES = ("Active", "Running", "Succeeded", "Failed", "Complete")
# Kueue ends the name of a job's Workload with a hash of the job's UID.
_WORKLOAD_HASH = re.compile(r"-[0-9a-f]{5}$")
_TIME = re.compile(r"20\d\d-[01]\d-[0-3]\dT[0-2]\d:[0-5]\d:[0-5]\dZ")


class NoScript(Exception):
    """The recording has something that kubectl cannot do."""


class Steps(Model):
    """All of a script but its verdict."""

    namespace: str
    selector: str
    """Of the objects that it makes."""
    watched: str
    """The kinds that it waits to settle, as kubectl takes them."""
    patience: int
    """The seconds for which it waits for each state."""
    manifests: dict[str, list[dict[str, Any]]]
    """By the name of their file."""
    commands: list[str]
    workers: list[str] = []
    """The worker clusters that it needs beside the main one."""


def resource_of(kind: Kind) -> str:
    """As kubectl takes it. The group tells Kueue's Workload from that of Kubernetes."""
    group = kind.api_version.rpartition("/")[0]
    return f"{kind.kind.lower()}.{group}".rstrip(".")


def literally(text: str) -> str:
    """A regular expression for `grep -E`."""
    return re.sub(r"[][\\.*+?(){}|^$]", r"\\\g<0>", text)


class Commands:
    """Those of one script, in order. Each goes to the cluster that the last `use` has named."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._cluster = MAIN

    def add(self, cluster: str, *lines: str) -> None:
        self.lines += [f"use {cluster}", *lines] if cluster != self._cluster else lines
        self._cluster = cluster

    def last_on(self, cluster: str) -> str:
        """Empty if another cluster has had a command since."""
        return self.lines[-1] if self.lines and cluster == self._cluster else ""


class Transcript:
    """The requests to one cluster, with `name` in place of their test's ID."""

    def __init__(
        self,
        recording: Recording,
        name: str,
        policies: Sequence[Manifest] = (),
        cluster: str = MAIN,
        commands: Commands | None = None,
    ) -> None:
        """`policies` are the objects by which the API server refuses to delete a pinned Pod."""
        _refuse_what_needs_more(recording)
        self.cluster = cluster
        self.recording = recording
        self._history = recording.history
        self._name = name
        self._policies = policies
        namespace = next(each for each in recording.requests if each.kind == NAMESPACE.kind)
        self._id: str = namespace.body["metadata"]["labels"][labels.TEST]
        self._namespace = self.renamed(namespace.name)
        creations = [each for each in recording.requests if each.verb == "create"]
        self._created = {(each.kind, each.name) for each in creations}
        self._controls = {(each.kind, each.name) for each in creations if each.is_control}
        self._has_kubelets = any(labels.SIMULATED in Object(each.body).labels for each in creations)
        self._manifests: dict[str, list[Manifest]] = {}
        self._commands = commands or Commands()
        self._variables: dict[str, str] = {}
        """Those that hold the names which controllers made up, by UID."""
        self._awaited: set[tuple[str, ...]] = set()
        self._deleted: list[Request] = []
        self._workers = [
            Transcript(each, name, policies, f"worker{number}", self._commands)
            for number, each in enumerate(recording.on_workers, 1)
        ]
        self._unconnected = iter(self._workers)
        """A test registers its workers in their order."""

    def renamed(self, text: str) -> str:
        return text.replace(self._id, self._name)

    def steps(self) -> Steps:
        everywhere = (self, *self._workers)
        requests = [(request, each) for each in everywhere for request in each.recording.requests]
        requests.sort(key=lambda each: each[0].sent_at)
        was_control = False
        for request, sender in requests:
            if not (request.is_control and was_control):
                for other in (each for each in everywhere if each is not sender):
                    other._await_state(other._mark_at(request.sent_at), only_news=True)
                sender._take(request)
            was_control = request.is_control
        self._add()  # the script's check begins on the main cluster
        own = self.recording.requests[0]
        end = self._history.entries[-1].seconds if self._history.entries else 0
        times = [request.sent_at - own.sent_at + own.seconds for request, _ in requests]
        longest_wait = max(later - earlier for earlier, later in zip(times, [*times[1:], end], strict=True))
        job_kinds = [self.recording.adapter.kind, POD] if self.recording.adapter else []
        return Steps(
            namespace=self._namespace,
            selector=f"{labels.TEST}={self._name}",
            watched=",".join(dict.fromkeys(resource_of(kind) for kind in (WORKLOAD, *job_kinds))),
            patience=_PATIENCE_SECONDS + math.ceil(longest_wait),
            manifests={name: objects for each in everywhere for name, objects in each._manifests.items()},
            commands=self._commands.lines,
            workers=[each.cluster for each in self._workers],
        )

    def _add(self, *lines: str) -> None:
        self._commands.add(self.cluster, *lines)

    def _take(self, request: Request) -> None:
        if request.follows_a_wait:
            self._await_state(request.before_entry)
        if request.is_control:
            self._add("sleep 2  # Kueue gathers its retries for a second")
        elif request.verb in ("cut-off", "reconnect"):
            self._add(f"{request.verb.replace('-', '_')} {self.renamed(request.name)}")
        else:
            if (request.verb, request.kind) == ("create", MULTIKUEUE_CLUSTER.kind):
                self._add(f"connect {self.renamed(request.name)} {next(self._unconnected).cluster}")
            self._send(request, may_be_refused=request.was_refused or self._is_validated(request))

    def _mark_at(self, time: float) -> int:
        """How many entries the history had then. `time` is in seconds since the epoch."""
        first = self.recording.requests[0]
        age = time - first.sent_at + first.seconds
        return sum(entry.seconds <= age for entry in self._history.entries)

    def _is_validated(self, request: Request) -> bool:
        """The test failed because this was accepted, so a build with the fix refuses it."""
        failure = self.recording.failure
        return bool(failure and failure.step.topic == "webhook") and request is self.recording.requests[-1]

    def objects(self, kind: Kind, mark: int | None = None) -> list[Object]:
        """As they stood before that entry of the history. By default, at its end."""
        history = self._history if mark is None else self._history.up_to(mark)
        found = history.current(kind) if kind in history.kinds else []
        return [item for item in found if (kind.kind, item.name) not in self._controls]

    def pattern_of(self, item: Object) -> str:
        """Matches its name in any play."""
        if (item.kind.kind, item.name) in self._created:
            return literally(self.renamed(item.name))
        stem = item.get("metadata.generateName")
        pattern = literally(stem) + ".*" if stem else literally(item.name)
        made_up = _hashes_in(item)
        for change in self._history.changes(WORKLOAD):
            if change.object.name in item.name and (suffix := _WORKLOAD_HASH.search(change.object.name)):
                made_up.append(suffix[0][1:])
        for change in self._history.changes(POD) if POD in self._history.kinds else []:
            stem = change.object.get("metadata.generateName")
            if stem and change.object.name in item.name:  # a Pod that has a Workload to itself
                made_up += [change.object.name.removeprefix(stem), *_hashes_in(change.object)]
        for part in made_up:
            pattern = pattern.replace(f"-{part}", "-[^-]*")
        return self.renamed(pattern)

    def _await_state(self, mark: int, only_news: bool = False) -> None:
        """With `only_news`, a cluster on which nothing more has come about is not left to settle."""
        state = {tuple(check) for check in self._state_at(mark)}
        news, self._awaited = sorted(state - self._awaited), state
        if news or not only_news:
            self._add(*(shlex.join(["await", *check]) for check in news), "settle")

    def _state_at(self, mark: int) -> Iterator[Command]:
        for workload in self.objects(WORKLOAD, mark):
            reached = [f"{each}=True" for each in _DECISIONS if workload.has(each)]
            if reached or workload.has("QuotaReserved", False):
                yield [
                    "exists",
                    resource_of(WORKLOAD),
                    self.pattern_of(workload),
                    *(reached[-1:] or ["QuotaReserved=False"]),
                ]
        for kind in (
            LOCAL_QUEUE,
            MULTIKUEUE_CLUSTER,
            *([self.recording.adapter.kind] if self.recording.adapter else []),
        ):
            for item in self.objects(kind, mark):
                if reached := [f"{each}=True" for each in _MILESTONES if item.has(each)]:
                    yield ["exists", resource_of(kind), self.pattern_of(item), reached[-1]]
        if running := _count_running(self.objects(POD, mark)):
            yield ["pods_have_started", str(running)]  # more may have been on their way
        for request in self._deleted:
            kind = Kind(request.api_version, request.kind)
            is_gone = kind in self._history.kinds and all(
                each.name != request.name for each in self.objects(kind, mark)
            )
            if is_gone and (request.kind, request.name) in self._created:
                yield ["not", "exists", resource_of(kind), literally(self.renamed(request.name))]

    def end_state(self) -> Iterator[Command]:
        """Checks that the Workloads and Pods stand as they did at the end of the recording."""
        for workload in self.objects(WORKLOAD):
            terms = [f"{each}=True" if workload.has(each) else f"!{each}=True" for each in _DECISIONS]
            yield ["exists", resource_of(WORKLOAD), self.pattern_of(workload), *terms]
        if POD in self._history.kinds and self._has_kubelets:
            yield ["running_pods", str(_count_running(self.objects(POD)))]

    def _send(self, request: Request, may_be_refused: bool) -> None:
        prefix = "attempt " if may_be_refused else ""
        if request.verb == "create":
            self._create(self._portable(request.body), prefix)
            return
        if self._policies and labels.PINNED in Object(request.body).labels:
            for policy in self._policies:
                self._create(json.loads(json.dumps(policy).replace("batch-conformance-", f"{self._name}-")), "")
            self._add("sleep 2  # until the API server enforces the policy")
            self._policies = ()
        target = f"{resource_of(Kind(request.api_version, request.kind))} {self._target(request)}"
        action = self._history.entries[request.before_entry - 1] if request.before_entry else None
        if isinstance(action, Action):
            self._add("# " + " ".join(self.renamed(action.text).split())[:200])
        if request.verb == "patch":
            options = [f"--subresource={request.subresource}"] if request.subresource else []
            patch = _with_relative_times(shlex.quote(json.dumps(self._portable(request.body))), request.sent_at)
            self._add(" ".join([f"{prefix}change", target, *options, "-p", patch]))
            return
        options = [f"--cascade={request.body['propagationPolicy'].lower()}"]
        options += ["--force", "--grace-period=0"] if "gracePeriodSeconds" in request.body else []
        self._add(f"{prefix}remove {target} {shlex.join(options)}")
        self._deleted.append(request)

    def _create(self, manifest: Manifest, prefix: str) -> None:
        """Objects that are made one straight after the other share a file."""
        kind = Kind.of(manifest)
        if kind == NODE:
            manifest.setdefault("status", {}).setdefault("conditions", [{"type": "Ready", "status": "True"}])
        if prefix or not self._commands.last_on(self.cluster).startswith("create "):
            folder = "manifests" if self.cluster == MAIN else f"manifests-{self.cluster}"
            file = f"{folder}/{len(self._manifests) + 1:03}.yaml"
            self._manifests[file] = []
            self._add(f"{prefix}create {file}")
        next(reversed(self._manifests.values())).append(manifest)
        if kind == NAMESPACE:
            self._add("renew_leases", *(["play_kubelets"] if self._has_kubelets else []))

    def _portable(self, body: dict[str, Any]) -> dict[str, Any]:
        """Without the labels by which a run, or its kwok, would take the object for its own."""

        def without_labels(found: dict[str, Any]) -> dict[str, Any]:
            return {key: value for key, value in found.items() if key not in (labels.RUN, labels.SIMULATED)}

        portable: dict[str, Any] = json.loads(self.renamed(json.dumps(body, default=float)), object_hook=without_labels)
        return portable

    def _target(self, request: Request) -> str:
        """The shell word for its object's name."""
        kind = Kind(request.api_version, request.kind)
        before = [each for each in self.objects(kind, request.before_entry) if each.uid == request.uid]
        pattern = self.pattern_of(before[0]) if before else ""
        if "*" not in pattern:
            return shlex.quote(self.renamed(request.name))
        if request.uid not in self._variables:
            where = "" if self.cluster == MAIN else f"_on_{self.cluster}"
            variable = self._variables[request.uid] = f"{kind.kind.lower()}{len(self._variables) + 1}{where}"
            command = shlex.join(["pick", resource_of(kind), pattern, *self._terms_to_pick(before[0])])
            self._add(f"{variable}=$({command}) || exit 2")
        return f'"${self._variables[request.uid]}"'

    def _terms_to_pick(self, item: Object) -> list[str]:
        """What tells it from the others whose names match."""
        terms = [] if item.deleting else ["deletedAt="]
        if item.kind == POD:
            terms += [f"phase={item.get('status.phase')}"]
            is_placed_by_kueue = labels.HOSTNAME in item.get("spec.nodeSelector", {}) and item.get("spec.nodeName")
            terms += [self.renamed(f"node={item.get('spec.nodeName')}")] if is_placed_by_kueue else []
        elif item.kind == WORKLOAD and labels.ELASTIC in item.annotations:
            terms += [f"{each}=True" if item.has(each) else f"!{each}=True" for each in ("QuotaReserved", "Finished")]
        return terms


def _with_relative_times(quoted: str, sent_at: float) -> str:
    """A test may date a condition back, so that a timeout is near. `quoted` is a shell word in single quotes."""
    return _TIME.sub(lambda time: f"'\"$(ago {int(sent_at - timestamp(time[0]))})\"'", quoted)


def _hashes_in(item: Object) -> list[str]:
    return [value for key, value in item.labels.items() if key.endswith("-hash")]


def _count_running(pods: Sequence[Object]) -> int:
    return sum(pod.get("status.phase") == "Running" and not pod.deleting for pod in pods)


def _refuse_what_needs_more(recording: Recording) -> None:
    if not any(each.kind == NAMESPACE.kind for each in recording.requests):
        raise NoScript("its requests were not recorded")
    if recording.has_worker_cluster and not recording.on_workers:
        raise NoScript("what was done on its MultiKueue worker clusters was not recorded")
    needs = {"fault": "a request of a controller must fail or be delayed", "restart": "a controller must be restarted"}
    for entry in recording.history.entries:
        if isinstance(entry, Action) and entry.operation.do in needs:
            raise NoScript(needs[entry.operation.do])
