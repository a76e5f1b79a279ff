"""Profiles: groups of requirements that one party answers for. Each gets a verdict of its own."""

PROFILES = {
    "job-contract": "a job kind's integration with Kueue: its adapter and its webhooks",
    "operator": "what the controller of any job kind does when the job is suspended, resumed or ends",
    "mpijob": "what mpi-operator promises of an MPIJob",
    "gang": "an operator's PodGroups, and the gang scheduler that reads them",
    "queueing": "Kueue's quota, preemption and eviction",
    "topology": "Kueue's topology-aware scheduling",
    "multikueue": "running a job on a worker cluster",
    "upgrade": "jobs that run or wait while a controller is upgraded",
}
_OF_AREA = {
    "adapter": "job-contract",
    "admitted-gang": "gang",
    "native-gang": "gang",
    "quota": "queueing",
    "readiness": "queueing",
    "suspend": "operator",
}


def profile_of(requirement_id: str) -> str:
    """For a requirement that names none. Any other area, such as a user's own, is a profile of that name."""
    area = requirement_id.partition(".")[0]
    return _OF_AREA.get(area, area)
