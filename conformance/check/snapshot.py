"""What was at work on a cluster when it was saved: its Workloads, and the Pods on its nodes.

Each is cut down as it is read, to its names, quantities and scheduling fields. The models below list all that is kept,
so nothing else can reach the stack, its logs or a report.
"""

import contextlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Annotated, Any

import pydantic
from pydantic.alias_generators import to_camel

from conformance import labels
from conformance.check.users_files import Given, check_counts
from conformance.errors import UsageError
from conformance.inputs.fieldpaths import get, spell
from conformance.inputs.manifests import Manifest, as_written, group_of, identity, without_nulls
from conformance.kube.objects import NODE, POD, Kind, Object, time_text
from conformance.quantities import amount

KINDS_TO_SAVE = (
    *("clusterqueues", "cohorts", "localqueues", "resourceflavors", "topologies", "admissionchecks"),
    *("provisioningrequestconfigs", "multikueueconfigs", "multikueueclusters", "workloadpriorityclasses"),
    *(f"workloads.{labels.KUEUE}", "namespaces", "nodes", "pods", "limitranges", "resourcequotas"),
    *("priorityclasses", "runtimeclasses"),
)
"""What the docs tell a user to give to `kubectl get`."""
AFS_STATUS = "status.fairSharing.admissionFairSharingStatus"


def _quantity(value: object) -> str:
    with contextlib.suppress(ValueError, ArithmeticError):
        number = amount(str(value)) if isinstance(value, str | int | float) else None
        if number is not None and abs(number) < 1 << 128:
            return str(value)
    raise ValueError("it is no quantity")


def _time(text: str) -> str:
    with contextlib.suppress(ValueError, OverflowError):
        if (moment := datetime.fromisoformat(text)).tzinfo:
            return time_text(moment.astimezone(UTC))
    raise ValueError("it is no time like 2026-01-31T08:00:00Z")


def _of_kueue(marks: dict[str, str]) -> dict[str, str]:
    return {key: value for key, value in marks.items() if key.startswith(f"{labels.KUEUE}/")}


Quantities = dict[str, Annotated[str, pydantic.BeforeValidator(_quantity)]]
Time = Annotated[str, pydantic.AfterValidator(_time)]
Int32 = Annotated[int, pydantic.Field(ge=-(1 << 31), lt=1 << 31)]
KueuesMarks = Annotated[dict[str, str], pydantic.AfterValidator(_of_kueue)]
Blank = Annotated[str, pydantic.BeforeValidator(lambda _: "")]


class _Kept(pydantic.BaseModel):
    """It drops every key that it does not name."""

    model_config = pydantic.ConfigDict(alias_generator=to_camel, strict=True, defer_build=True)


class _Owner(_Kept):
    api_version: str = ""
    kind: str
    name: str
    uid: str = ""


class _Metadata(_Kept):
    name: Annotated[str, pydantic.Field(pattern=r"^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$", max_length=253)]
    namespace: str | None = None
    uid: str | None = None
    creation_timestamp: Time | None = None
    deletion_timestamp: Time | None = None
    labels: dict[str, str] = {}
    annotations: KueuesMarks = {}
    owner_references: list[_Owner] = []


class _MetadataOfWorkload(_Metadata):
    labels: KueuesMarks = {}


class _Resources(_Kept):
    requests: Quantities | None = None
    limits: Quantities | None = None
    claims: list[dict[str, str]] | None = None


class _Port(_Kept):
    container_port: Int32
    host_port: Int32 | None = None
    protocol: str = "TCP"


class _Container(_Kept):
    name: str
    resources: _Resources | None = None
    restart_policy: str | None = None
    ports: list[_Port] | None = None


class _Affinity(_Kept):
    node_affinity: dict[str, Any] | None = None


class _PodSpec(_Kept):
    containers: list[_Container]
    init_containers: list[_Container] | None = None
    resources: _Resources | None = None
    overhead: Quantities | None = None
    resource_claims: list[dict[str, str]] | None = None
    runtime_class_name: str | None = None
    priority: Int32 | None = None
    node_name: str | None = None
    node_selector: dict[str, str] | None = None
    affinity: _Affinity | None = None
    tolerations: list[dict[str, Any]] | None = None


class _StatusOfPod(_Kept):
    phase: str = "Running"


class _Pod(_Kept):
    metadata: _Metadata
    spec: _PodSpec
    status: _StatusOfPod | None = None


class _Template(_Kept):
    spec: _PodSpec


class _PodSet(_Kept):
    name: str = "main"
    count: Int32 = 1
    min_count: Int32 | None = None
    topology_request: dict[str, Any] | None = None
    template: _Template


class _Named(_Kept):
    name: str


class _SpecOfWorkload(_Kept):
    """Without its time limit, which would run out at another moment than on the cluster."""

    queue_name: str = ""
    pod_sets: list[_PodSet]
    active: bool = True
    priority: Int32 = 0
    priority_class_ref: dict[str, str] | None = None
    priority_class_name: str | None = None
    priority_class_source: str | None = None
    preemption_gates: list[_Named] | None = None


class _Condition(_Kept):
    type: str
    status: str
    reason: str = "Restored"
    message: Blank = ""
    last_transition_time: Time


class _Values(_Kept):
    prefix: str | None = None
    suffix: str | None = None
    roots: list[str]


class _Level(_Kept):
    universal: str | None = None
    individual: _Values | None = None


class _PodCounts(_Kept):
    universal: Int32 | None = None
    individual: list[Int32] | None = None


class _Slice(_Kept):
    domain_count: Int32
    values_per_level: list[_Level]
    pod_counts: _PodCounts

    @pydantic.model_validator(mode="after")
    def _has_each_domain(self) -> "_Slice":
        lists = [each.individual.roots if each.individual else each.universal for each in self.values_per_level]
        for each in (*lists, self.pod_counts.individual or self.pod_counts.universal):
            if each is None or (isinstance(each, list) and len(each) != self.domain_count):
                raise ValueError("it does not have a value and a count for each of its domains")
        return self


class _Domain(_Kept):
    values: list[str]
    count: Int32


class _TopologyAssignment(_Kept):
    levels: list[str]
    slices: list[_Slice] | None = None
    domains: list[_Domain] | None = None
    """In v1beta1."""


class _Assignment(_Kept):
    name: str = "main"
    flavors: dict[str, str] = {}
    resource_usage: Quantities = {}
    count: Int32 | None = None
    topology_assignment: _TopologyAssignment | None = None
    delayed_topology_request: str | None = None


class _Admission(_Kept):
    cluster_queue: str
    pod_set_assignments: list[_Assignment]


class _CheckState(_Named):
    state: str
    message: Blank = ""
    last_transition_time: Time
    requeue_after_seconds: Int32 | None = None
    retry_count: Int32 | None = None


class _Counted(_Named):
    count: Int32


class _Requested(_Named):
    resources: Quantities = {}


class _RequeueState(_Kept):
    count: Int32 | None = None
    requeue_at: Time | None = None


class _StatusOfWorkload(_Kept):
    admission: _Admission | None = None
    conditions: list[_Condition] | None = None
    admission_checks: list[_CheckState] | None = None
    reclaimable_pods: list[_Counted] | None = None
    resource_requests: list[_Requested] | None = None
    requeue_state: _RequeueState | None = None
    unhealthy_nodes: list[_Named] | None = None


class _Workload(_Kept):
    metadata: _MetadataOfWorkload
    spec: _SpecOfWorkload
    status: _StatusOfWorkload | None = None


class _Consumption(_Kept):
    consumed_resources: Quantities = {}
    last_update: Time


def is_workload(manifest: Manifest) -> bool:
    return (group_of(manifest), manifest["kind"]) == (labels.KUEUE, "Workload")


def essentials_of_workload(workload: Object) -> Manifest:
    return _essentials(_Workload, workload)


def _essentials(model: type[_Kept], saved: Object) -> Manifest:
    kept = model.model_validate(without_nulls({key: saved.data.get(key) for key in model.model_fields}))
    typed = {"apiVersion": saved.kind.api_version, "kind": saved.kind.kind}
    return typed | kept.model_dump(by_alias=True, exclude_none=True)


def cut_down(given: Given) -> Given:
    """A Workload, a Pod of a cluster or a Node. Any other object stays as it is."""
    saved = given.saved
    try:
        if is_workload(given.manifest):
            kept = essentials_of_workload(saved)
        elif saved.kind == POD and (saved.uid or saved.get("spec.nodeName")):
            kept = _essentials(_Pod, saved)
        elif saved.kind == NODE:
            kept = _node(given)
        else:
            if saved.kind.kind == "LocalQueue" and saved.get(AFS_STATUS):
                _Consumption.model_validate(saved.get(AFS_STATUS))
            return given
    except pydantic.ValidationError as failure:
        error = failure.errors()[0]
        why = str(error.get("ctx", {}).get("error") or error["msg"][0].lower() + error["msg"][1:])
        why = "expected keys and values" if error["type"] == "model_type" else why
        raise UsageError(f"{given} has a wrong {spell(error['loc'])}: {why}") from None
    return Given(as_written(kept), Object(kept), given.source)


def _node(given: Given) -> Manifest:
    saved = given.saved
    metadata = {key: value for key, value in given.manifest["metadata"].items() if key != "annotations"}
    conditions = saved.get("status.conditions", [])
    ready = [each for each in conditions if get(each, "type") == "Ready"] if isinstance(conditions, list) else []
    status = {key: saved.get(f"status.{key}") for key in ("allocatable", "capacity")} | {"conditions": ready}
    return {**given.manifest, "metadata": metadata | ({"uid": saved.uid} if saved.uid else {}), "status": status}


@dataclass
class Snapshot:
    """It is empty for files that only describe a set-up."""

    workloads: list[Given] = field(default_factory=list)
    pods: list[Given] = field(default_factory=list)
    """Those that take room on a Node of the files."""

    def __bool__(self) -> bool:
        return bool(self.workloads or self.pods)

    @classmethod
    def among(cls, left_out: Sequence[Given], nodes: Sequence[Manifest]) -> "Snapshot":
        """What has ended is in no snapshot."""
        names, snapshot = {Object(node).name for node in nodes}, cls()
        first: dict[object, Given] = {}
        for each in left_out:
            saved = each.saved
            if is_workload(each.manifest):
                is_gone = saved.has("Finished") or (saved.deleting and not saved.has("QuotaReserved"))
                found = None if is_gone else snapshot.workloads
            else:
                has_ended = saved.get("status.phase") in ("Succeeded", "Failed")
                is_on_node = Kind.of(each.manifest) == POD and saved.get("spec.nodeName") in names
                found = snapshot.pods if is_on_node and not has_ended else None
            if found is None:
                continue
            earlier = first.setdefault(identity(each.manifest), each)
            if earlier is each:
                found.append(each)
            elif earlier.saved.data != saved.data:
                raise UsageError(f"{each} differs from the one of that name in {earlier.source}; give only one of them")
        check_counts("your files", Counter(Workload=len(snapshot.workloads), Pod=len(snapshot.pods), Node=len(nodes)))
        return snapshot

    def refuse_without_nodes(self) -> None:
        """Kueue would take the nodes for failed, and evict what is placed on them."""
        for each in self.workloads:
            if any("topologyAssignment" in item for item in each.saved.get("status.admission.podSetAssignments", [])):
                raise UsageError(f"{each} is placed on nodes, and your files have no Node; save `nodes` too")
