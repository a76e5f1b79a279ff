"""How an MPIJob's launcher finds its workers, and gets into them."""

from typing import Any

from conformance import (
    CONFIG_MAP,
    SECRET,
    SERVICE,
    SHOULD,
    Capability,
    Object,
    Pod,
    Scenario,
    requirement,
)

# On a real node, the harness replaces each container's command and volumes.
AS_WRITTEN: dict[str, Any] = {"features": ["mpi"], "needs": [Capability.SIMULATED_NODES]}
AS_WORKER = "spec.runLauncherAsWorker"


def mounted(pod: Pod, source: str) -> tuple[str, dict[str, Any]]:
    """Where the Pod's first container has a volume of that source, and the source."""
    volumes = {each["name"]: each[source] for each in pod.get("spec.volumes", []) if source in each}
    mounts = [each for each in pod.get("spec.containers[0].volumeMounts", []) if each["name"] in volumes]
    assert mounts, f"[pod.mount] {pod} must mount a {source}"
    return mounts[0]["mountPath"], volumes[mounts[0]["name"]]


def environment(pod: Pod) -> dict[str, str]:
    return {each["name"]: each.get("value", "") for each in pod.get("spec.containers[0].env", [])}


names = requirement(
    "mpijob.names",
    "Each Pod has a name of its own behind a headless Service that selects no other job's Pods, also on the host's "
    "network. A launcher that is a worker has its name before it is ready.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/proposals/scalable-robust-operator.md?plain=1#L133-L136",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/proposals/scalable-robust-operator.md?plain=1#L151-L152",
        "https://github.com/kubeflow/mpi-operator/pull/703",
        "https://github.com/kubeflow/mpi-operator/pull/428",
    ],
    **AS_WRITTEN,
)


@names.case("", cases={"plain": (False, False), "launcher-as-worker": (True, False)})
@names.case("", level=SHOULD, cases={"host-network": (False, True)})
def test_pods_have_names_in_the_clusters_dns(scenario: Scenario, case: tuple[bool, bool]) -> None:
    as_worker, on_host = case
    job = scenario.submit(fields={AS_WORKER: as_worker}, template={"spec": {"hostNetwork": on_host}})
    pods, strangers = job.wait_created(), scenario.submit().wait_created()
    service = job.child(SERVICE).wait_until("[child.owned] the job controls a Service")
    selector = service.get("spec.selector", {}).items()
    assert service.get("spec.clusterIP") == "None", "[child.headless] the Service must be headless"
    assert [pod for pod in (*pods, *strangers) if selector <= pod.labels.items()] == pods, (
        "[child.selector] the Service must select the job's Pods, and no others"
    )
    assert service.get("spec.publishNotReadyAddresses") or not as_worker, (
        "[child.early-names] the Service must publish the names of Pods that are not ready"
    )
    assert len({pod.get("spec.hostname") for pod in pods} - {None}) == job.size, (
        "[pod.hostname] each Pod must have a hostname of its own"
    )
    for pod in pods:
        assert pod.get("spec.subdomain") == service.name, f"[pod.subdomain] {pod} must be in the Service's subdomain"
        assert (pod.get("spec.dnsPolicy") == "ClusterFirstWithHostNet") == on_host, (
            f"[pod.dns-policy] {pod} must use the cluster's DNS"
        )


@requirement(
    "mpijob.short-names",
    "A worker can look up the job's other Pods by their short names, and keeps the user's search domains.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/proposals/scalable-robust-operator.md?plain=1#L151-L152"
    ],
    level=SHOULD,
    cases={"plain": [], "users-domain": ["example.com"]},
    **AS_WRITTEN,
)
def test_workers_search_the_jobs_domain(scenario: Scenario, case: list[str]) -> None:
    job = scenario.submit(template={"spec": {"dnsConfig": {"searches": case}}} if case else {})
    job.wait_created()
    for pod in job.pods("worker"):
        domains, own = pod.get("spec.dnsConfig.searches", []), f"{pod.get('spec.subdomain')}.{pod.namespace}.svc"
        missing = [wanted for wanted in (*case, own) if not any(each.startswith(wanted) for each in domains)]
        assert not missing, f"[pod.search-domains] {pod} must search {missing or own}, and not only {domains}"


@requirement(
    "mpijob.ssh",
    "Every Pod mounts one key pair at sshAuthMountPath, which root's ssh accepts. A worker with no command runs sshd.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/proposals/scalable-robust-operator.md?plain=1#L120-L129",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L189-L192",
    ],
    cases={"root": "/root/.ssh", "user": "/home/mpiuser/.ssh"},
    **AS_WRITTEN,
)
def test_pods_share_a_key(scenario: Scenario, case: str) -> None:
    scenario.watch(SECRET)
    root, worker = case == "/root/.ssh", f"{scenario.adapter.pod_sets['worker'].template}.spec.containers[0]"
    own_arguments = {f"{worker}.command": None, f"{worker}.args": None if root else ["serve"]}
    job = scenario.submit(fields={"spec.sshAuthMountPath": case, **own_arguments})
    keys = job.child(SECRET)
    secret = keys.wait_until("[child.owned] the job controls a Secret")
    keys.never(
        "[child.same-key] the key stays the same", lambda now: now.version != secret.version, until=job.wait_running
    )
    for pod in job.pods():
        path, source = mounted(pod, "secret")
        files = {item["path"] for item in source.get("items", []) if item["key"] in secret.get("data", {})}
        assert (path, source["secretName"]) == (case, secret.name), f"[pod.mount] {pod} must mount the key at {case}"
        assert {"id_rsa", "authorized_keys"} <= files, f"[pod.keys] {pod} must have both keys, not {files}"
        # ssh refuses a key that others can read, and only root can read a mounted file that others cannot.
        assert bool(source.get("defaultMode", 0o644) & 0o044) != root, (
            f"[pod.key-mode] {pod} must be able to use its key"
        )
    for pod in job.pods("worker"):
        command = pod.get("spec.containers[0].command", [""])
        assert command[0].endswith("sshd") == root, f"[pod.command] {pod} must run sshd unless the user says otherwise"


# For each implementation: the variable that names the hostfile, one that gives the slots, and the form of a line.
IMPLEMENTATIONS = {
    "OpenMPI": ("OMPI_MCA_orte_default_hostfile", "OMPI_MCA_orte_set_default_slots", "{} slots=3"),
    "Intel": ("I_MPI_HYDRA_HOST_FILE", "I_MPI_PERHOST", "{}:3"),
    "MPICH": ("HYDRA_HOST_FILE", None, "{}:3"),
}


implementations = requirement(
    "mpijob.implementations",
    "The launcher's environment leads its MPI implementation to a hostfile in that implementation's form. The file "
    "starts with the launcher if that is a worker too.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L170-L180",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L199-L203",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/proposals/scalable-robust-operator.md?plain=1#L54-L56",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/proposals/scalable-robust-operator.md?plain=1#L70-L72",
    ],
    **AS_WRITTEN,
)


@implementations.case("", cases={name.lower(): (name, False) for name in IMPLEMENTATIONS})
@implementations.case(
    "", level=SHOULD, cases={f"{name.lower()}-launcher-as-worker": (name, True) for name in IMPLEMENTATIONS}
)
def test_launcher_is_led_to_the_hostfile(scenario: Scenario, case: tuple[str, bool]) -> None:
    (name, as_worker), (file_variable, slots_variable, line) = case, IMPLEMENTATIONS[case[0]]
    job = scenario.submit(fields={"spec.mpiImplementation": name, "spec.slotsPerWorker": 3, AS_WORKER: as_worker})
    job.wait_running()
    (launcher,) = job.pods("launcher")
    (folder, source), variables = mounted(launcher, "configMap"), environment(launcher)
    keys = {f"{folder}/{item['path']}": item["key"] for item in source.get("items", [])}
    assert variables.get(file_variable) in keys, f"[pod.hostfile] {file_variable} must name a file that is mounted"
    assert not slots_variable or variables.get(slots_variable) == "3", f"[pod.slots] {slots_variable} must be 3"
    hosts = [pod.get("spec.hostname") for pod in [launcher] * as_worker + job.pods("worker")]

    def lists_them(config: Object) -> bool:
        lines = config.get("data", {}).get(keys[variables[file_variable]], "").splitlines()
        found = [
            word.partition(".")[0] for word in config.get('data."discover_hosts.sh"', "").split() if ".svc" in word
        ]
        return [each.partition(".")[0] for each in lines] == found == hosts and all(
            each.endswith(line.format("")) for each in lines
        )

    config = scenario.track(CONFIG_MAP, source["name"])
    config.wait_until(f"[child.hosts] the hostfile and discover_hosts.sh list {hosts}", lists_them)


@requirement(
    "mpijob.roles",
    "Each Pod's labels and environment say its role. A launcher sees no GPU unless it is a worker too.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/constants.go#L44-L45",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L176-L180",
    ],
    level=SHOULD,
    cases={"plain": False, "launcher-as-worker": True},
    **AS_WRITTEN,
)
def test_pods_know_their_role(scenario: Scenario, case: bool) -> None:
    job = scenario.submit(fields={AS_WORKER: case})
    for pod in job.wait_created():
        role = job.pod_set_of(pod)
        assert pod.labels.get("training.kubeflow.org/job-role") == environment(pod).get("K_MPI_JOB_ROLE") == role, (
            f"[pod.role] {pod} must have the role {role} in its labels and its environment"
        )
    (launcher,) = job.pods("launcher")
    assert ("NVIDIA_VISIBLE_DEVICES" in environment(launcher)) != case, (
        "[pod.gpus] only a launcher that is a worker must see the node's GPUs"
    )


@requirement(
    "mpijob.restart-policy",
    "A Pod has the restartPolicy of its replica spec, whatever its template says.",
    sources=["https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L353-L361"],
    features=["mpi"],
    cases={"launcher-restarts": ("OnFailure", "Never"), "workers-restart": ("Never", "OnFailure")},
)
def test_replica_spec_decides_the_restart_policy(scenario: Scenario, case: tuple[str, str]) -> None:
    policies = dict(zip(("Launcher", "Worker"), case, strict=True))
    fields = {f"spec.mpiReplicaSpecs.{role}.restartPolicy": policy for role, policy in policies.items()}
    job = scenario.submit(fields=fields, template={"spec": {"restartPolicy": "Always"}})
    for pod in job.wait_created():
        wanted = policies[str(job.pod_set_of(pod)).title()]
        assert pod.get("spec.restartPolicy") == wanted, f"[pod.restart-policy] {pod} must have the policy {wanted}"
