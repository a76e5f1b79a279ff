"""How a known defect is recognised: by the step at which something fails, and by evidence in the recording."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from typing import Any, Literal, cast

import jmespath
from jmespath.exceptions import JMESPathTypeError
from pydantic import Field, field_validator

from conformance import labels
from conformance.inputs.manifests import Manifest
from conformance.inputs.models import Expression, Model, Pattern
from conformance.judging.recording import Recording, edits_in, once, once_for_readings
from conformance.kube.objects import NODE, POD, Object, Pod
from conformance.model.pod_requests import amounts, requests_of, total
from conformance.steps import Step

View = Mapping[str, list[Any]]
Occasion = Literal["step", "timeout", "law"]
"""A failed step; a wait that has run out, with no other explanation; a broken law."""
# What any healthy test shows. A pattern that all this satisfies describes no defect, and would excuse any.
_ORDINARY_STEPS = (
    "its Workload is admitted",
    "all 3 Pods of the job run",
    "no Pod exists while the job is suspended",
    "the stopped job must have the templates that the user wrote",
    "a group with two topologies is rejected",
    "always.comes-to-rest: a controller writes the same thing again and again",
    "always.makes-progress: the job is not started",
    "always.gang-matches-job: minMember is not the gang's size",
)
_ORDINARY_LOG = (
    'kueue: {"level":"info","ts":"2026-01-01T00:00:00Z","msg":"Reconciling Job","job":{"name":"t00000000-job1"}}',
    "mpi-operator: I0101 00:00:00.000000 1 controller.go:1] Successfully synced 'conformance-t00000000/t00000000-job1'",
    'kube-controller-manager: I0101 00:00:00.000000 1 controller.go:1] "enqueueing job" key="t00000000-job1"',
)


class Stall(Model):
    """A controller's last attempt at a job met a passing error, and the next is overdue.

    In any test, it excuses the timeout of a step that waits for that controller to act on that job. On a build that
    may be newer than the default version it excuses nothing: there, a regression would look the same.
    """

    attempt: Pattern
    """Matches the log line that ends each attempt, good or bad. Its one group is the job."""
    passing_error: Pattern
    """Matches those of the lines that tell of an error that the next attempt would not meet."""
    max_errors: int = Field(ge=1)
    """More of them in a row would explain a long back-off by themselves."""
    quiet_seconds: float = Field(gt=0)
    """Nothing of the test's has changed for this long."""
    laws: list[str] = []
    """Those that it breaks."""

    @field_validator("attempt")
    @classmethod
    def _names_the_job(cls, pattern: str) -> str:
        if re.compile(pattern).groups != 1:
            raise ValueError("the pattern needs exactly one group, for the job")
        return pattern

    def jobs_in(self, recording: Recording) -> list[str]:
        """Those that the controller has left alone since such an error, as its log names them."""
        if recording.quiet_seconds < self.quiet_seconds:
            return []
        attempts = defaultdict(list)
        for line in recording.log_lines:
            if match := re.search(self.attempt, line):
                attempts[match[1]].append(line)
        is_passing_error = re.compile(self.passing_error).search
        stalled = []
        for job, lines in attempts.items():
            last_errors = list(itertools.takewhile(is_passing_error, reversed(lines)))
            if 0 < len(last_errors) <= self.max_errors:
                stalled.append(job)
        return stalled


class Evidence(Model):
    """What a defect leaves in a recording. All the parts that are given must hold."""

    state: Expression | None = None
    """JMESPath over the test's objects as they are now, by kind: `Pod[?status.phase == 'Pending']`.

    `WorkerJob` lists the jobs on its worker clusters, and `FullNode` the nodes on which a Pod waits for room.
    `Metric` has the series of Kueue's metrics that were last read, and `Listing` the answers of its visibility API.
    Only a queue script has a `Script`, with the `featureGates` that Kueue's configuration sets.
    """
    seen: Expression | None = None
    """The same, over every version that the objects have had. `Edit` lists the test's edits of its jobs."""
    log: Pattern | None = None
    """Matches a controller's log line about the test's objects."""

    def holds(self, recording: Recording) -> bool:
        answers, key = _answers(recording), (self.state, self.seen, self.log)
        if key not in answers:
            now, ever = _present(recording) if self.state else {}, _every_version(recording) if self.seen else {}
            answers[key] = self.holds_of(now, ever, recording.log_lines)
        return answers[key]

    def holds_of(self, now: View, ever: View, lines: Sequence[str]) -> bool:
        try:
            return bool(
                (not self.state or jmespath.search(self.state, now))
                and (not self.seen or jmespath.search(self.seen, ever))
                and (not self.log or any(re.search(self.log, line) for line in lines))
            )
        except JMESPathTypeError:  # a function met a field that is not there
            return False


class Scope(Enum):
    """Where a pattern applies."""

    ANYWHERE = auto()
    OWN_TESTS = auto()
    """The tests that are about the defect. Also a script or a user's job, which may do what any test does."""
    USERS_JOB = auto()


@dataclass
class FailurePattern:
    """One way in which a defect shows."""

    scope: Scope
    occasions: Sequence[Occasion]
    step_ids: Sequence[str] = ()
    wording: str = ""
    observed: str = ""
    evidence: Sequence[Evidence] = ()
    stall: Stall | None = None
    why_too_broad: str | None = None
    """If it is set, the pattern matches nothing."""

    def is_at(self, occasion: Occasion, step: Step) -> bool:
        has_its_id = not self.step_ids or step.id in self.step_ids
        return occasion in self.occasions and has_its_id and bool(re.search(self.wording, step.wording))

    def matches(self, occasion: Occasion, step: Step, recording: Recording, observed: str = "") -> bool:
        is_candidate = not self.why_too_broad and self.is_at(occasion, step) and re.search(self.observed, observed)
        return bool(is_candidate) and self.shows_in(recording)

    def shows_in(self, recording: Recording) -> bool:
        if self.stall:
            return bool(self.stall.jobs_in(recording))
        return all(evidence.holds(recording) for evidence in self.evidence)

    def check_breadth(self, samples: Iterable[Manifest]) -> None:
        """Finds out whether it tells a defect from any other failure. `samples` are jobs of the tested kinds."""
        if self.stall:
            if any(re.search(self.stall.passing_error, line) for line in _ORDINARY_LOG):
                self.why_too_broad = "the `passingError` of its stall matches a line that tells of no error"
            return
        holds = []
        for view in _ordinary_views(samples):
            holds.append(all(evidence.holds_of(view, view, _ORDINARY_LOG) for evidence in self.evidence))
        steps = [step for step in _ORDINARY_STEPS if re.search(self.wording, step)]
        if all(holds):
            self.why_too_broad = "the evidence of a signature holds whatever has happened"
        elif any(holds) and not self.step_ids and len(steps) > 2:
            self.why_too_broad = "a signature's `step` matches most steps, and its evidence holds of a healthy job"
        elif any(holds) and self.scope is Scope.ANYWHERE and "step" in self.occasions:
            self.why_too_broad = "the evidence of its `spillover` holds of a healthy job"


@once_for_readings
def _answers(recording: Recording) -> dict[object, bool]:
    """By evidence. Many steps and violations may ask after one cause."""
    return {}


@once_for_readings
def _present(recording: Recording) -> View:
    derived: dict[str, list[Any]] = {"WorkerJob": list(recording.worker_jobs), "FullNode": list(_full_nodes(recording))}
    for reading in recording.readings[-1:]:
        derived["Metric"] = [
            {**each.labels, "metric": each.name, "value": float(each.value)} for each in reading.samples
        ]
        derived["Listing"] = [{"query": each.query, "status": each.status} for each in reading.listings]
    return derived | _script(recording) | recording.history.view()


@once
def _every_version(recording: Recording) -> View:
    edits, worker_jobs = edits_in(recording), list(recording.worker_job_versions)
    return {"Edit": edits, "WorkerJob": worker_jobs, **_script(recording), **recording.history.view(every_version=True)}


def _script(recording: Recording) -> dict[str, list[Any]]:
    return {"Script": [{"featureGates": recording.queue_rules.gates}]} if recording.is_of_a_tree else {}


def _full_nodes(recording: Recording) -> Iterator[dict[str, Any]]:
    """The nodes for which a Pod waits in vain. Each has its `name`, and the resources that it `lacks`.

    `intruders` are the pod sets whose Pods were not sent there, and take room that would otherwise be enough. Such a
    Pod counts while it is unbound too: a gang scheduler keeps room for it, and binds none until all have some.
    """
    history = recording.history
    if NODE not in history.kinds:
        return
    live = [pod for pod in cast(list[Pod], history.current(POD)) if pod.live and not pod.gates]
    for node in history.current(NODE):
        host = node.labels.get(labels.HOSTNAME, node.name)
        sent = [pod for pod in live if pod.node_selector.get(labels.HOSTNAME) == host]
        if all(pod.node for pod in sent):
            continue
        others = [pod for pod in live if labels.HOSTNAME not in pod.node_selector and pod.node in (node.name, None)]
        if lacks := _lacking(node, sent):
            yield {"name": node.name, "lacks": lacks, "intruders": []}
        elif lacks := _lacking(node, sent + others):
            intruders = sorted({pod.labels.get(labels.POD_SET, "") for pod in others})
            yield {"name": node.name, "lacks": lacks, "intruders": intruders}


def _lacking(node: Object, pods: list[Pod]) -> list[str]:
    room = amounts(node.get("status.allocatable"))
    needed = total(requests_of(pod.get("spec")) | {"pods": Decimal(1)} for pod in pods)
    return sorted(name for name, amount in needed.items() if amount > room.get(name, Decimal()))


def _ordinary_views(samples: Iterable[Manifest]) -> list[dict[str, list[Any]]]:
    """A healthy scenario's objects by kind: before it has any, with jobs that wait, and with jobs that run."""
    jobs = {sample["kind"]: [sample] for sample in samples}
    waiting = {"Workload": [_object("Workload", {"podSets": [{"name": "main", "count": 1}]})]}
    admitted = {"admission": {"clusterQueue": "queue"}, "conditions": _true("QuotaReserved", "Admitted")}
    ready = {"phase": "Running", "conditions": _true("PodScheduled", "Ready")}
    running = {
        "Workload": [waiting["Workload"][0] | {"status": admitted}],
        "Job": [_object("Job", {"suspend": False})],
        "PodGroup": [_object("PodGroup", {"minMember": 3})],
        "Pod": [_object("Pod", {"nodeName": "node"}) | {"status": ready}] * 3,
    }
    return [{}, waiting | jobs, running | jobs]


def _object(kind: str, spec: dict[str, Any]) -> dict[str, Any]:
    return {"kind": kind, "metadata": {"name": "t00000000-job1"}, "spec": spec, "status": {}}


def _true(*types: str) -> list[dict[str, str]]:
    return [{"type": each, "status": "True"} for each in types]
