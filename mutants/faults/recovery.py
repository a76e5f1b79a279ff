"""Faults for `recovery.`: what a controller that had lost its memory might do."""

from conformance import WORKLOAD, Scenario
from mutants.fault import Fault, at_restart, reject
from mutants.faults.common import second_pod_group, stray_pod

KILLED = {"kueue": "kueue", "operator": "mpi-operator", "gang-scheduler": "scheduler-plugins"}


def second_workload(scenario: Scenario) -> None:
    spec = scenario.jobs[0].workload.now.get("spec")
    scenario.workspace.create(WORKLOAD.new("second", spec=spec | {"active": False}))


FAULTS = [
    *(
        fault
        for role, component in KILLED.items()
        for fault in (
            Fault(
                f"recovery.{role}/held-and-admitting",
                "a second Workload follows the restart",
                component,
                "keeps its one Workload",
                at_restart(second_workload),
            ),
            Fault(
                f"recovery.{role}/held-and-admitting",
                "the held job gets a Pod after the restart",
                component,
                "the held job has no Pod",
                at_restart(stray_pod("worker")),
            ),
            Fault(
                f"recovery.{role}/evicting",
                "a second PodGroup follows the restart",
                component,
                "must have one PodGroup",
                at_restart(second_pod_group),
            ),
            Fault(
                f"recovery.{role}/evicting",
                "the Workload is never finished",
                "kueue",
                "Finished=True",
                reject("workloads/status", lambda write: write.new.has("Finished")),
            ),
        )
    ),
]
