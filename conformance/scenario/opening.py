"""Making the scenario for one job kind and gang scheduler of a plan."""

from conformance.kube.client import Client
from conformance.kube.objects import Kind
from conformance.providers.base import Cluster
from conformance.scenario.adapter import adapter_for
from conformance.scenario.scenario import Scenario
from conformance.scenario.workspace import Workspace
from conformance.stack.plan import Plan


def new_scenario(
    plan: Plan,
    client: Client,
    cluster: Cluster,
    run: str,
    job: str,
    gang_scheduler: str,
    id: str | None = None,
    simulated: bool = False,
) -> Scenario:
    """`simulated` asks for simulated nodes even where the cluster has real ones."""
    gang = plan.gang_schedulers[gang_scheduler]
    workspace = Workspace(client, cluster, run, Kind(gang.pod_group_api, "PodGroup"), plan.timeouts, id, simulated)
    return Scenario(workspace, adapter_for(plan.adapters[job]), gang, plan.scheduler_acts(gang_scheduler))


def bare_workspace(plan: Plan, client: Client, cluster: Cluster, run: str) -> Workspace:
    """For a provider's own objects."""
    gang = next(iter(plan.gang_schedulers.values()))
    return Workspace(client, cluster, run, Kind(gang.pod_group_api, "PodGroup"), plan.timeouts)
