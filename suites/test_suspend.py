"""An operator's own suspend, without Kueue."""

from typing import Literal

from conformance import NEVER_SCHEDULED, SHOULD, Draft, Pod, PodState, Scenario, requirement

LAUNCHER = "launcher"


@requirement(
    "suspend.no-pods",
    "No Pod is created while a job is suspended, not even a launcher.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L131-L133",
        "https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L218-L220",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/dev/integrate_a_custom_job.md?plain=1#L33-L38",
    ],
    features=["suspend-field"],
)
def test_suspended_job_has_no_pods(scenario: Scenario) -> None:
    job = scenario.submit(suspend=True)
    job.assert_held()
    job.resume()
    job.wait_running()


@requirement(
    "suspend.grown",
    "A job that has run gets no Pod by growing while it is suspended.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L131-L133",
        "https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L218-L220",
    ],
    features=["suspend-field", "resize-held"],
)
def test_stopped_job_gets_no_pods_by_growing(scenario: Scenario) -> None:
    job = scenario.submit()
    job.wait_running()
    job.suspend()
    job.wait_stopped()
    earlier = {pod.uid for pod in job.first_pods()}
    job.resize(3)
    job.assert_no_pods(
        "[pod.none-while-suspended] no Pod is created while the job is suspended",
        predicate=lambda pod: pod.uid not in earlier,
        until=lambda: scenario.submit().wait_running(),  # it goes through the same queue, later
    )


@requirement(
    "suspend.launcher-held",
    "Any launcher Job of a suspended job is itself suspended.",
    sources=["https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L133-L136"],
    profile="mpijob",
    features=["launcher"],
)
def test_launcher_job_is_suspended(scenario: Scenario) -> None:
    job = scenario.submit(suspend=True)
    job.child_jobs.never(
        "[child.launcher-suspended] every launcher Job has spec.suspend: true",
        lambda child: not child.get("spec.suspend"),
        until=job.wait_reconciled,
    )
    job.resume()
    job.wait_running()
    job.child_jobs.wait_until("the launcher Job runs", lambda child: not child.get("spec.suspend"))
    job.suspend()
    scenario.history.eventually(
        "[child.launcher-suspended-again] the launcher Job is suspended again, or gone",
        lambda: all(child.get("spec.suspend") for child in job.child_jobs.all()),
        job.describe_all,
    )


@requirement(
    "suspend.status",
    "The status of a suspended job says so, and no longer says that it runs.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L333-L334",
        "https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L153-L154",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainjob_types.go#L56-L74",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L317-L320",
    ],
    features=["suspend-field"],
)
def test_status_shows_suspension(scenario: Scenario) -> None:
    job = scenario.submit()
    job.wait_running()
    job.wait_reports("running")
    job.suspend()
    job.wait_reports("suspended")
    job.wait_until("the job's status no longer says running", lambda now: not scenario.adapter.reports(now, "running"))
    if reason := scenario.adapter.file.reasons.suspended:
        job.wait("Suspended", reason=reason)
    if scenario.adapter.claims("running-condition"):
        job.wait("Running", False)


start_time = requirement(
    "suspend.start-time",
    "The start time is first set on resume, and renewed by each resume.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L131-L137",
        "https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L218-L224",
        "https://github.com/kubernetes/enhancements/blob/64765b4b02389318f2113119dd9e491479f978a0/keps/sig-apps/2232-suspend-jobs/README.md?plain=1#L264-L267",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/dev/integrate_a_custom_job.md?plain=1#L33-L38",
    ],
    features=["startTime", "suspend-field"],
)


@start_time.case("first")
def test_start_time_is_set_on_resume(scenario: Scenario) -> None:
    job = scenario.submit(suspend=True)
    job.never("a job that has not run has no start time", scenario.adapter.start_time, until=job.wait_reconciled)
    job.resume()
    job.wait_until("the resumed job has a start time", scenario.adapter.start_time)


@start_time.case("renewed")
def test_start_time_is_renewed(scenario: Scenario) -> None:
    started = scenario.adapter.start_time
    job = scenario.submit()
    job.wait_running()
    first = started(job.wait_until("the running job has a start time", started)) or ""
    job.suspend()
    job.wait_stopped()
    scenario.wait_past(first)
    job.resume()
    job.wait_until(
        f"[status.start-time-renewed] the job resumes with a start time after {first}",
        lambda now: (started(now) or "") > first,
    )


deletes_pods = requirement(
    "suspend.deletes-pods",
    "Suspending a job deletes its Pods under any cleanPodPolicy, and it reports none active.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L131-L136",
        "https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L218-L223",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/dev/integrate_a_custom_job.md?plain=1#L33-L38",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L259-L261",
    ],
    features=["suspend-field"],
)


@deletes_pods.case("default")
@deletes_pods.case("policy", features=["cleanPodPolicy"], cases={"none": "None", "running": "Running", "all": "All"})
def test_suspend_deletes_pods(scenario: Scenario, case: str | None) -> None:
    job = scenario.submit(options={"cleanPodPolicy": case} if case else {})
    job.wait_running()
    job.wait_until("the running job reports active Pods", scenario.adapter.active)
    job.suspend()
    job.wait_stopped()
    job.wait_until("the suspended job reports no active Pods", lambda now: not scenario.adapter.active(now))


@deletes_pods.case("", cases={state: state for state in ("unscheduled", "pending", "unready")})
def test_suspend_deletes_pods_that_have_not_started(
    scenario: Scenario, case: PodState | Literal["unscheduled"]
) -> None:
    if case == "unscheduled":
        job = scenario.submit(template=NEVER_SCHEDULED)
        job.wait_created()
    else:
        job = scenario.submit(pods=case)
        phase = "Pending" if case == "pending" else "Running"
        job.wait_pods(f"[pods.bound] the job's Pods are bound and {phase}", lambda pod: pod.node and pod.phase == phase)
    job.suspend()
    job.wait_stopped()
    job.wait_until("the suspended job reports no active Pods", lambda now: not scenario.adapter.active(now))


@deletes_pods.case("shrunk", features=["resize-running"])
def test_suspend_deletes_the_pods_of_a_shrunken_job(scenario: Scenario) -> None:
    """Kueue suspends a job as soon as it is resized, so an operator often meets both edits at once."""
    job = scenario.submit(size=2)
    job.wait_running()

    def shrink_and_suspend(draft: Draft) -> None:
        scenario.adapter.resize(draft, 1)
        scenario.adapter.set_suspend(draft, True)

    job.edit(f"shrinks {job.stored} to 1 and suspends it", shrink_and_suspend)
    job.wait_stopped()


@requirement(
    "suspend.resume",
    "Resuming a job that has run recreates all its Pods and clears Suspended.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/dev/integrate_a_custom_job.md?plain=1#L33-L38",
        "https://github.com/kubeflow/mpi-operator/pull/830",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2170-kubeflow-trainer-v2/README.md?plain=1#L1115-L1120",
    ],
    features=["suspend-field"],
)
def test_resume_recreates_every_pod(scenario: Scenario) -> None:
    job = scenario.submit()
    job.wait_running()
    for _ in range(2):
        job.suspend()
        job.wait_stopped()
        job.resume()
        job.wait_running()
    if reason := scenario.adapter.file.reasons.resumed:
        job.wait("Suspended", False, reason)


resume_directives = requirement(
    "suspend.resume-directives",
    "Resume gives the launcher the template's present nodeSelector, tolerations and gates, and merges in its labels "
    "and annotations.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/pull/772",
        "https://github.com/kubeflow/mpi-operator/issues/770",
    ],
    profile="mpijob",
    features=["launcher"],
)


@resume_directives
def test_resume_refreshes_the_launcher(scenario: Scenario) -> None:
    def directives(age: str) -> dict[str, object]:
        return {
            "nodeSelector": {f"example.com/{age}": "yes"},
            "tolerations": [{"key": f"example.com/{age}", "operator": "Exists"}],
            "schedulingGates": [{"name": f"example.com/{age}"}],
        }

    old = {"metadata": {"labels": {"old": "yes"}, "annotations": {"old": "yes"}}, "spec": directives("old")}
    job = scenario.submit(suspend=True, templates={LAUNCHER: old})
    job.assert_held()
    template = scenario.adapter.pod_sets[LAUNCHER].template
    job.set(
        {f"{template}.spec.{key}": value for key, value in directives("new").items()}
        | {f"{template}.metadata.{key}.new": "yes" for key in ("labels", "annotations")}
    )
    job.resume()
    job.wait_created()
    launcher = job.pods(LAUNCHER)[0]
    for key, wanted in directives("new").items():
        found = own_tolerations(launcher) if key == "tolerations" else launcher.get(f"spec.{key}")
        assert found == wanted, f"[pod.launcher-directives] the launcher {launcher} must have the new {key}"
    for found in (launcher.labels, launcher.annotations):
        assert {"old", "new"} <= set(found), (
            f"[pod.launcher-metadata] the launcher {launcher} must have the old and the new metadata"
        )


@resume_directives.case("after-running")
def test_resume_refreshes_a_launcher_that_has_run(scenario: Scenario) -> None:
    """Kubernetes lets the template of a Job that has started change only once its start time is cleared."""
    job = scenario.submit()
    job.wait_running()
    job.suspend()
    job.wait_stopped()
    selector = {"kubernetes.io/os": "linux"}
    job.set({f"{scenario.adapter.pod_sets[LAUNCHER].template}.spec.nodeSelector": selector})
    job.resume()
    job.wait_created()
    (launcher,) = (pod for pod in job.pods(LAUNCHER) if pod.live)
    assert launcher.node_selector == selector, (
        f"[pod.launcher-directives] the launcher {launcher} must have the new nodeSelector"
    )


def own_tolerations(pod: Pod) -> list[dict[str, object]]:
    return [toleration for toleration in pod.tolerations if toleration.get("key", "").startswith("example.com/")]


resume_waits = requirement(
    "suspend.resume-waits",
    "WaitForWorkersReady also holds the launcher back after a resume.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L162-L165",
        "https://github.com/kubeflow/mpi-operator/issues/615",
        "https://github.com/kubeflow/mpi-operator/pull/868",
    ],
    profile="mpijob",
    level=SHOULD,
    features=["mpi"],
)


@resume_waits
@resume_waits.case("", cases={"after-running": True})
def test_resume_waits_for_workers(scenario: Scenario, case: bool | None) -> None:
    job = scenario.submit(
        suspend=not case,
        pods={"worker": "unready"},
        fields={"spec.launcherCreationPolicy": "WaitForWorkersReady"},
        options={"minAvailable": 2},  # a gang that counts the launcher would wait for it: see mpijob.wait-workers
    )
    if case:
        job.set_pods("ready", job.wait_pods("both workers are placed", lambda pod: pod.node, {"worker": 2}))
        job.wait_running()
        job.suspend()
        job.wait_stopped()
        job.wait_until("the suspended job reports no active Pods", lambda now: not scenario.adapter.active(now))
    else:
        job.assert_held()
    earlier = {pod.uid for pod in job.first_pods()}
    job.resume()
    job.assert_no_pods(
        "[pod.launcher-waits] no launcher Pod exists until the workers are ready",
        LAUNCHER,
        lambda pod: pod.uid not in earlier,
        until=lambda: job.wait_counted("the operator sees both workers run", "status.replicaStatuses.Worker.active", 2),
    )
    job.set_pods("ready")
    job.wait_running()
