"""The laws: what holds of every job, whatever was done to it.

Those of `safety` look at every version in the record, and the others at how things stand once the controllers have
settled. Each yields a symptom, which has a stable ID and is worded alike for every job, and the facts of this one.
"""

import fnmatch
from collections.abc import Callable
from dataclasses import dataclass

from conformance.errors import HarnessError, split_step
from conformance.judging.fidelity import (
    pods_match_template,
    pods_on_their_flavor,
    stop_restores_job,
    user_spec_survives,
)
from conformance.judging.job_state import Expectation, JobState, Symptoms, job_states
from conformance.judging.ledger import charged_for_what_runs, pods_have_quota, quota_is_returned
from conformance.judging.pod_groups import gang_matches_job
from conformance.judging.progress import makes_progress, suspended_means_no_pods
from conformance.judging.recording import Recording
from conformance.judging.restarts import no_needless_restart
from conformance.judging.safety import comes_to_rest, starts_after_admission
from conformance.requirements import MUST, SHOULD, Level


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
        "Of every resource, each live Pod is charged what it requests.",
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
    Law(
        "always.quota-is-returned",
        "A job that has finished, or was evicted and has no Pod left, holds no quota.",
        quota_is_returned,
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/369-job-interface/README.md?plain=1#L258-L262",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/6143-quota-release-strategy/README.md?plain=1#L69-L72",
        ),
        "job-contract",
        "pods",
    ),
    Law(
        "always.pods-match-template",
        "A Pod has all of its own template and flavor, and nothing of another pod set's or an earlier admission's.",
        pods_match_template,
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/resource_flavor.md?plain=1#L38-L48",
            "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L353-L355",
            "https://github.com/kubeflow/mpi-operator/pull/772",
        ),
        "job-contract",
        "injected",
    ),
    Law(
        "always.stop-restores-job",
        "A stopped job has nothing left of what its admission added.",
        stop_restores_job,
        ("https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/interface.go#L51-L54",),
        "job-contract",
        "template",
    ),
    Law(
        "always.starts-after-admission",
        "At no time is a queued job started, or given its first Pod, ahead of its admission.",
        starts_after_admission,
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/_index.md?plain=1#L77-L84",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/369-job-interface/README.md?plain=1#L278-L285",
        ),
        "job-contract",
        None,
    ),
    Law(
        "always.comes-to-rest",
        "With nothing new to act on, no controller goes on making the same write.",
        comes_to_rest,
        (
            "https://github.com/kubernetes/community/blob/21e334c1a31ff8c1f45b992de4eda11ebac87285/contributors/devel/sig-api-machinery/controllers.md?plain=1#L29-L31",
            "https://github.com/kubernetes-sigs/kueue/pull/12643",
        ),
        "operator",
        None,
        SHOULD,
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
