"""The user's webhooks, and what their files hold of the stack's own components, which the shipped manifests tell."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import orjson

from conformance import labels
from conformance.check.configuration import OF_ITS_PROCESS
from conformance.check.request import Request
from conformance.check.selection import WEBHOOKS
from conformance.check.users_files import Given, UsersJob, of_kind
from conformance.errors import UsageError
from conformance.inputs.documents import parse_documents
from conformance.inputs.fieldpaths import get, leaves, maps_in, texts_under
from conformance.inputs.manifests import Manifest, group_of, identity
from conformance.kube.objects import Object
from conformance.programs.prepare import PreparedStack
from conformance.providers.shipped import validators_of
from conformance.stack.deployments import main_container

_MADE_FOR_A_JOB = ("*", "pods", "services", "configmaps", "secrets", "persistentvolumeclaims", "serviceaccounts")
# Flags that say how a program logs, listens and reaches its cluster, and nothing about a job.
_PROCESS_FLAG = re.compile(r"-+(v=|config\b|[\w-]*(log|zap|metrics|health|leader|lock|webhook|cert|port|qps|burst))")


def reconcile_with_stack(request: Request, prepared: PreparedStack) -> None:
    """Changes the request's objects so that they fit the installed components, or raises if they cannot."""
    shipped: dict[str, list[Manifest]] = {name: orjson.loads(prepared[name].manifests) for name in request.plan.parts}
    own_webhooks = set(validators_of(itertools.chain(*shipped.values())))
    for each in request.left_out:
        if each.manifest["kind"] in WEBHOOKS:
            for job in request.jobs:
                _refuse_webhooks(request, job, each, own_webhooks)
        elif each.manifest["kind"] == "Deployment":
            _refuse_other_flags(request, each, shipped)
        elif each.manifest["kind"] == "ConfigMap":
            _refuse_other_configuration(request, each, shipped)
    for component, manifests in shipped.items():
        by_identity = {identity(manifest): manifest for manifest in manifests}
        for each in request.applied:
            if ours := by_identity.get(identity(each.manifest)):
                _reconcile(request, each, ours, component, manifests)


def _reconcile(request: Request, given: Given, ours: Manifest, component: str, shipped: Sequence[Manifest]) -> None:
    theirs, kind = given.manifest, given.manifest["kind"]
    is_kueues_role = component == "kueue" and kind in ("ClusterRole", "Role")
    if kind == "CustomResourceDefinition" or (is_kueues_role and component in request.plan.older):
        request.objects.remove(theirs)
        request.supplied.append(f"{Object(theirs)}: that of the stack's {component}, in place of yours")
    elif kind in ("ClusterRoleBinding", "RoleBinding"):
        # The user's controller may run in another namespace than the stack's does.
        theirs["subjects"] = [*get(theirs, "subjects", []), *get(ours, "subjects", [])]
    elif is_kueues_role and any(get(each, "roleRef.name") == Object(ours).name for each in shipped):
        granted = set(_permissions(theirs))
        for needed in sorted(_permissions(ours)):
            if granted.isdisjoint(itertools.product(*((part, "*") for part in needed))):
                _, resource, verb = needed
                raise UsageError(
                    f"{given} does not let Kueue {request.plan.parts[component].version} {verb} {resource}; "
                    "name your release with --use kueue=VERSION, or take your installation of Kueue out"
                )


def _permissions(role: Manifest) -> Iterator[tuple[str, ...]]:
    for rule in get(role, "rules", []):
        yield from itertools.product(*(map(str, get(rule, key, [])) for key in ("apiGroups", "resources", "verbs")))


def _refuse_other_flags(request: Request, given: Given, shipped: Mapping[str, Sequence[Manifest]]) -> None:
    """Kueue's are not refused: its one flag that matters is read with its configuration."""
    name = Object(given.manifest).name
    for component, manifests in shipped.items():
        ours = of_kind("Deployment", manifests).get(name)
        if not ours or component == "kueue" or not get(given.manifest, "spec.template.spec.containers[0].name"):
            continue
        passed = [*_flags(ours), *itertools.chain(*request.plan.parts[component].args.values())]
        for flag in _flags(given.manifest):
            is_passed = flag in passed or any(each.startswith(f"{flag}=") for each in passed)
            if not is_passed and not _PROCESS_FLAG.match(flag):
                raise UsageError(
                    f"{given} passes {flag.partition('=')[0]}, which the stack's {component} would run without; "
                    "give it with --arg too, or take the Deployment out"
                )


def _refuse_other_configuration(request: Request, given: Given, shipped: Mapping[str, Sequence[Manifest]]) -> None:
    """Kueue's is applied. Another component's counts only with --config."""
    for component, manifests in shipped.items():
        ours = of_kind("ConfigMap", manifests).get(Object(given.manifest).name)
        if not ours or component == "kueue" or request.plan.parts[component].config:
            continue
        usual = _settings(ours, component)
        for path, value in _settings(given.manifest, given.source).items():
            if usual.get(path) != value:
                raise UsageError(
                    f"{given} sets {path}, which the stack's {component} would run without; "
                    f"give its configuration with --config {component}=FILE too, or take the ConfigMap out"
                )


def _settings(config_map: Manifest, source: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for text in Object(config_map).get("data", {}).values():
        for document in parse_documents(str(text), source, unique_keys=False):
            found |= leaves(document.data)
    return {path: value for path, value in found.items() if not path.startswith(OF_ITS_PROCESS)}


def _flags(deployment: Manifest) -> list[str]:
    container = main_container(deployment)
    words = map(str, [*get(container, "command", []), *get(container, "args", [])])
    return [word for word in words if word.startswith("-")]


def _refuse_webhooks(request: Request, job: UsersJob, given: Given, own: set[str]) -> None:
    """No server of the user's is ever called, so nothing can tell what it would answer."""
    hooks = [hook for hook in get(given.manifest, "webhooks", []) if get(hook, "name") not in own]
    namespace = Object(of_kind("Namespace", request.objects).get(job.namespace, {}))
    marks = namespace.labels | {"kubernetes.io/metadata.name": job.namespace}
    groups = {"*", "apps", "batch", labels.KUEUE}
    groups |= {api_version.rpartition("/")[0] for api_version in texts_under(job.with_companions, "apiVersion")}
    groups |= {group_of(manifest) for adapter in request.plan.adapters.values() for manifest in adapter.sample}
    for hook in hooks:
        if not _selects(get(hook, "namespaceSelector"), marks):
            continue
        for _, rule in maps_in(get(hook, "rules")):
            named = set(map(str, get(rule, "apiGroups", [])))
            resources = {str(resource).partition("/")[0] for resource in get(rule, "resources", [])}
            if named & (groups - {""}) or ("" in named and not resources.isdisjoint(_MADE_FOR_A_JOB)):
                raise UsageError(
                    f"{given} has the webhook {get(hook, 'name')}, which may refuse or change the job or its Pods, "
                    "and whose server does not run here; take it out to check without it"
                )


def _selects(selector: Mapping[str, Any] | None, marks: Mapping[str, str]) -> bool:
    if any(marks.get(key) != value for key, value in get(selector, "matchLabels", {}).items()):
        return False
    for term in get(selector, "matchExpressions", []):
        value, values = marks.get(get(term, "key")), get(term, "values", [])
        holds = {"In": value in values, "NotIn": value not in values}
        holds |= {"Exists": value is not None, "DoesNotExist": value is None}
        if not holds.get(get(term, "operator"), True):
            return False
    return True
