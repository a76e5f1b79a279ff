"""The public API, for suites and adapters. All else is private and may change."""

from conformance.errors import Violation
from conformance.history.assertions import History
from conformance.kube.objects import (
    ADMISSION_CHECK,
    BATCH_JOB,
    CLUSTER_QUEUE,
    COHORT,
    CONFIG_MAP,
    EVENT,
    LIMIT_RANGE,
    LOCAL_QUEUE,
    NAMESPACE,
    NODE,
    POD,
    RESOURCE_FLAVOR,
    SECRET,
    SERVICE,
    TOPOLOGY,
    VOLCANO_QUEUE,
    WORKLOAD,
    WORKLOAD_PRIORITY_CLASS,
    Kind,
    Object,
    Pod,
    timestamp,
)
from conformance.quantities import amount
from conformance.requirements import MUST, SHOULD, requirement
from conformance.scenario.adapter import Adapter, Draft
from conformance.scenario.autoscaler import Autoscaler
from conformance.scenario.checks import AdmissionCheck
from conformance.scenario.faults import Fault, Faults, Write
from conformance.scenario.job import Job
from conformance.scenario.metrics import Metrics
from conformance.scenario.multikueue import MultiKueue, WorkerCluster
from conformance.scenario.nodes import Racks, topology_request
from conformance.scenario.pods import NEVER_SCHEDULED, PodState, cpu
from conformance.scenario.queues import Flavor, Queue, Quota
from conformance.scenario.refusals import accepts, denied
from conformance.scenario.scenario import Scenario
from conformance.scenario.track import Track
from conformance.scenario.workloads import BareWorkload
from conformance.stack.spec import Capability
from conformance.stack.variant import (
    BEFORE_UPGRADE,
    BEHIND_PROXY,
    FAIR_SHARING,
    NEWER_GATES,
    PODS_READY_SECONDS,
    STRICT_KUEUE,
    TWO_CLUSTERS,
    WITH_METRICS,
    Role,
    Variant,
)

__all__ = [
    "ADMISSION_CHECK",
    "BATCH_JOB",
    "BEFORE_UPGRADE",
    "BEHIND_PROXY",
    "CLUSTER_QUEUE",
    "COHORT",
    "CONFIG_MAP",
    "EVENT",
    "FAIR_SHARING",
    "LIMIT_RANGE",
    "LOCAL_QUEUE",
    "MUST",
    "NAMESPACE",
    "NEVER_SCHEDULED",
    "NEWER_GATES",
    "NODE",
    "POD",
    "PODS_READY_SECONDS",
    "RESOURCE_FLAVOR",
    "SECRET",
    "SERVICE",
    "SHOULD",
    "STRICT_KUEUE",
    "TOPOLOGY",
    "TWO_CLUSTERS",
    "VOLCANO_QUEUE",
    "WITH_METRICS",
    "WORKLOAD",
    "WORKLOAD_PRIORITY_CLASS",
    "Adapter",
    "AdmissionCheck",
    "Autoscaler",
    "BareWorkload",
    "Capability",
    "Draft",
    "Fault",
    "Faults",
    "Flavor",
    "History",
    "Job",
    "Kind",
    "Metrics",
    "MultiKueue",
    "Object",
    "Pod",
    "PodState",
    "Queue",
    "Quota",
    "Racks",
    "Role",
    "Scenario",
    "Track",
    "Variant",
    "Violation",
    "WorkerCluster",
    "Write",
    "accepts",
    "amount",
    "cpu",
    "denied",
    "requirement",
    "timestamp",
    "topology_request",
]
