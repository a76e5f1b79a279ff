"""The worker clusters of a queue script."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from conformance import labels
from conformance.history.record import Operation
from conformance.kube import objects
from conformance.kube.objects import MULTIKUEUE_CLUSTER, MULTIKUEUE_CONFIG, WORKLOAD, Object
from conformance.model.dispatch import Worker
from conformance.scenario import cleanup
from conformance.scenario.job import Job
from conformance.scenario.multikueue import WorkerCluster
from conformance.scenario.operations import NothingToActOn
from conformance.scenario.short_form import WORKERS, Fields

if TYPE_CHECKING:
    from conformance.scenario.scenario import Scenario

USUAL: Fields = {"reachable": True, "listed": True, "admits": True}
"""The fields of a `Worker`, with their defaults."""


class Fleet:
    """Each worker has one queue with room for every job. One MultiKueueConfig lists those that are `listed`."""

    def __init__(self, manager: "Scenario", prefix: str) -> None:
        self._manager = manager
        self._prefix = prefix
        self._workers: dict[str, WorkerCluster] = {}
        self._fields: dict[str, Fields] = {}
        self._config: Object | None = None
        self._mirrored: set[tuple[str, str, str]] = set()
        manager.watch(MULTIKUEUE_CLUSTER)

    def add(self, name: str, fields: Fields) -> None:
        scenario = self._manager.workers[len(self._workers)]
        scenario.history.also_busy.append(self._manager.history)
        self._workers[name] = WorkerCluster(self._manager, scenario, self._prefix + name)
        self._fields[name] = dict.fromkeys(USUAL, True) | {"listed": False}
        self.change(name, USUAL | fields)

    def change(self, name: str, changes: Mapping[str, Any]) -> None:
        worker, old = self._workers[name], self._fields[name]
        new = old | {key: USUAL[key] if value is None else bool(value) for key, value in changes.items()}
        if new["listed"] != old["listed"]:
            self._list([each for each, fields in (self._fields | {name: new}).items() if fields["listed"]])
        if new["admits"] != old["admits"]:
            self._manager.history.note(f"{'releases' if new['admits'] else 'drains'} the queue of {worker.name}")
            worker.queue.release() if new["admits"] else worker.queue.drain()
        if new["reachable"] != old["reachable"]:
            worker.reconnect() if new["reachable"] else worker.cut()
        self._fields[name] = new

    def _list(self, names: list[str]) -> None:
        if not names:
            raise NothingToActOn("a MultiKueueConfig needs a worker")
        spec = {"clusters": [self._prefix + name for name in names]}
        if self._config:
            self._manager.workspace.patch(f"lists the workers {', '.join(names)}", self._config, {"spec": spec})
        else:
            self._config = self._manager.create(MULTIKUEUE_CONFIG.new(self._prefix + WORKERS, spec=spec))

    def mirror(self, job: Mapping[str, Any]) -> None:
        """Gives each worker the LocalQueue and the priority class that the job names."""
        queue, priority = (Object(dict(job)).labels.get(key) for key in (labels.QUEUE_NAME, labels.PRIORITY_CLASS))
        classes = (each for each in self._manager.workspace.created if each.kind == objects.WORKLOAD_PRIORITY_CLASS)
        value = next((each.get("value") for each in classes if each.name == priority), None)
        for worker in self._workers.values():
            wanted = (
                [objects.LOCAL_QUEUE.new(queue, spec={"clusterQueue": worker.queue.cluster_queue.name})]
                if queue
                else []
            )
            wanted += [objects.WORKLOAD_PRIORITY_CLASS.new(priority, value=value)] if priority else []
            for manifest in wanted:
                if (key := (worker.name, manifest["kind"], manifest["metadata"]["name"])) not in self._mirrored:
                    self._mirrored.add(key)
                    worker.scenario.workspace.create(manifest)

    def running_copy_of(self, job: Job) -> Job | None:
        for worker in self._workers.values():
            history, kind = worker.scenario.history, worker.scenario.adapter.kind
            if any(each.name == job.name for each in history.current(kind)):
                copy = worker.remote(job)
                if copy.pods():
                    self._manager.workspace.record(Operation(do="note"), f"turns to the copy on {worker.name}")
                    return copy
        return None

    def states(self) -> list[Worker]:
        active = {each.name for each in self._manager.history.current(MULTIKUEUE_CLUSTER) if each.has("Active")}
        found = []
        for name, worker in self._workers.items():
            history, fields = worker.scenario.history, self._fields[name]
            jobs = history.current(worker.scenario.adapter.kind)
            state = Worker(
                worker.name,
                is_reachable=fields["reachable"],
                is_active=worker.name in active,
                is_listed=fields["listed"],
                admits=fields["admits"],
                workloads=tuple(each.data for each in history.current(WORKLOAD)),
                jobs=tuple(each.name for each in jobs if not each.deleting),
            )
            found.append(state)
        return found

    def discard(self) -> None:
        """Deletes what is left on the workers, and waits for nothing."""
        for worker in (each.scenario for each in self._workers.values()):
            cleanup.delete_jobs(worker.workspace.client, f"{labels.TEST}={worker.id}", [worker.adapter.kind])
            cleanup.remove_cluster_wide(worker, keep_namespace=True)

    def close(self) -> None:
        for worker in self._workers.values():
            worker.close()
