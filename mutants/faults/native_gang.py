"""Faults for Kubernetes' own gangs. They need a Kubernetes that has them, which is built from source."""

from functools import partial

from mutants.fault import Fault, alter, keep
from mutants.faults.common import RUNS

LINK, MIN_COUNT = "spec.schedulingGroup", "spec.schedulingPolicy.gang.minCount"
NO_LINK = alter("CREATE pods", {LINK: None})
# An option of their own keeps them out of the runs of the other faults, which need no such Kubernetes.
native = partial(Fault, job="job", gang_scheduler="native", options=("--use=kubernetes=v1.37.2",))

FAULTS = [
    native("gang.all-or-nothing/default", "Pods lose their link", "kubernetes", "no Pod is bound while only", NO_LINK),
    native("gang.podgroup-link", "Pods lose their link", "kubernetes", "must name its PodGroup", NO_LINK),
    native(
        "gang.min-member/2-workers",
        "the gang is one Pod too small",
        "kubernetes",
        "minMember is 2",
        alter("CREATE podgroups", {MIN_COUNT: 1}),
    ),
    native(
        "native-gang.partial/follows",
        "the gang keeps its first size",
        "kubernetes",
        "the 3 Pods that fit run",
        keep("podgroups", MIN_COUNT),
    ),
    native("native-gang.suspend", "Pods lose their link", "kubernetes", "no Pod of the resumed gang is bound", NO_LINK),
    native(
        "native-gang.multikueue",
        "the copy is no gang",
        "kueue",
        "must be a gang",
        defect="D88",
    ),
    native(
        "native-gang.shapes",
        "a gang is larger than its job",
        "kubernetes",
        "the Pods of the shape",
        defect="D89",
    ),
    native(
        "native-gang.topology",
        "the PodGroup's constraint is ignored",
        "kubernetes",
        "no Pod is bound",
        alter("CREATE podgroups", {"spec.schedulingConstraints": None}),
        job="podgroup",
    ),
    native(
        "native-gang.priority/of-both",
        "the Pods lose their PodGroup's priority",
        "kubernetes",
        RUNS,
        alter("CREATE pods", {"spec.priority": 0, "spec.priorityClassName": None}),
    ),
    native(
        "native-gang.partly-admitted/none-bound",
        "Pods lose their link",
        "kubernetes",
        "only 2 of 3 replicas",
        NO_LINK,
        job="deployment",
    ),
    native(
        "native-gang.link-kept",
        "a controller drops the link",
        "kubernetes",
        "must name the user's PodGroup",
        NO_LINK,
        job="deployment",
    ),
]
