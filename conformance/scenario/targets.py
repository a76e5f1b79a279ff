"""The job and the queue that a script's operations act on."""

import itertools
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from conformance.caching import cached_property
from conformance.errors import NotRunnable
from conformance.kube.objects import Object, Pod
from conformance.scenario import settings
from conformance.scenario.job import Job
from conformance.scenario.operations import ANY, WAITS, NothingToActOn
from conformance.scenario.queues import AMPLE, Flavor, Queue, Quota
from conformance.scenario.scenario import Scenario
from conformance.scenario.tree_objects import TreeObjects
from conformance.scenario.workloads import BareWorkload

_FIRST_RIVALS_PRIORITY = 1000
# Kueue preempts for nobody who would not fit the racks, and no node holds the whole quota in one Pod.
_RIVAL_PODS = 10


class Targets:
    """It keeps what one operation leaves for the next."""

    job: Job
    """Set by the operation `submit`."""

    def __init__(self, scenario: Scenario, queue: Queue | None = None) -> None:
        self.scenario = scenario
        self._queue = queue
        self.flavors: list[Flavor] = []
        """The queue has quota of the first."""
        self.admits = False
        """The job has a queue, and nothing that the script has done keeps it from being admitted now."""
        self.priorities = itertools.count(_FIRST_RIVALS_PRIORITY)
        """A rival must outrank those that came before it."""
        self.is_held_back: Callable[[], bool] = lambda: False
        """Whether a fault may keep a controller from acting just now."""

    @cached_property
    def tree(self) -> TreeObjects:
        """What a queue script acts on, in place of a job and its queue."""
        return TreeObjects(self.scenario)

    @property
    def queue(self) -> Queue:
        if not self._queue:
            raise NotRunnable("the job has no queue")
        return self._queue

    def open_queue(self, held: bool = False, in_racks: bool = False, spare_flavor: bool = True) -> None:
        """It has room for every job. The spare flavor is one to change to, and to which a Pod may stray."""
        scenario = self.scenario
        for _ in range(2 if spare_flavor else 1):
            self.flavors.append(scenario.racks({"a": [100], "b": [100]}).flavor if in_racks else scenario.flavor())
        preemption = {"withinClusterQueue": "LowerPriority"}
        self._queue = scenario.queue(Quota(self.flavors[0]), held=held, preemption=preemption)
        self.admits = not held

    def reopen(self, quota: int = AMPLE, admits: bool = True) -> None:
        self.admits = admits
        self.queue.set_quotas(Quota(self.flavors[0], quota), release=True)

    def submit(self, choices: Mapping[str, Any]) -> Job:
        template = _preferring(self.flavors[1].node_labels) if len(self.flavors) > 1 else None
        draft = self.scenario.draft(queue=self._queue, template=template)
        settings.apply(self.scenario, choices, draft)
        return self.scenario.submit(draft)

    def add_rival(self) -> BareWorkload:
        """A Workload that needs the whole quota, and is more important than any before it."""
        priority, pods_each = next(self.priorities), AMPLE // _RIVAL_PODS
        return self.scenario.workload(self.queue, _RIVAL_PODS, size=pods_each, priority=priority)

    def edit(self, changes: Mapping[str, Any]) -> None:
        job = self.job
        job.edit(f"sets {settings.in_words(changes)} on {job.stored}", partial(settings.apply, self.scenario, changes))
        job.counts.update(self.scenario.adapter.counts(job.intent))

    def stops_called_for(self, changes: Mapping[str, Any]) -> int | None:
        """How many running Pods an edit of these settings may stop."""
        adapter = self.scenario.adapter
        known = settings.settings_of(adapter)
        disruptive = {name for name in changes if not known[name].harmless}
        if disruptive == {"size"} and not self._queue and not adapter.claims("rolling-update"):
            return max(0, adapter.count(self.job.intent, adapter.resizable) - int(changes["size"]))
        return ANY if disruptive else 0

    def running_pod(self, pod_set: str | None) -> Pod:
        return _some(self._running(pod_set))[-1]

    def deciding_pods(self, succeed: bool) -> list[Pod]:
        """Those whose end makes the job succeed, or fail."""
        adapter = self.scenario.adapter
        adapter.require("finishes")
        return _some(adapter.pods_to_end({name: self._running(name) for name in adapter.pod_sets}, succeed))

    def _running(self, pod_set: str | None) -> list[Pod]:
        self.scenario.require_scheduler()
        return [pod for pod in self.job.pods(pod_set) if pod.ready]

    def wait_until(self, state: str) -> None:
        getattr(self.job, WAITS[state])()

    def upgrade(self) -> None:
        self.scenario.upgrade()

    def await_eviction(self) -> None:
        """Every law holds of a job that Kueue has yet to evict, so a busy Kueue would pass for a settled one."""
        job, adapter, history = self.job, self.scenario.adapter, self.scenario.history

        def has_stopped(now: Object) -> bool:
            return now.uid == job.stored.uid and (adapter.is_suspended(now) or adapter.is_finished(now))

        if adapter.claims("scheduling-gate"):
            now = job.present()
            if job.workload.versions() and now and not adapter.is_finished(now):
                job.wait_stopped()  # even during a hold, since it also replaces plain Pods
        elif not self.is_held_back():
            history.ever("Kueue suspends the job", adapter.kind, has_stopped, history.last_action)


def _some(pods: list[Pod]) -> list[Pod]:
    if not pods:
        raise NothingToActOn("no such Pod runs")
    return pods


def _preferring(node_labels: Mapping[str, str]) -> dict[str, Any]:
    """Draws a Pod that has lost its selector to the wrong flavor, where chance might have put it on the right one."""
    expressions = [{"key": key, "operator": "In", "values": [value]} for key, value in node_labels.items()]
    preferred = [{"weight": 100, "preference": {"matchExpressions": expressions}}]
    return {"spec": {"affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": preferred}}}}
