"""Which job an object descends from."""

from conformance.kube.objects import Kind, Object
from conformance.scenario.workspace import Workspace


class Lineage:
    """Follows controller references, in the history where it has their kind and else in the cluster."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._roots: dict[str, str | None] = {}

    def adopt(self, item: Object, job: Object) -> None:
        """For a job itself, and for a plain Pod, which nothing controls."""
        self._roots[item.uid] = job.uid

    def root_of(self, item: Object) -> str | None:
        """The UID of its job. None if it has none, or an object in between is gone."""
        if item.uid not in self._roots:
            self._roots[item.uid] = self._root_of_controller(item)
        return self._roots[item.uid]

    def _root_of_controller(self, item: Object) -> str | None:
        reference = next((each for each in item.get("metadata.ownerReferences", []) if each.get("controller")), None)
        if not reference or reference["uid"] in self._roots:
            return self._roots.get(item.controller_uid or "")
        kind, workspace = Kind.of(reference), self._workspace
        seen = (
            change.object for change in (workspace.history.changes(kind) if kind in workspace.history.kinds else ())
        )
        controller = next((each for each in seen if each.uid == reference["uid"]), None)
        controller = controller or workspace.client.get(kind, reference["name"], workspace.namespace)
        return self.root_of(controller) if controller else None
