"""A tree with its quotas, its usage and its Workloads, as text."""

from conformance import labels
from conformance.model import placement
from conformance.model.domains import is_schedulable
from conformance.model.state import State
from conformance.model.tree import Manifest, Node, labels_of, spec_of
from conformance.model.units import Slot, Usage, spelt, summed
from conformance.model.workload import Workload


def picture(state: State) -> list[str]:
    lines: list[str] = []
    drawn: set[Node] = set()
    nodes = [*state.tree.cohorts.values(), *state.tree.queues.values()]
    # What is left after the roots is in a cycle.
    for node in sorted(nodes, key=lambda node: node.parent is not None):
        if node not in drawn:
            lines += _subtree(state, node, drawn)
    strays = [each for each in state.workloads if not state.queue_of(each) and not each.is_finished]
    nodes_of_cluster = [_host(state, node) for node in state.tree.nodes.values()]
    return lines + [f"{each}: has no queue" for each in strays] + nodes_of_cluster


def _host(state: State, node: Manifest) -> str:
    name, hidden = node["metadata"]["name"], (labels.HOSTNAME, labels.TREE, labels.RUN, labels.TEST)
    facts = [f"{key}={value}" for key, value in labels_of(node).items() if key not in hidden]
    facts += [f"{amount} {resource}" for resource, amount in node["status"].get("allocatable", {}).items()]
    facts += [f"tainted {each['effect']}" for each in spec_of(node).get("taints", [])]
    facts += [] if is_schedulable(node) else ["not schedulable"]
    facts += [f"Pod {pod}" for pod, manifest in state.tree.pods.items() if manifest["spec"].get("nodeName") == name]
    return f"Node {name}: {', '.join(facts)}"


def _subtree(state: State, node: Node, drawn: set[Node]) -> list[str]:
    drawn.add(node)
    below = [_subtree(state, child, drawn) for child in node.children if child not in drawn]
    below += [[_workload(each)] for each in state.workloads if state.queue_of(each) is node and not each.is_finished]
    lines = [_node(state, node)]
    for branch in below:
        first, rest = ("└─ ", "   ") if branch is below[-1] else ("├─ ", "│  ")
        lines += [first + branch[0], *(rest + line for line in branch[1:])]
    return lines


def _node(state: State, node: Node) -> str:
    members = [node] if node.is_in_cycle else node.subtree()
    used = summed(state.most.usage.get(each, {}) for each in members)
    facts = [_quota(node, slot, used.get(slot, 0)) for slot in {**node.quotas, **used}]
    if node.is_in_cycle:
        facts.append("in a cycle")
    if node.kind == "ClusterQueue" and (why := state.tree.why_inactive(node)):
        facts.append(f"inactive, since {why}")
    return ": ".join(filter(None, [str(node), "; ".join(facts)]))


def _quota(node: Node, slot: Slot, used: int) -> str:
    quota = node.quota(slot)
    amounts = {
        "used": used,
        "nominal": quota.nominal,
        "may borrow": quota.borrowing_limit,
        "may lend": quota.lending_limit,
    }
    given = [f"{word} {spelt(slot.resource, count)}" for word, count in amounts.items() if count is not None]
    return f"{slot} {', '.join(given)}"


def _workload(workload: Workload) -> str:
    if workload.holds_quota:
        standing = (
            f"{'is evicted, and still ' if workload.is_evicted else ''}holds {_amounts(workload.usage) or 'nothing'}"
        )
        for pod_set in workload.pod_sets:
            if counts := workload.placement_of(pod_set):
                standing += f"; {pod_set.name} has {placement.spelt(counts)}"
    else:
        asked = summed(
            {Slot("", name): each * pod_set.count for name, each in pod_set.requests([]).items()}
            for pod_set in workload.pod_sets
        )
        wants = ", ".join(f"{spelt(slot.resource, count)} {slot.resource}" for slot, count in asked.items())
        standing = f"waits for {wants or 'nothing'}"
    return f"{workload}, priority {workload.priority}{'' if workload.is_active else ', inactive'}: {standing}"


def _amounts(usage: Usage) -> str:
    return ", ".join(f"{spelt(slot.resource, count)} {slot}" for slot, count in usage.items())
