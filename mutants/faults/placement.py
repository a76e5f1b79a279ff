"""Faults for `topology.` and `multikueue.`."""

from mutants.fault import Fault, alter, reject, reword
from mutants.faults.common import KUEUE

MANAGED_BY = "spec.runPolicy.managedBy"
MANAGED_BY_OPERATOR = alter("CREATE mpijobs", {MANAGED_BY: "kubeflow.org/mpi-operator"})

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
]
