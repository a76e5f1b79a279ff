"""The laws of accounting: Workloads and PodGroups describe the Pods that run, and unused quota is given back."""

from collections.abc import Iterator
from decimal import Decimal

from conformance import labels
from conformance.history.describe import summaries
from conformance.judging.job_state import Admission, JobState, Symptom, Symptoms
from conformance.judging.recording import Party
from conformance.kube.objects import Pod
from conformance.model.pod_requests import Requests, amounts, requests_of, running_requests_of, spelt, total
from conformance.stack import kueue_config


def pods_have_quota(state: JobState) -> Symptoms:
    for admission in state.admissions:
        if state.queued and admission.live and not admission.assignments and not state.finished:
            facts = summaries(admission.live, "Pod")
            yield Symptom("[no-quota] a Pod lives without an admitted Workload", facts, pods=admission.live)


def charged_for_what_runs(state: JobState) -> Symptoms:
    for admission in state.admissions:
        yield from mischarged_pods(state, admission)


def mischarged_pods(state: JobState, admission: Admission) -> Symptoms:
    started = [pod for pod in admission.live if labels.ELASTIC not in pod.gates]
    for name, assignment in admission.assignments.items():
        pods = state.of_set(name, started)
        requests = [requests_of(pod.get("spec")) for pod in pods]
        count, usage = assignment.get("count", 0), amounts(assignment.get("resourceUsage"))
        each = {resource: charged / count for resource, charged in usage.items()} if count else {}
        if mismatch := next(_mismatches(state, requests, each, admission.places(name)), None):
            how, facts = mismatch
            party = Party.INTEGRATION if _are_as_the_job_says(state, name, pods) else None
            yield Symptom(f"[{how}-{name}] the {name} Pods are {how} than those admitted", facts, name, pods, party)


def _are_as_the_job_says(state: JobState, pod_set: str, pods: list[Pod]) -> bool:
    """Then it is the charge that is wrong. Kueue takes the job's word for how many Pods have ended."""
    if pod_set not in state.counts or any(each.reclaimable for each in state.admissions):
        return False
    asked = requests_of(state.adapter.template(state.spec, pod_set)["spec"])
    return len(pods) <= state.counts[pod_set] and all(requests_of(pod.get("spec")) == asked for pod in pods)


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
            wording = "[kept-by-finished] a finished job keeps its quota"
            yield Symptom(wording, state.job.describe_all(), party=Party.INTEGRATION)
        elif state.recording.worker_jobs or state.recording.workers:
            continue  # its Pods are those of a copy on a worker cluster, which may still run
        elif workload.has("Evicted") and not any(state.job.is_workload_of(workload, pod) for pod in left):
            wording = "[kept-by-evicted] an evicted job that has no Pod keeps its quota"
            # Kueue waits for a job with a suspend field to report that. For the other kinds it looks at the Pods.
            knows = state.adapter.claims("scheduling-gate") or _says_that_it_has_stopped(state)
            yield Symptom(wording, state.job.describe_all(), party=Party.INTEGRATION if knows else None)


def _says_that_it_has_stopped(state: JobState) -> bool:
    adapter = state.adapter
    acknowledged = not adapter.file.status.suspended or adapter.reports(state.now, "suspended")
    return state.suspended and acknowledged and not adapter.active(state.now)


def has_gang(state: JobState) -> bool:
    is_running = not state.suspended and not state.finished
    return is_running and state.adapter.claims("makes-pod-group") and bool(state.job.pod_group.all())


def gang_matches_job(state: JobState) -> Symptoms:
    if not has_gang(state):
        return
    scheduler, adapter = state.gang.scheduler, state.adapter
    specs = [(adapter.template(state.spec, name)["spec"], adapter.count(state.spec, name)) for name in state.counts]
    running = [pod for spec, count in specs for pod in [running_requests_of(spec)] * count]
    at_peak = [pod for spec, count in specs for pod in [requests_of(spec)] * count]
    plain = [pod for spec, count in specs for pod in [running_requests_of(spec, with_sidecars=False)] * count]
    # Pods that are created only once the others are ready cannot be placed with them, so the gang may leave them out.
    min_available = state.option("minAvailable")
    sizes = [min_available] if min_available else [len(running), len(running) - state.late_pods]
    if not running:
        sizes.append(1)  # the least that a PodGroup's schema may allow
    for group in state.job.pod_group.all():
        if (size := group.get(scheduler.min_member)) not in sizes:
            yield Symptom("[min-member] minMember is not the gang's size", f"it is {size}, not {sizes[0]}")
        elif not scheduler.is_native and not state.option("minResources") and size <= len(running):
            stated = amounts(group.get("spec.minResources"))
            reserves_for_late_pods = not min_available and not _misstated(stated, running, len(running))
            if reserves_for_late_pods or not _misstated(stated, at_peak, size):
                continue
            if wrong := _misstated(stated, running, size):
                how, facts = wrong
                is_wrong_without_sidecars = all(_misstated(stated, plain, n) for n in {size, *sizes})
                id = f"{how}-resources" if is_wrong_without_sidecars else "without-sidecars"
                yield Symptom(f"[{id}] minResources is {how} than the gang requests", facts)


def _misstated(stated: Requests, pods: list[Requests], size: int) -> tuple[str, str] | None:
    """`less` or `more`, with the facts, if no `size` of the Pods request what is stated of some resource."""
    resources = {name for each in (stated, *pods) for name in each} - {"pods"}
    for resource in sorted(resources, key=lambda name: name != "cpu"):
        asked, found = sorted(pod.get(resource, Decimal()) for pod in pods), stated.get(resource, Decimal())
        least, most = sum(asked[:size], Decimal()), sum(asked[-size:], Decimal())
        if not least <= found <= most:
            how, bound = ("less", least) if found < least else ("more", most)
            return how, f"it has {spelt(resource, found)}, and {size} Pods request {spelt(resource, bound)}"
    return None
