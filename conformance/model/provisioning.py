"""What Kueue's provisioning controller owes a Workload and the autoscaler (sources.PROVISIONING_CONTROLLER)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from conformance.labels import KUEUE
from conformance.model.state import Objection, State
from conformance.model.tree import Manifest, is_deleting, is_true, spec_of
from conformance.model.workload import PodSet, Workload

CONTROLLER = f"{KUEUE}/provisioning-request"
_CONSUMES = "/consume-provisioning-request"


@dataclass(frozen=True)
class Provisioning:
    """One admission check of one Workload."""

    workload: Workload
    check: Manifest
    """Its entry in the Workload's status."""
    config: Manifest
    """The spec of its ProvisioningRequestConfig."""
    requests: Sequence[Manifest]
    """The oldest first."""

    def __str__(self) -> str:
        return f"{self.workload}, whose check {self.check['name']} is {self.check['state']}"


def provisionings(state: State, workload: Workload, requests: Sequence[Manifest]) -> Iterator[Provisioning]:
    """A request is owned by its Workload, and named after that, its check and its attempt."""
    own = [each for each in requests if workload.uid in _owners(each)]
    for check in workload.status.get("admissionChecks") or []:
        spec = spec_of(state.tree.checks.get(check["name"]))
        config = state.tree.provisioning_configs.get((spec.get("parameters") or {}).get("name", ""))
        if config and spec["controllerName"] == CONTROLLER:
            named = [each for each in own if each["metadata"]["name"].rpartition("-")[0].endswith(check["name"])]
            yield Provisioning(workload, check, spec_of(config), named)


def _owners(manifest: Manifest) -> set[str]:
    return {each["uid"] for each in manifest["metadata"].get("ownerReferences") or []}


def has_failed(request: Manifest) -> bool:
    return is_true(request, "Failed") or is_true(request, "BookingExpired")


def pod_sets_of_interest(state: State, of: Provisioning) -> list[PodSet] | None:
    """None if that is unclear: the docs do not say whether a request of zero, or a limit, is a request."""
    managed, found = set(of.config.get("managedResources") or ()), []
    for pod_set in of.workload.pod_sets:
        asked = {name: count for name, count in pod_set.requests(state.tree.limits).items() if name in managed}
        if not pod_set.count or not all(asked.values()) or (managed and pod_set.has_limit_alone):
            return None
        if asked or not managed:
            found.append(pod_set)
    return found


def to_standstill(state: State, requests: Sequence[Manifest], templates: Sequence[Manifest]) -> Iterator[Objection]:
    """Of a state in which Kueue has done all that it is going to."""
    for workload in state.holders:
        queue = state.queue_of(workload)
        if not workload.surely_holds or workload.is_evicted or not queue or not state.tree.is_surely_active(queue):
            continue
        for each in provisionings(state, workload, requests):
            wanted = pod_sets_of_interest(state, each)
            if wanted is not None and (objection := _to_check(state, each, wanted, templates)):
                yield objection


def _to_check(
    state: State, of: Provisioning, wanted: Sequence[PodSet], templates: Sequence[Manifest]
) -> Objection | None:
    newest = of.requests[-1] if of.requests else None
    if of.workload.is_admitted:
        if newest and is_true(newest, "CapacityRevoked") and of.check["state"] == "Ready":
            return Objection("[not-revoked] a Workload runs on though its capacity has been revoked", str(of))
        return None
    if of.check["state"] != "Pending":
        return None
    if not wanted:
        return Objection("[not-ready] a check stays pending though it has nothing to wait for", f"{of}: it needs none")
    if not newest:
        return Objection("[no-request] a Workload that has quota gets no ProvisioningRequest", str(of))
    facts = f"{of}: the request {newest['metadata']['name']}"
    if has_failed(newest):
        return Objection("[not-retried] a check stays pending after its request has failed", facts)
    if is_true(newest, "Provisioned") and not is_true(newest, "CapacityRevoked"):
        return Objection("[not-ready] a check stays pending though it has nothing to wait for", f"{facts} is met")
    if why := _why_wrong(state, of, wanted, newest, templates):
        return Objection("[wrong-request] a ProvisioningRequest is not for the Pods that have quota", f"{facts} {why}")
    return None


def _why_wrong(
    state: State, of: Provisioning, wanted: Sequence[PodSet], request: Manifest, templates: Sequence[Manifest]
) -> str | None:
    workload, asked = of.workload, spec_of(request)["podSets"]
    counts = [workload.assignments.get(each.name, {}).get("count", each.count) for each in wanted]
    given = [each["count"] for each in asked]
    if sum(given) != sum(counts) or (not of.config.get("podSetMergePolicy") and sorted(given) != sorted(counts)):
        return f"is for {given} Pods, and not {counts}"
    by_name = {each["metadata"]["name"]: each for each in templates}
    if missing := {each["podTemplateRef"]["name"] for each in asked} - by_name.keys():
        return f"names the PodTemplate {min(missing)}, which does not exist"
    pods = [spec_of(by_name[each["podTemplateRef"]["name"]]["template"]) for each in asked]
    for pod_set in wanted:
        flavors = sorted(workload.flavors_of(pod_set))
        unedited = [
            each for each in map(state.tree.flavors.get, flavors) if each and each["metadata"]["generation"] == 1
        ]
        labels = dict(item for each in unedited for item in spec_of(each).get("nodeLabels", {}).items())
        if not any(labels.items() <= (pod.get("nodeSelector") or {}).items() for pod in pods):
            merged = ", and has merged pod sets" if len(asked) < len(wanted) else ""
            return f"has no template that selects {' and '.join(flavors)}, as the pod set {pod_set.name} does{merged}"
    return None


def to_ready(state: State, of: Provisioning) -> Objection | None:
    """Of the version in which the check has become Ready. Its requests are those of this reservation."""
    wanted = pod_sets_of_interest(state, of)
    if not wanted:
        return None
    met = {each["metadata"]["name"]: each for each in of.requests if is_true(each, "Provisioned")}
    if not met:
        return Objection("[early] a check is Ready though no request of this reservation has been met", str(of))
    updates = {each["name"]: each for each in of.check.get("podSetUpdates") or []}
    for pod_set in wanted:
        update = updates.get(pod_set.name, {})
        names = [name for key, name in (update.get("annotations") or {}).items() if key.endswith(_CONSUMES)]
        request = next((met[name] for name in names if name in met), None)
        if not request or not _selector_from(request, of.config).items() <= update.get("nodeSelector", {}).items():
            facts = f"{of}: the pod set {pod_set.name} gets {update or 'nothing'}"
            if any(len(spec_of(each)["podSets"]) < len(wanted) for each in met.values()):
                facts += "; its request has merged pod sets"
            return Objection("[not-linked] a pod set is not sent to the capacity that was provisioned for it", facts)
    return None


def _selector_from(request: Manifest, config: Manifest) -> dict[str, str]:
    details = request["status"].get("provisioningClassDetails") or {}
    rules = (config.get("podSetUpdates") or {}).get("nodeSelector") or []
    keys = {each["key"]: each["valueFromProvisioningClassDetail"] for each in rules}
    return {label: details[key] for label, key in keys.items() if key in details}


def to_retry(of: Provisioning, least_failures: int, most_failures: int) -> Objection | None:
    """sources.PROVISIONING_RETRIES, of the version in which the check has become Retry or Rejected."""
    limit = (of.config.get("retryStrategy") or {}).get("backoffLimitCount", 3)
    is_revoked = any(is_true(each, "CapacityRevoked") for each in of.requests)
    if of.check["state"] == "Rejected" and not is_revoked and most_failures <= limit:
        facts = f"{of}, after {most_failures} failures under a backoffLimitCount of {limit}"
        return Objection("[gives-up] a Workload is rejected before its retries are used up", facts)
    if of.check["state"] == "Retry" and least_failures > limit:
        facts = f"{of}, after {least_failures} failures under a backoffLimitCount of {limit}"
        return Objection("[retries-on] a Workload is retried beyond its limit", facts)
    return None


def to_leftovers(state: State, requests: Sequence[Manifest]) -> Iterator[Objection]:
    """A failed request may stay, since it counts the attempts."""
    for request in (each for each in requests if not is_deleting(each)):
        owner = next(filter(None, map(state.workload, _owners(request))), None)
        if owner and (owner.holds_quota or (has_failed(request) and not owner.is_finished)):
            continue
        why = "has gone" if not owner else "is finished" if owner.is_finished else "has no quota"
        why += ", and has not been evicted" if owner and not owner.is_finished and not owner.is_evicted else ""
        facts = f"{request['metadata']['name']}: {owner or 'its Workload'} {why}"
        yield Objection("[request] a ProvisioningRequest outlasts its Workload's quota", facts)
