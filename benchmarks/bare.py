"""The reference: held-then-admitted MPIJobs with no history, no pytest and no supervisor.

It makes the same objects as a test does and polls for them. Then it removes them, as a test on a warm stack does.
"""

import base64
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from conformance import labels
from conformance.kube import objects
from conformance.kube.client import Client
from conformance.kube.endpoint import Endpoint
from conformance.kube.polling import poll
from conformance.scenario.queues import Flavor, Quota, resource_groups

MPIJOB = objects.Kind("kubeflow.org/v2beta1", "MPIJob")


def scenario(client: Client, name: str) -> None:
    def create(kind: objects.Kind, own_labels: dict[str, str] | None = None, **fields: object) -> objects.Object:
        metadata = {"labels": own_labels or {}} | ({"namespace": name} if client.namespaced(kind) else {})
        return client.create(kind.new(name, metadata=metadata, **fields))

    room, flavor = {"cpu": "64", "pods": "100"}, Flavor(name, {labels.FLAVOR: name})
    namespace = create(objects.NAMESPACE)
    node = create(objects.NODE, {labels.SIMULATED: "true", labels.FLAVOR: name}, status={"allocatable": room})
    resource_flavor = create(objects.RESOURCE_FLAVOR, spec={"nodeLabels": flavor.node_labels})
    spec = {"namespaceSelector": {}, "stopPolicy": "Hold", "resourceGroups": resource_groups([Quota(flavor)])}
    queue = create(objects.CLUSTER_QUEUE, spec=spec)
    create(objects.LOCAL_QUEUE, spec={"clusterQueue": name})
    template = {"spec": {"containers": [{"name": "main", "image": "none", "resources": {"requests": {"cpu": "10m"}}}]}}
    replicas = {role: {"replicas": count, "template": template} for role, count in (("Launcher", 1), ("Worker", 2))}
    mpijob = create(MPIJOB, {labels.QUEUE_NAME: name}, spec={"mpiReplicaSpecs": replicas})
    assert poll(lambda: any(job.has("Suspended") for job in client.find(objects.BATCH_JOB, name)), 60)
    assert not client.find(objects.POD, name)
    client.patch(queue, {"spec": {"stopPolicy": "None"}})
    assert poll(lambda: [pod.has("Ready") for pod in client.find(objects.POD, name)] == [True] * 3, 60)
    assert all(pod.get("spec.nodeSelector") == flavor.node_labels for pod in client.find(objects.POD, name))
    client.delete(mpijob)
    assert poll(lambda: not client.find(objects.POD, name) and not client.find(objects.WORKLOAD, name), 60)
    for made in (queue, resource_flavor, node, namespace):
        client.delete(made)


def main(kubeconfig: Path, count: int, width: int) -> None:
    config = json.loads(kubeconfig.read_text())
    cluster, token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
    client = Client(
        Endpoint(cluster["server"], base64.b64decode(cluster["certificate-authority-data"]).decode(), token), 20
    )
    with ThreadPoolExecutor(width) as pool:
        list(pool.map(lambda number: scenario(client, f"bare-{number}"), range(count)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
