"""The user's jobs, submitted one after the other to their real operators."""

import copy
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import cast

from conformance import labels
from conformance.check.cluster.live import Live
from conformance.check.cluster.queues import Queues
from conformance.check.cluster.simulation import Simulation, holds_quota
from conformance.check.request import Request
from conformance.check.stand_ins import StandIns
from conformance.check.users_files import DEFAULT_QUEUE, UsersJob, check_pod_limit
from conformance.errors import UsageError
from conformance.inputs.manifests import Manifest
from conformance.kube.client import ApiError, ignoring
from conformance.kube.objects import POD, WORKLOAD, Kind, Object, Pod
from conformance.kube.polling import poll
from conformance.programs import progress
from conformance.scenario.scenario import await_companions
from conformance.stack import kueue_config

_NO_SUCH_QUEUE = "check-measuring"


@dataclass(eq=False)
class Entrant:
    job: UsersJob
    stored: list[Object] = field(default_factory=list)
    refusal: str | None = None
    """Why it has never had a Workload."""


class Competition:
    def __init__(self, request: Request, live: Live, simulation: Simulation, stand_ins: StandIns) -> None:
        self.entrants = [Entrant(job) for job in request.jobs]
        self._request = request
        self._live = live
        self._simulation = simulation
        self._stand_ins = stand_ins
        self._entrant_of: dict[str, Entrant | None] = {}
        if any(job.run_first for job in request.jobs):
            simulation.on_tend.append(self._end_pods_that_run_first)

    def prepare(self, queues: Queues) -> None:
        """Makes the nodes for all jobs before the first is submitted. One that lacked them might preempt for room.

        Only a Workload tells a job's pod sets, so a copy of each is submitted to a queue that does not exist.
        """
        copies = [Entrant(each.job.renamed("measured").in_queue(_NO_SUCH_QUEUE)) for each in self.entrants]
        for each in copies:
            self._create(each, queues)
        for entrant, each in zip(self.entrants, copies, strict=True):
            if not each.refusal:
                self._make_room(entrant.job, self._await_workloads(each), queues)
        self.withdraw(copies)

    def _make_room(self, job: UsersJob, workloads: Sequence[Object], queues: Queues) -> None:
        given = (each for workload in workloads for each in workload.get("spec.podSets"))
        pod_sets = [(each["template"]["spec"], each.get("count", 1)) for each in given]
        check_pod_limit(str(job), sum(count for _, count in pod_sets))
        queue = queues.seen_from(job.namespace).queue_behind(job.queue or DEFAULT_QUEUE)
        if pod_sets and queue:
            self._stand_ins.make_room(job, pod_sets, Object(dict(queue.manifest)))

    def run(self, queues: Queues, open_work: Callable[[], set[Hashable]]) -> None:
        """Each is submitted once the cluster has come to rest after the one before."""
        for entrant in self.entrants:
            progress.say(f"  submitting {entrant.job}")
            self._create(entrant, queues)
            if not entrant.refusal:
                workloads = self._await_workloads(entrant)
                entrant.refusal = None if workloads else "Kueue makes no Workload for it, so it would run without quota"
                self._make_room(entrant.job, workloads, queues)  # a policy may have refused only the copy
            self._simulation.settle(lambda: open_work() | self._pods_to_come())

    def _create(self, entrant: Entrant, queues: Queues) -> None:
        job, client = entrant.job, self._live.client
        framework = kueue_config.framework_of(job.manifests[0])
        is_built_in = framework in self._request.plan.kueue_frameworks
        if is_built_in and framework not in kueue_config.frameworks(queues.kueue_config):
            entrant.refusal = f"your configuration leaves {framework} out of integrations.frameworks"
            return
        for manifest in copy.deepcopy(job.manifests):
            manifest["metadata"]["namespace"] = job.namespace
            if job.companions:
                await_companions(client, manifest, self._live.timeouts.step)
            try:
                entrant.stored.append(client.create(manifest))
            except ApiError as error:
                if error.validator or error.status == HTTPStatus.FORBIDDEN:
                    entrant.refusal = f"the cluster refuses it: {self._request.redactor.quoted(error.message)}"
                    return
                if error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                    raise
                raise UsageError(f"the API server refused {job}: {' '.join(error.message.split())}") from None
            self._entrant_of[entrant.stored[-1].uid] = entrant

    def _await_workloads(self, entrant: Entrant) -> list[Object]:
        """Some kinds have one for each replica."""
        timeouts, replicas = self._live.timeouts, entrant.job.replicas

        def has_all() -> bool:
            self._live.check()
            return len(self.workloads_of(entrant)) >= replicas

        poll(has_all, timeouts.step)
        return self.workloads_of(entrant)

    def withdraw(self, entrants: Iterable[Entrant]) -> None:
        """Deletes the jobs. Returns once their Workloads have gone, or the time for that is up."""
        leaving, client = list(entrants), self._live.client
        for each in (item for entrant in leaving for item in entrant.stored):
            client.delete(each)

        def have_gone() -> bool:
            self._live.check()
            left = [item for entrant in leaving for item in self.workloads_of(entrant)]
            for each in (item for item in left if not item.deleting):
                client.delete(each)
            return not left

        poll(have_gone, self._live.timeouts.cleanup)

    # What belongs to a job

    def entrant_of(self, item: Object) -> Entrant | None:
        """By its owners, and theirs."""
        if item.uid not in self._entrant_of:
            references = item.get("metadata.ownerReferences", [])
            found = next(filter(None, (self._entrant_behind(each, item.namespace) for each in references)), None)
            if not found and item.kind == WORKLOAD and references:
                return None  # its job may be so new that its UID is yet to be noted
            self._entrant_of[item.uid] = found
        return self._entrant_of[item.uid]

    def _entrant_behind(self, reference: Manifest, namespace: str | None) -> Entrant | None:
        if reference["uid"] in self._entrant_of:
            return self._entrant_of[reference["uid"]]
        owner = self._live.client.get(Kind.of(reference), reference["name"], namespace)
        return self.entrant_of(owner) if owner else None

    def workloads_of(self, entrant: Entrant) -> list[Object]:
        found = (each for each in self._live.all(WORKLOAD) if each.uid not in self._simulation.restored)
        return [each for each in found if self.entrant_of(each) is entrant and not each.has("Finished")]

    def pods_of(self, entrant: Entrant) -> list[Pod]:
        """Those that are meant to run side by side."""
        found = (cast(Pod, each) for each in self._live.all(POD) if self.entrant_of(each) is entrant)
        return [each for each in found if each.live and _pod_set_of(each) not in entrant.job.run_first]

    def pods_due(self, entrant: Entrant) -> int:
        assignments = [
            each
            for workload in self.workloads_of(entrant)
            if holds_quota(workload)
            for each in workload.get("status.admission.podSetAssignments", [])
        ]
        return sum(each.get("count", 1) for each in assignments if each["name"] not in entrant.job.run_first)

    def runs(self, entrant: Entrant) -> bool:
        found: Sequence[Object] = self.workloads_of(entrant)
        is_admitted = bool(found) and all(each.has("Admitted") and not each.has("Evicted") for each in found)
        return is_admitted and sum(each.ready for each in self.pods_of(entrant)) >= self.pods_due(entrant)

    def _pods_to_come(self) -> set[Hashable]:
        counts = {each: (sum(pod.ready for pod in self.pods_of(each)), self.pods_due(each)) for each in self.entrants}
        return {(entrant, *pair) for entrant, pair in counts.items() if pair[0] < pair[1]}

    def _end_pods_that_run_first(self) -> None:
        for pod in (cast(Pod, each) for each in self._live.all(POD)):
            entrant = self.entrant_of(pod)
            if entrant and pod.ready and _pod_set_of(pod) in entrant.job.run_first:
                with ignoring(404):
                    self._live.client.patch(pod, {"metadata": {"annotations": {labels.POD_STATE: "succeeded"}}})


def _pod_set_of(pod: Pod) -> str | None:
    return pod.labels.get(f"{labels.KUEUE}/podset")
