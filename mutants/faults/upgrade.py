"""Faults for `upgrade.`: what a new release might make of the objects that an older one has left."""

import contextlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial

from conformance import CLUSTER_QUEUE, WORKLOAD, Scenario, labels
from mutants.fault import Fault, Injection, on_write, reject
from mutants.webhook import Write

fault = partial(Fault, options=("--upgrade-from=mpi-operator=v0.8.0",))


def during_upgrade(act: Callable[[Scenario], object]) -> Injection:
    def inject(scenario: Scenario) -> AbstractContextManager[object]:
        upgrade = scenario.upgrader

        def act_and_upgrade() -> None:
            act(scenario)
            upgrade()

        scenario.upgrader = act_and_upgrade
        return contextlib.nullcontext()

    return inject


def restart_worker(scenario: Scenario) -> None:
    scenario.workspace.client.delete(scenario.jobs[0].pods("worker")[0])


def drop_workload(scenario: Scenario) -> None:
    scenario.workspace.client.delete(scenario.jobs[0].workload.now)


def forget_usage(scenario: Scenario) -> None:
    """To the waiting job, that looks as if the quota had grown."""
    client = scenario.workspace.client
    (queue,) = client.find(CLUSTER_QUEUE, selector=f"{labels.TEST}={scenario.id}")
    groups = queue.get("spec.resourceGroups")
    groups[0]["flavors"][0]["resources"][0]["nominalQuota"] = "1"
    client.patch(queue, {"spec": {"resourceGroups": groups}})


def charge_twice(scenario: Scenario) -> None:
    client, running = scenario.workspace.client, scenario.jobs[0].workload.now
    twin = client.create(scenario.workspace.claim(WORKLOAD.new("twin", spec=running.get("spec"))))
    # Kueue's refusal would overwrite an admission that came before it.
    scenario.track(WORKLOAD, twin.name).wait("QuotaReserved", False)
    client.patch(twin, {"status": running.get("status")}, "status")


def keep_later_jobs_suspended(scenario: Scenario, write: Write) -> None:
    if write.changes("spec.runPolicy.suspend") and any(job.name == write.new.name for job in scenario.jobs[1:]):
        write.deny()


FAULTS = [
    fault(
        "upgrade.keeps-running", "a worker is restarted", "mpi-operator", "stops no Pod", during_upgrade(restart_worker)
    ),
    fault(
        "upgrade.keeps-running",
        "the Workload is never finished",
        "kueue",
        "Finished=True",
        reject("workloads/status", lambda write: write.new.has("Finished")),
    ),
    fault(
        "upgrade.keeps-quota", "the Workload is made anew", "kueue", "keeps its Workload", during_upgrade(drop_workload)
    ),
    fault(
        "upgrade.keeps-quota", "its usage is forgotten", "kueue", "none of the running", during_upgrade(forget_usage)
    ),
    fault("upgrade.keeps-quota", "it is charged twice", "kueue", "admits the second", during_upgrade(charge_twice)),
    fault(
        "upgrade.waiting-starts",
        "the waiting job is never started",
        "kueue",
        "Pods of the job run",
        on_write("UPDATE JOB", keep_later_jobs_suspended),
    ),
]
