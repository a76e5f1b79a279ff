"""What a test can wait for, and assert, of a job."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import jmespath

from conformance import labels
from conformance.errors import Violation
from conformance.kube.objects import BATCH_JOB, EVENT, POD, WORKLOAD, Kind, Object, Pod
from conformance.scenario.job_control import JobControl
from conformance.scenario.pods import PodState
from conformance.scenario.queues import Flavor
from conformance.scenario.reasons import UNADMITTED, Obstacle, is_evicted_for, is_held_back_by

_SUSPENDED = "status.conditions[?type == 'Suspended' && status == 'True']"
# The Job controller has acted on the Job as it now is. It makes Pods before it writes that status.
_CAUGHT_UP = f"(spec.suspend && {_SUSPENDED}) || (!(spec.suspend) && status.startTime && !({_SUSPENDED}))"


def _exists(pod: Pod) -> bool:
    return True


class Job(JobControl):
    def _eventually(self, step: str, probe: Callable[[], Any], extra_seconds: float = 0) -> Any:
        __tracebackhide__ = True
        return self._history.eventually(step, probe, self.describe_all, extra_seconds)

    def wait_reports(self, state: str) -> Object:
        """`state` is suspended, running, succeeded or failed."""
        __tracebackhide__ = True
        return self.wait_until(f"the job's status says {state}", lambda job: self._adapter.reports(job, state))

    def wait_acknowledged(self) -> None:
        __tracebackhide__ = True
        states = ("suspended", "running", "succeeded", "failed")

        def acted() -> bool:
            reported = any(self._adapter.reports(job, state) for job in self.versions() for state in states)
            has_gang = self._adapter.claims("gang") and self.pod_group.versions()
            return bool(reported or has_gang or any(self.owns(change.object) for change in self._history.changes(POD)))

        self._eventually("the job's controller acts on it", acted)

    def wait_reconciled(self) -> Object:
        """Until the job's controller, and that of everything between it and its Pods, has acted on a suspend."""
        __tracebackhide__ = True
        adapter = self._adapter
        job = self.wait_until(
            "the job is suspended, and its status says so",
            lambda job: adapter.is_suspended(job) and adapter.reports(job, "suspended"),
        )
        for child in adapter.file.children:
            self._wait_children(Kind(child.api_version, child.kind), child.suspended or "`true`")
        self._wait_children(BATCH_JOB, _SUSPENDED)
        return job

    def _wait_children(self, kind: Kind, acknowledged: str) -> None:
        """A controller makes its children before it writes its status, so a fresh read finds them all."""
        __tracebackhide__ = True
        self._workspace.recorder.catch_up_with(kind)
        self._eventually(
            f"each {kind.kind} of the job has followed it",
            lambda: all(
                jmespath.search(acknowledged, c.data) for c in self._history.current(kind) if self._is_child(c)
            ),
        )

    def assert_held(self) -> Object:
        """The job is suspended, every controller has acknowledged that, and it has never had a Pod.

        A dead controller creates no Pods either, so go on to run the job.
        """
        __tracebackhide__ = True
        self.assert_no_pods("no Pod exists while the job is suspended", until=self.wait_reconciled)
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
            return self.owns(pod, pod_set) and predicate(pod)

        def acknowledged() -> None:
            until()
            self._wait_children(BATCH_JOB, _CAUGHT_UP)

        self._history.never(step, POD, banned, until=acknowledged)

    def assert_on_flavor(self, flavor: Flavor, pod_set: str | None = None) -> None:
        __tracebackhide__ = True
        step = "each Pod's nodeSelector has its flavor's node labels"
        if not (pods := [pod for pod in self.pods(pod_set) if pod.live]):
            raise Violation(step, "no Pod")
        for pod in pods:
            if missing := [f"{k}={v}" for k, v in flavor.node_labels.items() if pod.node_selector.get(k) != v]:
                created = next(c.index for c in self._history.changes(POD) if c.object.uid == pod.uid)
                observed = f"{self.title_of(pod)} lacks {', '.join(missing)}; its nodeSelector is {pod.node_selector}"
                raise Violation(step, observed, created)

    def wait_counted(self, step: str, path: str, count: int) -> Object:
        __tracebackhide__ = True
        return self.wait_until(step, lambda job: job.get(path) == count)

    def wait_no_pods(self, step: str) -> None:
        """Until none is left that has not ended."""
        __tracebackhide__ = True
        self._eventually(step, lambda: not any(pod.live or pod.deleting for pod in self.pods()))

    def wait_pods(
        self, step: str, predicate: Callable[[Pod], object], counts: Mapping[str, int] | None = None
    ) -> list[Pod]:
        """Until the live Pods are exactly as many as `counts` says, by default all, and each satisfies `predicate`."""
        __tracebackhide__ = True
        if predicate is not _exists or self._gang.holds_pods_back:
            self._gang.require_scheduler()
        wanted = Counter(self.counts if counts is None else counts)

        def probe() -> list[Pod] | None:
            live = [pod for pod in self.pods() if pod.live]
            whole = len(live) == wanted.total() and all(map(predicate, live))
            return live if whole and Counter(map(self.pod_set_of, live)) == wanted else None

        pods: list[Pod] = self._eventually(step, probe)
        self.wait_resumed()
        return pods

    def wait_resumed(self) -> None:
        """Until the controller has finished acting on a resume. An edit before that would race with its writes."""
        __tracebackhide__ = True
        step = "the job's status no longer says suspended"
        self._eventually(step, lambda: not self._adapter.reports(self.now, "suspended"))

    def wait_created(self) -> list[Pod]:
        __tracebackhide__ = True
        return self.wait_pods(f"all {self.size} Pods of the job exist", _exists)

    def wait_placed(self) -> list[Pod]:
        __tracebackhide__ = True
        return self.wait_pods(f"all {self.size} Pods of the job are bound to nodes", lambda pod: pod.node)

    def wait_refused(self) -> None:
        """Until the gang scheduler has tried the whole gang and said no."""
        __tracebackhide__ = True
        self._gang.require_scheduler()
        self._workspace.recorder.watch(EVENT, late=True)
        if not self._gang.holds_pods_back:
            self.wait_created()
        refusal = self._gang.scheduler.refusal or "`false`"
        self._eventually(
            "the gang scheduler refuses the gang",
            lambda: jmespath.search(refusal, self._history.view(picks=self._concerns)),
        )

    def wait_running(self) -> list[Pod]:
        """Until every Pod is ready and, for a queued job, the record shows its admission."""
        __tracebackhide__ = True
        pods = self.wait_pods(f"all {self.size} Pods of the job run", lambda pod: pod.ready)
        if labels.QUEUE_NAME in self.now.labels:
            self.wait_admitted()
        return pods

    def wait_admitted(self, extra_seconds: float = 0) -> Object:
        __tracebackhide__ = True
        return self.workload.wait_until(
            "its Workload is admitted", lambda w: w.has("Admitted") and not w.has("Evicted"), extra_seconds
        )

    def wait_unadmitted(self, obstacle: Obstacle) -> Object:
        """Until Kueue has looked at the Workload, and refused it quota because of that obstacle."""
        __tracebackhide__ = True
        step = f"its Workload has QuotaReserved=False {' or '.join(f'({reason})' for reason in UNADMITTED[obstacle])}"
        return self.workload.wait_until(step, lambda now: is_held_back_by(now, obstacle))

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
        self.wait_no_pods("no Pod of the suspended job is left")
        return job

    def wait_evicted(self, reason: str, extra_seconds: float = 0) -> Object:
        """Until the Workload is evicted for `reason` and has given up its quota. Returns it as it was then."""
        __tracebackhide__ = True
        step = f"its Workload has Evicted=True ({reason})"
        self.workload.wait_until(step, lambda now: is_evicted_for(now, reason), extra_seconds)
        return self.workload.wait("QuotaReserved", False)

    def finish(self, succeed: bool = True) -> Object:
        """Ends the Pods that decide the job, and waits for it to report the result."""
        __tracebackhide__ = True
        if self._adapter.claims("running-condition"):  # or its controller meets the start and the end in one burst
            self._eventually("the job's status says running", lambda: self._adapter.reports(self.now, "running"))
        by_set = {name: [pod for pod in self.pods(name) if pod.live] for name in self.counts}
        state: PodState = "succeeded" if succeed else "failed"
        self.set_pods(state, self._adapter.pods_to_end(by_set, succeed))
        return self.wait_reports(state)
