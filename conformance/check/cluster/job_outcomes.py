"""What the report says of each job, and of each Workload of a snapshot."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from conformance.check.cluster.competition import Competition, Entrant
from conformance.check.cluster.diagnosis import Diagnoser
from conformance.check.cluster.simulation import Eviction, holds_quota
from conformance.check.life import pods_in_words
from conformance.check.report import JobResult, JobState, Standing
from conformance.kube.objects import Object, Pod
from conformance.model.workload import Workload
from conformance.scenario.workloads import PLAYED

_NAMES_SHOWN = 5
_WHY_PREEMPTED = {
    "InClusterQueue": "for its higher priority",
    "InCohortReclamation": "to reclaim its queue's nominal quota",
    "InCohortFairSharing": "under fair sharing",
    "InCohortReclaimWhileBorrowing": "by its queue's borrowWithinCohort",
}


class JobOutcomes:
    def __init__(
        self,
        now: Diagnoser,
        evictions: Sequence[Eviction],
        name_of: Callable[[str], str],
        quoted: Callable[[str], str],
    ) -> None:
        """`name_of` takes the UID of a Workload. `quoted` makes what a controller has said fit for a report."""
        self._now = now
        self._name_of = name_of
        self._quoted = quoted
        self._suffered: dict[str, list[Eviction]] = defaultdict(list)
        self._caused: dict[str, list[Eviction]] = defaultdict(list)
        for each in evictions:
            self._suffered[name_of(each.victim.uid)].append(each)
            if each.preemptor:
                self._caused[name_of(each.preemptor)].append(each)

    def of_saved(self, uid: str, saved: Object, namespace: str) -> JobResult:
        result = self._new(saved.name, "Workload", namespace, self._name_of(uid))
        result.is_saved, result.was_running = True, holds_quota(saved)
        workload, lines = self._now.workloads.get(uid), []
        if workload and workload.holds_quota:
            lines = self._with_quota(result, [workload], "has quota")
            if not result.was_running:
                lines.append("it waited in the snapshot")
        elif workload:
            lines = self._waiting(result, workload)
        return self._finished(result, self._name_of(uid), lines or ["is gone"])

    def of_entrant(self, entrant: Entrant, competition: Competition, name: str, warnings: Sequence[str]) -> JobResult:
        job = entrant.job
        result = self._new(job.name, job.manifests[0]["kind"], job.namespace, name)
        found = [self._now.workloads[e.uid] for e in competition.workloads_of(entrant) if e.uid in self._now.workloads]
        waiting = [each for each in found if not each.holds_quota]
        if entrant.refusal:
            result.outcome, result.state, lines = Standing.FAILED, JobState.REFUSED, [entrant.refusal]
        elif waiting:
            lines = self._waiting(result, waiting[0])
            lines += [f"{len(found) - len(waiting)} of its {len(found)} Workloads have quota"] if found[1:] else []
        elif not found:
            lines = ["its Pods are gone, and nothing makes them anew"]
        else:
            pods, due = competition.pods_of(entrant), competition.pods_due(entrant)
            ready = [each for each in pods if each.ready]
            result.nodes = sorted({each.node for each in ready if each.node})
            if competition.runs(entrant):
                lines = self._with_quota(result, found, f"runs {pods_in_words(len(ready))}")
            else:
                lines = self._with_quota(
                    result, found, f"has quota for {pods_in_words(due)}, of which {len(ready)} run,"
                )
                result.outcome, result.state = Standing.FAILED, JobState.UNPLACED
                lines += [*self._why_unplaced(pods), *(f"warning: {self._quoted(each)}" for each in warnings)]
        return self._finished(result, name, lines)

    def _new(self, name: str, kind: str, namespace: str, known_as: str) -> JobResult:
        state = JobState.PREEMPTED if any(each.preemptor for each in self._suffered[known_as]) else JobState.WAITING
        return JobResult(name=name, kind=kind, namespace=namespace, outcome=Standing.WAITING, state=state, message="")

    def _with_quota(self, result: JobResult, workloads: Sequence[Workload], verb: str) -> list[str]:
        first, ledger = workloads[0], self._now.ledger
        result.outcome, result.state, result.queue = Standing.PASSED, JobState.RUNNING, first.admission["clusterQueue"]
        slots = {slot for each in workloads for slot, count in each.usage.items() if count}
        result.flavors = sorted({slot.flavor for slot in slots})
        placed = (domain for each in workloads for pod_set in each.pod_sets for domain in each.placement_of(pod_set))
        result.nodes = result.nodes or sorted({domain[-1] for domain in placed})
        queue = self._now.queue_of[first.uid]
        line = f"{verb} in ClusterQueue {result.queue}" + (f", on {_listed(result.flavors)}" if slots else "")
        lines = [line + (f": {_listed(result.nodes)}" if result.nodes else "")]
        if not queue:
            lines.append("that ClusterQueue does not exist")
        elif borrowed := sorted(slot for slot in slots if ledger.used(queue, slot) > queue.quota(slot).nominal):
            lines.append(f"its queue is above its nominal quota of {_listed(map(str, borrowed))}")
        if first.is_evicted:
            lines.append("it is being evicted")
        elif pending := [name for name, state in first.check_states.items() if state != "Ready"]:
            lines.append(f"it waits for the admission check {_listed(pending)}")
        return lines

    def _waiting(self, result: JobResult, workload: Workload) -> list[str]:
        diagnosis, queue = self._now.of(workload), self._now.queue_of[workload.uid]
        result.queue = queue.name if queue else None
        where = f" in {queue}" if queue else ""
        lines = [f"waits{where}, and would on an empty cluster too" if diagnosis.is_hopeless else f"waits{where}"]
        result.outcome = Standing.FAILED if diagnosis.is_hopeless else Standing.WAITING
        said = workload.condition("QuotaReserved").get("message", "")
        is_kueues = said and said != PLAYED
        return [*lines, *([f"Kueue says: {self._quoted(said)}"] if is_kueues else []), *diagnosis.reasons]

    def _why_unplaced(self, pods: Sequence[Pod]) -> list[str]:
        refused = unschedulable(pods)
        if not refused:
            return []
        shortage = self._now.nodes.for_pods(refused)
        said = self._quoted(refused[0].condition("PodScheduled").get("message", ""))
        return [f"the scheduler says: {said}", *(shortage.reasons if shortage else [])]

    def _finished(self, result: JobResult, name: str, lines: list[str]) -> JobResult:
        events = []
        for each in self._suffered[name]:
            if each.preemptor:
                result.preempted_by.append(self._name_of(each.preemptor))
                events.append(
                    f"it was preempted by {result.preempted_by[-1]}, {_WHY_PREEMPTED.get(each.reason, each.reason)}"
                )
            else:
                events.append(f"Kueue evicted it: {each.reason}")
        result.preempted_by = list(dict.fromkeys(result.preempted_by))
        result.preempted = list(dict.fromkeys(self._name_of(each.victim.uid) for each in self._caused[name]))
        if result.preempted:
            events.append(f"it preempted {_listed(result.preempted)}")
        result.message = "\n".join([lines[0], *dict.fromkeys(events), *lines[1:]])
        return result


def unschedulable(pods: Iterable[Pod]) -> list[Pod]:
    """Those of the pod set of which the scheduler has refused the most."""
    refused = [each for each in pods if each.has("PodScheduled", False, "Unschedulable")]
    shapes = Counter(str(each.get("spec.containers[0].resources")) for each in refused)
    return [each for each in refused if str(each.get("spec.containers[0].resources")) == shapes.most_common(1)[0][0]]


def _listed(names: Iterable[str]) -> str:
    found = list(names)
    return ", ".join(found[:_NAMES_SHOWN]) + (f" and {len(found) - _NAMES_SHOWN} more" if found[_NAMES_SHOWN:] else "")
