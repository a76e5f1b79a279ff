"""A fault for each MUST of a kind that is held by a gate, and of one with a suspend field that never finishes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from conformance import Scenario
from mutants.fault import Fault, alter, keep, on_write, once, reject, reword
from mutants.faults.adapter_start import stray_workload
from mutants.faults.adapter_stop import free_quota_at_once
from mutants.faults.common import KUEUE, NO_GATE, RUNS, lifts_gate, stray_pod
from mutants.webhook import Write

GATED, ENDLESS = "statefulset", "raycluster"
# The first fault of each of these tests touches only what every kind has: queues, flavors, nodes and Workloads.
_FOR_BOTH = """
    adapter.delete-job adapter.priority/label adapter.queue-name
    adapter.unmanaged/default-queue adapter.check-updates/conflict quota.transformations quota.excluded/quota
    quota.fair-sharing quota.over-quota quota.no-queue quota.flavor-taints/not-tolerated quota.strict-fifo/strict
    quota.priority-order quota.borrow quota.requests/two-containers quota.every-resource/memory quota.preempt
    quota.cohort-reclaim quota.deactivate quota.drain/cluster-queue quota.checks/retry quota.reactivate/rejected-check
    quota.flavor-order quota.flavor-selector/selector quota.resource-groups quota.fungibility/borrow-next
    quota.flavor-checks/its-flavor quota.lend quota.cohort-tree/limit quota.flavor-edit quota.queue-edit/new-lender
    quota.namespace-selector readiness.pods-ready readiness.timeout topology.evict-while-replacing
    topology.required/does-not-fit topology.replace-node/spare topology.not-ready-node topology.tainted-node/ended
    topology.preferred/spreads topology.unconstrained/annotated topology.slices/in-a-rack topology.room/other-job
    topology.two-flavors
"""
_FOR_ENDLESS = """
    adapter.priority-edit/change-and-remove adapter.edit/pending-count adapter.active
    quota.max-exec quota.limit-range/outside multikueue.remote
    multikueue.sync/deleted multikueue.other-checks multikueue.namesake multikueue.dispatch-again/evicted
    multikueue.choice/second multikueue.lost topology.group-placement/fits topology.exclusive/required-preferred
"""
_STAY = {"metadata.finalizers": ["example.com/stay"]}
_WORKERS = "spec.workerGroupSpecs[0].template"


def faults(general: Sequence[Fault]) -> list[Fault]:
    def borrowed(tests: str, job: str) -> list[Fault]:
        return [replace(next(fault for fault in general if fault.test == test), job=job) for test in tests.split()]

    return [*borrowed(_FOR_BOTH, GATED), *_of_gated(), *borrowed(_FOR_BOTH + _FOR_ENDLESS, ENDLESS), *_of_endless()]


def _suspends(write: Write) -> bool:
    return write.changes("spec.suspend") and bool(write.new.get("spec.suspend"))


def _claim_pods_ready(scenario: Scenario) -> None:
    for pod in scenario.jobs[0].pods():
        scenario.workspace.client.patch(
            pod, {"status": {"conditions": [{"type": "Ready", "status": "True"}]}}, "status"
        )


def _refuse_second_run(scenario: Scenario, write: Write) -> None:
    if any(len(job.first_pods()) >= job.size for job in scenario.jobs):
        write.deny()


def _refuse_replacement(scenario: Scenario, write: Write) -> None:
    if lifts_gate(write):
        _refuse_second_run(scenario, write)


def _keep_first_selector(scenario: Scenario, write: Write) -> None:
    write.put({'spec.nodeSelector."kubernetes.io/os"': "linux"})


def _of_both(fault: "partial[Fault]", operator: str, resized: str) -> list[Fault]:
    return [
        fault(
            "adapter.one-workload",
            "a Pod gets a Workload",
            "kueue",
            "no second Workload",
            once("CREATE pods", stray_workload),
        ),
        fault(
            "adapter.podsets",
            "the Workload counts one Pod too few",
            "kueue",
            "must have the job's pod sets",
            alter("workloads", {f"spec.{resized}.count": 2}),
        ),
        fault(
            "lifecycle.template",
            "Pods lose the user's hostAliases",
            operator,
            "must have the user's spec.hostAliases",
            alter("CREATE pods", {"spec.hostAliases": None}),
        ),
        fault(
            "quota.other-flavor",
            "Pods keep the first flavor's selector",
            operator,
            "must not keep the first flavor's selector",
            on_write("CREATE pods", _keep_first_selector),
        ),
    ]


def _of_gated() -> list[Fault]:
    fault, no_deletion = partial(Fault, job=GATED), reject("DELETE pods")
    return [
        *_of_both(fault, "kubernetes", "podSets[0]"),
        fault("adapter.default-suspend", "Pods are stored ungated", "kueue", "as it is stored", NO_GATE),
        fault(
            "adapter.no-bypass/gate-lifted",
            "a Pod whose gate is lifted stays",
            "kueue",
            "Kueue deletes the Pods",
            no_deletion,
        ),
        fault("adapter.delete-workload", "Pods outlive their Workload", "kueue", "Kueue deletes the Pods", no_deletion),
        fault(
            "adapter.inject/node-labels",
            "Pods pass the gate without their flavor's labels",
            "kueue",
            "main Pod .* lacks",
            keep("pods", "spec.nodeSelector"),
        ),
        fault(
            "adapter.inject-labels",
            "Pods pass the gate without their pod set's label",
            "kueue",
            "must have Kueue's labels",
            alter("UPDATE pods", {f'metadata.labels."{KUEUE}/podset"': None}),
        ),
        fault(
            "adapter.priority-edit/change-and-remove",
            "the Workload has none of the label's priority",
            "kueue",
            "the Workload has priority 1",
            alter("workloads", {"spec.priority": 0}),
        ),
        fault(
            "readiness.block",
            "pending Pods count as ready",
            "kueue",
            "the next job gets no quota",
            once("CREATE JOB", _claim_pods_ready, after=1),
        ),
        fault(
            "adapter.active/gated",
            "an eviction frees the quota at once",
            "kueue",
            "the quota is kept while",
            on_write("workloads/status", free_quota_at_once),
        ),
        fault(
            "adapter.replacement/deleted",
            "a replacement stays behind the gate",
            "kueue",
            "the lost Pod is replaced",
            on_write("UPDATE pods", _refuse_replacement),
        ),
        fault(
            "topology.gate",
            "Pods pass Kueue's gate without the topology gate",
            "kueue",
            "must start behind the topology gate",
            alter("UPDATE pods", {"spec.schedulingGates": None}, lifts_gate),
        ),
        fault(
            "topology.exclusive/required-preferred",
            "validation does not see the preferred topology",
            "kueue",
            "cannot ask for two kinds",
            reword("CREATE JOB", "podset-preferred-topology", "unseen"),
        ),
    ]


def _of_endless() -> list[Fault]:
    fault, stays_running = partial(Fault, job=ENDLESS), reject("JOB", _suspends)
    unsuspended = alter("CREATE JOB", {"spec.suspend": False})
    own_controller = alter("CREATE JOB", {"spec.managedBy": "ray.io/kuberay-operator"})
    return [
        *_of_both(fault, "kuberay", "podSets[1]"),
        fault("adapter.default-suspend", "a queued job is stored unsuspended", "kueue", "as it is stored", unsuspended),
        fault(
            "adapter.no-bypass", "Kueue cannot suspend a job again", "kueue", "suspends the job again", stays_running
        ),
        fault("adapter.delete-workload", "a job outlives its Workload", "kueue", "the job is suspended", stays_running),
        fault(
            "adapter.inject/node-labels",
            "Pods lose their nodeSelector",
            "kuberay",
            "Pod .* lacks",
            alter("CREATE pods", {"spec.nodeSelector": None}),
        ),
        fault(
            "adapter.inject-labels",
            "Pods lose their pod set's label",
            "kuberay",
            "must have Kueue's labels",
            alter("CREATE pods", {f'metadata.labels."{KUEUE}/podset"': None}),
        ),
        fault(
            "adapter.restore",
            "a stop leaves the flavor's selector on the workers",
            "kueue",
            "the templates that the user wrote",
            keep("JOB", f"{_WORKERS}.spec.nodeSelector", _suspends),
        ),
        fault("topology.gate", "Pods are created without their gate", "kuberay", "behind the topology gate", NO_GATE),
        fault("lifecycle.bare-template", "a bare template yields no Pod", "kuberay", RUNS, reject("CREATE pods")),
        fault("suspend.no-pods", "a suspended job runs", "kuberay", "no Pod exists while", unsuspended),
        fault(
            "suspend.grown",
            "a suspended job gets its new worker",
            "kuberay",
            "no Pod is created while",
            once("UPDATE JOB", stray_pod("workers"), lambda write: write.changes("spec.workerGroupSpecs[0].replicas")),
        ),
        fault(
            "suspend.status",
            "a suspended job does not say so",
            "kuberay",
            "status says suspended",
            reject("JOB/status", lambda write: write.new.has("RayClusterSuspended")),
        ),
        fault(
            "suspend.deletes-pods/default",
            "Pods outlive the suspension",
            "kuberay",
            "no Pod of the suspended job is left|its status says so",
            alter("CREATE pods", _STAY),
        ),
        fault(
            "suspend.resume",
            "a resume brings no Pod",
            "kuberay",
            RUNS,
            on_write("CREATE pods", _refuse_second_run),
        ),
        fault(
            "readiness.block",
            "a cluster whose Pods are pending says that it is ready",
            "kuberay",
            "the next job gets no quota",
            alter("JOB/status", {"status.state": "ready"}, lambda write: not write.new.get("spec.suspend")),
        ),
        fault("multikueue.default", "managedBy stays the operator", "kueue", "managed by MultiKueue", own_controller),
        fault(
            "multikueue.inert", "the operator takes the job for its own", "kuberay", "has no Pod here", own_controller
        ),
    ]
