"""The laws: what holds of every job once the controllers have settled, whatever was done to it.

Each yields a symptom, which has a stable ID and is worded alike for every job, and the facts of this one.
"""

import fnmatch
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from conformance.errors import HarnessError, split_step
from conformance.history.describe import summaries
from conformance.inputs import fieldpaths
from conformance.judging.edits import edits_in
from conformance.judging.job_state import Expectation, JobState, cpu_of, job_states, millicores
from conformance.judging.progress import makes_progress
from conformance.judging.recording import Recording
from conformance.judging.restarts import no_needless_restart
from conformance.kube.objects import amount
from conformance.requirements import MUST, SHOULD, Level

Symptoms = Iterator[tuple[str, str]]
_RESTORED = ("labels", "annotations", "nodeSelector", "tolerations")


def suspended_means_no_pods(state: JobState) -> Symptoms:
    if state.suspended and state.live and not state.finished:
        yield "[pod-outlives] a Pod outlives the suspension", summaries(state.live, "Pod")


def pods_have_quota(state: JobState) -> Symptoms:
    if state.queued and state.live and not state.assignments and not state.finished:
        yield "[no-quota] a Pod lives without an admitted Workload", summaries(state.live, "Pod")


def charged_for_what_runs(state: JobState) -> Symptoms:
    for name, assignment in state.assignments.items():
        pods = state.of_set(name, state.live)
        charged = amount(assignment.get("resourceUsage", {}).get("cpu", 0)) or Decimal()
        if (requested := sum((cpu_of(pod.get("spec")) for pod in pods), Decimal())) > charged:
            how = "more" if len(pods) > assignment["count"] else "larger"
            facts = f"{len(pods)} request {millicores(requested)}, and {millicores(charged)} is charged"
            yield f"[{how}-{name}] the {name} Pods are {how} than those admitted", facts


def pods_on_their_flavor(state: JobState) -> Symptoms:
    for name, assignment in state.assignments.items():
        flavor = assignment.get("flavors", {}).get("cpu")
        wanted = state.recording.flavor_labels.get(flavor, {})
        for pod in state.of_set(name, state.live):
            if pod.node and not wanted.items() <= state.recording.node_labels.get(pod.node, wanted).items():
                yield (
                    f"[misplaced-{name}] a {name} Pod is on a node of another flavor",
                    f"{pod} is on {pod.node}, not on {flavor}",
                )


def user_spec_survives(state: JobState) -> Symptoms:
    set_by_kueue = _set_by_kueue(state)
    for path, written in fieldpaths.leaves({"spec": state.job.intent.job["spec"]}).items():
        if path not in set_by_kueue and not _contains(found := state.now.get(path), written):
            where = next((f"a template's {key}" for key in _RESTORED if f".{key}" in path), "the spec")
            while_running = (
                edit for edit in edits_in(state.recording) if edit["job"] == state.job.name and not edit["suspended"]
            )
            undone = where != "the spec" and any(path in edit["fields"] for edit in while_running)
            symptom = f"[{'edit-undone' if undone else 'lost'}] what the user wrote is lost from {where}"
            yield symptom, f"{path} is {found!r}, not {written!r}"


def _set_by_kueue(state: JobState) -> set[str]:
    """The paths that Kueue may overwrite: the suspend field, and the size of a pod set that it admitted in part."""
    workloads = state.job.workload.all()
    paths = {state.adapter.file.suspend} if state.queued or workloads else set()
    for asked in (pod_set for workload in workloads for pod_set in workload.get("spec.podSets", [])):
        given = state.assignments.get(asked["name"], {}).get("count")
        pod_set = state.adapter.pod_sets.get(asked["name"])
        if pod_set and asked.get("minCount") and given == state.counts[pod_set.name] >= asked["minCount"]:
            paths |= set(pod_set.resize)
    return paths


def _contains(found: Any, written: Any) -> bool:
    """The API server adds defaults and drops empty values, and Kueue appends to lists."""
    if isinstance(written, dict):
        return all(_contains((found or {}).get(key), value) for key, value in written.items())
    if isinstance(written, list):
        return all(any(_contains(each, item) for each in found or []) for item in written)
    return bool(found == written or not (found or written))


def gang_matches_job(state: JobState) -> Symptoms:
    if state.suspended or state.finished or not state.adapter.claims("gang"):
        return
    specs = [
        state.adapter.template(state.spec, name)["spec"] for name, count in state.counts.items() for _ in range(count)
    ]
    requests = sorted(map(cpu_of, specs))
    # Pods that are created only once the others are ready cannot be placed with them, so the gang may leave them out.
    min_available = state.option("minAvailable")
    sizes = [min_available] if min_available else [len(requests), len(requests) - state.late_pods]
    for group in state.job.pod_group.all():
        if (size := group.get("spec.minMember")) not in sizes:
            yield "[min-member] minMember is not the gang's size", f"it is {size}, not {sizes[0]}"
            continue
        stated = amount(group.get("spec.minResources.cpu", 0)) or Decimal()
        least, most = sum(requests[:size], Decimal()), sum(requests[-size:], Decimal())
        if not state.option("minResources") and size <= len(requests) and not least <= stated <= most:
            how, bound = ("less", least) if stated < least else ("more", most)
            facts = f"it has {millicores(stated)}, and {size} Pods request {millicores(bound)}"
            plain = sorted(cpu_of(spec, with_sidecars=False) for spec in specs)
            id = "without-sidecars" if sum(plain[:size]) <= stated <= sum(plain[-size:]) else f"{how}-resources"
            yield f"[{id}] minResources is {how} than the gang requests", facts


@dataclass(frozen=True)
class Law:
    """A broken one is a result of its own, with this level and in this profile."""

    id: str
    text: str
    symptoms: Callable[[JobState], Symptoms]
    sources: tuple[str, ...]
    profile: str
    topic: str | None
    """What it looks at, in the terms of the blame rules."""
    level: Level = MUST


_ALL = (
    Law(
        "always.suspended-means-no-pods",
        "A suspended job has no live Pod.",
        suspended_means_no_pods,
        (
            "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L131-L136",
            "https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L218-L223",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/dev/integrate_a_custom_job.md?plain=1#L33-L38",
        ),
        "operator",
        "pods",
    ),
    Law(
        "always.pods-have-quota",
        "A queued job has live Pods only while its Workload is admitted.",
        pods_have_quota,
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/_index.md?plain=1#L77-L84",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/troubleshooting/troubleshooting_jobs.md?plain=1#L116-L120",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/369-job-interface/README.md?plain=1#L291-L297",
        ),
        "job-contract",
        "pods",
    ),
    Law(
        "always.charged-for-what-runs",
        "Live Pods request no more than their Workload was charged.",
        charged_for_what_runs,
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L299-L305",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md?plain=1#L80-L82",
            "https://github.com/kubernetes-sigs/kueue/pull/13809",
        ),
        "job-contract",
        "pods",
    ),
    Law(
        "always.pods-on-their-flavor",
        "Each Pod is on a node of its assigned flavor.",
        pods_on_their_flavor,
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/resource_flavor.md?plain=1#L32-L43",
            "https://github.com/kubeflow/mpi-operator/pull/772",
        ),
        "job-contract",
        "injected",
    ),
    Law(
        "always.user-spec-survives",
        "What the user last wrote in the job is still there, apart from what Kueue injects.",
        user_spec_survives,
        (
            "https://github.com/kubernetes-sigs/kueue/pull/3132",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/interface.go#L47-L54",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L841-L844",
        ),
        "job-contract",
        "template",
    ),
    Law(
        "always.no-needless-restart",
        "A running Pod is replaced only if an action called for it.",
        no_needless_restart,
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/elastic_workload.md?plain=1#L13-L21",
            "https://github.com/kubernetes-sigs/kueue/pull/13813",
        ),
        "operator",
        None,  # the record does not say who deleted a Pod
        SHOULD,
    ),
    Law(
        "always.gang-matches-job",
        "The PodGroup's size and resources are those of the Pods that it stands for.",
        gang_matches_job,
        (
            "https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2437-volcano-scheduler/README.md?plain=1#L178-L181",
            "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/mpi.md?plain=1#L109-L124",
            "https://github.com/kubeflow/mpi-operator/pull/542",
        ),
        "gang",
        "podgroup",
    ),
    Law(
        "always.makes-progress",
        "An unsuspended job that fits ends up running whole, or finished with its clean-up policy applied.",
        makes_progress,
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/dev/integrate_a_custom_job.md?plain=1#L33-L38",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/369-job-interface/README.md?plain=1#L278-L285",
            "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L108-L110",
        ),
        "operator",
        "pods",
    ),
)
LAWS = {law.id: law for law in _ALL}


@dataclass(frozen=True)
class LawViolation:
    """One way in which one job breaks a law."""

    law: str
    symptom: str
    facts: str
    symptom_id: str | None = None

    @property
    def title(self) -> str:
        return f"{self.law}: {self.symptom}"

    @property
    def step(self) -> str:
        """What a known failure's signature is matched with."""
        return f"[{self.law}/{self.symptom_id}] {self.title}" if self.symptom_id else self.title


def violations(recording: Recording, expectation: Expectation | None = None) -> list[LawViolation]:
    """Of every law that the test has not waived, as the record stands now."""
    laws, found = _not_waived(recording), []
    for state in job_states(recording, expectation):
        for law in laws:
            for symptom, facts in law.symptoms(state):
                id, wording = split_step(symptom)
                found.append(LawViolation(law.id, wording, facts, id))
    return found


def _not_waived(recording: Recording) -> list[Law]:
    waived: set[str] = set()
    for glob, reason in recording.waived.items():
        if not (matched := fnmatch.filter(LAWS, glob)) or not reason.strip():
            raise HarnessError(f"waive({glob!r}, ...) must name a law and give a reason")
        waived.update(matched)
    return [law for law in LAWS.values() if law.id not in waived]
