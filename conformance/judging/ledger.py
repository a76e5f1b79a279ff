"""The laws of quota: what runs is what is charged, and what no longer runs is given back."""

from collections.abc import Iterator
from decimal import Decimal

from conformance import labels
from conformance.history.describe import summaries
from conformance.judging.job_state import JobState, Symptoms
from conformance.judging.pod_requests import Requests, amounts, requests_of, spelt, total
from conformance.stack import kueue_config

# An elastic job's new Pods wait behind this until a Workload of the new size is admitted.
_AWAITS_QUOTA = f"{labels.KUEUE}/elastic-job"


def pods_have_quota(state: JobState) -> Symptoms:
    for admission in state.admissions:
        if state.queued and admission.live and not admission.assignments and not state.finished:
            yield "[no-quota] a Pod lives without an admitted Workload", summaries(admission.live, "Pod")


def charged_for_what_runs(state: JobState) -> Symptoms:
    for admission in state.admissions:
        started = [pod for pod in admission.live if _AWAITS_QUOTA not in pod.gates]
        for name, assignment in admission.assignments.items():
            pods = [requests_of(pod.get("spec")) for pod in state.of_set(name, started)]
            count, usage = assignment.get("count", 0), amounts(assignment.get("resourceUsage"))
            each = {resource: charged / count for resource, charged in usage.items()} if count else {}
            if mismatch := next(_mismatches(state, pods, each, count - admission.reclaimable.get(name, 0)), None):
                how, facts = mismatch
                yield f"[{how}-{name}] the {name} Pods are {how} than those admitted", facts


def _mismatches(state: JobState, pods: list[Requests], each: Requests, places: int) -> Iterator[tuple[str, str]]:
    """`each` is the charge for one Pod, and `places` the number of Pods that are still charged."""
    requested = total(pods)
    for resource in (name for name in sorted({*requested, *each}) if _is_charged_as_requested(state, name)):
        asked, price = requested.get(resource, Decimal()), each.get(resource, Decimal())
        facts = f"{len(pods)} request {spelt(resource, asked)}, and {spelt(resource, price * places)} is charged"
        if asked > price * places:
            yield "more" if len(pods) > places else "larger", facts
        elif asked != price * len(pods):
            yield "larger" if asked > price * len(pods) else "smaller", f"{facts} for {places}"


def _is_charged_as_requested(state: JobState, resource: str) -> bool:
    if (configured := state.recording.kueue_resources) is None:
        return resource == "cpu"
    return resource != "pods" and kueue_config.charges_as_requested(configured, resource)


def quota_is_returned(state: JobState) -> Symptoms:
    left = [pod for pod in state.pods if pod.live or pod.deleting]
    for workload in state.job.workload.all():
        if not workload.has("QuotaReserved") or workload.has("Finished"):
            continue
        if state.finished:
            yield "[kept-by-finished] a finished job keeps its quota", state.job.describe_all()
        elif workload.has("Evicted") and not any(state.job.is_workload_of(workload, pod) for pod in left):
            yield "[kept-by-evicted] an evicted job that has no Pod keeps its quota", state.job.describe_all()
