"""What a Pod is charged: its requests as Kueue's configuration transforms them, and the devices that it claims."""

from collections import Counter
from decimal import Decimal

from conformance.model.pod_requests import Requests, amounts, total
from conformance.model.rules import Rules
from conformance.model.tree import Manifest, Tree, spec_of
from conformance.model.units import units
from conformance.model.workload import PodSet

_KNOWN_OF_REQUEST = {"deviceClassName", "allocationMode", "count"}


def charge_for(pod_set: PodSet, tree: Tree, rules: Rules) -> dict[str, int] | None:
    """For each of its Pods. None where the docs leave that open."""
    if pod_set.has_unclear_requests(tree.limits):
        return None
    if not rules.resources and not pod_set.claims:
        return pod_set.requests(tree.limits)
    requests, devices = _transformed(pod_set.quantities(tree.limits), rules), _devices(pod_set, tree, rules)
    if requests is None or devices is None or requests.keys() & devices.keys():
        return None
    return {name: units(name, quantity) for name, quantity in requests.items()} | devices


def _transformed(requests: Requests, rules: Rules) -> Requests | None:
    """sources.EXCLUDED_RESOURCES and TRANSFORMATIONS. They say neither which comes first, nor when to round."""
    excluded = tuple(rules.resources.get("excludeResourcePrefixes") or ())
    by_input = {each["input"]: each for each in rules.resources.get("transformations") or ()}
    parts: list[Requests] = []
    for name, quantity in requests.items():
        rule = by_input.get(name)
        if not rule:
            parts.append({} if name.startswith(excluded) else {name: quantity})
            continue
        factor, is_retained = rule.get("multiplyBy"), rule.get("strategy") != "Replace"
        if factor and (is_retained or factor not in requests):
            return None
        inputs = quantity * (requests[factor] if factor else 1)
        outputs = {output: inputs * each for output, each in amounts(rule.get("outputs")).items()}
        if any(each.startswith(excluded) for each in (name, factor or name, *outputs)):
            return None
        if not all(_is_whole(output, each) for output, each in outputs.items()):
            return None
        parts += [outputs, {name: quantity} if is_retained else {}]
    return total(parts)


def requests_an_output(pod_set: PodSet, rules: Rules) -> bool:
    """Whether a transformation adds to a resource that the Pod also asks for itself."""
    requested = pod_set.quantities([]).keys()
    applied = (each for each in rules.resources.get("transformations") or () if each["input"] in requested)
    return any(requested & (each.get("outputs") or {}).keys() for each in applied)


def _is_whole(resource: str, quantity: Decimal) -> bool:
    return units(resource, quantity) == quantity * (1000 if resource == "cpu" else 1)


def _devices(pod_set: PodSet, tree: Tree, rules: Rules) -> dict[str, int] | None:
    """sources.DEVICES."""
    if pod_set.claims and not rules.counts_devices:
        return None
    found = Counter[str]()
    for claim in pod_set.claims:
        template = tree.claim_templates.get(claim.get("resourceClaimTemplateName", ""))
        if not template:
            return None  # Kueue may have read it before it was deleted
        for request in _requests_in(template):
            if request.keys() - _KNOWN_OF_REQUEST or request.get("allocationMode", "ExactCount") != "ExactCount":
                return None
            mapping = _mapping_of(request.get("deviceClassName"), rules)
            if not mapping or mapping.get("sources"):
                return None
            found[mapping["name"]] += request.get("count", 1)
    return dict(found)


def why_claims_are_refused(pod_set: PodSet, tree: Tree, rules: Rules) -> str | None:
    """sources.DEVICES and CLAIMS."""
    for claim in pod_set.claims if rules.counts_devices else ():
        if "resourceClaimName" in claim:
            return "it names a ResourceClaim, and not a template"
        for request in _requests_in(tree.claim_templates.get(claim["resourceClaimTemplateName"])):
            name = request.get("deviceClassName")
            if name and not request.get("adminAccess") and not _mapping_of(name, rules):
                return f"it claims devices of the class {name}, which has no mapping"
    return None


def _requests_in(template: Manifest | None) -> list[Manifest]:
    """One with alternatives is empty."""
    requests = (spec_of(spec_of(template)).get("devices") or {}).get("requests") or []
    return [each.get("exactly") or {} for each in requests]


def _mapping_of(device_class: str | None, rules: Rules) -> Manifest | None:
    mappings = rules.resources.get("deviceClassMappings") or ()
    return next((each for each in mappings if device_class in each["deviceClassNames"]), None)
