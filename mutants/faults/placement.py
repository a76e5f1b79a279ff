"""Faults for `topology.` and `multikueue.`."""

from conformance import Scenario
from mutants.fault import Fault, alter, on_write, reject, reword
from mutants.faults.common import KUEUE, drop_last_check
from mutants.webhook import Write

MANAGED_BY = "spec.runPolicy.managedBy"
MANAGED_BY_OPERATOR = alter("CREATE mpijobs", {MANAGED_BY: "kubeflow.org/mpi-operator"})
BOUNDLESS_NODES = alter("CREATE nodes", {"status.allocatable.cpu": "64", "status.capacity.cpu": "64"})
NO_FAILED_NODES = reject("workloads/status", lambda write: write.new.get("status.unhealthyNodes"))


def use_one_flavor(scenario: Scenario, write: Write) -> None:
    groups = write.new.get("spec.resourceGroups")
    if len(groups) == 2:
        groups[0]["coveredResources"] += groups[1]["coveredResources"]
        groups[0]["flavors"][0]["resources"] += groups[1]["flavors"][0]["resources"]
        write.put({"spec.resourceGroups": groups[:1]})


def drop_conditions(scenario: Scenario, write: Write) -> None:
    if write.new.condition("Ready").get("status") == "Unknown":
        write.put({"status.conditions": None})


def adopt_service(scenario: Scenario, write: Write) -> None:
    """The Service of the job that runs beside it becomes the managed job's."""
    write.put({"metadata.ownerReferences[0].uid": scenario.jobs[0].stored.uid, "metadata.generateName": "stray-"})
    write.put({"metadata.name": None, "metadata.ownerReferences[0].name": scenario.jobs[0].name})


FAULTS = [
    Fault(
        "topology.required/does-not-fit",
        "a required topology is taken as preferred",
        "kueue",
        "3 Pods get no racks of 2",
        reword("CREATE mpijobs", "podset-required-topology", "podset-preferred-topology"),
    ),
    Fault(
        "topology.gate",
        "Pods are created without their gate",
        "mpi-operator",
        "must start behind the topology gate",
        alter("CREATE pods", {"spec.schedulingGates": None}),
    ),
    Fault(
        "topology.exclusive/required-preferred",
        "validation does not see the preferred topology",
        "kueue",
        "the API server accepted it",
        reword("CREATE mpijobs", "podset-preferred-topology", "unseen"),
    ),
    Fault(
        "topology.group",
        "validation does not see the group",
        "kueue",
        "the API server accepted it",
        reword("CREATE mpijobs", "podset-group-name", "unseen"),
    ),
    Fault("multikueue.default", "managedBy stays the operator", "kueue", "managed by MultiKueue", MANAGED_BY_OPERATOR),
    Fault(
        "multikueue.inert",
        "the operator takes the job for its own",
        "mpi-operator",
        "has no Pod here",
        MANAGED_BY_OPERATOR,
    ),
    Fault(
        "multikueue.remote",
        "the copy loses its origin",
        "kueue",
        "labelled with its origin",
        alter("CREATE mpijobs", {f'metadata.labels."{KUEUE}/multikueue-origin"': None}, on_worker=True),
    ),
    Fault(
        "multikueue.sync/finished",
        "the copy's status does not come back",
        "kueue",
        "status says running",
        reject("mpijobs/status", lambda write: write.new.has("Running")),
    ),
    Fault(
        "multikueue.foreign",
        "the check cannot be rejected",
        "kueue",
        "check is Rejected",
        reject("workloads/status", lambda write: write.new.get("status.admissionChecks[0].state") == "Rejected"),
    ),
    Fault(
        "topology.preferred/spreads",
        "a preferred topology is taken as required",
        "kueue",
        "its Workload is admitted",
        reword("CREATE mpijobs", "podset-preferred-topology", "podset-required-topology"),
    ),
    Fault(
        "topology.unconstrained/annotated",
        "nodes have more room than they say",
        "kueue",
        "both nodes must be filled",
        BOUNDLESS_NODES,
    ),
    Fault(
        "topology.slices/in-a-rack",
        "slices are ignored",
        "kueue",
        "each node must have one slice",
        reword("CREATE mpijobs", "podset-slice-", "unseen-"),
    ),
    Fault(
        "topology.group-placement/fits",
        "a group is ignored",
        "kueue",
        "in the one rack that holds it",
        reword("CREATE mpijobs", "podset-group-name", "unseen"),
    ),
    Fault("topology.room/other-job", "other jobs take no room", "kueue", "the room of another", BOUNDLESS_NODES),
    Fault(
        "topology.room/cordoned",
        "a cordoned node has room",
        "kueue",
        "a node that it cannot use",
        alter("UPDATE nodes", {"spec.unschedulable": None}),
    ),
    Fault(
        "topology.two-flavors",
        "the second flavor's topology is ignored",
        "kueue",
        "a job that has no place",
        on_write("CREATE clusterqueues", use_one_flavor),
    ),
    Fault(
        "topology.empty-pod-set",
        "an empty pod set is never admitted",
        "kueue",
        "its Workload is admitted",
        alter("CREATE clusterqueues", {"spec.stopPolicy": "Hold"}),
        job="job",
    ),
    Fault(
        "topology.replace-node/spare", "a deleted node goes unnoticed", "kueue", "takes the place of", NO_FAILED_NODES
    ),
    Fault(
        "topology.tainted-node/ended", "a tainted node goes unnoticed", "kueue", "takes the place of", NO_FAILED_NODES
    ),
    Fault(
        "topology.not-ready-node",
        "a node that is not ready counts as gone",
        "kueue",
        "does not count as failed",
        on_write("UPDATE nodes/status", drop_conditions),
    ),
    Fault(
        "topology.evict-while-replacing",
        "a job with a failed node is not evicted",
        "kueue",
        "Evicted=True \\(AdmissionCheck\\)",
        reject("workloads/status", lambda write: write.new.has("Evicted")),
    ),
    Fault(
        "multikueue.inert",
        "the operator makes a Service for the job",
        "mpi-operator",
        "it controls no Service here",
        on_write("CREATE services", adopt_service),
        gang_scheduler="none",
    ),
    Fault(
        "multikueue.other-checks",
        "the other check is left out",
        "kueue",
        "no copy of a job whose check is pending|waits for its admission check",
        on_write("CREATE clusterqueues", drop_last_check),
    ),
    Fault(
        "multikueue.namesake",
        "the worker's own job passes for a copy",
        "kueue",
        "the worker's own job",
        alter("CREATE mpijobs", {f'metadata.labels."{KUEUE}/multikueue-origin"': "multikueue"}, on_worker=True),
    ),
    Fault(
        "multikueue.dispatch-again/evicted",
        "an eviction on the worker goes unnoticed",
        "kueue",
        "the manager's Workload is not admitted",
        reject("workloads/status", lambda write: write.new.get("status.admissionChecks[0].state") == "Retry"),
    ),
    Fault(
        "multikueue.choice/second",
        "the Workload names no cluster",
        "kueue",
        "clusterName is|has a copy",
        reject("workloads/status", lambda write: write.new.get("status.clusterName")),
    ),
]
