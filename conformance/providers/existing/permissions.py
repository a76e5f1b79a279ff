"""All that a run asks of the API server, checked before it creates anything."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from conformance.errors import HarnessError
from conformance.kube import objects
from conformance.kube.client import Client
from conformance.kube.objects import Kind
from conformance.kube.removal import CLUSTER_SCOPED
from conformance.stack.plan import Plan

_READ = ("get", "list", "watch")
_WRITE = (*_READ, "create", "update", "patch", "delete")
_REVIEW = Kind("authorization.k8s.io/v1", "SelfSubjectAccessReview")
# Only tests that need nodes or a cluster of their own make these, but the clean-up looks for them.
_NEVER_MADE = (objects.NODE, objects.TOPOLOGY, objects.MULTIKUEUE_CLUSTER, objects.MULTIKUEUE_CONFIG)


def kinds_made(plan: Plan, client: Client) -> list[Kind]:
    """The kinds of which a run may create objects."""
    kinds = [objects.NAMESPACE, *(kind for kind in CLUSTER_SCOPED if kind not in _NEVER_MADE)]
    kinds += [objects.LOCAL_QUEUE, objects.WORKLOAD, objects.BATCH_JOB, objects.POD]
    kinds += [Kind.of(manifest) for adapter in plan.adapters.values() for manifest in adapter.sample]
    kinds += [Kind(gang.pod_group_api, "PodGroup") for gang in plan.gang_schedulers.values()]
    return [kind for kind in dict.fromkeys(kinds) if client.serves(kind)]


def _needed(plan: Plan, client: Client) -> Iterator[tuple[Kind, str, tuple[str, ...]]]:
    yield from ((kind, "", _WRITE) for kind in kinds_made(plan, client))
    children = [Kind(child.api_version, child.kind) for adapter in plan.adapters.values() for child in adapter.children]
    watched = (objects.SERVICE, objects.CONFIG_MAP, objects.SECRET, objects.EVENT, *children)
    yield from ((kind, "", _READ) for kind in watched)
    yield from ((kind, "", ("list",)) for kind in (*_NEVER_MADE, objects.DEPLOYMENT) if client.serves(kind))
    yield from ((kind, "", ("get",)) for kind in (objects.NODE, objects.SERVICE_ACCOUNT))
    yield from ((kind, "status", ("patch", "update")) for kind in (objects.WORKLOAD, objects.ADMISSION_CHECK))
    yield objects.POD, "status", ("patch",)
    yield objects.POD, "log", ("get",)
    if plan.stack.pull_secrets:
        yield objects.SECRET, "", ("create",)


def check_permissions(plan: Plan, client: Client) -> None:
    """In every namespace, because those of the tests do not exist yet."""
    questions = [
        {"group": kind.api_version.rpartition("/")[0], "resource": client.path(kind).rpartition("/")[2]}
        | {"subresource": subresource, "verb": verb}
        for kind, subresource, verbs in _needed(plan, client)
        for verb in verbs
    ]

    def allowed(question: dict[str, str]) -> bool:
        return bool(client.create(_REVIEW.new("", spec={"resourceAttributes": question})).get("status.allowed"))

    missing: dict[str, list[str]] = defaultdict(list)
    with ThreadPoolExecutor(4) as pool:
        for question, answer in zip(questions, pool.map(allowed, questions), strict=True):
            if not answer:
                resource = "{resource}.{group}".format(**question).rstrip(".")
                if question["subresource"]:
                    resource += f"/{question['subresource']}"
                missing[resource].append(question["verb"])
    if missing:
        lines = "".join(f"\n  {name}: {', '.join(dict.fromkeys(verbs))}" for name, verbs in missing.items())
        raise HarnessError(f"nothing was created, because these cluster-wide permissions are missing:{lines}")
