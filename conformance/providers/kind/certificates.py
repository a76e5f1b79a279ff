"""Webhook certificates, issued up front: no cert-manager runs, and a Secret that is filled later is slow to mount."""

from conformance.inputs.fieldpaths import get
from conformance.inputs.manifests import Manifest
from conformance.kube.objects import SECRET
from conformance.providers import pki, webhooks
from conformance.providers.shipped import ShippedManifests


def issue(shipped: ShippedManifests, authority: pki.Authority) -> list[Manifest]:
    """Returns the Secrets, and makes the component's webhook configurations trust them."""
    configs = list(webhooks.client_configs(shipped.manifests))
    if not configs or not (wanted := _secrets(shipped)):
        return []
    entries = authority.issue(*webhooks.dns_names(configs))
    for config in configs:
        config["caBundle"] = webhooks.encode(entries["ca.crt"])
    data = {key: webhooks.encode(value) for key, value in entries.items()}
    return [SECRET.new(name, metadata={"namespace": namespace}, data=data) for namespace, name in sorted(wanted)]


def _secrets(shipped: ShippedManifests) -> set[tuple[str, str]]:
    """Of the Secrets that Deployments mount: those named as a certificate's, and those that nothing would create."""
    named = {program.webhook.secret for program in shipped.part.programs.values()}
    named |= {get(m, "spec.secretName") for m in shipped.of_kind("Certificate")}
    there = {secret["metadata"]["name"] for secret in shipped.of_kind("Secret")}
    made_by_a_job = bool(shipped.of_kind("Job"))
    return {
        (get(deployment, "metadata.namespace", "default"), name)
        for deployment in shipped.of_kind("Deployment")
        for volume in get(deployment, "spec.template.spec.volumes", [])
        if (name := get(volume, "secret.secretName")) and (name in named or not (name in there or made_by_a_job))
    }
