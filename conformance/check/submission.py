"""One copy of a user's job in the cluster. It is a `Job`, with what a job of unknown shape needs besides."""

import contextlib
import copy
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from http import HTTPStatus
from typing import Any, cast

from conformance.check.fitted_adapter import FittedAdapter
from conformance.check.request import Request
from conformance.check.users_files import MAX_PODS, UsersJob, check_pod_limit, with_prefix
from conformance.check.users_queue import UsersQueue
from conformance.errors import NotRunnable, Unsupported, UsageError, Violation
from conformance.execution.scenario_run import ScenarioRun
from conformance.history.assertions import Predicate
from conformance.history.describe import listed, summaries
from conformance.history.record import Operation
from conformance.inputs.manifests import Manifest
from conformance.judging.progress import was_ended
from conformance.kube.client import ApiError
from conformance.kube.objects import BATCH_JOB, POD, WORKLOAD, Kind, Object, Pod
from conformance.scenario import workloads
from conformance.scenario.adapter import Draft
from conformance.scenario.gated_job import GatedJob, PlainPods, job_class_for
from conformance.scenario.job import Job
from conformance.steps import Step

# Kueue gathers its retries for a second, however short a step is. A refusal that has stood this long is its last word.
_FINAL_SECONDS = 3
# The Job controller waits this long before it replaces a failed Pod, and twice as long for each further one.
_BACK_OFF_SECONDS, _MAX_BACK_OFF_SECONDS = 10, 600
# What each Pod adds to the time that the controllers have for a step.
_SECONDS_PER_POD = 0.25
# A controller that notices a failure late also pauses before it starts over.
_FAILURE_DELAYS = 3
# How a report to the job's owner words these steps of `Job`.
_WORDING = {
    "workload.admitted": "[workload.admitted] Kueue admits the job",
    "stop.pods-deleted": "[stop.pods-deleted] no Pod of the evicted job is left",
    "status.succeeded": "[status.succeeded] the job's status says succeeded",
}


class TurnedDown(Violation):
    """The user's own queues, policies or configuration rule the job out. No component is at fault for obeying them."""


class Submission(Job):
    """Creating one submits the job."""

    _adapter: FittedAdapter

    def __init__(self, request: Request, run: ScenarioRun, written: UsersJob, queue: UsersQueue) -> None:
        self.ended_pods = 0
        """How many Pods had to succeed for it to finish."""
        self._request = request
        self._run = run
        self._written = written
        self._run_first = written.run_first
        self._queue = queue
        self._manifests: dict[str, Manifest] = {}
        scenario = run.scenario
        first, *others = copy.deepcopy(written.manifests)
        if written.companions:
            scenario.await_companions(scenario.workspace.claim(first))
        scenario.workspace.record(Operation(do="submit"), f"creates {written}")
        stored = self._create(first)
        super().__init__(scenario.workspace, scenario.adapter, self._draft_of(first), stored, scenario.gang_setup)
        scenario.jobs.append(self)
        for manifest in others:
            self._create(manifest, stored)
        scenario.active_jobs.append(self)

    def _draft_of(self, manifest: Manifest) -> Draft:
        return Draft(manifest, [])

    def _create(self, manifest: Manifest, job: Object | None = None) -> Object:
        scenario = self._run.scenario
        try:
            stored = scenario.workspace.create(manifest)
        except ApiError as error:
            if error.validator or error.status == HTTPStatus.FORBIDDEN:
                said = self._request.redactor.quoted(error.message)
                raise TurnedDown("[request.accepted] the cluster accepts the job", said) from None
            if error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                raise
            raise UsageError(f"the API server refused {self._written}: {' '.join(error.message.split())}") from None
        cast(FittedAdapter, scenario.adapter).lineage.adopt(stored, job or stored)
        self._manifests[stored.uid] = manifest
        return stored

    @property
    def workloads(self) -> list[Object]:
        return [each for each in self.workload.all() if not each.has("Finished") and not each.deleting]

    @property
    def live(self) -> list[Pod]:
        return [pod for pod in self.pods() if pod.live]

    def describe(self) -> str:
        return self.describe_all()

    def _eventually(
        self, step: str, probe: Callable[[], Any], about: Kind | None = None, extra_seconds: float = 0
    ) -> Any:
        return super()._eventually(_WORDING.get(Step.parse(step).id or "", step), probe, about, extra_seconds)

    @contextlib.contextmanager
    def _during_waits(self, hook: Callable[[str], None]) -> Iterator[None]:
        """The hook goes first, so that no known defect ends a wait that it would have helped on."""
        self._run.on_wait.insert(0, hook)
        try:
            yield
        finally:
            self._run.on_wait.remove(hook)

    # Admission

    def wait_queued(self) -> None:
        """In a queue that is held: until it has its Workloads, and every controller has left it waiting."""
        step = "[workload.exists] Kueue makes the job's Workload"
        self._adapter.fit(self._eventually(step, lambda: self.workloads)[0], self.name)
        self.counts = self._adapter.counts(self.intent)
        check_pod_limit(str(self._written), self.size)
        for_its_size = self._workspace.timeouts.step + self.size * _SECONDS_PER_POD
        self._history.timeout = max(self._history.timeout, for_its_size)
        self._eventually(step, lambda: len(self.workloads) >= self._adapter.replicas(self.intent))
        if self._adapter.file.suspend:
            self.assert_held()

    def wait_admitted(self, extra_seconds: float = _FINAL_SECONDS) -> Object:
        """Until all its Workloads are. If Kueue will not admit them, the failure has Kueue's reason."""
        with self._during_waits(self._fail_if_refused):
            admitted = workloads.wait_admitted(self._wait_until_every_workload, extra_seconds)
        self._adapter.admit(self.by_pod_set(admitted.get("status.admission.podSetAssignments")))
        self.counts = self._adapter.counts(self.intent)
        return admitted

    def _wait_until_every_workload(self, step: str, predicate: Predicate, extra_seconds: float) -> Object:
        def probe() -> list[Object]:
            found = [workload for workload in self.workloads if predicate(workload)]
            return found if len(found) >= self._adapter.replicas(self.intent) else []

        return cast(Object, self._eventually(step, probe, WORKLOAD, extra_seconds)[0])

    def _fail_if_refused(self, step: str) -> None:
        if self._run.is_at_rest() and self._history.quiet_for() > _FINAL_SECONDS:
            reasons = self._queue.why_refused(self.workloads, self._request.inactive_checks)
            if reasons:
                raise TurnedDown(step, listed(reasons))

    # Running

    def _counts_due(self, live: list[Pod]) -> dict[str, int]:
        return {name: count for name, count in self.counts.items() if name not in self._run_first}

    def wait_running(self) -> list[Pod]:
        """The Pods that run first succeed as soon as they run."""
        self._history.allow_back_off(self._back_off())
        with self._during_waits(lambda step: self._succeed(self._running(self._run_first))):
            pods = super().wait_running()
        self.wait_start_noticed()
        return pods

    def _running(self, pod_sets: Collection[str]) -> list[Pod]:
        return [pod for pod in self.live if pod.ready and not was_ended(pod) and self.pod_set_of(pod) in pod_sets]

    def _succeed(self, pods: list[Pod]) -> None:
        """During a wait, which then has a step's time for the next Pods."""
        if pods:
            self.set_pods("succeeded", pods)
            self._history.renew_wait()

    def _back_off(self, new_failures: int = 0) -> float:
        """For how long the Job controller may hold back a Pod. It is Kubernetes' own timer, and no subject's step."""
        batch_jobs = self._history.current(BATCH_JOB)
        failures = max((int(each.get("status.failed", 0)) for each in batch_jobs), default=0) + new_failures
        return min(_BACK_OFF_SECONDS << (failures - 1), _MAX_BACK_OFF_SECONDS) if failures else 0

    # A lost Pod

    def pod_to_lose(self) -> Pod:
        """A Pod of its largest pod set. The wait for its successor allows for the controllers' own delays."""
        sizes = Counter(map(self.pod_set_of, self.live))
        early = [pod for pod in self.live if self.pod_set_of(pod) in self._adapter.early_pod_sets]
        lost = max(reversed(early), key=lambda pod: (sizes[self.pod_set_of(pod)], self._adapter.is_expendable(pod)))
        is_of_batch_job = any(each.uid == lost.controller_uid for each in self._history.current(BATCH_JOB))
        back_off = self._back_off(new_failures=int(is_of_batch_job))
        self._history.allow_back_off(back_off + _FAILURE_DELAYS * self._adapter.file.finish.fail_seconds)
        return lost

    def _runs_without(self, gone: Collection[str]) -> bool:
        live = [pod for pod in self.live if self.pod_set_of(pod) not in self._run_first]
        running = all(pod.ready and pod.uid not in gone for pod in live)
        return running and Counter(map(self.pod_set_of, live)) == Counter(self._counts_due(live))

    def has_failed(self) -> bool:
        """It may be gone since, by its time to live."""
        return any(self._adapter.reports(version, "failed") for version in self.versions()[-1:])

    # The end

    def finish(self, succeed: bool = True) -> Object:
        """Has the Pods that decide it succeed, round after round, and the rest only if it waits for them too."""
        if self._written.why_it_never_finishes:
            raise Unsupported(self._written.why_it_never_finishes)
        finish, present = self._adapter.file.finish, [name for name, count in self.counts.items() if count]
        deciding = [name for name in finish.succeed or present if name in present]
        deciding = deciding or [name for name in finish.otherwise if name in present][:1]
        if not deciding:
            raise NotRunnable(f"it has no {' or '.join(finish.succeed)} Pod, by whose end its own could be played")

        def end_a_round(step: str = "") -> None:
            pods = self._running(deciding) or (self._running(present) if self._run.is_at_rest() else [])
            if pods and self.ended_pods >= MAX_PODS:
                raise NotRunnable(f"it has not finished after the limit of {MAX_PODS:,} Pods")
            self._succeed(pods)
            self.ended_pods += len(pods)

        self._wait_reports_running()
        end_a_round()
        with self._during_waits(end_a_round):
            return self._wait_ended("succeeded")

    def wait_drained(self) -> None:
        if isinstance(self, GatedJob):
            self._wait_pods_deleted()  # `wait_stopped` would also make plain Pods anew, which belongs to the next stage
        else:
            self.wait_stopped()
        self.wait_quota_returned("[workload.evicted] the evicted job gives up its quota")

    def wait_quota_returned(self, step: str = "[workload.finished] the job's Workload is finished, or gone") -> None:
        self._eventually(step, lambda: not any(each.has("QuotaReserved") for each in self.workloads))

    def wait_none_runs_on(self) -> None:
        """Of a job that has ended. Kueue gives its quota to other jobs, whose Pods then find its nodes taken."""
        step = "[stage.quota-freed] no Pod of the job runs on without quota"
        self._history.eventually(step, lambda: not self.live, lambda: summaries(self.live, "Pod"), about=POD)

    def wait_removed(self) -> None:
        self.wait_quota_returned()
        step = "[pod.none-after-delete] the Pods of the deleted job go"
        self._eventually(step, lambda: not self.live and not self.held_pods(), POD)


class _GatedSubmission(Submission, GatedJob):
    """Of a kind that Kueue holds by a scheduling gate."""


class _PodsSubmission(_GatedSubmission, PlainPods):
    """The harness does what the Pods' user would."""

    def _draft_of(self, manifest: Manifest) -> Draft:
        """The laws know such a job by its pod sets alone."""
        return Draft({"metadata": manifest["metadata"]}, [])

    def replace_pods(self) -> None:
        """Each Pod that has gone is made anew from its own manifest."""
        standing = {pod.uid for pod in self.live + self.held_pods()}
        for uid in [uid for uid in self._manifests if uid not in standing]:
            manifest = copy.deepcopy(self._manifests.pop(uid))
            if manifest["metadata"].get("name"):
                manifest["metadata"]["name"] = with_prefix(manifest["metadata"]["name"], f"r{uid[:4]}")
            self._create(manifest, self.stored)

    def has_failed(self) -> bool:
        """A Pod that fails is replaced."""
        return False


def submit(request: Request, run: ScenarioRun, written: UsersJob, queue: UsersQueue) -> Submission:
    """To a queue that is held. Returns once the job waits there."""
    classes: dict[type, type[Submission]] = {Job: Submission, GatedJob: _GatedSubmission, PlainPods: _PodsSubmission}
    submission = classes[job_class_for(run.scenario.adapter)](request, run, written, queue)
    submission.wait_queued()
    return submission
