"""Playing a script against the real controllers."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from conformance.errors import NotRunnable
from conformance.explore import settings
from conformance.explore.script import ON_A_POD, Script, Step, format_settings
from conformance.judging.job_state import Expectation
from conformance.kube.client import ApiError
from conformance.kube.objects import WORKLOAD, Object
from conformance.scenario.pods import IMAGE, cpu
from conformance.scenario.queues import AMPLE, Queue, Quota
from conformance.scenario.refusals import is_denial
from conformance.scenario.scenario import Scenario

# After each of these the controllers are left to settle. It is the number of running Pods that they may stop.
Pauses = Iterator[int | None]
_ANY = None


class ScriptPlayer:
    """Carries out a script's steps in one scenario."""

    def __init__(self, scenario: Scenario, script: Script) -> None:
        self._scenario = scenario
        self._script = script
        self._queue: Queue | None = None
        self._open = script.queue == "open"
        self.played = 0
        """The steps begun so far."""
        self.missed: str | None = None
        """The first step that could not be taken, and why. An edit that is denied has been taken."""

    def play(self) -> Iterator[Expectation]:
        """Stops for each pause. It goes on after a step that finds no Pod, and ends at any other that it misses."""
        since = 0
        try:
            for may_stop in self._pauses():
                yield Expectation(since, may_stop, admissible=self._open)
                since = self._scenario.history.mark()
        except NotRunnable as error:
            self._miss(str(error))
        except ApiError as error:
            if not is_denial(error):
                raise
            self._miss(error.message)

    def _miss(self, why: str) -> None:
        step = f"step {self.played + 1} ({self._script.describe_steps()[self.played]})"
        self.missed = self.missed or f"{step} was not taken: {why}"

    def _pauses(self) -> Pauses:
        self._submit()
        yield 0
        for step in self._script.steps:
            self.played += 1
            yield from self._take(step)

    def _submit(self) -> None:
        scenario, template = self._scenario, {}
        if self._script.queue != "none":
            self._flavors = [scenario.flavor(), scenario.flavor()]
            preemption = {"withinClusterQueue": "LowerPriority"}
            self._queue = scenario.queue(Quota(self._flavors[0]), held=not self._open, preemption=preemption)
            template = _preferring(self._flavors[1].node_labels)
        draft = scenario.draft(queue=self._queue, template=template)
        settings.apply(scenario, self._script.start, draft)
        self.job = scenario.submit(draft)
        self.job.wait_acknowledged()

    def _take(self, step: Step) -> Pauses:
        if step.do == "edit":
            yield self._edit(step.set)
        elif step.do in (*ON_A_POD, "finish"):
            self._end_pods(step)
            yield _ANY
        elif step.role:
            self._scenario.restart(step.role)
            yield 0
        elif self._queue:
            yield from self._through_kueue(step, self._queue)

    def _edit(self, changes: Mapping[str, Any]) -> int | None:
        adapter, job_settings = self._scenario.adapter, settings.settings_of(self._scenario.adapter)
        before = adapter.count(self.job.intent, adapter.resizable)
        try:
            self.job.edit(
                f"sets {format_settings(changes)} on {self.job.stored}",
                partial(settings.apply, self._scenario, changes),
            )
        except ApiError as error:
            if not is_denial(error):
                raise
            self._scenario.history.note(f"is denied that edit: {error.message[:200]}", harmless=True)
            return 0
        disruptive = {name for name in changes if not job_settings[name].harmless}
        if disruptive == {"size"} and not self._queue:
            return max(0, before - changes["size"])
        return _ANY if disruptive else 0

    def _end_pods(self, step: Step) -> None:
        job, adapter = self.job, self._scenario.adapter
        self._scenario.require_scheduler()
        running = {name: [pod for pod in job.pods(name) if pod.ready] for name in adapter.pod_sets}
        pods = running[step.of][-1:] if step.of else adapter.pods_to_end(running, succeed=True)
        if not pods:
            self._miss("no such Pod runs")
        elif step.do == "evict-pod":
            job.evict_pod(pods[0])
        elif step.do == "delete-pod":
            self._scenario.delete(pods[0])
        else:
            job.set_pods("succeeded" if step.do == "finish" else "failed", pods)

    def _through_kueue(self, step: Step, queue: Queue) -> Pauses:
        if step.do in ("hold", "release"):
            self._open = step.do == "release"
            if self._open:
                queue.release()
            else:
                queue.hold()
            yield 0
        elif step.do == "delete-workload":
            for workload in self.job.workload.all():
                self._scenario.delete(workload)
            self._await_eviction()
            yield _ANY
        elif step.do == "preempt":
            yield from self._preempt(queue)
        else:
            self._open = False
            queue.drain()
            self._await_eviction()
            yield _ANY
            if step.do == "change-flavor":
                self._flavors.reverse()
                self._open = True
                queue.set_quotas(Quota(self._flavors[0]), release=True)
                yield _ANY

    def _await_eviction(self) -> None:
        """Every law holds of a job that Kueue has yet to evict, so a busy Kueue would pass for a settled one."""
        adapter, since = self._scenario.adapter, self._scenario.history.last_action

        def has_stopped(job: Object) -> bool:
            return adapter.is_suspended(job) or adapter.is_finished(job)

        self._scenario.history.ever("Kueue suspends the job", adapter.kind, has_stopped, since)

    def _preempt(self, queue: Queue) -> Pauses:
        """By a more important Workload that needs the whole quota, and is then deleted."""
        scenario, was_open = self._scenario, self._open
        container = {"name": "main", "image": IMAGE, "resources": {"requests": {"cpu": cpu(AMPLE)}}}
        pod_set = {"name": "main", "count": 1, "template": {"spec": {"containers": [container]}}}
        spec = {"queueName": queue.name, "priority": 1000, "podSets": [pod_set]}
        rival, self._open = scenario.create(WORKLOAD.new(scenario.name("rival"), spec=spec)), False
        if was_open:
            self._await_eviction()
        yield _ANY
        scenario.delete(rival)
        self._open = was_open
        yield _ANY


def _preferring(node_labels: Mapping[str, str]) -> dict[str, Any]:
    """Draws a Pod that has lost its selector to the wrong flavor, where chance might have put it on the right one."""
    expressions = [{"key": key, "operator": "In", "values": [value]} for key, value in node_labels.items()]
    preferred = [{"weight": 100, "preference": {"matchExpressions": expressions}}]
    return {"spec": {"affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": preferred}}}}
