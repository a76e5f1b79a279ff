"""The public API, for suites and adapters. All else is private and may change."""

from conformance.errors import Violation
from conformance.history.assertions import History
from conformance.kube.objects import (
    ADMISSION_CHECK,
    BATCH_JOB,
    CLUSTER_QUEUE,
    CONFIG_MAP,
    EVENT,
    LOCAL_QUEUE,
    POD,
    SECRET,
    SERVICE,
    TOPOLOGY,
    VOLCANO_QUEUE,
    WORKLOAD,
    WORKLOAD_PRIORITY_CLASS,
    Kind,
    Object,
    Pod,
    amount,
    timestamp,
)
from conformance.requirements import MUST, SHOULD, requirement
from conformance.scenario.adapter import Adapter, Draft
from conformance.scenario.job import Job
from conformance.scenario.pods import cpu
from conformance.scenario.queues import Flavor, Queue, Quota
from conformance.scenario.refusals import accepts, denied
from conformance.scenario.scenario import Role, Scenario
from conformance.scenario.track import Track
from conformance.stack.providers import Capability
from conformance.stack.variant import PODS_READY_SECONDS, STRICT_KUEUE, Variant

__all__ = [
    "ADMISSION_CHECK",
    "BATCH_JOB",
    "CLUSTER_QUEUE",
    "CONFIG_MAP",
    "EVENT",
    "LOCAL_QUEUE",
    "MUST",
    "POD",
    "PODS_READY_SECONDS",
    "SECRET",
    "SERVICE",
    "SHOULD",
    "STRICT_KUEUE",
    "TOPOLOGY",
    "VOLCANO_QUEUE",
    "WORKLOAD",
    "WORKLOAD_PRIORITY_CLASS",
    "Adapter",
    "Capability",
    "Draft",
    "Flavor",
    "History",
    "Job",
    "Kind",
    "Object",
    "Pod",
    "Queue",
    "Quota",
    "Role",
    "Scenario",
    "Track",
    "Variant",
    "Violation",
    "accepts",
    "amount",
    "cpu",
    "denied",
    "requirement",
    "timestamp",
]
