"""What is wrong with a set-up, as far as Kueue's statuses and the references between its objects tell."""

import difflib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from conformance.check.cluster.queues import Queues
from conformance.errors import suggest
from conformance.kube.objects import Object
from conformance.model.tree import Node, condition_of, is_stopped, is_true, selects, spec_of

# Two names of Cohorts that are at least this alike are taken for one name and a slip of the pen.
_ALIKE = 0.85


class Subject(NamedTuple):
    kind: str
    name: str
    namespace: str | None = None


@dataclass
class Remarks:
    faults: list[str] = field(default_factory=list)
    """Each fails the check."""
    warnings: list[str] = field(default_factory=list)
    """Each may be intended."""
    only_lends: bool = False
    """Of a ClusterQueue that takes no namespace, and that no LocalQueue leads to."""


AllRemarks = defaultdict[Subject, Remarks]


def remarks_on(queues: Queues, inactive_checks: Mapping[str, str], has_nodes: bool) -> AllRemarks:
    """`has_nodes` says that the user has given theirs."""
    remarks: AllRemarks = defaultdict(Remarks)
    tree = queues.tree
    users = defaultdict(list)
    for queue in tree.queues.values():
        _on_cluster_queue(queues, queue, inactive_checks, remarks[Subject(queue.kind, queue.name)])
        for flavor in queue.flavors:
            users[flavor].append(queue)
    for each in queues.local_queues:
        _on_local_queue(queues, each, remarks[Subject("LocalQueue", each.name, each.namespace)])
    for cohort in tree.cohorts.values():
        _on_cohort(queues, cohort, remarks[Subject(cohort.kind, cohort.name)])
    for flavor in tree.flavors:
        _on_flavor(queues, flavor, users[flavor], has_nodes, remarks[Subject("ResourceFlavor", flavor)])
    for name, check in tree.checks.items():
        if not is_true(check, "Active"):
            why = inactive_checks.get(name) or f"Kueue says: {condition_of(check, 'Active').get('message', 'nothing')}"
            remarks[Subject("AdmissionCheck", name)].faults.append(f"it is not active: {why}")
    return remarks


def _missing(kind: str, name: str, given: Collection[str]) -> str:
    return f"its {kind} {name!r} does not exist; {suggest(name, given, 'give it with --apply')}"


def _on_cluster_queue(queues: Queues, queue: Node, inactive_checks: Mapping[str, str], remarks: Remarks) -> None:
    tree, faults = queues.tree, remarks.faults
    local_queues = queues.local_queues_of[queue.name]
    if not is_true(queue.manifest, "Active"):
        faults.append(f"it can admit nothing. Kueue says: {condition_of(queue.manifest, 'Active').get('message')}")
    faults += [_missing("ResourceFlavor", name, tree.flavors) for name in queue.flavors if name not in tree.flavors]
    for rule in queue.check_rules:
        name = rule["name"]
        if name not in tree.checks:
            faults.append(_missing("AdmissionCheck", name, tree.checks))
        elif name in inactive_checks:
            faults.append(f"AdmissionCheck {name}: {inactive_checks[name]}")
        for flavor in (each for each in rule.get("onFlavors") or [] if each not in queue.flavors):
            faults.append(
                f"its check {name} is for {flavor!r}, which it does not list; {suggest(flavor, queue.flavors)}"
            )
    if queue.is_in_cycle:
        faults.append(f"it can admit nothing, since its Cohorts form a cycle: {_cycle_above(queue)}")
    if queue.spec.get("namespaceSelector") is None:
        closed = "it can admit nothing: it has no namespaceSelector, and so takes no namespace. `{}` takes all"
        remarks.only_lends = bool(queue.parent) and not local_queues
        (remarks.warnings if remarks.only_lends else faults).append(closed)
    elif not local_queues:
        remarks.warnings.append("no LocalQueue of your files leads to it")
    elif not faults and not any(map(queues.is_open, local_queues)):
        faults.append(
            "it can admit nothing: each of its LocalQueues is stopped, or in a namespace that it does not take"
        )


def _cycle_above(node: Node) -> str:
    path = node.path()
    assert path[-1].parent
    cycle = path[path.index(path[-1].parent) :]
    return " -> ".join(each.name for each in [*cycle, cycle[0]])


def _on_local_queue(queues: Queues, local_queue: Object, remarks: Remarks) -> None:
    """Only what is not its ClusterQueue's fault."""
    name, namespace = str(local_queue.get("spec.clusterQueue", "")), str(local_queue.namespace)
    queue = queues.tree.queues.get(name)
    if not queue or is_stopped(local_queue.data):
        remarks.faults.append(f"it can admit nothing. Kueue says: {local_queue.condition('Active').get('message')}")
    if not queue:
        remarks.faults.append(_missing("ClusterQueue", name, queues.tree.queues))
    elif "namespaceSelector" in queue.spec and not queues.seen_from(namespace).selects_namespace(queue):
        remarks.faults.append(f"it can admit nothing: the namespaceSelector of {queue} does not take {namespace}")
    managed = queues.kueue_config.get("managedJobsNamespaceSelector")
    if managed and not selects(managed, queues.namespaces[namespace].labels):
        remarks.warnings.append(f"Kueue's managedJobsNamespaceSelector leaves out {namespace}")


def _on_cohort(queues: Queues, cohort: Node, remarks: Remarks) -> None:
    tree = queues.tree
    if cohort.is_in_cycle:
        remarks.faults.append(f"it is in or below a cycle: {_cycle_above(cohort)}")
        return
    listed = {flavor for each in cohort.subtree() if each.kind == "ClusterQueue" for flavor in each.flavors}
    for name in cohort.flavors:
        if name not in tree.flavors:
            remarks.faults.append(_missing("ResourceFlavor", name, tree.flavors))
        elif name not in listed and not cohort.parent:
            remarks.warnings.append(f"no job can get its quota of {name}, since none of its ClusterQueues lists that")
    is_only_named = "uid" not in cohort.manifest["metadata"] and len(cohort.children) == 1
    if is_only_named and (close := _alike(cohort.name, tree.cohorts)):
        only = f"only {cohort.children[0]} names it, and it is no object of your files"
        remarks.warnings.append(f"{only}; did you mean {close!r}?")


def _alike(name: str, names: Iterable[str]) -> str | None:
    """Names that differ only in a number are of a series."""
    stem = name.rstrip("0123456789")
    others = [each for each in names if each.rstrip("0123456789") != stem]
    return next(iter(difflib.get_close_matches(name, others, n=1, cutoff=_ALIKE)), None)


def _on_flavor(queues: Queues, flavor: str, users: Collection[Node], has_nodes: bool, remarks: Remarks) -> None:
    tree = queues.tree
    spec = spec_of(tree.flavors[flavor])
    if (topology := spec.get("topologyName")) and topology not in tree.topologies:
        remarks.faults.append(_missing("Topology", topology, tree.topologies))
    if not users:
        remarks.warnings.append("no job can get it, since no ClusterQueue lists it")
    if not has_nodes or queues.usable_nodes_of(flavor):
        return
    marks = [f"{key}={value}" for key, value in (spec.get("nodeLabels") or {}).items()] + tree.levels_of(flavor)
    lacking = f"none of your Nodes has its labels: {', '.join(marks)}"
    if nodes := queues.nodes_of(flavor):
        lacking = f"each of its {len(nodes)} Nodes is cordoned or not ready"
    if all(queues.is_provisioned(queue, flavor) for queue in users):
        remarks.warnings.append(lacking + ("; an autoscaler is asked for them" if users else ""))
    else:
        remarks.faults.append(lacking)
