"""The area `provisioning`: checks of Kueue's provisioning controller, and the autoscaler's answers."""

from collections.abc import Iterator

from conformance.explore.queues.additions import Addition, Change, Objects
from conformance.explore.queues.trees import GPU, Draw, without_nulls
from conformance.scenario.queue_script import new_step
from conformance.scenario.short_form import Fields, kind_of

_DETAIL = "RequestKey"


class Provisioning(Addition):
    """Each of its checks has a ProvisioningRequestConfig of the same name."""

    def __init__(self, draw: Draw) -> None:
        super().__init__(draw)
        draw.checks = draw.checks[:1]
        draw.provisioning_checks = draw.one_of(["p1"], ["p1"], ["p1", "p2"])
        draw.has_selectors = draw.has_selectors or len(draw.flavors) > 1
        draw.has_time_limits = draw.has_idle_cycle = False
        self._provisioned: set[str] = set()
        self.moves = {self._answer: 70, self._take_back: 12, self._change_config: 3, self._make_config_again: 1.5}

    def tree(self, tree: dict[str, Fields]) -> dict[str, Fields]:
        own: dict[str, Fields] = {}
        for name in self._draw.provisioning_checks:
            own[f"ProvisioningRequestConfig/{name}"] = self._config()
            own[f"AdmissionCheck/{name}"] = {"provisioning": name}
        for queue in (fields for target, fields in tree.items() if kind_of(target) == "ClusterQueue"):
            queue.setdefault("admissionChecksStrategy", {"admissionChecks": [{"name": "p1"}]})
        return own | tree

    def _config(self) -> Fields:
        keys = ("retryStrategy", "managedResources", "podSetMergePolicy", "podSetUpdates", "parameters")
        return without_nulls({key: self._field(key) for key in keys})

    def _field(self, key: str) -> object:
        retries = [{"backoffLimitCount": count, "backoffBaseSeconds": 1, "backoffMaxSeconds": 1} for count in range(3)]
        options: dict[str, list[object]] = {
            "retryStrategy": list(retries),
            "managedResources": [None, None, None, ["cpu"], ["cpu"], [GPU]],
            "podSetMergePolicy": [None, "IdenticalPodTemplates", "IdenticalWorkloadSchedulingRequirements"],
            "podSetUpdates": [
                None,
                {"nodeSelector": [{"key": "request", "valueFromProvisioningClassDetail": _DETAIL}]},
            ],
            "parameters": [None, {"zone": "a"}, {"zone": "b"}],
        }
        return self._draw.one_of(*options[key])

    def newcomer(self, name: str, fields: Fields) -> tuple[str, Fields]:
        for pod_set in fields["podSets"]:  # a PodTemplate needs a limit for each extended resource
            if extended := {key: amount for key, amount in pod_set["requests"].items() if "/" in key}:
                pod_set["limits"] = extended
        first, *others = fields["podSets"]
        if not others and "minCount" not in first and self._draw.chance(0.25):
            fields["podSets"] = [first, first | {"name": "twin"}]  # which a merge policy makes one
        return super().newcomer(name, fields)

    def _answer(self, objects: Objects) -> Iterator[Change]:
        """The newest Workload that has yet to be provisioned is the likeliest to have a request."""
        draw = self._draw
        workloads = [each for each in objects if kind_of(each) == "Workload"]
        open_ones = [each for each in workloads if each not in self._provisioned]
        for target in open_ones[-draw.one_of(1, 1, 2, 4) :][:1]:
            for check in draw.provisioning_checks:
                condition = draw.one_of(*["Provisioned"] * 5, *["Failed"] * 3, "Accepted")
                details = (
                    {"details": {_DETAIL: f"for-{check}"}} if condition == "Provisioned" and draw.chance(0.5) else {}
                )
                yield self._provision(target, {"check": check, "condition": condition, **details})
            if condition == "Provisioned":
                self._provisioned.add(target)

    def _take_back(self, objects: Objects) -> Iterator[Change]:
        provisioned = [each for each in objects if each in self._provisioned]
        for target in provisioned[-2:][:1]:
            self._provisioned.remove(target)
            condition = self._draw.one_of("BookingExpired", "CapacityRevoked")
            yield self._provision(target, {"check": self._draw.provisioning_checks[0], "condition": condition})

    def _provision(self, target: str, answer: Fields) -> Change:
        may_deactivate = answer["condition"] not in ("Provisioned", "Accepted") and self._draw.chance(0.5)
        return new_step("provision", target, answer), new_step(
            "change", target, {"active": True}
        ) if may_deactivate else None

    def _change_config(self, objects: Objects) -> Iterator[Change]:
        key = self._draw.one_of("parameters", "parameters", "managedResources", "retryStrategy")
        for target in self._any(objects, "ProvisioningRequestConfig"):
            if (value := self._field(key)) != objects[target].get(key):
                yield new_step("change", target, {key: value}), None

    def _make_config_again(self, objects: Objects) -> Iterator[Change]:
        for target in self._any(objects, "ProvisioningRequestConfig"):
            yield new_step("remove", target), new_step("add", target, objects[target])
