"""What Kueue's configuration decides."""

import re
from dataclasses import dataclass, field
from typing import Any

from conformance.model.tree import Manifest

FINAL_SHARE, INITIAL_SHARE = STRATEGIES = ("LessThanOrEqualToFinalShare", "LessThanInitialShare")
DEVICE_GATES = ("DynamicResourceAllocation", "KueueDRAIntegration")
"""Kueue v0.18 has renamed the first to the second."""
ELASTIC_GATE = "ElasticJobsViaWorkloadSlices"
# The model's rules hold whether these are on or off. They change how Kueue works, or what only some objects ask for.
_GATES_WITHOUT_RULES = re.compile(
    r"MultiKueue.*|.*DRA.*|DynamicResourceAllocation|ElasticJobsViaWorkloadSlices|PartialAdmission|AdmissionGatedBy"
    r"|TASCach.*|VectorizedResourceRequests|SchedulingEquivalenceHashing|WorkloadRequestUseMergePatch"
    r"|RemoveFinalizersWithStrictPatch|AssignQueueLabelsForPods|ShortWorkloadNames|WorkloadIdentifierAnnotations"
    r"|VisibilityOnDemand|.*Metric.*|UnadmittedWorkloads.*|TLSOptions"
)
_KNOWN_OF_RESOURCES = {"excludeResourcePrefixes", "transformations", "deviceClassMappings"}
_SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


@dataclass(frozen=True)
class Readiness:
    """`waitForPodsReady`."""

    timeout: float
    recovery_timeout: float
    """0 for none."""
    most_requeues: int | None = None

    @classmethod
    def of(cls, section: Manifest) -> "Readiness":
        timeout = seconds(section["timeout"])
        limit = (section.get("requeuingStrategy") or {}).get("backoffLimitCount")
        return cls(timeout, seconds(section["recoveryTimeout"]) if "recoveryTimeout" in section else timeout, limit)


@dataclass(frozen=True)
class UsageSharing:
    """`admissionFairSharing`."""

    half_life: float
    interval: float
    weights: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, section: Manifest) -> "UsageSharing":
        times = (seconds(section.get(key, "5m")) for key in ("usageHalfLifeTime", "usageSamplingInterval"))
        half_life, interval = times
        return cls(half_life, interval, dict(section.get("resourceWeights") or {}))


@dataclass(frozen=True)
class Rules:
    fair_strategies: tuple[str, ...] | None = None
    """None under classic preemption."""
    is_plain: bool = True
    """Nothing is configured that the model has no rule for, such as `blockAdmission`. If something is, the model judges
    only what it can by the charges that Kueue has written."""
    resources: dict[str, Any] = field(default_factory=dict)
    """That section of the configuration."""
    counts_devices: bool = False
    """The configuration turns on the quota of DRA's devices. If it does not say, that depends on the release."""
    readiness: Readiness | None = None
    keeps_finished_for: float | None = None
    """In seconds. None for good."""
    usage_sharing: UsageSharing | None = None
    gates: dict[str, bool] = field(default_factory=dict)
    """The feature gates that it sets."""

    @classmethod
    def of(cls, config: Manifest) -> "Rules":
        """From Kueue's configuration, which is empty where it cannot be read."""
        fair = config.get("fairSharing")
        is_fair = fair is not None and fair.get("enable", True)
        strategies = tuple((fair or {}).get("preemptionStrategies") or STRATEGIES) if is_fair else None
        gates, resources = config.get("featureGates") or {}, config.get("resources") or {}
        wait, by_usage = config.get("waitForPodsReady") or {}, config.get("admissionFairSharing")
        retention = ((config.get("objectRetentionPolicies") or {}).get("workloads") or {}).get("afterFinished")
        is_unusual = (
            not all(map(_GATES_WITHOUT_RULES.fullmatch, gates))
            or (wait and wait.get("blockAdmission") is not False)
            or resources.keys() - _KNOWN_OF_RESOURCES
        )
        return cls(
            strategies,
            bool(config) and not is_unusual,
            dict(resources),
            counts_devices=any(map(gates.get, DEVICE_GATES)),
            readiness=Readiness.of(wait) if wait.get("timeout") and wait.get("enable", True) else None,
            keeps_finished_for=None if retention is None else seconds(retention),
            usage_sharing=UsageSharing.of(by_usage) if by_usage else None,
            gates=dict(gates),
        )


UNKNOWN_RULES = Rules(is_plain=False)


def seconds(duration: object) -> float:
    """Of a duration as Go writes one, like `1m30s`."""
    parts = re.findall(r"([\d.]+)(ms|s|m|h)", str(duration))
    return sum(float(number) * _SECONDS_IN[unit] for number, unit in parts)
