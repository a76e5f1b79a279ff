"""The devices that Pods claim by DRA. They are in the user's ResourceSlices, or else in a stand-in's."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from conformance import labels
from conformance.check.users_files import UsersJob, in_namespace, of_kind
from conformance.errors import UsageError, suggest
from conformance.inputs.fieldpaths import get, maps_in, put, texts_under
from conformance.inputs.manifests import Manifest
from conformance.kube.client import Client
from conformance.kube.objects import DEVICE_CLASS, RESOURCE_CLAIM_TEMPLATE, Kind, Object

GROUP = "resource.k8s.io"
KINDS = ("DeviceClass", "ResourceClaim", "ResourceClaimTemplate", "ResourceSlice")
_SLICE = Kind(DEVICE_CLASS.api_version, "ResourceSlice")
_STAND_IN_CLASS = f"stand-in.{labels.DOMAIN}"
_DEVICES_PER_SLICE, _MOST_DEVICES = 128, 50_000
_KIND_BY_KEY = {"resourceClaimTemplateName": "ResourceClaimTemplate", "resourceClaimName": "ResourceClaim"}


def claims_in(manifests: Any) -> list[tuple[str, str]]:
    """The kind and the name of each template and each claim that their Pods name."""
    listed = [item["resourceClaims"] for _, item in maps_in(manifests) if item.get("resourceClaims")]
    return [(kind, name) for key, kind in _KIND_BY_KEY.items() for name in texts_under(listed, key)]


def missing_devices(
    jobs: Sequence[UsersJob], objects: Sequence[Manifest], configuration: Mapping[str, Any]
) -> Iterator[tuple[Manifest | None, str]]:
    """Each stand-in, with what the report says of it. Without ResourceSlices, the given classes are changed too."""
    claims: dict[tuple[str, str, str], Manifest] = {}
    for job in jobs:
        for kind, name in claims_in(job.with_companions):
            given = of_kind(kind, in_namespace(job.namespace, objects))
            if name in given:
                claims[kind, job.namespace, name] = given[name]
            elif (kind, job.namespace, name) not in claims:
                _refuse_stand_in(job, kind, name, objects, configuration)
                claims[kind, job.namespace, name] = template = _stand_in_template(name, job.namespace)
                yield (
                    template,
                    f"{kind} {name}: a stand-in for one device, which Kueue's configuration has no quota for",
                )
    classes = of_kind("DeviceClass", objects)
    wanted = texts_under(list(claims.values()), "deviceClassName")
    slices = of_kind("ResourceSlice", objects)
    for name in wanted:
        if name not in classes and (classes or slices) and name != _STAND_IN_CLASS:
            hint = suggest(name, classes) if classes else "give it with --apply"
            raise UsageError(f"a claim names {name!r}, and your files have no such DeviceClass; {hint}")
    if slices:
        if wanted and texts_under(list(slices.values()), "nodeName") and not of_kind("Node", objects):
            raise UsageError("your ResourceSlices are on nodes, and your files have no Node; give the Nodes too")
        return
    for claim in claims.values():
        _refuse_what_needs_real_devices(claim)
    for name in wanted:
        selectors = [{"cel": {"expression": f'device.driver == "{_driver_of(name)}"'}}]
        if name in classes:
            put(classes[name], "spec.selectors", selectors)
        stand_in = None if name in classes else DEVICE_CLASS.new(name, spec={"selectors": selectors})
        yield stand_in, f"DeviceClass {name}: a stand-in for its driver has enough devices, which every node reaches"


def _refuse_stand_in(
    job: UsersJob, kind: str, name: str, objects: Sequence[Manifest], configuration: Mapping[str, Any]
) -> None:
    """One will do only for a template on whose content nothing of the user's depends."""
    others = of_kind(kind, objects)
    is_counted = get(configuration, "resources.deviceClassMappings")
    if kind == "ResourceClaim" or others or is_counted or of_kind("ResourceSlice", objects):
        hint = suggest(name, others) if others and name not in others else "give it with --apply"
        lacking = f"your files have no such {kind} in the namespace {job.namespace}"
        raise UsageError(f"{job} names {name!r}, and {lacking}; {hint}")


def _stand_in_template(name: str, namespace: str) -> Manifest:
    devices = {"requests": [{"name": "device", "exactly": {"deviceClassName": _STAND_IN_CLASS}}]}
    return RESOURCE_CLAIM_TEMPLATE.new(name, metadata={"namespace": namespace}, spec={"spec": {"devices": devices}})


def _refuse_what_needs_real_devices(claim: Manifest) -> None:
    for _, item in maps_in(claim.get("spec")):
        asked = [key for key in ("selectors", "constraints", "capacity") if item.get(key)]
        asked += ["allocationMode: All"] if item.get("allocationMode") == "All" else []
        if asked:
            why = "which only your own devices can answer; give your ResourceSlices and Nodes with --apply"
            raise UsageError(f"{Object(claim)} has {asked[0]}, {why}")


def _driver_of(device_class: str) -> str:
    return f"d{hashlib.sha256(device_class.encode()).hexdigest()[:12]}.{labels.DOMAIN}"


class Drivers:
    """Publishes the devices of the stand-ins."""

    def __init__(self, client: Client, objects: Sequence[Manifest]) -> None:
        self._client = client
        self._objects = objects
        self._pools = 0

    def supply(self, job: UsersJob, pod_sets: Sequence[tuple[dict[str, Any], int]]) -> None:
        """For Pod specs with their counts, twice over: a copy of the job may start while its Pods end."""
        if of_kind("ResourceSlice", self._objects):
            return
        here, needed = in_namespace(job.namespace, self._objects), Counter[str]()
        for spec, pods in pod_sets:
            for entry in spec.get("resourceClaims") or []:
                for kind, name in claims_in({"resourceClaims": [entry]}):
                    for _, request in maps_in(of_kind(kind, here).get(name)):
                        if "deviceClassName" in request:
                            needed[request["deviceClassName"]] += request.get("count", 1) * pods
        if needed.total() > _MOST_DEVICES:
            raise UsageError(f"{job} claims {needed.total():,} devices, and the limit is {_MOST_DEVICES:,}")
        for device_class, count in needed.items():
            for _ in range(0, 2 * count, _DEVICES_PER_SLICE):
                self._pools += 1
                name = f"stand-in-{self._pools}"
                devices = [{"name": f"device-{n}"} for n in range(min(2 * count, _DEVICES_PER_SLICE))]
                pool = {"name": name, "generation": 1, "resourceSliceCount": 1}
                spec = {"driver": _driver_of(device_class), "pool": pool, "allNodes": True, "devices": devices}
                self._client.create(_SLICE.new(name, spec=spec))
