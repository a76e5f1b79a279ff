"""Kinds, and read-only views of objects as the API server showed them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from conformance import labels
from conformance.caching import cached_property
from conformance.inputs import fieldpaths


@dataclass(frozen=True)
class Kind:
    """An API group, version and kind."""

    api_version: str
    kind: str

    @classmethod
    def of(cls, manifest: Mapping[str, Any]) -> "Kind":
        """That of a manifest."""
        return cls(manifest["apiVersion"], manifest["kind"])

    def new(self, name: str, **fields: Any) -> dict[str, Any]:
        """A manifest of this kind, with these top-level fields."""
        metadata = {"name": name, **fields.pop("metadata", {})}
        return {"apiVersion": self.api_version, "kind": self.kind, "metadata": metadata, **fields}


CONFIG_MAP = Kind("v1", "ConfigMap")
EVENT = Kind("v1", "Event")
LIMIT_RANGE = Kind("v1", "LimitRange")
NAMESPACE = Kind("v1", "Namespace")
NODE = Kind("v1", "Node")
POD = Kind("v1", "Pod")
POD_TEMPLATE = Kind("v1", "PodTemplate")
PERSISTENT_VOLUME = Kind("v1", "PersistentVolume")
PERSISTENT_VOLUME_CLAIM = Kind("v1", "PersistentVolumeClaim")
RESOURCE_QUOTA = Kind("v1", "ResourceQuota")
SECRET = Kind("v1", "Secret")
SERVICE = Kind("v1", "Service")
SERVICE_ACCOUNT = Kind("v1", "ServiceAccount")
BATCH_JOB = Kind("batch/v1", "Job")
DEPLOYMENT = Kind("apps/v1", "Deployment")
ROLE = Kind("rbac.authorization.k8s.io/v1", "Role")
ROLE_BINDING = Kind("rbac.authorization.k8s.io/v1", "RoleBinding")
LEASE = Kind("coordination.k8s.io/v1", "Lease")
PRIORITY_CLASS = Kind("scheduling.k8s.io/v1", "PriorityClass")
RUNTIME_CLASS = Kind("node.k8s.io/v1", "RuntimeClass")
DEVICE_CLASS = Kind("resource.k8s.io/v1", "DeviceClass")
RESOURCE_CLAIM_TEMPLATE = Kind("resource.k8s.io/v1", "ResourceClaimTemplate")
PROVISIONING_REQUEST = Kind("autoscaling.x-k8s.io/v1", "ProvisioningRequest")
VOLCANO_QUEUE = Kind("scheduling.volcano.sh/v1beta1", "Queue")
KUEUE_API = f"{labels.KUEUE}/v1beta2"
ADMISSION_CHECK = Kind(KUEUE_API, "AdmissionCheck")
CLUSTER_QUEUE = Kind(KUEUE_API, "ClusterQueue")
COHORT = Kind(KUEUE_API, "Cohort")
LOCAL_QUEUE = Kind(KUEUE_API, "LocalQueue")
MULTIKUEUE_CLUSTER = Kind(KUEUE_API, "MultiKueueCluster")
MULTIKUEUE_CONFIG = Kind(KUEUE_API, "MultiKueueConfig")
PROVISIONING_REQUEST_CONFIG = Kind(KUEUE_API, "ProvisioningRequestConfig")
TOPOLOGY = Kind(KUEUE_API, "Topology")
RESOURCE_FLAVOR = Kind(KUEUE_API, "ResourceFlavor")
WORKLOAD = Kind(KUEUE_API, "Workload")
WORKLOAD_PRIORITY_CLASS = Kind(KUEUE_API, "WorkloadPriorityClass")


class Object:
    """One version of an object. What it lacks reads as None or empty, so that a test fails rather than breaks."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        self.managed_fields: list[dict[str, Any]] = []
        """Of a version that a watch delivered. They are kept out of `data`, where they would drown every change."""

    def __repr__(self) -> str:
        return f"{self.data.get('kind')} {self.name}"

    def get(self, path: str, default: Any = None) -> Any:
        """The value at a field path, such as `spec.containers[0].name`."""
        return fieldpaths.get(self.data, path, default)

    @cached_property
    def kind(self) -> Kind:
        return Kind.of(self.data)

    @cached_property
    def name(self) -> str:
        return str(self.get("metadata.name", ""))

    @property
    def namespace(self) -> str | None:
        namespace: str | None = self.get("metadata.namespace")
        return namespace

    @cached_property
    def uid(self) -> str:
        return str(self.get("metadata.uid", ""))

    @cached_property
    def version(self) -> int:
        """Orders the changes of one kind."""
        return int(self.get("metadata.resourceVersion", 0))

    @property
    def _metadata(self) -> dict[str, Any]:
        return self.data.get("metadata") or {}

    @property
    def labels(self) -> dict[str, str]:
        return dict(self._metadata.get("labels") or {})

    @property
    def annotations(self) -> dict[str, str]:
        return dict(self._metadata.get("annotations") or {})

    @property
    def deleting(self) -> bool:
        """It has a deletionTimestamp."""
        return self._metadata.get("deletionTimestamp") is not None

    @cached_property
    def owner_uids(self) -> set[str]:
        return {ref["uid"] for ref in self.get("metadata.ownerReferences", [])}

    @property
    def controller_uid(self) -> str | None:
        """Of the owner that is its controller."""
        return next((ref["uid"] for ref in self._metadata.get("ownerReferences") or () if ref.get("controller")), None)

    def condition(self, type: str) -> dict[str, Any]:
        """Empty if it has none of that type."""
        return next((c for c in self.get("status.conditions", []) if c.get("type") == type), {})

    def has(self, type: str, status: bool = True, reason: str | None = None) -> bool:
        """Whether the condition is there with that status and, if one is given, that reason."""
        found = self.condition(type)
        return found.get("status") == str(status) and reason in (None, found.get("reason"))


class Pod(Object):
    """One version of a Pod."""

    @property
    def phase(self) -> str:
        return str(self.get("status.phase", "Pending"))

    @property
    def node(self) -> str | None:
        """The one that it is bound to."""
        node: str | None = self.get("spec.nodeName")
        return node

    @property
    def node_selector(self) -> dict[str, str]:
        return dict(self.get("spec.nodeSelector", {}))

    @property
    def tolerations(self) -> list[dict[str, Any]]:
        return list(self.get("spec.tolerations", []))

    @property
    def gates(self) -> list[str]:
        """The names of its scheduling gates."""
        return [gate["name"] for gate in self.get("spec.schedulingGates", [])]

    @cached_property
    def group(self) -> str | None:
        """The name of the group of Pods that it shares a Workload with."""
        return self.labels.get(labels.POD_GROUP_NAME) or self.annotations.get(labels.POD_GROUP_NAME)

    @property
    def live(self) -> bool:
        """Neither finished nor on its way out."""
        return self.phase not in ("Succeeded", "Failed") and not self.deleting

    @property
    def ready(self) -> bool:
        """Live, Running and Ready."""
        return self.live and self.phase == "Running" and self.has("Ready")


def wrap(data: dict[str, Any]) -> Object:
    return Pod(data) if data.get("kind") == "Pod" else Object(data)


def time_text(moment: datetime | None = None) -> str:
    """As the API writes a time. By default, now."""
    return (moment or datetime.now(UTC)).strftime("%Y-%m-%dT%H:%M:%SZ")


def timestamp(text: str) -> float:
    """Seconds since the epoch, from a time as Kubernetes writes it."""
    return datetime.fromisoformat(text).timestamp()
