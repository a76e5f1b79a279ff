"""Playing what only the user's cluster has: its nodes, autoscaler, storage, devices and admission checks."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from conformance import labels
from conformance.check.devices import Drivers
from conformance.check.node_pools import Offer, Sharing, capacity_for, pools_for
from conformance.check.request import Request
from conformance.check.storage import STAND_IN_CLASS, Storage
from conformance.check.users_files import UsersJob, of_kind
from conformance.errors import UsageError
from conformance.inputs.fieldpaths import get
from conformance.inputs.manifests import Manifest
from conformance.kube import objects
from conformance.kube.client import ApiError, Client, ignoring
from conformance.kube.objects import NODE, Object, time_text
from conformance.model import provisioning
from conformance.providers.base import Cluster
from conformance.scenario import autoscaler, checks
from conformance.scenario.nodes import USUAL_LABELS

PodSets = Sequence[tuple[dict[str, Any], int]]
"""Pod specs with their counts."""
_ADDS_NO_NODES = "check-capacity.autoscaling.x-k8s.io"
_USUAL_ROOM = {"cpu": "64", "memory": "256Gi"}
_WRITERS = 4


def ready_node(name: str, marks: Mapping[str, str], room: Mapping[str, str], taints: Sequence[Any] = ()) -> Manifest:
    ready = {"type": "Ready", "status": "True", "lastTransitionTime": time_text()}
    metadata = {"labels": {**USUAL_LABELS, labels.HOSTNAME: name, **marks}}
    status = {"capacity": room, "allocatable": room, "conditions": [ready]}
    return NODE.new(name, metadata=metadata, spec={"taints": list(taints)}, status=status)


class StandIns:
    """They last as long as the stack."""

    def __init__(self, request: Request, client: Client, cluster: Cluster) -> None:
        self._request = request
        self._client = client
        self._kueue_config = cluster.kueue_config
        self._storages = [Storage(job, request.objects) for job in request.jobs]
        self._drivers = Drivers(client, request.objects)
        self._nodes = 0
        self._served: list[UsersJob] = []
        self._provisioning_checks: dict[str, str] = {}
        """For each check of Kueue's provisioning controller, its ProvisioningRequestConfig."""

    def open(self) -> None:
        with ThreadPoolExecutor(_WRITERS) as pool:
            list(pool.map(self._add_given_node, self._request.nodes))
        for check in self._client.find(objects.ADMISSION_CHECK):
            if check.get("spec.controllerName") == provisioning.CONTROLLER:
                self._provisioning_checks[check.name] = check.get("spec.parameters.name")
            else:
                why = self._request.inactive_checks.get(check.name)
                self._client.patch(check, checks.as_active(not why), "status")

    def _add_given_node(self, node: Manifest) -> None:
        try:
            self._client.create(node)
        except ApiError as error:
            if error.status >= 500:
                raise
            raise UsageError(f"the API server refused {Object(node)}: {' '.join(error.message.split())}") from None

    def tend(self, workloads: Iterable[Object], pods: Sequence[Object]) -> None:
        """Does what is due. Call it now and then during every wait."""
        for workload in workloads:
            if workload.has("QuotaReserved") and not workload.has("Evicted"):
                for check in workload.get("status.admissionChecks", []):
                    if check["state"] == "Pending":
                        with ignoring(404):
                            self._answer(workload, check["name"])
        for storage in self._storages:
            for claim in storage.provision(self._client):
                if claim.get("spec.storageClassName") != STAND_IN_CLASS:
                    self._supply("The job's claims: a stand-in for your provisioner gives each a volume")
            storage.wake_scheduler(self._client, pods)

    def _answer(self, workload: Object, check: str) -> None:
        if check not in self._provisioning_checks:
            self._client.update(workload, partial(checks.with_answer, name=check, state="Ready"), "status")
            return
        for request in self._client.find(objects.PROVISIONING_REQUEST, workload.namespace):
            if autoscaler.is_request_of(request, workload, check) and autoscaler.may_follow(request, "Provisioned"):
                self._provision(request, workload, self._provisioning_checks[check])

    def _provision(self, request: Object, workload: Object, config_name: str) -> None:
        """As a cluster autoscaler does. Its nodes have the labels by which Kueue then sends the Pods to them."""
        client, pod_sets = self._client, []
        for each in request.get("spec.podSets"):
            template = client.get(objects.POD_TEMPLATE, each["podTemplateRef"]["name"], request.namespace)
            if not template:
                return  # the request is on its way out
            pod_sets.append((template.get("template.spec"), each["count"]))
        config = client.get(objects.PROVISIONING_REQUEST_CONFIG, config_name) or Object({})
        updates, value = config.get("spec.podSetUpdates.nodeSelector", []), f"request-{request.uid[:8]}"
        queue = client.get(objects.CLUSTER_QUEUE, workload.get("status.admission.clusterQueue"))
        if queue and request.get("spec.provisioningClassName") != _ADDS_NO_NODES:
            in_namespace = [job for job in self._request.jobs if job.namespace == workload.namespace]
            marks = {each["key"]: value for each in updates}
            self._add_nodes(in_namespace, pod_sets, queue, marks, "for a ProvisioningRequest, ")
        details = {each["valueFromProvisioningClassDetail"]: value for each in updates}
        client.update(request, partial(autoscaler.with_answer, condition="Provisioned", details=details), "status")

    def make_room(self, job: UsersJob, pod_sets: PodSets, queue: Object) -> None:
        """For a job on that ClusterQueue, once. No nodes are added to the user's own."""
        if any(job is each for each in self._served):
            return
        self._served.append(job)
        self._drivers.supply(job, pod_sets)
        if not self._request.nodes:
            self._add_nodes([job], pod_sets, queue, {}, "")

    def _add_nodes(
        self, jobs: Sequence[UsersJob], pod_sets: PodSets, queue: Object, marks: Mapping[str, str], occasion: str
    ) -> None:
        capacity, placed = _USUAL_ROOM | capacity_for(pod_sets), []
        for spec, count in pod_sets:
            runtime_class = of_kind("RuntimeClass", self._request.objects).get(spec.get("runtimeClassName", ""))
            selector = get(spec, "nodeSelector", {}) | get(runtime_class, "scheduling.nodeSelector", {})
            placed.append((spec | {"nodeSelector": selector}, count))
        sharing = Sharing.of([manifest for job in jobs for manifest in job.with_companions])
        for pool in pools_for(placed, self._offer(jobs, queue), sharing):
            room, first = capacity | ({"pods": "1"} if pool.takes_one_pod else {}), self._nodes
            for number in range(pool.size):
                own = dict.fromkeys(pool.own_domains, f"domain-{first + number // pool.nodes_per_domain}")
                node = ready_node(f"simulated-{self._nodes}", {**pool.labels, **own, **marks}, room, pool.taints)
                self._client.create(node)
                self._nodes += 1
            whose = "the whole job" if len(self._request.jobs) == 1 else " and ".join(map(str, jobs))
            self._supply(f"{occasion}{pool}, and room for {whose}")

    def _supply(self, words: str) -> None:
        words = words[0].upper() + words[1:]
        if words not in self._request.supplied:
            self._request.supplied.append(words)

    def _offer(self, jobs: Sequence[UsersJob], queue: Object) -> Offer:
        flavors = {each.name: each for each in self._client.find(objects.RESOURCE_FLAVOR)}
        groups = [
            (group["coveredResources"], [flavors[each["name"]] for each in group["flavors"] if each["name"] in flavors])
            for group in queue.get("spec.resourceGroups", [])
        ]
        topologies = self._client.find(objects.TOPOLOGY)
        levels = {each.name: [level["nodeLabel"] for level in each.get("spec.levels")] for each in topologies}
        transformations = get(self._kueue_config, "resources.transformations", [])
        implied = {name for each in transformations for name in each.get("outputs", {})}
        implied |= {each["name"] for each in get(self._kueue_config, "resources.deviceClassMappings", [])}
        if of_kind("LimitRange", self._request.objects):
            implied |= {"cpu", "memory", "ephemeral-storage"}
        storages = [each for each, job in zip(self._storages, self._request.jobs, strict=True) if job in jobs]
        volumes = [storage.node_terms(spec) for storage in storages for spec in storage.claim_specs]
        return Offer(groups, levels, implied, volumes)
