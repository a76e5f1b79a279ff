"""What an operator tells a gang scheduler, and what that scheduler then does."""

from collections import defaultdict
from decimal import Decimal
from typing import Any

from conformance import POD, SHOULD, Capability, Job, Kind, Object, Scenario, amount, cpu, requirement

GANG = ["gang", "gang-scheduler"]


def wait_pod_group(scenario: Scenario, **job: Any) -> Object:
    return scenario.submit(**job).pod_group.wait_until("the job has a PodGroup")


def is_controlled_by(job: Job, group: Object) -> bool:
    """A LeaderWorkerSet leaves each group's to its leader."""
    return group.controller_uid in {job.stored.uid, *(change.object.uid for change in job.pod_changes())}


@requirement(
    "gang.podgroup-owner",
    "A job controls one PodGroup, itself or through one of its Pods; with no gang scheduler, none.",
    sources=[
        "https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2437-volcano-scheduler/README.md?plain=1#L200",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/job-scheduling.md?plain=1#L73",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/job-scheduling.md?plain=1#L136",
    ],
    features=["gang", "makes-pod-group"],
)
def test_job_controls_one_pod_group(scenario: Scenario) -> None:
    job = scenario.submit()
    if not scenario.gang.scheduler_name:
        scenario.history.never(
            "no PodGroup exists", scenario.pod_group_kind, lambda group: True, until=job.wait_running
        )
        return
    group = job.pod_group.wait_until("the job has a PodGroup")
    scenario.history.never(
        "no PodGroup has another name",
        scenario.pod_group_kind,
        lambda other: other.name != group.name,
        until=job.wait_created,
    )
    assert is_controlled_by(job, group), f"[podgroup.owner] the job must control {group}"


@requirement(
    "gang.podgroup-api",
    "The name `volcano` selects Volcano's PodGroup API, and any other name that of scheduler-plugins.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/cmd/mpi-operator/app/options/options.go#L81-L83",
        "https://github.com/kubeflow/trainer/blob/v1.9.4/cmd/training-operator.v1/main.go#L96-L97",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/job-scheduling.md?plain=1#L73",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/job-scheduling.md?plain=1#L136",
    ],
    features=[*GANG, "makes-pod-group", "min-resources"],
)
def test_scheduler_name_selects_the_api(scenario: Scenario) -> None:
    wanted = (
        "scheduling.volcano.sh/v1beta1" if scenario.gang.scheduler_name == "volcano" else "scheduling.x-k8s.io/v1alpha1"
    )
    kind = Kind(wanted, "PodGroup")
    scenario.watch(kind)
    job = scenario.submit()
    step = f"[podgroup.api] the job has a PodGroup of {wanted}"
    scenario.history.ever(step, kind, lambda group: is_controlled_by(job, group))


@requirement(
    "gang.podgroup-link",
    "Every Pod names its PodGroup, in the label, annotation or field that the scheduler reads.",
    sources=[
        "https://github.com/kubernetes-sigs/scheduler-plugins/blob/v0.34.7/pkg/coscheduling/README.md?plain=1#L19",
        "https://github.com/volcano-sh/apis/blob/062ae57e5e0c22fd1d091af08833e7c4d3a40390/pkg/apis/scheduling/v1beta1/labels.go#L30-L32",
        "https://github.com/kubernetes/enhancements/blob/8973507c983690037c884c7ceb3867f2b68931c9/keps/sig-scheduling/4671-gang-scheduling/README.md?plain=1#L1004-L1007",
    ],
    features=GANG,
)
def test_pods_name_their_pod_group(scenario: Scenario) -> None:
    job, link = scenario.submit(), scenario.gang.link
    group = job.pod_group.wait_until("the job has a PodGroup")
    for pod in job.wait_created():
        assert pod.get(link.path) == group.name, f"[pod.gang-link] {pod} must name its PodGroup in {link.path}"


scheduler = requirement(
    "gang.podgroup-scheduler",
    "Every Pod has the gang scheduler's schedulerName; a name that the user set is overwritten in all Pods, or "
    "kept in all.",
    sources=[
        "https://github.com/kubeflow/trainer/pull/1448",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/job-scheduling.md?plain=1#L136-L138",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2170-kubeflow-trainer-v2/README.md?plain=1#L1261-L1263",
    ],
    features=[*GANG, "makes-pod-group"],
)


@scheduler.case("unset")
def test_pods_go_to_the_gang_scheduler(scenario: Scenario) -> None:
    for pod in scenario.submit().wait_created():
        assert pod.get("spec.schedulerName") == scenario.gang.scheduler_name, (
            f"[pod.scheduler] {pod} must go to the gang scheduler"
        )


@scheduler.case("set-by-user", level=SHOULD)
def test_users_scheduler_name(scenario: Scenario) -> None:
    pods = scenario.submit(template={"spec": {"schedulerName": "their-own"}}).wait_created()
    kept = scenario.adapter.claims("keeps-scheduler-name") or pods[0].get("spec.schedulerName") == "their-own"
    wanted = "their-own" if kept else scenario.gang.scheduler_name
    for pod in pods:
        assert pod.get("spec.schedulerName") == wanted, f"[pod.scheduler] {pod} must have schedulerName {wanted}"


min_member = requirement(
    "gang.min-member",
    "minMember is minAvailable, or else all the Pods that start together, and it follows edits.",
    sources=[
        "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/mpi.md?plain=1#L109-L124",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2437-volcano-scheduler/README.md?plain=1#L178-L180",
        "https://github.com/kubeflow/mpi-operator/pull/542",
    ],
    features=[*GANG, "makes-pod-group"],
)


def assert_min_member(scenario: Scenario, size: int, min_available: int | None = None) -> None:
    job = scenario.submit(size=size, options={"minAvailable": min_available} if min_available else {})
    wanted = min_available or sum(job.counts[name] for name in scenario.adapter.early_pod_sets)
    job.pod_group.never(
        f"minMember is {wanted}",
        lambda group: job.min_member_of(group) != wanted,
        until=lambda: (job.pod_group.wait_until("the job has a PodGroup"), job.wait_created()),
    )


@min_member.case("", features=["gang-of-one"], cases={"1-worker": 1})
@min_member.case("", cases={"2-workers": 2, "4-workers": 4})
def test_min_member_is_the_whole_job(scenario: Scenario, case: int) -> None:
    assert_min_member(scenario, size=case)


@min_member.case("min-available", features=["minAvailable"])
def test_min_member_is_min_available(scenario: Scenario) -> None:
    assert_min_member(scenario, size=4, min_available=2)


@min_member.case("resized", level=SHOULD, features=["resize-running"])
def test_min_member_follows_the_size(scenario: Scenario) -> None:
    job = scenario.submit(size=2)
    job.wait_created()
    for size in (4, 3, 1):
        job.resize(size)
        job.pod_group.wait_until(f"minMember becomes {job.size}", lambda group: job.min_member_of(group) == job.size)
        job.wait_created()


@min_member.case("min-available-edited", level=SHOULD, features=["minAvailable"])
def test_min_member_follows_min_available(scenario: Scenario) -> None:
    job = scenario.submit(size=4, options={"minAvailable": 2})
    job.wait_created()
    job.set_option("minAvailable", 4)
    job.pod_group.wait_until("minMember rises to 4", lambda group: job.min_member_of(group) == 4)
    job.set_option("minAvailable", 3)
    job.pod_group.wait_until("minMember falls to 3", lambda group: job.min_member_of(group) == 3)


min_resources = requirement(
    "gang.min-resources",
    "minResources is the policy's, or else the requests of minMember Pods, with limits for requests that are unset.",
    sources=[
        "https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2437-volcano-scheduler/README.md?plain=1#L178-L181",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L74-L78",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/mpi.md?plain=1#L123",
    ],
    features=[*GANG, "min-resources"],
)


def assert_needs(group: Object, resource: str, quantity: str) -> None:
    found = group.get("spec.minResources", {}).get(resource)
    assert amount(found) == amount(quantity), (
        f"[podgroup.min-resources] minResources must have {resource}: {quantity}, not {found}"
    )


@min_resources.case("summed")
def test_min_resources_sums_requests(scenario: Scenario) -> None:
    draft = scenario.draft(size=3)
    group, adapter = wait_pod_group(scenario, draft=draft), scenario.adapter
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for pod_set in adapter.pod_sets:
        container = adapter.template(draft, pod_set)["spec"]["containers"][0]
        for name, quantity in container["resources"]["requests"].items():
            sums[name] += adapter.count(draft, pod_set) * (amount(quantity) or 0)
    for name, total in sums.items():
        assert_needs(group, name, str(total))


@min_resources.case("limits", level=SHOULD)
def test_min_resources_falls_back_on_limits(scenario: Scenario) -> None:
    draft = scenario.draft()
    for pod_set in scenario.adapter.pod_sets:
        scenario.adapter.template(draft, pod_set)["spec"]["containers"][0]["resources"] = {"limits": {"cpu": cpu(2)}}
    assert_needs(wait_pod_group(scenario, draft=draft), "cpu", cpu(2 * scenario.job_size()))


@min_resources.case("requests-below-limits", level=SHOULD)
def test_min_resources_prefers_requests(scenario: Scenario) -> None:
    draft = scenario.draft()
    for pod_set in scenario.adapter.pod_sets:
        containers = scenario.adapter.template(draft, pod_set)["spec"]["containers"]
        containers[0]["resources"]["limits"]["cpu"] = cpu(5)
        containers.append({**containers[0], "name": "second", "ports": [], "readinessProbe": None})
    assert_needs(wait_pod_group(scenario, draft=draft), "cpu", cpu(2 * scenario.job_size()))


@min_resources.case("min-available", features=["minAvailable"])
def test_min_resources_counts_min_member_pods(scenario: Scenario) -> None:
    assert_needs(wait_pod_group(scenario, size=4, options={"minAvailable": 2}), "cpu", cpu(2))


@min_resources.case("policy", features=["minResources"])
def test_min_resources_is_the_policys(scenario: Scenario) -> None:
    assert_needs(wait_pod_group(scenario, options={"minResources": {"cpu": cpu(7)}}), "cpu", cpu(7))


@requirement(
    "gang.min-resources-sidecars",
    "minResources includes the requests of sidecar containers.",
    sources=[
        "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/mpi.md?plain=1#L123",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2437-volcano-scheduler/README.md?plain=1#L181",
        "https://github.com/kubernetes-sigs/scheduler-plugins/blob/v0.34.7/apis/scheduling/v1alpha1/types.go#L153-L156",
    ],
    level=SHOULD,
    features=[*GANG, "min-resources"],
)
def test_min_resources_counts_sidecars(scenario: Scenario) -> None:
    sidecar = {"name": "sidecar", "image": scenario.nodes.image("workload"), "restartPolicy": "Always"}
    template = {"spec": {"initContainers": [sidecar | {"resources": {"requests": {"cpu": cpu(1)}}}]}}
    assert_needs(wait_pod_group(scenario, template=template), "cpu", cpu(2 * scenario.job_size()))


priorities = requirement(
    "gang.min-resources-priorities",
    "minResources counts minAvailable Pods also when the pod sets differ in priority.",
    sources=[
        "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/mpi.md?plain=1#L123",
        "https://github.com/kubeflow/mpi-operator/pull/543",
    ],
    level=SHOULD,
    features=[*GANG, "minAvailable", "min-resources"],
)


def more_important(scenario: Scenario, pod_set: str) -> dict[str, Any]:
    return {pod_set: {"spec": {"priorityClassName": scenario.priority_class(1)}}}


@priorities
@priorities.case("", cases={"first-pod-set": True})
def test_min_resources_with_a_more_important_pod_set(scenario: Scenario, case: bool | None) -> None:
    templates = more_important(scenario, next(iter(scenario.adapter.pod_sets)) if case else scenario.adapter.resizable)
    job = scenario.submit(size=4, options={"minAvailable": 2}, templates=templates)
    assert_needs(job.pod_group.wait_until("the job has a PodGroup"), "cpu", cpu(2))
    job.wait_running()
    for version in job.pod_group.versions():  # an operator works them out again at each change
        assert_needs(version, "cpu", cpu(2))


@priorities.case("whole-job")
def test_min_resources_of_a_whole_job_with_priorities(scenario: Scenario) -> None:
    size, templates = scenario.job_size(4), more_important(scenario, scenario.adapter.resizable)
    group = wait_pod_group(scenario, size=4, options={"minAvailable": size}, templates=templates)
    assert_needs(group, "cpu", cpu(size))


@requirement(
    "gang.cosched-timeout",
    "A scheduler-plugins PodGroup gets scheduleTimeoutSeconds.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L66-L93",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/mpi.md?plain=1#L122",
    ],
    features=[*GANG, "schedule-timeout", "scheduleTimeoutSeconds"],
    cases={"set": 45, "unset": None},
)
def test_schedule_timeout_reaches_the_pod_group(scenario: Scenario, case: int | None) -> None:
    group = wait_pod_group(scenario, options={"scheduleTimeoutSeconds": case})
    assert (group.get("spec.scheduleTimeoutSeconds") or None) == case, (
        "[podgroup.timeout] the PodGroup must have the job's timeout"
    )


all_or_nothing = requirement(
    "gang.all-or-nothing",
    "If fewer than minMember Pods fit, none is bound; if they fit, all are.",
    sources=[
        "https://github.com/kubernetes-sigs/scheduler-plugins/blob/v0.34.7/apis/scheduling/v1alpha1/types.go#L146-L151",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/job-scheduling.md?plain=1#L227",
        "https://github.com/volcano-sh/apis/blob/062ae57e5e0c22fd1d091af08833e7c4d3a40390/pkg/apis/scheduling/v1beta1/types.go#L175-L178",
    ],
    features=GANG,
    needs=[Capability.SIMULATED_NODES],
)


# A scheduler may refuse a gang on its minResources alone. Understating them makes it try to place the Pods.
@all_or_nothing.case("", cases={"default": {}})
@all_or_nothing.case("", features=["minResources"], cases={"by-placement": {"minResources": {"cpu": cpu(1)}}})
def test_gang_is_bound_whole_or_not_at_all(scenario: Scenario, case: dict[str, object]) -> None:
    shape: dict[str, Any] = {"replicas": 1 if scenario.adapter.claims("resizable") else 2, "options": case}
    counts = scenario.adapter.counts(scenario.draft(**shape))
    size = sum(counts[name] for name in scenario.adapter.early_pod_sets)
    too_little, just_enough = scenario.scarce_resource(size - 1), scenario.scarce_resource(sum(counts.values()))
    job = scenario.submit(requests={too_little: "1"}, **shape)
    scenario.history.never(
        f"[binding.none-of-partial-gang] no Pod is bound while only {size - 1} of {size} fit",
        POD,
        lambda pod: job.owns(pod) and pod.get("spec.nodeName"),
        until=job.wait_refused,
    )
    # A second job, because coscheduling does not look at a refused gang again when a node grows.
    scenario.submit(requests={just_enough: "1"}, **shape).wait_running()
    assert not any(pod.node for pod in job.pods()), (
        "[binding.stays-unbound] the gang that does not fit must stay unbound"
    )


@requirement(
    "gang.podgroup-suspend",
    "Suspend deletes the PodGroup, and resume creates it.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L131-L137",
        "https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L218-L224",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/job-scheduling.md?plain=1#L73",
    ],
    features=[*GANG, "deletes-pod-group"],
)
def test_pod_group_follows_suspension(scenario: Scenario) -> None:
    job = scenario.submit(suspend=True)
    job.pod_group.never(
        "[podgroup.none-while-suspended] a suspended job has no PodGroup", lambda group: True, until=job.wait_reconciled
    )
    job.resume()
    job.pod_group.wait_until("the resumed job has a PodGroup")
    job.wait_created()
    job.suspend()
    job.pod_group.wait_gone("the PodGroup of the suspended job is deleted")
    job.wait_stopped()
    job.resume()
    job.pod_group.wait_until("the job has a PodGroup again")


podgroup_finish = requirement(
    "gang.podgroup-finish",
    "The PodGroup of a finished job goes with its Pods, or is emptied.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/controller/mpi_job_controller.go#L743-L755",
        "https://github.com/kubeflow/mpi-operator/pull/112",
        "https://github.com/kubeflow/trainer/issues/4033",
    ],
    level=SHOULD,
    features=[*GANG, "makes-pod-group", "finishes", "min-resources"],  # one without reserves nothing
)


@podgroup_finish
@podgroup_finish.case("", cases={"failed": True})
def test_pod_group_goes_when_the_job_ends(scenario: Scenario, case: bool | None) -> None:
    job = scenario.submit(options={"cleanPodPolicy": "Running"} if scenario.adapter.claims("cleanPodPolicy") else {})
    job.wait_running()
    job.pod_group.wait_until("the job has a PodGroup")
    job.finish(succeed=not case)
    scenario.history.eventually(
        "[podgroup.none-after-finish] the PodGroup of the finished job is deleted, or asks for nothing",
        lambda: not any(job.min_member_of(group) or group.get("spec.minResources") for group in job.pod_group.all()),
        job.pod_group.describe,
        about=scenario.pod_group_kind,
    )
