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
    # Pods that are created only once the others are ready cannot be placed with them, so the gang may leave them out.
    sizes = [s.option("minAvailable")] if s.option("minAvailable") else [len(requests), len(requests) - s.late_pods]
    for group in s.job.pod_group.all():
        if (size := group.get("spec.minMember")) not in sizes:
            yield "minMember is not the gang's size", f"it is {size}, not {sizes[0]}"
            continue
        stated = amount(group.get("spec.minResources.cpu", 0)) or Decimal()
        least, most = sum(requests[:size], Decimal()), sum(requests[-size:], Decimal())
        if not s.option("minResources") and size <= len(requests) and not least <= stated <= most:
            how, bound = ("less", least) if stated < least else ("more", most)
            facts = f"it has {millicores(stated)}, and {size} Pods request {millicores(bound)}"
            yield f"minResources is {how} than the gang requests", facts


@dataclass(frozen=True)
class Invariant:
    id: str
    text: str
    symptoms: Callable[[Situation], Symptoms]
    sources: tuple[str, ...]


_ALL = (
    Invariant(
        "always.suspended-means-no-pods",
        "A suspended job has no live Pod.",
        suspended_means_no_pods,
        (
            "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L131-L136",
            "https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L218-L223",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/dev/integrate_a_custom_job.md?plain=1#L33-L38",
        ),
    ),
    Invariant(
        "always.pods-have-quota",
        "A queued job has live Pods only while its Workload is admitted.",
        pods_have_quota,
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/_index.md?plain=1#L77-L84",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/troubleshooting/troubleshooting_jobs.md?plain=1#L116-L120",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/369-job-interface/README.md?plain=1#L291-L297",
        ),
    ),
    Invariant(
        "always.charged-for-what-runs",
        "Live Pods request no more than their Workload was charged.",
        charged_for_what_runs,
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L299-L305",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md?plain=1#L80-L82",
            "https://github.com/kubernetes-sigs/kueue/pull/13809",
        ),
    ),
    Invariant(
        "always.pods-on-their-flavor",
        "Each Pod is on a node of its assigned flavor.",
        pods_on_their_flavor,
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/resource_flavor.md?plain=1#L32-L43",
            "https://github.com/kubeflow/mpi-operator/pull/772",
        ),
    ),
    Invariant(
        "always.user-spec-survives",
        "What the user last wrote in the job is still there, apart from what Kueue injects.",
        user_spec_survives,
        (
            "https://github.com/kubernetes-sigs/kueue/pull/3132",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/interface.go#L47-L54",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L841-L844",
        ),
    ),
    Invariant(
        "always.no-needless-restart",
        "A running Pod is replaced only if an action called for it.",
        no_needless_restart,
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/elastic_workload.md?plain=1#L13-L21",
            "https://github.com/kubernetes-sigs/kueue/pull/13813",
        ),
    ),
    Invariant(
        "always.gang-matches-job",
        "The PodGroup's size and resources are those of the Pods that it stands for.",
        gang_matches_job,
        (
            "https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2437-volcano-scheduler/README.md?plain=1#L178-L181",
            "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/mpi.md?plain=1#L109-L124",
            "https://github.com/kubeflow/mpi-operator/pull/542",
        ),
    ),
    Invariant(
        "always.makes-progress",
        "An unsuspended job that fits ends up running whole, or finished with its clean-up policy applied.",
        makes_progress,
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/dev/integrate_a_custom_job.md?plain=1#L33-L38",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/369-job-interface/README.md?plain=1#L278-L285",
            "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L108-L110",
        ),
    ),
)
INVARIANTS = {invariant.id: invariant for invariant in _ALL}
