"""Kueue's real provisioning controller, with the test as the cluster autoscaler."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Literal

from conformance import labels
from conformance.errors import NotRunnable
from conformance.kube import objects
from conformance.kube.objects import POD_TEMPLATE, PROVISIONING_REQUEST, Object, time_text
from conformance.model.provisioning import CONTROLLER
from conformance.scenario.checks import state_of_check
from conformance.scenario.track import Track
from conformance.scenario.workspace import Workspace

Answer = Literal["Accepted", "Provisioned", "Failed", "BookingExpired", "CapacityRevoked"]
# No real autoscaler knows this class, so none acts on the requests.
CLASS_NAME = f"played.{labels.DOMAIN}"


def check_spec(config: str) -> dict[str, Any]:
    parameters = {"apiGroup": labels.KUEUE, "kind": objects.PROVISIONING_REQUEST_CONFIG.kind, "name": config}
    return {"controllerName": CONTROLLER, "parameters": parameters}


def is_request_of(request: Object, workload: Object, check: str) -> bool:
    """It is named after its Workload, its check and its attempt."""
    return workload.uid in request.owner_uids and request.name.rpartition("-")[0].endswith(check)


def may_follow(request: Object, condition: str) -> bool:
    """A request is met or fails, once. Only then can its booking expire, or its capacity be revoked."""
    if request.has(condition) or request.has("Failed") or request.deleting:
        return False
    return request.has("Provisioned") == (condition in ("BookingExpired", "CapacityRevoked"))


def with_answer(data: dict[str, Any], condition: str, details: Mapping[str, str] | None = None) -> None:
    status = data.setdefault("status", {})
    new = {"type": condition, "status": "True", "reason": condition, "message": "the test's answer"}
    others = [each for each in status.get("conditions", []) if each["type"] != condition]
    status["conditions"] = [*others, new | {"lastTransitionTime": time_text()}]
    status |= {"provisioningClassDetails": dict(details)} if details else {}


def answer(workspace: Workspace, request: Object, condition: str, details: Mapping[str, str] | None = None) -> Object:
    change = partial(with_answer, condition=condition, details=details)
    may_stop = 0 if condition in ("Accepted", "Provisioned") else None
    return workspace.update(f"answers {condition} for {request}", request, change, "status", may_stop)


class Autoscaler:
    """An admission check of Kueue's provisioning controller. Each request stays open until the test answers it."""

    def __init__(self, workspace: Workspace, name: str, config: Mapping[str, Any]) -> None:
        if not workspace.client.serves(PROVISIONING_REQUEST):
            raise NotRunnable("the cluster does not serve ProvisioningRequests")
        self._workspace = workspace
        self.name = name
        """Of the check, for the `checks` of a queue."""
        for kind in (PROVISIONING_REQUEST, POD_TEMPLATE, objects.ADMISSION_CHECK):
            workspace.recorder.watch(kind)
        spec = {"provisioningClassName": CLASS_NAME, **config}
        self._config = workspace.create(objects.PROVISIONING_REQUEST_CONFIG.new(name, spec=spec))
        workspace.create(objects.ADMISSION_CHECK.new(name, spec=check_spec(name)))

    def configure(self, **spec: Any) -> None:
        """Merges these fields into the spec of its ProvisioningRequestConfig."""
        self._workspace.patch(f"sets {spec} on {self._config}", self._config, {"spec": spec})

    def state_in(self, workload: Object) -> str | None:
        """That of the check. None if the Workload does not list it."""
        return state_of_check(workload, self.name)

    def requests_of(self, workload: Track) -> Track:
        """Follows the ProvisioningRequests of a job's `workload`, or of a bare one."""

        def is_its_own(request: Object) -> bool:
            return any(is_request_of(request, each, self.name) for each in workload.versions())

        return Track(self._workspace.history, PROVISIONING_REQUEST, is_its_own, "its ProvisioningRequest")

    def wait_request(self, workload: Track, extra_seconds: float = 0) -> Object:
        """Until it has a request that has had no answer, and returns that."""
        __tracebackhide__ = True
        requests, step = self.requests_of(workload), "[workload.has-request] the Workload has a new ProvisioningRequest"

        def unanswered() -> Object | None:
            return next((each for each in requests.all() if not each.get("status.conditions")), None)

        history = self._workspace.history
        found: Object = history.eventually(step, unanswered, workload.describe, extra_seconds, about=objects.WORKLOAD)
        return found

    def answer(self, request: Object, condition: Answer, details: Mapping[str, str] | None = None) -> Object:
        """Sets that condition. `details` are the request's provisioningClassDetails."""
        return answer(self._workspace, request, condition, details)

    def templates_of(self, request: Object) -> list[Object]:
        """The PodTemplate of each of its pod sets."""
        self._workspace.recorder.catch_up_with(POD_TEMPLATE)
        by_name = {each.name: each for each in self._workspace.history.current(POD_TEMPLATE)}
        return [by_name.get(each["podTemplateRef"]["name"], Object({})) for each in request.get("spec.podSets")]
