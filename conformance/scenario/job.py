"""What a test can do to a job, and what it can wait for and assert."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, cast

import jmespath

from conformance import labels
from conformance.errors import Violation
from conformance.history.assertions import called, holds
from conformance.kube.objects import BATCH_JOB, EVENT, POD, WORKLOAD, Kind, Object, Pod, time_text
from conformance.scenario import workloads
from conformance.scenario.adapter import Adapter, Draft, Gang
from conformance.scenario.job_view import JobView
from conformance.scenario.pods import PodState
from conformance.scenario.queues import Flavor
from conformance.scenario.track import Track
from conformance.scenario.workloads import Obstacle
from conformance.scenario.workspace import DeletionPolicy, Workspace

_SUSPENDED = "status.conditions[?type == 'Suspended' && status == 'True']"
# The Job controller has acted on the Job as it now is. It makes Pods before it writes that status.
_CAUGHT_UP = f"(spec.suspend && {_SUSPENDED}) || (!(spec.suspend) && status.startTime && !({_SUSPENDED}))"
_PRIORITY_LABEL = f'metadata.labels."{labels.PRIORITY_CLASS}"'
# A back-off doubles with each refusal, so it lasts about as long as the refusals have. Some controllers also double it
# with each change that they see. This allows for four of those between two attempts.
_BACK_OFF_PER_PINNED_SECOND, _LONGEST_BACK_OFF = 32, 120
_HARMLESS_OPTIONS = ("cleanPodPolicy", "minAvailable", "scheduleTimeoutSeconds")


def _exists(pod: Pod) -> bool:
    return True


class Job(JobView):
    """A job that a test has submitted, of any kind.

    An action returns once the history has its write. A `wait_` or `assert_` method raises a Violation if the subjects
    do not do their part in time.
    """

    def __init__(self, workspace: Workspace, adapter: Adapter, draft: Draft, stored: Object, gang: Gang) -> None:
        super().__init__(workspace.history, adapter, draft, stored, gang)
        self._workspace = workspace
        self._pinned_at: float | None = None

    def child(self, kind: Kind) -> Track:
        """Follows what the job controls of that kind. To assert "never" of it, `watch` the kind before submitting."""
        self._workspace.recorder.watch(kind, late=True)
        return Track(self._history, kind, self._controls, f"its {kind.kind}")

    # Actions

    def refresh(self) -> Object:
        """The job as it is now. What the record shows of other kinds says nothing of how fresh `now` is."""
        self._workspace.recorder.catch_up_with(self._adapter.kind)
        return self.now

    def edit(self, action: str, change: Callable[[Draft], object], may_stop: int | None = None) -> Object:
        """`may_stop` is how many running Pods the edit calls for stopping, if not any number."""
        written = self._workspace.update(
            action, self.stored, lambda data: change(Draft(data, self._companions)), may_stop=may_stop
        )
        change(self.intent)
        self.skip_to(written)
        return written

    def set(self, fields: Mapping[str, Any]) -> Object:
        """Sets the value at each field path, in one write."""
        action = f"sets {', '.join(f'{path} to {value}' for path, value in fields.items())} on {self.stored}"
        options = cast(dict[str, str], self._adapter.file.options)
        harmless = {_PRIORITY_LABEL, *(path for option, path in options.items() if option in _HARMLESS_OPTIONS)}
        return self.edit(action, lambda draft: draft.put_all(fields), 0 if fields.keys() <= harmless else None)

    def set_option(self, option: str, value: Any) -> Object:
        """Sets one of the adapter's `options`, such as `cleanPodPolicy`."""
        return self.set({cast(dict[str, str], self._adapter.file.options)[option]: value})

    def label(self, key: str, value: str | None) -> Object:
        """None removes the label."""
        return self.set({f'metadata.labels."{key}"': value})

    def suspend(self) -> Object:
        """As its user would. It does not wait."""
        return self.edit(f"suspends {self.stored}", lambda draft: self._adapter.set_suspend(draft, True))

    def resume(self) -> Object:
        """As its user would. It does not wait."""
        may_stop = None if self.workload.versions() else 0  # Kueue suspends a job that it has not admitted again
        return self.edit(f"resumes {self.stored}", lambda draft: self._adapter.set_suspend(draft, False), may_stop)

    def resize(self, size: int) -> Object:
        """Sets the number of Pods in its resizable pod set. It does not wait."""
        in_place = self._adapter.resizes_in_place and not self.workload.versions()  # Kueue stops a job for the edit
        self._adapter.require("resizable")
        surplus = max(0, self.counts[self._adapter.resizable] - size) if in_place else None
        action = f"resizes {self.stored} to {size}"
        written = self.edit(action, lambda draft: self._adapter.resize(draft, size), surplus)
        self.counts.update(self._adapter.counts(self.intent))
        return written

    def scale(self, replicas: int) -> Object:
        """Changes the number of Pods or groups that each get a Workload."""
        self._adapter.require("replicas")
        path = self._adapter.file.replicas or ""
        written = self.edit(f"scales {self.stored} to {replicas}", lambda draft: draft.put(path, replicas))
        self.counts.update(self._adapter.counts(self.intent))
        return written

    def delete(self, policy: DeletionPolicy = "Background") -> None:
        """The policy is `Background`, `Foreground` or `Orphan`. It does not wait."""
        self._workspace.delete(self.stored, policy)

    def end(self, succeed: bool = True) -> None:
        """Has it give up its quota: it finishes, or is deleted if its kind never does."""
        __tracebackhide__ = True
        if self._adapter.claims("finishes"):
            self.finish(succeed)
        else:
            self.delete()

    def set_pods(self, state: PodState, pods: Iterable[Pod] | None = None) -> None:
        """By default, all the job's Pods that exist now."""
        self._gang.require_scheduler()
        for pod in self.pods() if pods is None else pods:
            patch = {"metadata": {"annotations": {labels.POD_STATE: state}}}
            do = {"succeeded": "finish", "failed": "fail-pod"}.get(state, "edit")
            self._workspace.patch(f"makes {pod} {state}", pod, patch, harmless=do == "edit", do=do)

    def evict_pod(self, pod: Pod) -> None:
        """As a kubelet does when its node runs short of something. Declare SIMULATED_NODES: a real one undoes it."""
        status = {"phase": "Failed", "reason": "Evicted", "message": "evicted by the test"}
        self._workspace.patch(f"evicts {pod}", pod, {"status": status}, "status", do="evict-pod")

    def slow_pods(self, seconds: float, pods: Iterable[Pod] | None = None) -> None:
        """Once deleted, these Pods run on for so long. By default, all that exist now. Declare SIMULATED_NODES."""
        patch = {"metadata": {"annotations": {labels.TERMINATES_IN: f"{seconds:g}s"}}}
        for pod in self.pods() if pods is None else pods:
            self._workspace.patch(f"makes {pod} slow to terminate", pod, patch, do="slow-pod")

    def delete_pod(self, pod: Pod) -> None:
        """As its user would. It does not wait."""
        self._workspace.delete(pod)

    def replace_pods(self) -> None:
        """Makes a Pod for each that has failed or was deleted, if the kind has no controller that does."""

    def pin_pods(self, pinned: bool = True) -> None:
        """While a Pod is pinned, the API server refuses to delete it.

        A controller backs off from each refusal. Once the Pods are unpinned, waits allow for that.
        """
        if pinned:
            self._pinned_at = self._history.age()
        elif self._pinned_at is not None:
            refused_for = self._history.age() - self._pinned_at
            self._history.allow_back_off(min(refused_for * _BACK_OFF_PER_PINNED_SECOND, _LONGEST_BACK_OFF))
        for pod in (pod for pod in self.pods() if pinned or labels.PINNED in pod.labels):
            patch = {"metadata": {"labels": {labels.PINNED: "true" if pinned else None}}}
            self._workspace.patch(f"{'pins' if pinned else 'unpins'} {pod}", pod, patch, harmless=True)

    def hasten(self, condition: str, seconds: float) -> None:
        """Makes a condition of the Workload `seconds` older, to bring near a timeout that counts from it."""

        def change(data: dict[str, Any]) -> None:
            found = Object(data).condition(condition)
            then = datetime.fromisoformat(found["lastTransitionTime"]) - timedelta(seconds=seconds)
            found["lastTransitionTime"] = time_text(then)

        action = f"moves the Workload's {condition} condition {seconds:g} s into the past"
        self._workspace.update(action, self.workload.now, change, "status")

    def set_active(self, active: bool) -> None:
        """Activates or deactivates its Workload."""
        action = f"{'activates' if active else 'deactivates'} {self.workload.now}"
        self._workspace.patch(action, self.workload.now, {"spec": {"active": active}}, harmless=active)

    # Waits and assertions

    def _eventually(
        self, step: str, probe: Callable[[], Any], about: Kind | None = None, extra_seconds: float = 0
    ) -> Any:
        __tracebackhide__ = True
        return self._history.eventually(step, probe, self.describe_all, extra_seconds, about=about)

    def wait_reports(self, state: str) -> Object:
        """`state` is suspended, running, succeeded or failed."""
        __tracebackhide__ = True
        step = f"[status.{state}] the job's status says {state}"
        extra_seconds = self._adapter.file.finish.fail_seconds if state == "failed" else 0
        return self.wait_until(step, lambda job: self._adapter.reports(job, state), extra_seconds)

    def wait_acknowledged(self) -> None:
        """Until its controller has shown in some way that it has seen the job."""
        __tracebackhide__ = True
        states = ("suspended", "running", "succeeded", "failed")

        def acted() -> bool:
            adapter, versions = self._adapter, self.versions()
            reported = any(adapter.reports(job, state) for job in versions for state in states)
            reported = reported or any(map(adapter.active, versions))
            has_gang = adapter.claims("makes-pod-group") and self.pod_group.versions()
            is_silent = not adapter.file.status.suspended and any(map(adapter.is_suspended, versions))
            return bool(reported or has_gang or is_silent or self.pod_changes())

        self._eventually("[status.acknowledged] the job's controller acts on it", acted)

    def was_held_from_the_start(self) -> bool:
        """Whether the API server stored it, or its first Pod, in the state that keeps it from running."""
        return self._adapter.is_suspended(self.stored)

    def wait_reconciled(self) -> Object:
        """Until the job's controller, and that of everything between it and its Pods, has acted on a suspend."""
        __tracebackhide__ = True
        adapter = self._adapter
        job = self.wait_until(
            "[job.suspended] the job is suspended, and its status says so",
            lambda job: (
                adapter.is_suspended(job) and (not adapter.file.status.suspended or adapter.reports(job, "suspended"))
            ),
        )
        for child in adapter.file.children:
            self._wait_children(Kind(child.api_version, child.kind), child.suspended or "`true`")
        self._wait_children(BATCH_JOB, _SUSPENDED)
        return job

    def _wait_children(self, kind: Kind, acknowledged: str) -> None:
        """A controller makes its children before it writes its status, so a fresh read finds them all."""
        __tracebackhide__ = True
        self._workspace.recorder.catch_up_with(kind)

        def have_followed() -> bool:
            children = filter(self._is_child, self._history.current(kind))
            return all(jmespath.search(acknowledged, child.data) for child in children)

        self._eventually(f"[job.children-follow] each {kind.kind} of the job has followed it", have_followed)

    def assert_held(self) -> Object:
        """The job is suspended, every controller has acknowledged that, and it has never had a Pod.

        A dead controller creates no Pods either, so go on to run the job.
        """
        __tracebackhide__ = True
        step = "[pod.none-while-suspended] no Pod exists while the job is suspended"
        self.assert_no_pods(step, until=self.wait_reconciled)
        return self.now

    def assert_no_pods(
        self,
        step: str,
        pod_set: str | None = None,
        predicate: Callable[[Object], object] = lambda pod: True,
        *,
        until: Callable[[], object],
    ) -> None:
        """No such Pod has ever existed, up to `until` and the barrier that follows it."""
        __tracebackhide__ = True

        def banned(pod: Object) -> object:
            return self.owns(pod, pod_set) and holds(predicate, pod)

        def acknowledged() -> None:
            called(until(), "until=")
            self._wait_children(BATCH_JOB, _CAUGHT_UP)

        self._history.never(step, POD, banned, until=acknowledged)

    def assert_on_flavor(self, flavor: Flavor, pod_set: str | None = None) -> None:
        """Each live Pod, or each of one pod set, has the flavor's node labels in its nodeSelector."""
        __tracebackhide__ = True
        step = "[injected.flavor-selector] each Pod's nodeSelector has its flavor's node labels"
        if not (pods := [pod for pod in self.pods(pod_set) if pod.live]):
            raise Violation(step, "no Pod")
        for pod in pods:
            if missing := [f"{k}={v}" for k, v in flavor.node_labels.items() if pod.node_selector.get(k) != v]:
                created = next(start.index for start in self.starts() if start.object.uid == pod.uid)
                observed = f"{self.title_of(pod)} lacks {', '.join(missing)}; its nodeSelector is {pod.node_selector}"
                raise Violation(step, observed, created)

    def wait_counted(self, step: str, path: str, count: int) -> Object:
        """Until the job has that number at that path."""
        __tracebackhide__ = True
        return self.wait_until(step, lambda job: job.get(path) == count)

    def wait_no_pods(self, step: str) -> None:
        """Until none is left that has not ended."""
        __tracebackhide__ = True
        self._eventually(step, lambda: not any(pod.live or pod.deleting for pod in self.pods()), POD)

    def wait_pods(
        self, step: str, predicate: Callable[[Pod], object], counts: Mapping[str, int] | None = None
    ) -> list[Pod]:
        """Until the live Pods are exactly as many as `counts` says, by default all, and each satisfies `predicate`."""
        __tracebackhide__ = True
        if predicate is not _exists or self._gang.holds_pods_back:
            self._gang.require_scheduler()

        def probe() -> list[Pod] | None:
            live = [pod for pod in self.pods() if pod.live]
            wanted = Counter(self._counts_due(live) if counts is None else counts)
            all_match = len(live) == wanted.total() and all(holds(predicate, pod) for pod in live)
            return live if all_match and Counter(map(self.pod_set_of, live)) == wanted else None

        pods: list[Pod] = self._eventually(step, probe)
        self.wait_resumed()
        return pods

    def _counts_due(self, live: list[Pod]) -> dict[str, int]:
        """Without the late pod sets, while the test keeps one of these Pods from becoming ready."""
        schedulers = ("default-scheduler", self._gang.scheduler.scheduler_name)
        kept_back = any(
            pod.annotations.get(labels.POD_STATE, "ready") != "ready"
            or any(not gate.startswith(labels.KUEUE) for gate in pod.gates)
            or pod.get("spec.schedulerName") not in schedulers
            for pod in live
        )
        return self._early_counts if kept_back else self.counts

    @property
    def _early_counts(self) -> dict[str, int]:
        return {name: self.counts[name] for name in self._adapter.early_pod_sets}

    def wait_resumed(self) -> None:
        """Until the controller has finished acting on a resume. An edit before that would race with its writes."""
        __tracebackhide__ = True
        step = "[status.resumed] the job's status no longer says suspended"
        self._eventually(step, lambda: not self._adapter.reports(self.now, "suspended"))

    def wait_created(self) -> list[Pod]:
        """Until all its Pods exist."""
        __tracebackhide__ = True
        return self.wait_pods(f"[pods.created] all {self.size} Pods of the job exist", _exists)

    def wait_placed(self) -> list[Pod]:
        """Until all its Pods are bound to nodes."""
        __tracebackhide__ = True
        return self.wait_pods(f"[pods.bound] all {self.size} Pods of the job are bound to nodes", lambda pod: pod.node)

    def wait_refused(self) -> None:
        """Until the gang scheduler has tried the whole gang and said no."""
        __tracebackhide__ = True
        self._gang.require_scheduler()
        self._workspace.recorder.watch(EVENT, late=True)
        if not self._gang.holds_pods_back:
            self.wait_pods(f"[pods.created] all {self.size} Pods of the job exist", _exists, self._early_counts)
        refusal = self._gang.scheduler.refusal or "`false`"
        step = "[binding.refused] the gang scheduler refuses the gang"
        self._eventually(step, lambda: jmespath.search(refusal, self._history.view(picks=self._concerns)))

    def wait_running(self) -> list[Pod]:
        """Until every Pod is ready and, for a queued job, the record shows its admission."""
        __tracebackhide__ = True
        pods = self.wait_pods(f"[pods.running] all {self.size} Pods of the job run", lambda pod: pod.ready)
        if labels.QUEUE_NAME in self.now.labels:
            self.wait_admitted()
        return pods

    def wait_admitted(self, extra_seconds: float = 0) -> Object:
        """Until its Workload is admitted and not evicted. Returns the Workload."""
        __tracebackhide__ = True
        return workloads.wait_admitted(self.workload.wait_until, extra_seconds)

    def wait_unadmitted(self, obstacle: Obstacle) -> Object:
        """Until Kueue has looked at the Workload, and refused it quota because of that obstacle."""
        __tracebackhide__ = True
        return workloads.wait_unadmitted(self.workload, obstacle)

    def assert_unadmitted(self, step: str, obstacle: Obstacle) -> None:
        """The Workload has never had quota, up to Kueue's refusal because of that obstacle."""
        __tracebackhide__ = True
        self.workload.never(step, lambda now: now.has("QuotaReserved"), until=lambda: self.wait_unadmitted(obstacle))

    def wait_replaced(self, lost: Iterable[Pod]) -> None:
        """Until the job runs whole without these Pods, or has failed. Which of the two is the kind's own policy."""
        __tracebackhide__ = True
        gone = {pod.uid for pod in lost}
        step = "[pod.replaced] the lost Pod is replaced, or the job fails"
        self._eventually(step, lambda: self._runs_without(gone) or self.has_failed(), POD)

    def _runs_without(self, gone: Collection[str]) -> bool:
        return sum(pod.ready and pod.uid not in gone for pod in self.pods()) == self.size

    def has_failed(self) -> bool:
        """Whether its status now says so."""
        return self._adapter.reports(self.now, "failed")

    def wait_start_noticed(self) -> None:
        """Until a Kueue that has waitForPodsReady on has seen the running job's Pods ready, which ends that timeout."""
        __tracebackhide__ = True
        self._workspace.recorder.catch_up_with(WORKLOAD)  # Kueue sets PodsReady=False before it starts the job
        if self.workload.now.has("PodsReady", False):
            self.workload.wait("PodsReady")

    def wait_stopped(self) -> Object:
        """Until the job is suspended and none of its Pods is left that has not ended."""
        __tracebackhide__ = True
        job = self.wait_reconciled()
        self._workspace.recorder.catch_up_with(POD)
        self.wait_no_pods("[pod.none-after-suspend] no Pod of the suspended job is left")
        return job

    def wait_evicted(self, reason: str, extra_seconds: float = 0) -> Object:
        """Until the Workload is evicted for `reason` and has given up its quota. Returns it as it was then."""
        __tracebackhide__ = True
        workloads.wait_evicted(self.workload, reason, extra_seconds)
        return self.workload.wait("QuotaReserved", False)

    def finish(self, succeed: bool = True) -> Object:
        """Ends the Pods that decide the job, and waits for it to report the result."""
        __tracebackhide__ = True
        self._adapter.require("finishes")
        self._wait_reports_running()
        by_set = {name: [pod for pod in self.pods(name) if pod.live] for name in self.counts}
        state: PodState = "succeeded" if succeed else "failed"
        self.set_pods(state, self._adapter.pods_to_end(by_set, succeed))
        return self._wait_ended(state)

    def _wait_reports_running(self) -> None:
        """Before the job is ended, or its controller meets the start and the end in one burst."""
        __tracebackhide__ = True
        if self._adapter.claims("running-condition"):
            step = "[status.running] the job's status says running"
            self._eventually(step, lambda: self._adapter.reports(self.now, "running"))

    def _wait_ended(self, state: str) -> Object:
        __tracebackhide__ = True
        return self.wait_reports(state)
