"""What a test is given."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

from conformance import labels as names
from conformance.errors import HarnessError, NotRunnable, Unsupported
from conformance.history.describe import listed
from conformance.history.record import Operation
from conformance.inputs.fieldpaths import merge
from conformance.inputs.manifests import Manifest
from conformance.inputs.models import load
from conformance.kube import objects
from conformance.kube.client import ApiError, Client
from conformance.kube.monitoring import Monitor
from conformance.kube.objects import Kind, Object
from conformance.kube.polling import poll
from conformance.labels import KUEUE
from conformance.scenario.adapter import Adapter, Draft, Gang
from conformance.scenario.autoscaler import Autoscaler
from conformance.scenario.checks import AdmissionCheck
from conformance.scenario.faults import Faults, ProxyAccess
from conformance.scenario.gated_job import job_class_for
from conformance.scenario.job import Job
from conformance.scenario.metrics import Metrics
from conformance.scenario.multikueue import MultiKueue
from conformance.scenario.nodes import HOST, RACK, Nodes, Racks
from conformance.scenario.pods import PodState, add_own_toleration, bare_pod_set, cpu, lopsided_requests
from conformance.scenario.queues import AMPLE, Flavor, Queue, Quota, resource_groups
from conformance.scenario.short_form import device_requests
from conformance.scenario.track import Track
from conformance.scenario.workloads import BareWorkload, is_held_back_by
from conformance.scenario.workspace import DeletionPolicy, Workspace
from conformance.stack import kueue_config
from conformance.stack.gang import GangScheduler
from conformance.stack.variant import Role

if TYPE_CHECKING:
    from conformance.scenario.fleet import Fleet
    from conformance.scenario.queue_script import QueueScript

DEFAULT_SIZE = 2


class Scenario:
    """One test's own namespace, nodes, queues and jobs, and the history of all that happens to them.

    A test builds what it needs with `flavor`, `queue` and `submit`, and then acts and asserts through the `Queue` and
    `Job` that it gets back. Nothing in it depends on the job kind or the provider.
    """

    def __init__(
        self,
        workspace: Workspace,
        adapter: Adapter | None,
        gang: GangScheduler,
        acts: bool = True,
        *,
        restarter: Callable[[str], None] | None = None,
        upgrader: Callable[[], None] = lambda: None,
        why_not: Mapping[str, str | None] | None = None,
        proxy: ProxyAccess | None = None,
        monitor: Monitor | None = None,
    ) -> None:
        """Without an `adapter` it can have no jobs, only queues and bare Workloads.

        `acts` is false where the gang scheduler does not run. `restarter` restarts the programs of a role.
        `why_not` has the reason, if Kueue's configuration gives one, not to submit a `queued` or an `unqueued` job.
        """
        self.workspace = workspace
        self.gang = gang
        self.id = workspace.id
        self.history = workspace.history
        self.nodes = Nodes(workspace)
        self.faults = Faults(workspace, proxy)
        self.metrics = Metrics(workspace, monitor)
        """Kueue's gauges and counters, and its visibility API."""
        self._gang_setup = Gang(gang, adapter, acts) if adapter else None
        self.pod_group_kind = Kind(gang.pod_group_api, "PodGroup")
        self.workers: list[Scenario] = []
        """The same namespace on each worker cluster that the variant has."""
        self._multikueue: MultiKueue | None = None
        self.fleet: Fleet | None = None
        """The worker clusters of a queue script."""
        self.jobs: list[Job] = []
        self.active_jobs: list[Job] = []
        """Those that their controller must act on."""
        self._count = 0
        self.flavors: dict[str, Flavor] = {}
        self.waived: dict[str, str] = {}
        """The laws that are not checked at the test's end, with the reasons."""
        self.restarter = restarter
        self.upgrader = upgrader
        self.script_player: Callable[[QueueScript], list[str]] | None = None
        self.job_fields: dict[str, Any] = {}
        """Set in every job, as a workaround for a known defect."""
        self._why_not = why_not or {}
        self._wrote_cluster_queue = False

    @property
    def has_job_kind(self) -> bool:
        """False in a scenario of queues and bare Workloads alone."""
        return self._gang_setup is not None

    @property
    def adapter(self) -> Adapter:
        """Of the job kind under test."""
        return self.gang_setup.adapter

    @property
    def gang_setup(self) -> Gang:
        """How that kind meets the gang scheduler."""
        if not self._gang_setup:
            raise HarnessError("this scenario has no job kind, and so only queues and bare Workloads")
        return self._gang_setup

    @property
    def worker(self) -> "Scenario | None":
        """The scenario on the first worker cluster, if the variant has one."""
        return next(iter(self.workers), None)

    def open(self) -> None:
        self.workspace.open()
        self.watch(objects.WORKLOAD)
        if not self.has_job_kind:
            return
        self.watch(self.adapter.kind, objects.BATCH_JOB, objects.POD, *self.adapter.child_kinds)
        if self.adapter.claims("gang"):
            self.watch(self.pod_group_kind)

    def conclude(self) -> None:
        """No test passes on a job that its controller ignored."""
        __tracebackhide__ = True
        self.faults.conclude()
        for job in self.active_jobs:
            job.wait_acknowledged()
        self.history.check_no_gap()

    def close(self) -> None:
        self.workspace.recorder.stop()
        if workers := self._multikueue or self.fleet:
            workers.close()

    def describe(self) -> str:
        """How its jobs stand, for a failure's message."""
        return listed(job.describe_all() for job in self.jobs)

    def has_unscheduled_pods(self) -> bool:
        """Whether a scheduler would go on trying to place its Pods, or a gang that has none."""
        return any(
            any(not pod.node for pod in job.pods())
            or (self.adapter.claims("gang") and job.pod_group.all() and not job.pods())
            for job in self.jobs
        )

    def is_restless(self) -> bool:
        """Whether it would go on costing the stack: Kueue retries a waiting Workload for each new node or flavor."""
        waits = any(not workload.has("QuotaReserved") for job in self.jobs for workload in job.workload.all())
        return waits or self.has_unscheduled_pods()

    def watch(self, *kinds: Kind) -> None:
        """Records further kinds. To assert "never" of one, watch it before submitting a job."""
        for kind in kinds:
            self.workspace.recorder.watch(kind, late=bool(self.jobs))

    def track(self, kind: Kind, name: str) -> Track:
        """One object by its name, to wait on."""
        self.watch(kind)
        return Track(self.history, kind, lambda item: item.name == name, f"the {kind.kind} {name}")

    def create(self, manifest: Manifest) -> Object:
        """Any object, in the test's namespace if it has one. It is removed with the rest."""
        self.workspace.record(Operation(do="create"), f"creates {manifest['kind']} {manifest['metadata']['name']}")
        self._wrote_cluster_queue |= manifest["kind"] == objects.CLUSTER_QUEUE.kind
        return self.workspace.create(manifest)

    def edit(self, target: Object, fields: Mapping[str, Any], *, harmless: bool = False) -> Object:
        """Sets fields by path in any object but a job, which has `Job.set`. None removes one.

        `harmless` says that the edit gives no controller a reason to stop a Pod.
        """
        if target.kind == objects.RESOURCE_FLAVOR and not all(path.startswith("spec.nodeTaints") for path in fields):
            self.flavors.pop(target.name, None)  # the laws cannot tell which of its versions a Pod was given
        action = f"sets {', '.join(f'{path} to {value}' for path, value in fields.items())} on {target}"
        may_stop = 0 if harmless else None
        return self.workspace.update(action, target, lambda data: Draft(data, []).put_all(fields), may_stop=may_stop)

    def edit_status(self, target: Object, fields: Mapping[str, Any]) -> Object:
        """Sets fields of any object's status by their paths, such as `status.phase`, as its controller would."""
        action = f"sets {', '.join(f'{path} to {value}' for path, value in fields.items())} on {target}"
        return self.workspace.update(action, target, lambda data: Draft(data, []).put_all(fields), "status")

    def create_again(self, deleted: Object) -> Object:
        """Waits until a deleted object has gone, such as a flavor's `stored`, and makes one with its name and spec."""
        __tracebackhide__ = True
        self.track(deleted.kind, deleted.name).wait_gone(f"the deleted {deleted} goes")
        fields = {
            key: value for key, value in deleted.data.items() if key not in ("apiVersion", "kind", "metadata", "status")
        }
        return self.create(deleted.kind.new(deleted.name, metadata={"labels": deleted.labels}, **fields))

    def delete(self, target: Object, policy: DeletionPolicy = "Background", *, force: bool = False) -> None:
        """`policy` says what becomes of the objects that it owns. `force` gives a Pod no time to end."""
        self.workspace.delete(target, policy, force)

    @property
    def namespace(self) -> Object:
        """The test's own, as it was created."""
        return next(item for item in self.workspace.created if item.kind == objects.NAMESPACE)

    def catch_up(self) -> None:
        """Returns once the history shows the present state of every kind that it records."""
        self.workspace.recorder.catch_up()

    def log_of(self, pod: Object) -> str:
        """What a real Pod's one container has written."""
        client = self.workspace.client
        return str(client.request("GET", client.path(objects.POD, pod.namespace, pod.name, "log")))

    def restart(self, role: Role) -> None:
        """Kills the programs in that role and waits for their successors, in an exclusive test that needs RESTARTS."""
        if not self.restarter:
            raise HarnessError("a test that kills a controller must be exclusive, with needs=[Capability.RESTARTS]")
        if role == "gang-scheduler":
            self.require_scheduler()
        self.workspace.record(Operation(do="restart", role=role), f"kills and restarts {role}")
        self.restarter(role)

    def upgrade(self) -> None:
        """Upgrades the components of --upgrade-from in place, in an exclusive test on BEFORE_UPGRADE."""
        self.workspace.record(Operation(do="upgrade"), "upgrades the stack")
        self.upgrader()

    def play(self, replay: Path) -> list[str]:
        """Plays a replay file of `explore --queues`, and fails if a law is broken at one of its pauses.

        It goes on past a known defect in a status. At any other known one it stops, and returns the IDs of those laws.
        """
        __tracebackhide__ = True
        from conformance.scenario.queue_script import QueueScript  # its operations act on a scenario

        if not self.script_player:
            raise HarnessError("only a test can play a queue script")
        return self.script_player(load(QueueScript, replay))

    def waive(self, invariant: str, reason: str) -> None:
        """Does not check that law, or those that a glob matches, at the end of this test."""
        self.waived[invariant] = reason

    def require_scheduler(self) -> None:
        """Skips the test where only the operator's side of gang scheduling runs. Waiting for Pods to run implies it."""
        self.gang_setup.require_scheduler()

    @property
    def kueue_config(self) -> Mapping[str, Any]:
        """The configuration that Kueue runs with for this test. Empty on a cluster where it cannot be read."""
        return self.workspace.cluster.kueue_config

    def require_feature_gate(self, gate: str) -> None:
        """Skips the test if Kueue's configuration turns off this gate, which is on by default."""
        if kueue_config.turns_off(self.kueue_config, gate):
            raise NotRunnable(f"it needs Kueue's feature gate {gate}, which is turned off")

    def require_pod_field(self, name: str, value: Any) -> None:
        """The test is `unsupported` if the cluster's Pods, or the kind's templates, are too old to have this field."""
        draft, client = self.draft(template={"spec": {name: value}}, gang=False), self.workspace.client
        pod = objects.POD.new(self.name("probe"), **self.adapter.template(draft, self.adapter.resizable))
        try:
            stored = [client.create(self.workspace.claim(each), dry_run=True) for each in (pod, *draft.companions)]
            if not draft.companions and self.adapter.claims("controller"):
                client.create(draft.job, dry_run=True)
        except ApiError as error:
            if "unknown field" not in error.message:
                raise
            stored = []
        if not stored or not stored[0].get(f"spec.{name}"):
            raise Unsupported(f"it needs the field spec.{name} in Pods and in the job's templates")

    def outwait_retries(self) -> Object:
        """Until Kueue has made every retry of a waiting Workload that earlier changes call for.

        It gathers those for a second. So a change that comes sooner gets the credit for a retry that it did not cause.
        """
        __tracebackhide__ = True
        with self.workspace.as_control():
            # A new flavor would have every queue retried.
            plain = (each for each in self.flavors.values() if not each.stored.get("spec.topologyName"))
            queue = self.queue(Quota(next(plain, None) or self.flavor(nodeLabels=None), 0))
            spec = {"queueName": queue.name, "podSets": [bare_pod_set(100, tolerations=[{"operator": "Exists"}])]}
            created = self.workspace.create(objects.WORKLOAD.new(self.name("control"), spec=spec))
            control = self.track(objects.WORKLOAD, created.name)
            control.wait_until("a control Workload is refused quota", lambda now: is_held_back_by(now, "quota"))
            queue.set_quotas(Quota(queue.flavor))
        step = "the control Workload is retried"
        return control.wait_until(step, lambda now: now.has("QuotaReserved"), extra_seconds=1)

    def name(self, stem: str) -> str:
        """A name that is unique in the cluster."""
        self._count += 1
        return f"{self.id}-{stem}{self._count}"

    def wait_past(self, timestamp: str) -> None:
        """Until the clock has left that second: a timestamp cannot show a renewal within it."""
        time.sleep(max(0.0, min(2.0, objects.timestamp(timestamp) + 1 - time.time())))

    def flavor(
        self, *, tolerations: Sequence[Mapping[str, Any]] = (), also: Mapping[str, str] | None = None, **spec: Any
    ) -> Flavor:
        """A ResourceFlavor and, unless `spec` gives nodeLabels, a node that has its label.

        It `also` selects these labels, which every node must have.
        """
        name = self.name("flavor")
        needs_node = self.has_job_kind and "nodeLabels" not in spec
        node_labels = self.nodes.for_flavor(name) if needs_node else spec.pop("nodeLabels", None) or {}
        node_labels = {**node_labels, **(also or {})}
        # Kueue v0.17 cannot take its finalizer off a flavor that has a topology and an empty list of tolerations.
        full_spec = {"nodeLabels": node_labels, **({"tolerations": list(tolerations)} if tolerations else {}), **spec}
        stored = self.workspace.create(objects.RESOURCE_FLAVOR.new(name, spec=full_spec))
        self.flavors[name] = Flavor(name, node_labels, tolerations, stored)
        return self.flavors[name]

    def queue(
        self,
        *quotas: Quota,
        pods: int = AMPLE,
        held: bool = False,
        name: str = "",
        checks: Sequence[str] = (),
        **spec: Any,
    ) -> Queue:
        """With no `quotas`, it has room for `pods` Pods of a new flavor. `spec` goes into the ClusterQueue's."""
        self._count += 1
        if held:
            spec["stopPolicy"] = "Hold"
        if checks:
            spec["admissionChecksStrategy"] = {"admissionChecks": [{"name": check} for check in checks]}
        return Queue(self.workspace, name or f"queue{self._count}", quotas or [Quota(self.flavor(), pods)], spec)

    def workload(self, queue: Queue | str, pods: int = 1, *, size: int = 1, **spec: Any) -> BareWorkload:
        """A Workload that has no job. Each of its `pods` asks for the CPU of `size` of a test's Pods.

        `spec` goes into the Workload's, as in `priority=10`.
        """
        spec = {"queueName": getattr(queue, "name", queue), "podSets": [bare_pod_set(size) | {"count": pods}], **spec}
        return BareWorkload(self.workspace, self.create(objects.WORKLOAD.new(self.name("workload"), spec=spec)))

    def cohort(self, *quotas: Quota, parent: Object | None = None) -> Object:
        """A Cohort with quota of its own. A queue joins it with `cohortName`."""
        spec = {"resourceGroups": resource_groups(quotas), **({"parentName": parent.name} if parent else {})}
        return self.create(objects.COHORT.new(self.name("cohort"), spec=spec))

    def scarce_resource(self, slots: int, node_labels: Mapping[str, str] | None = None) -> str:
        """A resource of which the whole cluster has `slots`. Coscheduling sums capacity over all nodes."""
        name = f"{names.DOMAIN}/{self.name('slot')}"
        self.nodes.add(node_labels, {name: str(slots)})
        return name

    def racks(
        self,
        room: Mapping[str, Sequence[int | Mapping[str, str]]],
        limited_by: Literal["pods", "cpu"] = "pods",
        **flavor: Any,
    ) -> Racks:
        """A topology-aware flavor, with the options of `flavor()`.

        `room` has, for each rack, what each of its nodes holds: amounts of resources, or a number of Pods. That number
        is what the resource `limited_by` allows.
        """

        def capacity(held: int | Mapping[str, str]) -> Mapping[str, str]:
            return {limited_by: cpu(held) if limited_by == "cpu" else str(held)} if isinstance(held, int) else held

        name = self.name("topology")
        levels = [{"nodeLabel": label} for label in (RACK, HOST)]
        self.workspace.create(objects.TOPOLOGY.new(name, spec={"levels": levels}))
        self.watch(objects.NODE)
        nodes = {}
        for rack, sizes in room.items():
            for held in sizes:
                node = self.nodes.add({names.FLAVOR: name, RACK: rack}, capacity(held))
                nodes[node.name] = node
        for node_name in nodes:
            self.track(objects.NODE, node_name).wait("Ready")
        in_racks = self.flavor(nodeLabels={names.FLAVOR: name}, topologyName=name, **flavor)
        return Racks(in_racks, {node.name: node.labels[RACK] for node in nodes.values()}, topology=name, nodes=nodes)

    def claim_template(self, devices: Mapping[str, int]) -> dict[str, Any]:
        """A ResourceClaimTemplate for so many devices of each class. Returns a template patch that claims them."""
        if not self.workspace.client.serves(objects.RESOURCE_CLAIM_TEMPLATE):
            raise NotRunnable("it needs DRA's API resource.k8s.io/v1, of Kubernetes 1.34")
        spec = {"spec": {"devices": {"requests": list(device_requests(dict(devices)))}}}
        stored = self.create(objects.RESOURCE_CLAIM_TEMPLATE.new(self.name("claim"), spec=spec))
        return {"spec": {"resourceClaims": [{"name": "devices", "resourceClaimTemplateName": stored.name}]}}

    def admission_check(self) -> AdmissionCheck:
        """One that the test answers itself."""
        return AdmissionCheck(self.workspace, self.name("check"))

    def ranked(self, priority: int) -> dict[str, str]:
        """The `labels` that give a job a new WorkloadPriorityClass of that value."""
        return {f"{KUEUE}/priority-class": self.priority_class(priority, objects.WORKLOAD_PRIORITY_CLASS)}

    def autoscaler(self, **config: Any) -> Autoscaler:
        """A check of Kueue's provisioning controller. `config` goes into the ProvisioningRequestConfig's spec."""
        return Autoscaler(self.workspace, self.name("check"), config)

    def multikueue(self, checks: Sequence[str] = ()) -> MultiKueue:
        """For a test whose variant has a worker cluster. `checks` are further admission checks on the manager."""
        if not self.workers:
            raise HarnessError("there is no worker cluster; give the requirement a Variant with worker_cluster=True")
        self._multikueue = MultiKueue(self, checks)
        return self._multikueue

    def priority_class(self, value: int, kind: Kind = objects.PRIORITY_CLASS) -> str:
        """Returns its name. A PriorityClass of these never preempts Pods."""
        never = {"preemptionPolicy": "Never"} if kind == objects.PRIORITY_CLASS else {}
        return self.workspace.create(kind.new(self.name("priority"), value=value, **never)).name

    def job_size(self, size: int = DEFAULT_SIZE) -> int:
        """All the Pods of a job whose resizable pod set has `size`."""
        draft = self.adapter.draft("sample", self.workspace.namespace)
        self._give_size(draft, size)
        return sum(self.adapter.counts(draft).values())

    def _give_size(self, draft: Draft, size: int) -> None:
        if size != DEFAULT_SIZE:
            self.adapter.require("resizable")
        self.adapter.resize(draft, size)

    def draft(
        self,
        *,
        queue: Queue | str | None = None,
        suspend: bool = False,
        size: int = DEFAULT_SIZE,
        replicas: int = 1,
        labels: Mapping[str, str] | None = None,
        annotations: Mapping[str, str] | None = None,
        options: Mapping[str, Any] | None = None,
        fields: Mapping[str, Any] | None = None,
        template: Mapping[str, Any] | None = None,
        templates: Mapping[str, Mapping[str, Any]] | None = None,
        requests: Mapping[str, str] | None = None,
        pods: PodState | Mapping[str, PodState] = "ready",
        gang: bool = True,
        name: str = "",
    ) -> Draft:
        """A job that is not yet submitted.

        `size` is that of the resizable pod set, and `replicas` the number of Pods or groups that each get a Workload.
        `options` are the adapter's, and `fields` are set by path.
        `template` is merged into every Pod template, and `templates` into the named ones. Each Pod `requests` these
        resources besides its CPU, and starts in the state that `pods` gives for it or for its pod set. Without
        `gang`, it lacks what a user must write for it to be scheduled as one. Its `name` is by default a new one.

        The job is lopsided: each pod set has a toleration, a label and an amount of memory of its own, and only the
        resizable one asks for accelerators.
        """
        adapter, name = self.adapter, name or self.name("job")
        draft = adapter.draft(name, self.workspace.namespace)
        draft.put_all(self.job_fields)
        self._give_size(draft, size)
        if replicas != 1:
            adapter.require("replicas")
            draft.put(adapter.file.replicas or "", replicas)
        adapter.set_suspend(draft, suspend)
        metadata = draft.job["metadata"]
        if queue:
            metadata["labels"][names.QUEUE_NAME] = getattr(queue, "name", queue)
        metadata["labels"] |= labels or {}
        metadata["annotations"] |= annotations or {}
        states = dict.fromkeys(adapter.early_pod_sets, pods) if isinstance(pods, str) else pods
        for pod_set in adapter.pod_sets:
            all_requests = {**self._lopsided(pod_set, queue), **(requests or {})}
            self.nodes.fit(adapter.template(draft, pod_set), states.get(pod_set, "ready"), all_requests)
        if gang:
            self.gang_setup.add_gang_fields(draft, (options or {}).get("minAvailable"))
        for pod_set in adapter.pod_sets:
            found = adapter.template(draft, pod_set)
            found["metadata"]["labels"] |= {**self.workspace.labels, names.JOB: name, names.POD_SET: pod_set}
            found |= merge(merge(found, template or {}), (templates or {}).get(pod_set, {}))
            add_own_toleration(found, pod_set)
            self.nodes.tolerate(found)
        paths = cast(dict[str, str], adapter.file.options)
        draft.put_all({**{paths[key]: value for key, value in (options or {}).items()}, **(fields or {})})
        return draft

    def _lopsided(self, pod_set: str, queue: Queue | str | None) -> dict[str, str]:
        """Only what the job's nodes have and its queue covers. A queue that the test wrote may cover CPU alone."""
        if isinstance(queue, str) or (not queue and self._wrote_cluster_queue):
            return {}
        resizable = pod_set == self.adapter.resizable and self.workspace.simulated
        wanted = lopsided_requests(list(self.adapter.pod_sets).index(pod_set), resizable)
        resources = self.kueue_config.get("resources") or {}
        return {name: quantity for name, quantity in wanted.items() if not kueue_config.transforms(resources, name)}

    def submit(self, draft: Draft | None = None, *, inert: bool = False, **choices: Any) -> Job:
        """Creates `draft`, or the job that `choices` describe as for `draft()`.

        `inert` says that the job's controller is right to leave it alone.
        """
        draft = draft or self.draft(**choices)
        if why := self._why_not.get("queued" if names.QUEUE_NAME in Object(draft.job).labels else "unqueued"):
            raise NotRunnable(why)
        self.nodes.ensure_one()
        for companion in draft.companions:
            self.workspace.create(companion)
        first, *others = self.manifests_of(draft)[len(draft.companions) :]
        if draft.companions:
            self.await_companions(first)
        self.workspace.record(Operation(do="submit"), f"creates {Object(draft.job)}")
        job = self.adopt(self.workspace.create(first), draft)
        for manifest in others:
            self.workspace.create(manifest)
        if not inert:
            self.active_jobs.append(job)
        return job

    def manifests_of(self, draft: Draft) -> list[Manifest]:
        """What submitting it creates, in order."""
        return [*draft.companions, *self.adapter.manifests(draft)]

    def adopt(self, stored: Object, draft: Draft) -> Job:
        """Follows a job that something else has created."""
        job_class = job_class_for(self.adapter)
        self.jobs.append(job_class(self.workspace, self.adapter, draft, stored, self.gang_setup))
        return self.jobs[-1]

    def await_companions(self, job: Manifest) -> None:
        """Until the webhooks find what the job refers to. They look in their caches, which lag behind a write."""
        await_companions(self.workspace.client, job, self.history.timeout)


def await_companions(client: Client, job: Manifest, timeout: float) -> None:
    def are_found() -> bool:
        try:
            client.create(job, dry_run=True)
        except ApiError as error:
            return not (error.from_webhook and "not found" in error.message)
        return True

    poll(are_found, timeout)
