"""An admission check whose controller is the test."""

from functools import partial
from typing import Any

from conformance import labels
from conformance.kube.objects import ADMISSION_CHECK, WORKLOAD, Object, time_text
from conformance.scenario.job import Job
from conformance.scenario.workspace import Workspace

CONTROLLER = f"{labels.DOMAIN}/test"


def state_of_check(workload: Object, name: str) -> str | None:
    return next((each["state"] for each in workload.get("status.admissionChecks", []) if each["name"] == name), None)


def as_active(is_active: bool) -> dict[str, Any]:
    """A patch of an AdmissionCheck's status."""
    active = {"type": "Active", "status": str(is_active), "reason": "Set", "message": ""}
    return {"status": {"conditions": [active | {"lastTransitionTime": time_text()}]}}


def set_active(workspace: Workspace, check: Object, is_active: bool = True) -> None:
    action = f"{'activates' if is_active else 'deactivates'} {check}"
    workspace.patch(action, check, as_active(is_active), "status", harmless=True)


def with_answer(data: dict[str, Any], name: str, state: str, **more: Any) -> None:
    answer = {"name": name, "state": state, "message": "the test's answer", "lastTransitionTime": time_text(), **more}
    checks = data["status"].get("admissionChecks", [])
    checks[:] = [answer if each["name"] == name else each for each in checks]


def set_check(workspace: Workspace, workload: Object, name: str, state: str, **more: Any) -> None:
    change, may_stop = partial(with_answer, name=name, state=state, **more), 0 if state == "Ready" else None
    workspace.update(f"sets the admission check to {state}", workload, change, "status", may_stop)


class AdmissionCheck:
    """Stays pending for each Workload until the test answers."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self._workspace = workspace
        self.name = name
        set_active(workspace, workspace.create(ADMISSION_CHECK.new(name, spec={"controllerName": CONTROLLER})))

    def state_in(self, workload: Object) -> str | None:
        """None if the Workload does not list this check."""
        return state_of_check(workload, self.name)

    def answer(self, job: Job, state: str, updates: dict[str, Any] | None = None) -> None:
        """Once the job has quota, sets the check to Ready, Retry or Rejected. `updates` go to every pod set."""
        __tracebackhide__ = True

        def awaiting() -> Object | None:
            """As things are now: a Workload that goes with its Pod may get quota once more before it does."""
            with_quota = (each for each in job.workload.all() if each.has("QuotaReserved") and not each.has("Evicted"))
            return next((each for each in with_quota if self.state_in(each)), None)

        step = "[workload.awaits-check] the Workload has quota and waits for its admission check"
        workload = self._workspace.history.eventually(step, awaiting, job.workload.describe, about=WORKLOAD)
        job.workload.skip_to(workload)
        more = {"podSetUpdates": [{"name": job.name_in_workload(n), **updates} for n in job.counts]} if updates else {}
        set_check(self._workspace, workload, self.name, state, **more)

    def answer_late(self, job: Job, state: str) -> None:
        """Answers while the Workload is being evicted, as a controller that has yet to see the eviction does."""
        __tracebackhide__ = True
        evicted = job.workload.wait_until(
            "[workload.check-reset] the Workload is evicted, and its check is pending again",
            lambda now: now.has("Evicted") and self.state_in(now) == "Pending",
        )
        set_check(self._workspace, evicted, self.name, state)
