"""States of the model of quota, written as queue scripts write their trees."""

from conformance.model.rules import Rules
from conformance.model.state import State
from conformance.model.tree import Tree
from conformance.model.workload import Workload
from conformance.scenario.short_form import manifest_of

FAIR = Rules(("LessThanOrEqualToFinalShare", "LessThanInitialShare"))
CLASSIC = Rules()


def queue(nominal, cohort="all", borrow=None, lend=None, **fields):
    """With CPU of the flavor f."""
    limits = {key: value for key, value in (("borrowingLimit", borrow), ("lendingLimit", lend)) if value is not None}
    return {"quota": {"f": {"cpu": {"nominalQuota": nominal, **limits}}}, "cohortName": cohort, **fields}


def cohort(nominal=0, parent=None, **limits):
    return {"quota": queue(nominal, **limits)["quota"], "parentName": parent}


def manifests(objects):
    """A name without a kind is a ClusterQueue's, which gets a LocalQueue. The flavors f and g exist."""
    tree = {"Namespace/own": {}, "ResourceFlavor/f": {}, "ResourceFlavor/g": {}}
    for name, fields in objects.items():
        tree |= (
            {name: fields}
            if "/" in name
            else {f"ClusterQueue/{name}": fields, f"LocalQueue/{name}": {"clusterQueue": name}}
        )
    made = [manifest_of(target, fields) for target, fields in tree.items() if fields is not None]
    for each in made:
        each["metadata"] |= {"uid": f"{each['kind']}/{each['metadata']['name']}", "generation": 1}
        if each["kind"] == "AdmissionCheck":
            each["status"] = {"conditions": [condition("Active")]}
    return made


def state(objects, *workloads, rules=CLASSIC):
    return State(Tree(manifests(objects)), [Workload(each) for each in workloads], rules)


def condition(type, status=True, reason="Reason", message=""):
    return {"type": type, "status": str(status), "reason": reason, "message": message}


def uid(name):
    return name.ljust(36, "-")


def waiting(name, queue, cpu, priority=0, age=0, pod_set=None, **fields):
    pod_sets = [{"requests": {"cpu": cpu}, **(pod_set or {})}]
    made = manifest_of(f"Workload/{name}", {"queueName": queue, "priority": priority, "podSets": pod_sets, **fields})
    made["metadata"] |= {"uid": uid(name), "creationTimestamp": f"2026-01-01T00:00:{59 - age:02}Z"}
    return made


def admitted(workload, flavor="f", charge=None, **status):
    """`charge` is by default what its one container asks for."""
    given = []
    for pod_set in workload["spec"]["podSets"]:
        count, asked = pod_set.get("count", 1), pod_set["template"]["spec"]["containers"][0]["resources"]
        usage = charge or {name: str(int(each) * count) for name, each in asked["requests"].items()}
        given.append(
            {"name": pod_set["name"], "count": count, "flavors": dict.fromkeys(usage, flavor), "resourceUsage": usage}
        )
    admission = {"clusterQueue": workload["spec"]["queueName"], "podSetAssignments": given}
    conditions = [condition("QuotaReserved"), condition("Admitted")]
    return workload | {"status": {"admission": admission, "conditions": conditions, **status}}


def running(name, queue, cpu, priority=0, flavor="f", **more):
    return admitted(waiting(name, queue, cpu, priority, **more), flavor)


def preempted(victim, preemptor):
    evicted = condition(
        "Evicted", reason="Preempted", message=f"Preempted to accommodate a workload (UID: {uid(preemptor)})"
    )
    return victim | {"status": victim["status"] | {"conditions": [*victim["status"]["conditions"], evicted]}}


def symptom(objection):
    return objection and objection.symptom[1:].partition("]")[0]
