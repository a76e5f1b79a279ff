"""The steps of a check of the whole cluster, in their order."""

import contextlib
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from conformance.check.attempt import warnings_in
from conformance.check.cluster.capacity import try_queues
from conformance.check.cluster.changes import Change, in_words
from conformance.check.cluster.competition import Competition, Entrant
from conformance.check.cluster.diagnosis import Diagnoser, Diagnosis
from conformance.check.cluster.job_outcomes import JobOutcomes, unschedulable
from conformance.check.cluster.live import Live
from conformance.check.cluster.queue_outcomes import QueueOutcomes
from conformance.check.cluster.queues import Queues, await_statuses
from conformance.check.cluster.restoring import Restorer, bare_copy, in_order_of_queues
from conformance.check.cluster.simulation import Simulation, holds_quota
from conformance.check.cluster.soundness import remarks_on
from conformance.check.cluster.trials import MOST_ROUNDS, Trials
from conformance.check.report import CohortResult, JobResult, JobState, ObjectResult, QueueResult, Restored
from conformance.check.request import Request
from conformance.check.snapshot import essentials_of_workload
from conformance.check.stand_ins import StandIns
from conformance.kube.client import Client
from conformance.kube.objects import POD, WORKLOAD, Object
from conformance.kube.store import Store
from conformance.programs import progress
from conformance.providers.base import Cluster
from conformance.providers.install import install

# A change takes some seconds to try, so only the first of those that wait get one.
_MOST_JOBS_TRIED, _MOST_SAVED_TRIED = 10, 5


@dataclass
class Findings:
    """The fields of the report that a survey fills."""

    queues: list[QueueResult] = field(default_factory=list)
    cohorts: list[CohortResult] = field(default_factory=list)
    objects: list[ObjectResult] = field(default_factory=list)
    jobs: list[JobResult] = field(default_factory=list)
    restored: Restored | None = None


class Survey:
    """`findings` has what it has found so far, also if Kueue crashes."""

    def __init__(self, request: Request, client: Client, cluster: Cluster, stand_ins: StandIns) -> None:
        assert cluster.etcd_socket, "check runs only on a local cluster"
        self.findings = Findings()
        self._request = request
        self._client = client
        self._config = cluster.kueue_config
        self._live = live = Live(client, request.plan.timeouts)
        self._simulation = Simulation(live, stand_ins, self._config)
        self._restorer = Restorer(request, live, Store(cluster.etcd_socket, live.timeouts.request), self._simulation)
        self._competition = Competition(request, live, self._simulation, stand_ins)
        self._names: dict[str, str] = {}

    def run(self) -> None:
        """For a job that is alone, it only says whether the queues are sound."""
        request, live = self._request, self._live
        await_statuses(self._client, live.timeouts)
        queues = Queues(self._client, self._config)
        remarks = remarks_on(queues, request.inactive_checks, bool(request.nodes))
        self._note_queues(QueueOutcomes(queues, remarks, None, bool(request.nodes)), self._look(queues))
        if request.is_alone:
            return
        with contextlib.closing(live):
            live.watch(WORKLOAD)
            live.watch(POD)
            self._restorer.prepare()
            capacities = None
            if request.jobs:
                self._competition.prepare(queues)
            else:
                progress.say(f"Trying {len(queues.tree.queues)} ClusterQueues.")
                capacities = try_queues(live, queues)
                install(self._client, request.limit_ranges, live.timeouts.start)
            outcomes = QueueOutcomes(queues, remarks, capacities, bool(request.nodes))
            self._simulation.evictions.clear()
            if request.snapshot:
                self._restore(queues)
            self._competition.run(queues, self._undecided)
            now = self._look()
            self._note_queues(outcomes, now)
            self._note_jobs(now)

    def _note_queues(self, outcomes: QueueOutcomes, now: Diagnoser) -> None:
        found = self.findings
        found.queues, found.cohorts = list(outcomes.of_queues(now)), list(outcomes.of_cohorts(now))
        found.objects = list(outcomes.of_other_objects())

    def _look(self, queues: Queues | None = None) -> Diagnoser:
        queues = queues or Queues(self._client, self._config)
        return Diagnoser(queues, self._live.all(WORKLOAD), self._live.all(POD), self._name_of)

    def _name_of(self, uid: str) -> str:
        """What a Workload goes by: its job if that was submitted here, and else its own name and its owner's."""
        if uid not in self._names:
            evicted = (each.victim for each in self._simulation.evictions if each.victim.uid == uid)
            workload = self._live.get(WORKLOAD, uid) or next(evicted, Object({}))
            if entrant := workload.uid and self._competition.entrant_of(workload):
                self._names[uid] = self._name_of_entrant(entrant)
            else:
                owners = self._restorer.saved.get(uid, workload).get("metadata.ownerReferences", [])
                of = f" of {owners[0]['kind']} {owners[0]['name']}" if len(owners) == 1 else ""
                self._names[uid] = f"Workload {workload.namespace}/{workload.name}{of}"
        return self._names[uid]

    def _name_of_entrant(self, entrant: Entrant) -> str:
        namesakes = [each for each in self._competition.entrants if str(each.job) == str(entrant.job)]
        return str(entrant.job) + (f" (job {self._competition.entrants.index(entrant) + 1})" if namesakes[1:] else "")

    def _undecided(self) -> set[Hashable]:
        """The Workloads that wait for no reason that the model sees, or that Kueue has yet to look at."""
        now = self._look()
        heads = set(now.heads.values())
        waiting = (each for each in now.workloads.values() if each.is_waiting)
        of_interest = [each for each in waiting if each in heads or each.uid not in self._restorer.saved]
        unseen = {each.uid for each in heads if not each.condition("QuotaReserved").get("message")}
        return {*unseen, *(each.uid for each in of_interest if not now.of(each).reasons)}

    def _restore(self, queues: Queues) -> None:
        snapshot, saved = self._request.snapshot, self._restorer.saved
        progress.say(f"Restoring {len(snapshot.workloads):,} Workloads and {len(snapshot.pods):,} Pods.")
        self._restorer.restore(queues)
        self._simulation.settle(self._undecided)
        had_quota = {uid for uid, each in saved.items() if holds_quota(each)}
        admitted = [each.uid for each in self._live.all(WORKLOAD) if holds_quota(each) and each.uid not in had_quota]
        self.findings.restored = Restored(
            running=len(had_quota),
            waiting=len(saved) - len(had_quota),
            pods=len(snapshot.pods),
            nodes=len(self._request.nodes),
            admitted=[self._name_of(uid) for uid in admitted if uid in saved],
            evicted=list(dict.fromkeys(self._name_of(each.victim.uid) for each in self._simulation.evictions)),
        )

    def _note_jobs(self, now: Diagnoser) -> None:
        competition, redactor = self._competition, self._request.redactor
        outcomes = JobOutcomes(now, self._simulation.evictions, self._name_of, redactor.quoted)
        of_entrants = {}
        for each in competition.entrants:
            warnings = [] if competition.runs(each) else warnings_in(self._client, each.job.namespace)
            of_entrants[each] = outcomes.of_entrant(each, competition, self._name_of_entrant(each), warnings)
        namespaces = self._restorer.namespaces
        of_saved = {uid: outcomes.of_saved(uid, each, namespaces[uid]) for uid, each in self._restorer.saved.items()}
        self.findings.jobs = [*of_entrants.values(), *of_saved.values()]

        trials = Trials(self._live, self._simulation, self._restorer)
        for entrant, result in of_entrants.items():
            if result.state == JobState.UNPLACED:
                earlier = trials.count
                result.note_change(self._try_more_nodes(entrant, trials), trials.count > earlier)
        waiting = [
            each for each, result in of_entrants.items() if result.state in (JobState.WAITING, JobState.PREEMPTED)
        ]
        to_try = [(of_entrants[each], uids) for each, uids in self._make_bare(waiting).items()]
        if not competition.entrants:
            to_try += [(of_saved[uid], [uid]) for uid in _first_in_line(now)]
        for result, uids in to_try[:_MOST_JOBS_TRIED]:
            progress.say(f"  trying changes for {result.kind} {result.name}")
            earlier = trials.count
            result.note_change(trials.smallest_change(uids, partial(self._diagnose, uids)), trials.count > earlier)

    def _diagnose(self, uids: Sequence[str]) -> Diagnosis:
        now = self._look()
        waiting = [now.workloads[uid] for uid in uids if uid in now.workloads and not now.workloads[uid].holds_quota]
        return now.of(waiting[0]) if waiting else Diagnosis()

    def _try_more_nodes(self, entrant: Entrant, trials: Trials) -> str | None:
        """The nodes stay, since the job's Pods are then on them."""
        competition, made = self._competition, list[Change]()
        while not competition.runs(entrant) and len(made) < MOST_ROUNDS:
            refused = unschedulable(competition.pods_of(entrant))
            shortage = self._look().nodes.for_pods(refused) if refused else None
            if not shortage or not shortage.changes or not trials.make(shortage.changes):
                break
            made += shortage.changes
            self._simulation.settle()
        trials.keep_changes()
        return in_words(made) if made and competition.runs(entrant) else None

    def _make_bare(self, waiting: Sequence[Entrant]) -> dict[Entrant, list[str]]:
        """Puts restored Workloads in the place of all jobs, so that a trial can be taken back.

        Returns the UIDs of those that stand for each of the `waiting`.
        """
        competition, restorer = self._competition, self._restorer
        queued = [each for each in waiting if competition.workloads_of(each)]
        if not queued:
            return {}
        copies = {each: list(self._copies_of(each)) for each in competition.entrants}
        holders = [item for found in copies.values() for item in found if holds_quota(item)]
        others = [item.data for found in copies.values() for item in found if not holds_quota(item)]
        competition.withdraw(queued)
        restorer.write([each.data for each in holders])
        competition.withdraw(each for each in competition.entrants if each not in queued)
        restorer.write(in_order_of_queues(others, Queues(self._client, self._config)))
        self._simulation.settle()
        return {each: [item.uid for item in copies[each]] for each in queued}

    def _copies_of(self, entrant: Entrant) -> Iterator[Object]:
        for workload in self._competition.workloads_of(entrant):
            copy = bare_copy(essentials_of_workload(workload), str(workload.namespace))
            copy["metadata"]["name"] = f"check-{copy['metadata']['uid']}"
            self._names[copy["metadata"]["uid"]] = self._name_of_entrant(entrant)
            yield Object(copy)


def _first_in_line(now: Diagnoser) -> list[str]:
    """The heads of the queues, and then the rest. In each, those of the highest priority and the oldest go first."""
    heads = set(now.heads.values())
    waiting = [each for each in now.workloads.values() if each.is_waiting]
    waiting.sort(key=lambda each: (each not in heads, -each.priority, each.created, each.name))
    return [each.uid for each in waiting[:_MOST_SAVED_TRIED]]
