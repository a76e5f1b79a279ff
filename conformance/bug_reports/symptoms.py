"""How kubectl can see that a law is broken: by the fields that the law is about, standing as they did in the play."""

import json
from collections.abc import Iterator, Sequence

from conformance.bug_reports.steps import Command, NoScript, Steps, Transcript, literally, resource_of
from conformance.kube.objects import CLUSTER_QUEUE, LOCAL_QUEUE, POD, WORKLOAD, Kind

_ASSIGNMENTS = {WORKLOAD: ["status.admission.podSetAssignments"]}
_COUNTS = ["status.pendingWorkloads", "status.reservingWorkloads", "status.admittedWorkloads", "status.flavorsUsage"]
# Besides the Workloads' conditions and the number of running Pods. A law that is not here has no script.
_FIELDS: dict[str, dict[Kind, list[str]]] = {
    "always.no-idle-quota": {},
    "always.preempts-by-policy": {},
    "always.workload-moves-on": {WORKLOAD: ["spec.active", "status.admissionChecks[0].state"]},
    "always.quota-is-returned": {},
    "always.makes-progress": {},
    "always.suspended-means-no-pods": {},
    "always.pods-have-quota": {},
    "always.within-quota": _ASSIGNMENTS,
    "always.admits-in-order": _ASSIGNMENTS,
    "always.fits-topology": _ASSIGNMENTS,
    "always.packs-closely": _ASSIGNMENTS,
    "always.charged-for-what-runs": {**_ASSIGNMENTS, POD: ["spec.containers[0].resources"]},
    "always.pods-on-their-flavor": {POD: ["spec.nodeSelector"]},
    "always.status-adds-up": {CLUSTER_QUEUE: [*_COUNTS, "status.fairSharing"], LOCAL_QUEUE: _COUNTS},
}


def checks_for(law: str, symptom_id: str | None, transcript: Transcript, steps: Steps) -> Sequence[Command]:
    if law == "always.comes-to-rest" and symptom_id != "errors":
        return [["rewritten", steps.watched]]
    end_state = list(transcript.end_state())
    if law not in _FIELDS or not end_state:
        raise NoScript(f"a breach of {law} does not show in what kubectl prints")
    return [*end_state, *_same_fields(transcript, _FIELDS[law])]


def _same_fields(transcript: Transcript, fields: dict[Kind, list[str]]) -> Iterator[Command]:
    for kind, paths in fields.items():
        for item in transcript.objects(kind):
            for path in (path for path in paths if item.get(path) is not None):
                value = item.get(path)
                # As kubectl's JSONPath prints it.
                printed = value if isinstance(value, str) else json.dumps(value, sort_keys=True, separators=(",", ":"))
                pattern = f"^{literally(transcript.renamed(printed))}$"
                yield ["prints", resource_of(kind), transcript.pattern_of(item), f"{{.{path}}}", pattern]
