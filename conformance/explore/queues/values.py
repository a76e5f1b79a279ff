"""The area `values`: odd numbers, names and Pod specs, and fields that are drawn from the schemas of Kueue's CRDs."""

from collections.abc import Mapping
from typing import Any

from conformance.explore.queues.trees import Draw
from conformance.kube.client import Client
from conformance.kube.objects import KUEUE_API, Kind
from conformance.scenario.pods import IMAGE
from conformance.scenario.short_form import KINDS, Fields, kind_of

Schemas = Mapping[str, Mapping[str, Any]]
"""Of the spec of each of Kueue's kinds, and of a Workload's status."""
STATUS = "Workload.status"
_CRD = Kind("apiextensions.k8s.io/v1", "CustomResourceDefinition")
_INT32, _INT64 = 2**31 - 1, 2**63 - 1
_SMALL = ("0", "1m", "0.5", "1500m", "0.0001", "2.5")
_QUANTITIES = (*_SMALL, "-1", str(_INT64), str(_INT64 // 1000), str(2**62), "5e15", "1e30", "8Ei")
_TEXTS = ("", "a", "a-a", "a.a", "A", "a" * 63, "a" * 253)
# Most are drawn with more care elsewhere. A flavor with a topology has every queue retried, in all trees.
_NOT_FROM_SCHEMA = {"resourceGroups", "podSets", "topologyName", "controllerName", "cohortName"}
# These are Kueue's own. The laws would take the first three for its decisions, and it cannot remove the fourth once
# somebody else has written it.
_NOT_FROM_SCHEMA |= {"admission", "conditions", "unhealthyNodes", "resourceRequests"}
_OWNERS = ("batch/v1/Job/gone", "v1/Pod/gone", "example.com/v1/Unknown/a", f"{KUEUE_API}/Workload/w1")


def read_schemas(client: Client) -> Schemas:
    found = {}
    for name, kind in KINDS.items():
        if kind.api_version == KUEUE_API:
            group, version = KUEUE_API.split("/")
            crd = client.get(_CRD, f"{client.path(kind).rpartition('/')[2]}.{group}")
            assert crd, "the kind is served"
            served = next(each for each in crd.get("spec.versions") if each["name"] == version)
            parts = served["schema"]["openAPIV3Schema"]["properties"]
            found[name] = parts.get("spec", {})
            if name == "Workload":
                found[STATUS] = parts["status"]
    return found


class OddValues:
    """Most of a tree stays ordinary, so that Kueue goes on deciding around what is odd."""

    def __init__(self, draw: Draw, schemas: Schemas) -> None:
        self._draw = draw
        self._schemas = schemas
        self.has_limit_ranges = draw.chance(0.35)
        self._quantities: tuple[str, ...] = _QUANTITIES if draw.chance(0.3) else _SMALL

    def tree(self, tree: dict[str, Fields]) -> dict[str, Fields]:
        for target, fields in tree.items():
            for resources in fields.get("quota", {}).values():
                resources.update(
                    {name: self.amount(amount) for name, amount in resources.items() if self._draw.chance(0.3)}
                )
            if kind_of(target) in ("ClusterQueue", "Cohort") and self._draw.chance(0.1):
                fields["fairSharing"] = {"weight": self._draw.one_of("1n", "2n", "0.001", "1e9", str(_INT64))}
        if self._draw.chance(0.3):
            # Names that equal, or begin like, those of other objects.
            name = self._draw.one_of("root", "a-a", "a.a", "f1", "a" * 243)
            tree[f"ClusterQueue/{name}"] = self._draw.cluster_queue()
            tree[f"LocalQueue/{name}"] = {"clusterQueue": name}
        return tree

    def amount(self, amount: int | Fields) -> object:
        odd = self._draw.one_of(*(each for each in self._quantities if each != "-1"))
        if isinstance(amount, dict):
            return amount | {self._draw.one_of(*amount): odd}
        return odd if self._draw.chance(0.5) else amount

    def workload(self, name: str, fields: Fields) -> tuple[str, Fields]:
        draw = self._draw
        for pod_set in fields["podSets"]:
            if draw.chance(0.55):
                draw.one_of(
                    self._odd_number, self._odd_number, self._limits_only, self._more_containers, self._pod_level
                )(pod_set)
        if draw.chance(0.06):
            fields["priority"] = draw.one_of(_INT32, -_INT32 - 1, -1, None)
        if draw.chance(0.04):
            fields["podSets"] += [{**fields["podSets"][0], "name": f"copy{n}"} for n in range(draw.one_of(1, 2, 5))]
            for copy in fields["podSets"][1:]:
                copy.pop("minCount", None)
        if draw.chance(0.03):
            fields["owner"] = draw.one_of(*_OWNERS)
        if draw.chance(0.05):
            fields |= self.field_from_schema("Workload")
        fields = {key: value for key, value in fields.items() if value is not None}
        return (name + draw.one_of("-" + "w" * 240, ".w", "-w") if draw.chance(0.1) else name), fields

    def _quantity(self) -> str:
        return self._draw.one_of(*self._quantities)

    def _odd_number(self, pod_set: Fields) -> None:
        which = self._draw.one_of("request", "request", "request", "count", "none", "unlisted")
        if which == "request":
            pod_set["requests"] = {name: self._quantity() for name in pod_set["requests"]}
        elif which == "count":
            pod_set["count"] = self._draw.one_of(0, 0, _INT32) if self._quantities is _QUANTITIES else 0
            pod_set.pop("minCount", None)
        elif which == "none":
            del pod_set["requests"]
        else:
            pod_set["requests"] = pod_set["requests"] | {"example.com/unlisted": self._draw.one_of(0, 0, 1)}

    def _limits_only(self, pod_set: Fields) -> None:
        pod_set["limits"] = pod_set.pop("requests")
        if self._draw.chance(0.3):
            pod_set["requests"] = {"cpu": "500m"}

    def _more_containers(self, pod_set: Fields) -> None:
        containers = []
        for number in range(self._draw.one_of(1, 2, 3)):
            resources = {
                self._draw.one_of("requests", "requests", "limits"): {"cpu": self._draw.one_of("500m", "1", "2")}
            }
            container = {"name": f"init{number}", "image": IMAGE, "resources": resources}
            containers.append(container | self._draw.one_of({}, {"restartPolicy": "Always"}))
        pod_set["initContainers"] = containers

    def _pod_level(self, pod_set: Fields) -> None:
        if self._draw.chance(0.3):
            pod_set["overhead"] = {"cpu": self._draw.one_of("250m", "1")}
            return
        pod_set["requests"].pop("cpu", None)
        pod_set["resources"] = {self._draw.one_of("requests", "limits"): {"cpu": self._draw.one_of("1", "2")}}

    def limit(self) -> Fields:
        """One item of a LimitRange."""
        key = self._draw.one_of("min", "min", "max", "default", "defaultRequest")
        return {"type": "Container", key: {"cpu": self._draw.one_of("500m", "1", "2")}}

    def field_from_schema(self, kind: str) -> Fields:
        """Any field, so that one which a later Kueue adds is drawn too."""
        properties = self._schemas.get(kind, {}).get("properties", {})
        keys = sorted(properties.keys() - _NOT_FROM_SCHEMA)
        return {key: self._value(properties[key]) for key in self._draw.random.sample(keys, min(1, len(keys)))}

    def _value(self, schema: Mapping[str, Any]) -> Any:
        draw, type = self._draw, schema.get("type")
        if "enum" in schema:
            return draw.one_of(*schema["enum"])
        if schema.get("x-kubernetes-int-or-string"):
            return draw.one_of(*_QUANTITIES)
        if type == "object" and "properties" in schema:
            required = schema.get("required", ())
            return {
                key: self._value(of) for key, of in schema["properties"].items() if key in required or draw.chance(0.6)
            }
        if type == "object":
            values = schema.get("additionalProperties")
            return {"zone": self._value(values)} if isinstance(values, dict) else {}
        if type == "array":
            return [self._value(schema["items"]) for _ in range(draw.one_of(0, 1, 1, 2))]
        if type == "integer":
            return draw.one_of(0, -1, 1, _INT32, schema.get("minimum", -_INT32 - 1))
        return draw.chance(0.5) if type == "boolean" else draw.one_of(*_TEXTS)
