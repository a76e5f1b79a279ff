"""An admission check whose controller is the test."""

from datetime import UTC, datetime
from typing import Any

from conformance import labels
from conformance.kube.objects import ADMISSION_CHECK
from conformance.scenario.job import Job
from conformance.scenario.workspace import Workspace


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class AdmissionCheck:
    """Stays pending for each Workload until the test answers."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self._workspace = workspace
        self.name = name
        created = workspace.create(ADMISSION_CHECK.new(name, spec={"controllerName": f"{labels.DOMAIN}/test"}))
        active = {"type": "Active", "status": "True", "reason": "Active", "message": "", "lastTransitionTime": _now()}
        workspace.patch(f"activates {created}", created, {"status": {"conditions": [active]}}, "status", harmless=True)

    def answer(self, job: Job, state: str, updates: dict[str, Any] | None = None) -> None:
        """Once the job has quota, sets the check to Ready, Retry or Rejected. `updates` go to every pod set."""
        __tracebackhide__ = True
        workload = job.workload.wait_until(
            "[workload.awaits-check] the Workload has quota and waits for its admission check",
            lambda now: now.has("QuotaReserved") and now.get("status.admissionChecks"),
        )
        answer: dict[str, Any] = {"state": state, "message": "the test's answer", "lastTransitionTime": _now()}
        if updates:
            answer["podSetUpdates"] = [{"name": name, **updates} for name in job.counts]

        def change(data: dict[str, Any]) -> None:
            data["status"]["admissionChecks"] = [{"name": self.name, **answer}]

        self._workspace.update(
            f"sets the admission check to {state}", workload, change, "status", 0 if state == "Ready" else None
        )
