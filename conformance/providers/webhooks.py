"""The webhooks in a component's manifests, and the certificates that they need."""

import base64
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from conformance.inputs.fieldpaths import get
from conformance.inputs.manifests import Manifest
from conformance.kube.client import ApiError, Client
from conformance.kube.objects import RESOURCE_FLAVOR
from conformance.kube.polling import poll
from conformance.stack.plan import Plan


def client_configs(manifests: Sequence[Manifest], service: str | None = None) -> Iterator[dict[str, Any]]:
    """Every place that sends the API server to that Service, or to any: admission and CRD conversion."""
    for manifest in manifests:
        hooks = manifest.get("webhooks") or [get(manifest, "spec.conversion.webhook", {})]
        for hook in hooks:
            if (name := get(hook, "clientConfig.service.name")) and service in (None, name):
                yield hook["clientConfig"]


def dns_names(configs: Sequence[dict[str, Any]]) -> list[str]:
    return sorted({"{name}.{namespace}.svc".format(**config["service"]) for config in configs})


def validators_of(manifests: Iterable[Manifest]) -> list[str]:
    """The names by which the API server's messages refer to the admission webhooks and policies among them."""
    found = []
    for manifest in manifests:
        found += [hook["name"] for hook in manifest.get("webhooks") or []]
        if manifest["kind"] == "ValidatingAdmissionPolicy":
            found.append(manifest["metadata"]["name"])
    return found


def await_answers(client: Client, plan: Plan, has_crashed: Callable[[], bool]) -> bool:
    """Waits until the webhooks for every job kind answer. False if one does not in time.

    A controller that is ready may not have registered its webhooks' paths yet, and a Service leads to a ready Pod only
    a moment later.
    """

    def answered(sample: Manifest) -> bool:
        client.guard()
        try:
            client.create({**sample, "metadata": {"name": "probe", "namespace": "kube-public"}}, dry_run=True)
        except ApiError as error:
            return "failed calling webhook" not in error.message
        return True

    samples = [RESOURCE_FLAVOR.new(""), *(manifest for each in plan.adapters.values() for manifest in each.sample)]
    return poll(lambda: has_crashed() or all(map(answered, samples)), plan.timeouts.barrier, interval=0.1)


def is_for_cert_manager(manifest: Manifest) -> bool:
    return str(manifest["apiVersion"]).startswith("cert-manager.io/")


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode()
