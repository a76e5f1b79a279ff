"""The job's claims. Kubernetes binds them to the user's own volumes, and a stand-in provisions the rest."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from conformance import labels
from conformance.check.users_files import UsersJob, in_namespace, of_kind
from conformance.inputs.fieldpaths import get, maps_in, take_out, texts_under
from conformance.inputs.manifests import Manifest
from conformance.kube.client import ApiError, Client
from conformance.kube.objects import PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM, Object

STAND_IN_CLASS = "stand-in"
_BOUND = {"pv.kubernetes.io/bind-completed": "yes"}
_TOUCHED = f"{labels.DOMAIN}/touched"
_AWAITS_A_CLAIM = re.compile(r"(?i)persistentvolume|pvc")
_NO_PROVISIONER = "kubernetes.io/no-provisioner"
_IS_DEFAULT = "storageclass.kubernetes.io/is-default-class"
_TEMPLATES = {"volumeClaimTemplate", "volumeClaimTemplates"}

Spec = dict[str, Any]


class Storage:
    """What the user's objects say of storage."""

    def __init__(self, job: UsersJob, objects: Sequence[Manifest]) -> None:
        self.classes = of_kind("StorageClass", objects)
        self.volumes = of_kind("PersistentVolume", objects)
        self._namespace = job.namespace
        self._claims = of_kind("PersistentVolumeClaim", in_namespace(job.namespace, objects))
        self._provisioned: set[str] = set()
        names = texts_under(job.with_companions, "claimName")
        self.claim_specs = [get(self._claims[name], "spec", {}) for name in names if name in self._claims]
        """Of the claims that the job names or makes."""
        for steps, item in maps_in(job.with_companions):
            if steps[-1:] == ("spec",) and _TEMPLATES.intersection(steps):
                self.claim_specs.append(item)

    def settle_given(self) -> None:
        """Makes the given claims and volumes what they would be on a cluster that had the classes first."""
        for volume in self.volumes.values():
            take_out(volume, ["spec.claimRef.uid", "spec.claimRef.resourceVersion"])  # its claim is made anew
        for name, storage_class in self.classes.items():
            if Object(storage_class).annotations.get(_IS_DEFAULT) == "true":
                for spec in (get(claim, "spec", {}) for claim in self._claims.values()):
                    if "volumeName" not in spec:
                        spec.setdefault("storageClassName", name)

    def volumes_of_class(self, name: str | None) -> list[Manifest]:
        return [each for each in self.volumes.values() if get(each, "spec.storageClassName", "") == (name or "")]

    def _is_static(self, spec: Spec) -> bool:
        """Whether it must be bound to one of the user's own volumes."""
        name = spec.get("storageClassName")
        if volume := spec.get("volumeName"):
            return volume in self.volumes
        if name in self.classes:
            return bool(self.volumes) and self.classes[name].get("provisioner") == _NO_PROVISIONER
        return bool(self.volumes_of_class(name) or (name == "" and self.volumes))

    def node_terms(self, spec: Spec) -> list[dict[str, Any]]:
        """The node selector terms of the volume that a claim gets."""
        if self._is_static(spec):
            named = self.volumes.get(spec.get("volumeName", ""))
            volumes = [named] if named else self.volumes_of_class(spec.get("storageClassName"))
            return [term for each in volumes for term in get(each, "spec.nodeAffinity.required.nodeSelectorTerms", [])]
        topologies = get(self.classes.get(spec.get("storageClassName", "")), "allowedTopologies", [])
        return [
            {"matchExpressions": [{**rule, "operator": "In"} for rule in each.get("matchLabelExpressions", [])]}
            for each in topologies
        ]

    def provision(self, client: Client) -> list[Object]:
        """Gives a volume to each claim that awaits one from the user's provisioner. Returns those claims."""
        claims = client.find(PERSISTENT_VOLUME_CLAIM, self._namespace) if self.claim_specs else []
        due = [each for each in claims if each.uid not in self._provisioned and not self._is_static(each.get("spec"))]
        for claim in due:
            self._provisioned.add(claim.uid)
            volume = self._volume_for(claim)
            client.apply(volume)
            _patch(client, claim, {"metadata": {"annotations": _BOUND}, "spec": {"volumeName": Object(volume).name}})
        return due

    def wake_scheduler(self, client: Client, pods: Iterable[Object]) -> None:
        """Touches the bound claims while a Pod is refused for want of one.

        The scheduler tries a Pod again when its claim changes, but may read the claim from a cache that lacks that very
        change. A provisioner goes on writing to a claim after it has bound it, which makes up for that.
        """
        if not any(_AWAITS_A_CLAIM.search(pod.condition("PodScheduled").get("message", "")) for pod in pods):
            return
        for claim in client.find(PERSISTENT_VOLUME_CLAIM, self._namespace):
            if claim.get("spec.volumeName"):
                _patch(client, claim, {"metadata": {"annotations": {_TOUCHED: str(claim.version)}}})

    def _volume_for(self, claim: Object) -> Manifest:
        terms = self.node_terms(claim.get("spec"))
        spec = {
            "accessModes": claim.get("spec.accessModes"),
            "volumeMode": claim.get("spec.volumeMode"),
            "storageClassName": claim.get("spec.storageClassName", ""),
            "capacity": {"storage": claim.get("spec.resources.requests.storage")},
            "claimRef": {"namespace": claim.namespace, "name": claim.name, "uid": claim.uid},
            "hostPath": {"path": "/x"},
            **({"nodeAffinity": {"required": {"nodeSelectorTerms": terms}}} if terms else {}),
        }
        return PERSISTENT_VOLUME.new(claim.get("spec.volumeName") or f"stand-in-{claim.uid}", spec=spec)


def _patch(client: Client, claim: Object, patch: Manifest) -> None:
    try:
        client.patch(claim, patch)
    except ApiError as error:
        if error.status not in (404, 422):  # it has gone with its Pod, or Kubernetes has bound it meanwhile
            raise
