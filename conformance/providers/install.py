"""Putting manifests into a cluster in an order that works."""

import functools
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

from conformance.errors import HarnessError, UsageError
from conformance.inputs.fieldpaths import get
from conformance.inputs.manifests import Manifest
from conformance.kube.client import ApiError, Client
from conformance.kube.objects import Kind
from conformance.kube.polling import poll
from conformance.stack.plan import Plan

_FIRST = ("Namespace", "CustomResourceDefinition")
_LAST = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")


def install(client: Client, manifests: Sequence[Manifest], timeout: float) -> None:
    """Returns once the CRDs among them are served."""
    # Of two manifests for one object the later wins, whatever the order of the threads.
    unique = {(m["kind"], m["metadata"].get("namespace"), m["metadata"].get("name")): m for m in manifests}.values()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda m: _put(client, m), [m for m in unique if m["kind"] in _FIRST]))
        await_served(client, unique, timeout)
        list(pool.map(lambda m: _put(client, m), [m for m in unique if m["kind"] not in _FIRST + _LAST]))
        list(pool.map(lambda m: _put(client, m), [m for m in unique if m["kind"] in _LAST]))


def applied(plan: Plan, late: bool) -> list[Manifest]:
    """RBAC and CRDs must be there before controllers start; other objects may need their webhooks."""
    early = ("rbac.authorization.k8s.io/v1", "apiextensions.k8s.io/v1", "v1")
    found = (manifest for manifests in plan.applied.values() for manifest in manifests)
    return [m for m in found if (m["apiVersion"] not in early or m["kind"] == "Pod") == late]


def served_kinds(crd: Manifest) -> list[Kind]:
    spec = crd["spec"]
    return [Kind(f"{spec['group']}/{v['name']}", spec["names"]["kind"]) for v in spec["versions"] if v.get("served")]


def drop_descriptions(crd: Manifest) -> None:
    """They validate nothing, yet are most of a CRD, which the API server takes apart whole for every write to it."""

    def drop(schema: object) -> None:
        if isinstance(schema, dict):
            schema.pop("description", None)
            fields = schema["properties"].values() if isinstance(schema.get("properties"), dict) else ()
            for inner in (*fields, schema.get("items"), schema.get("additionalProperties")):
                drop(inner)

    for version in get(crd, "spec.versions", []):
        drop(get(version, "schema.openAPIV3Schema"))


def await_served(client: Client, manifests: Iterable[Manifest], timeout: float) -> None:
    """Waits for the kinds of the CRDs among them."""
    crds = (manifest for manifest in manifests if manifest["kind"] == "CustomResourceDefinition")
    for kind in (kind for crd in crds for kind in served_kinds(crd)):
        if not poll(functools.partial(client.serves, kind), timeout):
            raise HarnessError(f"the API server does not serve {kind.kind} {timeout:g} s after its CRD was created")


def _put(client: Client, manifest: Manifest) -> None:
    try:
        if client.namespaced(Kind.of(manifest)):
            manifest["metadata"].setdefault("namespace", "default")
        client.apply(manifest)
    except ApiError as error:
        if error.status >= 500 and "failed to create typed patch object" not in error.message:
            raise
        name = f"{manifest['kind']} {manifest['metadata'].get('name')}"
        raise UsageError(f"the API server refused {name}: {' '.join(error.message.split())}") from error
