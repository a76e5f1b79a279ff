"""What a job kind or a gang scheduler may claim. A requirement that asks for none of these is core."""

from collections.abc import Collection
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, WithJsonSchema

from conformance.errors import suggest

OWN_PREFIX = "x-"
JOB_FEATURES = (
    "custom-stop",
    "edit-containers",
    "fixed-queue",
    "gang",
    "keeps-pod-group",
    "keeps-scheduler-name",
    "launcher",
    "leaves-pods-to-gc",
    "mpi",
    "multikueue",
    "partial",
    "prebuilt",
    "reclaim",
    "resize-held",
    "resize-running",
    "rolling-update",
    "running-condition",
    "scale-to-zero",
    "scheduling-group",
    "topology",
    "waits-for-inqueue",
)
GANG_FEATURES = ("queues", "schedule-timeout")
Option = Literal[
    "cleanPodPolicy",
    "gangQueue",
    "managedBy",
    "minAvailable",
    "minResources",
    "priorityClass",
    "scheduleTimeoutSeconds",
]
# Those that follow from other keys of a file, or from the provider.
_IMPLIED_OF_A_KIND = (
    "controller",
    "deletes-pod-group",
    "deletes-pods",
    "finishes",
    "gang-of-one",
    "makes-pod-group",
    "plain-pods",
    "replicas",
    "requeues",
    "resizable",
    "scheduling-gate",
    "shapes",
    "startTime",
    "suspend-field",
    "time-limit",
    "two-pod-sets",
)
_IMPLIED_OF_A_STACK = ("gang-scheduler", "min-resources", "native-gangs", "real-containers", "upgrade")
IMPLIED = (*_IMPLIED_OF_A_KIND, *_IMPLIED_OF_A_STACK)
OF_THE_STACK = frozenset({*GANG_FEATURES, *_IMPLIED_OF_A_STACK})
ALL = frozenset({*JOB_FEATURES, *GANG_FEATURES, *get_args(Option), *IMPLIED})


def check(feature: str, known: Collection[str] = ALL) -> str:
    if feature not in known and not feature.startswith(OWN_PREFIX):
        raise ValueError(f"unknown feature {feature!r}; {suggest(feature, known)} (your own start with {OWN_PREFIX})")
    return feature


def _schema(known: Collection[str]) -> WithJsonSchema:
    return WithJsonSchema({"anyOf": [{"enum": list(known)}, {"type": "string", "pattern": f"^{OWN_PREFIX}"}]})


JobFeature = Annotated[str, AfterValidator(lambda name: check(name, JOB_FEATURES)), _schema(JOB_FEATURES)]
AnyFeature = Annotated[str, AfterValidator(check)]
GangFeature = Annotated[str, AfterValidator(lambda name: check(name, GANG_FEATURES)), _schema(GANG_FEATURES)]
