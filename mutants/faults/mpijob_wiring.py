"""Faults for what mpi-operator makes for a job."""

from collections.abc import Callable

from conformance import CONFIG_MAP, Object, Scenario
from mutants.fault import Fault, Injection, alter, on_write, once, reject, reword
from mutants.faults.common import stray_pod
from mutants.webhook import Write


def loses_a_host(write: Write) -> bool:
    script = 'data."discover_hosts.sh"'
    return len(write.new.get(script)) < len(write.old.get(script))


def list_every_host(scenario: Scenario, write: Write) -> None:
    hosts = [line.split()[0] for line in write.new.get("data.hostfile").splitlines()]
    write.put({'data."discover_hosts.sh"': "".join(["#!/bin/sh\n", *(f"echo {host}\n" for host in hosts)])})


def shuffle_hosts(scenario: Scenario, write: Write) -> None:
    """Once the first worker has left the script."""
    first, *hosts = write.new.get('data."discover_hosts.sh"').splitlines(keepends=True)
    if "worker-0" not in "".join(hosts):
        write.put({'data."discover_hosts.sh"': "".join([first, *reversed(hosts)])})


def drop_first_host(scenario: Scenario, write: Write) -> None:
    write.put({"data.hostfile": write.new.get("data.hostfile").partition("\n")[2]})


def refuse_once_running(scenario: Scenario, write: Write) -> None:
    if any(job.now.has("Running") for job in scenario.jobs):
        write.deny()


def namesake(scenario: Scenario) -> Object:
    return next(item for item in scenario.workspace.created if item.kind == CONFIG_MAP and item.get("data.another"))


def at_last_job(act: Callable[[Scenario], object]) -> Injection:
    """As the first job that is not blocked gets its launcher, after all that are."""
    return once("CREATE jobs", act, lambda write: not write.new.get("spec.suspend"), after=1)


FAULTS = [
    Fault(
        "mpijob.hostfile/order",
        "the hosts change places",
        "mpi-operator",
        "in one order",
        on_write("configmaps", shuffle_hosts),
    ),
    Fault(
        "mpijob.children",
        "the SSH Secret is not the job's",
        "mpi-operator",
        "must control a Secret",
        alter("CREATE secrets", {"metadata": {"generateName": "stray-"}}),
    ),
    *(
        Fault(
            "mpijob.children",
            f"the {kind} is not the job's",
            "mpi-operator",
            f"must control a {kind}",
            alter(f"CREATE {kind.lower()}s", {"metadata": {"generateName": "stray-"}}),
        )
        for kind in ("Service", "ConfigMap")
    ),
    Fault(
        "mpijob.workers/plain",
        "all workers have one index",
        "mpi-operator",
        "each worker must have its index",
        alter("CREATE pods", {'metadata.labels."training.kubeflow.org/replica-index"': "0"}),
    ),
    Fault(
        "mpijob.workers/launcher-as-worker",
        "the workers count from 0 beside the launcher",
        "mpi-operator",
        "each worker must have its index",
        reword("CREATE pods", 'replica-index": "3"', 'replica-index": "0"'),
    ),
    Fault(
        "mpijob.workers/launcher-as-worker",
        "the launcher has no index",
        "mpi-operator",
        "the launcher must have the index 0",
        reword("CREATE jobs", "replica-index", "unseen"),
    ),
    Fault(
        "mpijob.hostfile",
        "the hostfile has the wrong slots",
        "mpi-operator",
        "hostfile holds",
        reword("configmaps", "slots=3", "slots=1"),
    ),
    Fault(
        "mpijob.hostfile",
        "discover_hosts.sh never loses a host",
        "mpi-operator",
        "discover_hosts.sh holds",
        reject("UPDATE configmaps", loses_a_host),
    ),
    Fault(
        "mpijob.hostfile",
        "discover_hosts.sh lists workers that do not run",
        "mpi-operator",
        "discover_hosts.sh holds",
        on_write("configmaps", list_every_host),
    ),
    Fault(
        "mpijob.hostfile",
        "discover_hosts.sh names no interpreter",
        "mpi-operator",
        "must be executable",
        reword("configmaps", "#!", "#"),
    ),
    Fault(
        "mpijob.repair/service",
        "a damaged Service stays so",
        "mpi-operator",
        "is put right",
        reject("UPDATE services", lambda write: write.old.get("spec.selector.another")),
    ),
    *(
        Fault(
            f"mpijob.repair/{case}",
            f"a deleted {kind} is not made again",
            "mpi-operator",
            "is made again",
            on_write(f"CREATE {kind.lower()}s", refuse_once_running),
        )
        for case, kind in {"config-map": "ConfigMap", "secret": "Secret", "pod-group": "PodGroup"}.items()
    ),
    Fault(
        "mpijob.namesakes/running",
        "a namesake is overwritten",
        "mpi-operator",
        "must not be changed",
        at_last_job(lambda scenario: scenario.workspace.client.patch(namesake(scenario), {"data": {"hostfile": ""}})),
    ),
    Fault(
        "mpijob.namesakes/suspended",
        "a namesake is deleted",
        "mpi-operator",
        "must not be deleted",
        at_last_job(lambda scenario: scenario.workspace.client.delete(namesake(scenario))),
    ),
    Fault(
        "mpijob.namesakes/running",
        "a job starts on a namesake",
        "mpi-operator",
        "must not start with",
        at_last_job(stray_pod("worker", job=1)),
    ),
    Fault(
        "mpijob.terminating",
        "a job that is being deleted gets a worker",
        "mpi-operator",
        "gets no new Pod",
        once("DELETE pods", stray_pod("worker")),
    ),
    Fault(
        "mpijob.names/plain",
        "the Service has a selector of its own",
        "mpi-operator",
        "must select the job's Pods",
        alter("services", {"spec.selector.stray": "yes"}),
    ),
    Fault(
        "mpijob.names/plain",
        "the Service has an address",
        "mpi-operator",
        "must be headless",
        alter("CREATE services", {"spec.clusterIP": None, "spec.clusterIPs": None, "spec.ports": [{"port": 22}]}),
    ),
    Fault(
        "mpijob.names/plain",
        "all Pods have one hostname",
        "mpi-operator",
        "a hostname of its own",
        alter("CREATE pods", {"spec.hostname": "same"}),
    ),
    Fault(
        "mpijob.names/host-network",
        "Pods on the host's network use the host's DNS",
        "mpi-operator",
        "must use the cluster's DNS",
        alter("CREATE pods", {"spec.dnsPolicy": "ClusterFirst"}),
    ),
    Fault(
        "mpijob.names/launcher-as-worker",
        "only ready Pods have names",
        "mpi-operator",
        "Pods that are not ready",
        alter("services", {"spec.publishNotReadyAddresses": None}),
    ),
    Fault(
        "mpijob.short-names/plain",
        "workers have no search domain",
        "mpi-operator",
        "must search",
        alter("CREATE pods", {"spec.dnsConfig": None}),
    ),
    Fault(
        "mpijob.short-names/users-domain",
        "the user's search domain is lost",
        "mpi-operator",
        "must search",
        reword("CREATE pods", '"example.com"', '"unseen"'),
    ),
    Fault(
        "mpijob.ssh/user",
        "the key is mounted for root",
        "mpi-operator",
        "must mount the key",
        reword("CREATE pods", "/home/mpiuser", "/root"),
    ),
    Fault(
        "mpijob.ssh/root",
        "others can read root's key",
        "mpi-operator",
        "must be able to use its key",
        reword("CREATE pods", '"defaultMode": 384', '"defaultMode": 420'),
    ),
    Fault(
        "mpijob.ssh/root",
        "a worker with no command gets none",
        "mpi-operator",
        "must run sshd",
        reword("CREATE pods", "/usr/sbin/sshd", "unseen"),
    ),
    Fault(
        "mpijob.implementations/intel",
        "Intel MPI gets Open MPI's hostfile",
        "mpi-operator",
        "the hostfile and discover_hosts.sh list",
        reword("configmaps", ":3", " slots=3"),
    ),
    Fault(
        "mpijob.implementations/mpich",
        "MPICH is not told of the hostfile",
        "mpi-operator",
        "must name a file that is mounted",
        reword("CREATE jobs", "HYDRA_HOST_FILE", "UNSEEN"),
    ),
    Fault(
        "mpijob.implementations/openmpi-launcher-as-worker",
        "the hostfile leaves out the launcher",
        "mpi-operator",
        "the hostfile and discover_hosts.sh list",
        on_write("configmaps", drop_first_host),
    ),
    Fault(
        "mpijob.roles/plain",
        "the launcher sees the node's GPUs",
        "mpi-operator",
        "must see the node's GPUs",
        reword("CREATE jobs", "NVIDIA_VISIBLE_DEVICES", "UNSEEN"),
    ),
    Fault(
        "mpijob.roles/launcher-as-worker",
        "the environment does not say the role",
        "mpi-operator",
        "must have the role",
        reword("CREATE pods", "K_MPI_JOB_ROLE", "UNSEEN"),
    ),
    Fault(
        "mpijob.restart-policy/workers-restart",
        "workers never restart",
        "mpi-operator",
        "must have the policy",
        alter("CREATE pods", {"spec.restartPolicy": "Never"}),
    ),
]
