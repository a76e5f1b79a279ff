"""What an edit has done to each ClusterQueue and Cohort of a tree, in words."""

from collections.abc import Iterator

from conformance.model.tree import Node, Tree, is_deleting


def between(before: Tree, after: Tree) -> Iterator[tuple[Node, str]]:
    """A change to a member is also one to each Cohort that was above it, or is now."""
    old = {(node.kind, node.name): node for node in (*before.queues.values(), *before.cohorts.values())}
    new = {(node.kind, node.name): node for node in (*after.queues.values(), *after.cohorts.values())}
    for key, node in new.items():
        if node.is_in_cycle:
            yield node, "it has been in a cycle"
        if not _is_stored(node) and len(node.children) == 1:
            yield node, "it has been implicit with a single member"
        if is_deleting(node.manifest):
            yield from ((each, f"a {node.kind} in it is being deleted") for each in node.path()[1:])
        if key not in old:
            continue
        if _parent(old[key]) != _parent(node):
            yield node, "it has changed its parent"
            above = {each.name for each in old[key].path()[1:]}
            yield from ((each, f"a {node.kind} has joined it") for each in node.path()[1:] if each.name not in above)
    for key, node in old.items():
        now = new.get(key)
        if _is_stored(node) and not (now and _is_stored(now)):
            yield node, "it has been deleted"
            yield from ((each, f"a {node.kind} in it has been deleted") for each in node.path()[1:])
            if any(quota.lending_limit is not None for quota in node.quotas.values()):
                yield from ((each, f"it has lost a {node.kind} with a lending limit") for each in node.path()[1:])
        elif now and _parent(now) != _parent(node):
            above = {each.name for each in now.path()[1:]}
            yield from ((each, f"a {node.kind} has left it") for each in node.path()[1:] if each.name not in above)
        if now and node.quotas.keys() - now.quotas.keys():
            yield from ((each, "a flavor or a resource has been taken out of it") for each in node.path())


def with_other_quotas(before: Tree, after: Tree) -> Iterator[Node]:
    """Each node in whose tree a quota has changed or moved."""
    for old, new in ((before.queues, after.queues), (before.cohorts, after.cohorts)):
        for name in old.keys() & new.keys():
            if _quotas_of_tree(old[name]) != _quotas_of_tree(new[name]):
                yield new[name]


def _quotas_of_tree(node: Node) -> object:
    """With their places in it."""
    members = [] if node.is_in_cycle else node.root.subtree()
    return {(each.kind, each.name): (_parent(each), each.quotas) for each in members}


def _parent(node: Node) -> str | None:
    return node.parent.name if node.parent else None


def _is_stored(node: Node) -> bool:
    """And not a Cohort that is only referred to."""
    return "uid" in node.manifest["metadata"]
