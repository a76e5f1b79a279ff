"""Faults for `gang.` and `admitted-gang.`."""

from mutants.fault import Fault, alter, reject, without_rule

TO_DEFAULT_SCHEDULER = alter("CREATE pods", {"spec.schedulerName": "default-scheduler"})
# The second scheduler brings the CRD that the operator writes instead.
WRONG_API = ("--gang-scheduler=coscheduling", "--arg=mpi-operator=--gang-scheduling=another-name")

FAULTS = [
    Fault(
        "gang.podgroup-owner",
        "the PodGroup has no owner",
        "mpi-operator",
        "the job must control",
        alter("CREATE podgroups", {"metadata.ownerReferences": None}),
    ),
    Fault(
        "gang.podgroup-api",
        "a flag makes the operator write the other API",
        "mpi-operator",
        "the job has a PodGroup",
        gang_scheduler="volcano",
        options=WRONG_API,
    ),
    Fault(
        "gang.podgroup-link",
        "Pods lose their PodGroup's label",
        "mpi-operator",
        "must name its PodGroup",
        alter("CREATE pods", {'metadata.labels."scheduling.x-k8s.io/pod-group"': None}),
    ),
    Fault(
        "gang.podgroup-scheduler/unset",
        "Pods go to the default scheduler",
        "mpi-operator",
        "must go to the gang scheduler",
        TO_DEFAULT_SCHEDULER,
    ),
    Fault(
        "gang.min-member/2-workers",
        "minMember leaves the launcher out",
        "mpi-operator",
        "minMember is 3",
        alter("podgroups", {"spec.minMember": 2}),
    ),
    Fault(
        "gang.min-resources/summed",
        "minResources leaves the launcher out",
        "mpi-operator",
        "minResources must have cpu",
        alter("podgroups", {"spec.minResources.cpu": "30m"}),
    ),
    Fault(
        "gang.cosched-timeout/set",
        "the PodGroup loses its timeout",
        "mpi-operator",
        "must have the job's timeout",
        alter("podgroups", {"spec.scheduleTimeoutSeconds": None}),
    ),
    Fault(
        "gang.all-or-nothing/default",
        "a flag sends the gang to the default scheduler",
        "mpi-operator",
        "no Pod is bound while only",
        options=("--arg=mpi-operator=--gang-scheduling=default-scheduler",),
    ),
    Fault(
        "gang.podgroup-suspend",
        "the operator's role may not delete PodGroups",
        "mpi-operator",
        "PodGroup of the suspended job is deleted",
        without_rule("mpi-operator", "podgroups", "delete"),
        options=("-n0",),
    ),
    Fault(
        "gang.volcano-queue/policy",
        "the PodGroup goes to the default queue",
        "mpi-operator",
        "in the job's queue",
        alter("podgroups", {"spec.queue": "default"}),
        gang_scheduler="volcano",
    ),
    Fault(
        "gang.volcano-priority/policy",
        "the PodGroup loses its priority class",
        "mpi-operator",
        "the job's priority class",
        alter("podgroups", {"spec.priorityClassName": None}),
        gang_scheduler="volcano",
    ),
    Fault(
        "admitted-gang.podgroup-after-admit",
        "the PodGroup outlives the eviction",
        "mpi-operator",
        "PodGroup of the evicted job is deleted",
        alter("CREATE podgroups", {"metadata.finalizers": ["example.com/stay"]}),
    ),
    Fault(
        "admitted-gang.flavor",
        "the gang loses its nodeSelector",
        "mpi-operator",
        "flavor's node labels",
        alter("CREATE pods", {"spec.nodeSelector": None}),
    ),
    Fault(
        "admitted-gang.stuck",
        "a gang that cannot fit goes to the default scheduler",
        "mpi-operator",
        "no Pod is bound while only",
        TO_DEFAULT_SCHEDULER,
    ),
    Fault(
        "gang.min-member/resized",
        "minMember never falls",
        "mpi-operator",
        "minMember becomes",
        reject("UPDATE podgroups", lambda write: write.new.get("spec.minMember") < write.old.get("spec.minMember")),
    ),
]
