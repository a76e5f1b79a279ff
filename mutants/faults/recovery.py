"""Faults for `recovery.`: what a controller that had lost its memory might do."""

from conformance import WORKLOAD, Scenario
from mutants.fault import Fault, at_restart, rogue_pod


def second_workload(scenario: Scenario) -> None:
    spec = scenario.jobs[0].workload.now.get("spec")
    scenario.workspace.create(WORKLOAD.new("second", spec=spec | {"active": False}))


def pod_without_quota(scenario: Scenario) -> None:
    scenario.workspace.create(rogue_pod(scenario, scenario.jobs[0].name, "worker"))


def second_pod_group(scenario: Scenario) -> None:
    scenario.workspace.create(scenario.pod_group_kind.new("second", spec={"minMember": 3}))


FAULTS = [
    Fault(
        "recovery.kueue/held-and-admitting",
        "a second Workload follows the restart",
        "kueue",
        "keeps its one Workload",
        at_restart(second_workload),
    ),
    Fault(
        "recovery.operator/held-and-admitting",
        "the held job gets a Pod after the restart",
        "mpi-operator",
        "the held job has no Pod",
        at_restart(pod_without_quota),
    ),
    Fault(
        "recovery.gang-scheduler/evicting",
        "a second PodGroup follows the restart",
        "scheduler-plugins",
        "must have one PodGroup",
        at_restart(second_pod_group),
    ),
]
