"""The invariants. Each yields a symptom, which is the same for every job, and the facts of this one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from conformance.history.describe import summaries
from conformance.inputs import fieldpaths
from conformance.invariants.progress import makes_progress
from conformance.invariants.situation import Situation, cpu_of, millicores
from conformance.kube.objects import POD
from conformance.scenario.pods import amount

Symptoms = Iterator[tuple[str, str]]
_RESTORED = ("labels", "annotations", "nodeSelector", "tolerations")


def suspended_means_no_pods(s: Situation) -> Symptoms:
    if s.suspended and s.live and not s.finished:
        yield "a Pod outlives the suspension", summaries(s.live, "Pod")


def pods_have_quota(s: Situation) -> Symptoms:
    if s.queued and s.live and not s.assignments and not s.finished:
        yield "a Pod lives without an admitted Workload", summaries(s.live, "Pod")


def charged_for_what_runs(s: Situation) -> Symptoms:
    for name, assignment in s.assignments.items():
        pods, charged = s.of_set(name, s.live), amount(assignment.get("resourceUsage", {}).get("cpu", 0)) or Decimal()
        if (requested := sum((cpu_of(pod.get("spec")) for pod in pods), Decimal())) > charged:
            how = "are more than" if len(pods) > assignment["count"] else "are larger than"
            facts = f"{len(pods)} request {millicores(requested)}, and {millicores(charged)} is charged"
            yield f"the {name} Pods {how} those admitted", facts


def pods_on_their_flavor(s: Situation) -> Symptoms:
    for name, assignment in s.assignments.items():
        flavor = s.scenario.flavors.get(assignment.get("flavors", {}).get("cpu"))
        for pod in s.of_set(name, s.live):
            if flavor and pod.node and not flavor.node_labels.items() <= s.scenario.nodes.labels_of(pod.node).items():
                yield f"a {name} Pod is on a node of another flavor", f"{pod} is on {pod.node}, not on {flavor.name}"


def user_spec_survives(s: Situation) -> Symptoms:
    kueues = {s.adapter.file.suspend} if s.queued or s.job.workload.all() else set()
    for path, written in fieldpaths.leaves({"spec": s.job.intent.job["spec"]}).items():
        if path not in kueues and not _contains(found := s.now.get(path), written):
            where = next((f"a template's {key}" for key in _RESTORED if f".{key}" in path), "the spec")
            yield f"what the user wrote is lost from {where}", f"{path} is {found!r}, not {written!r}"


def _contains(found: Any, written: Any) -> bool:
    """The API server adds defaults and drops empty values, and Kueue appends to lists."""
    if isinstance(written, dict):
        return all(_contains((found or {}).get(key), value) for key, value in written.items())
    if isinstance(written, list):
        return all(any(_contains(each, item) for each in found or []) for item in written)
    return bool(found == written or not (found or written))


def no_needless_restart(s: Situation) -> Symptoms:
    allowed = s.expectation.may_stop
    if allowed is None or s.finished:
        return
    changes = [c for c in s.scenario.history.changes(POD, s.expectation.since) if s.job.owns(c.object)]
    ran = {c.object.uid for c in changes if c.object.get("status.phase") == "Running" and not c.object.deleting}
    gone = {c.object.uid: c.object for c in changes if c.type == "DELETED" or c.object.deleting}
    if len(stopped := [pod for uid, pod in gone.items() if uid in ran]) > allowed:
        facts = f"{', '.join(map(str, stopped))} stopped, where {allowed} had to"
        yield "a running Pod is stopped without need", facts


def gang_matches_job(s: Situation) -> Symptoms:
    if s.suspended or s.finished or not s.adapter.claims("gang"):
        return
    requests = sorted(
        cpu_of(s.adapter.template(s.spec, name)["spec"]) for name, count in s.counts.items() for _ in range(count)
    )
    size = s.option("minAvailable") or len(requests)
    least, most = sum(requests[:size], Decimal()), sum(requests[-size:], Decimal())
    for group in s.job.pod_group.all():
        stated = amount(group.get("spec.minResources.cpu", 0)) or Decimal()
        if (members := group.get("spec.minMember")) != size:
            yield "minMember is not the gang's size", f"it is {members}, not {size}"
        elif not s.option("minResources") and size <= len(requests) and not least <= stated <= most:
            how, bound = ("less", least) if stated < least else ("more", most)
            facts = f"it has {millicores(stated)}, and {size} Pods request {millicores(bound)}"
            yield f"minResources is {how} than the gang requests", facts


@dataclass(frozen=True)
class Invariant:
    id: str
    text: str
    symptoms: Callable[[Situation], Symptoms]


_TEXTS: dict[Callable[[Situation], Symptoms], str] = {
    suspended_means_no_pods: "A suspended job has no live Pod.",
    pods_have_quota: "A queued job has live Pods only while its Workload is admitted.",
    charged_for_what_runs: "Live Pods request no more than their Workload was charged.",
    pods_on_their_flavor: "Each Pod is on a node of its assigned flavor.",
    user_spec_survives: "What the user last wrote in the job is still there, apart from what Kueue injects.",
    no_needless_restart: "A running Pod is replaced only if an action called for it.",
    gang_matches_job: "The PodGroup's size and resources are those of the Pods that it stands for.",
    makes_progress: "An unsuspended job that fits ends up running whole, or finished with its clean-up policy applied.",
}
INVARIANTS = {
    (id := f"always.{rule.__name__.replace('_', '-')}"): Invariant(id, text, rule) for rule, text in _TEXTS.items()
}
