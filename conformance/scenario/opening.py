"""Making the scenario for one job kind and gang scheduler of a plan."""

from conformance.kube.client import Client
from conformance.kube.objects import Kind
from conformance.providers.base import Cluster
from conformance.scenario.adapter import adapter_for
from conformance.scenario.scenario import Scenario
from conformance.scenario.workspace import Workspace
from conformance.stack.plan import Plan


def new_scenario(
    plan: Plan, client: Client, cluster: Cluster, run: str, job: str, gang_scheduler: str, id: str | None = None
) -> Scenario:
    gang = plan.gang_schedulers[gang_scheduler]
    workspace = Workspace(client, cluster, run, Kind(gang.pod_group_api, "PodGroup"), plan.timeouts, id)
    return Scenario(workspace, adapter_for(plan.adapters[job]), gang, plan.scheduler_acts(gang_scheduler))
