"""How a scenario's objects stand, in terms that two runs of one script share: no names, times or messages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from conformance import labels
from conformance.judging.laws import LawViolation
from conformance.judging.recording import Recording
from conformance.kube.objects import BATCH_JOB, CLUSTER_QUEUE, CONFIG_MAP, POD, SERVICE, WORKLOAD, Object, Pod

SAME_END_STATE = "race.same-end-state"
SAME_END_STATE_TEXT = "Once a fault has passed, a job and its objects come to stand as they do without it."
# What is compared beside the kinds that every scenario records.
FURTHER_KINDS = (CLUSTER_QUEUE, CONFIG_MAP, SERVICE)
_STATES = ("suspended", "running", "succeeded", "failed")

Fact = tuple[str, str]
"""A kind, and what is so of one object of it."""


@dataclass(frozen=True)
class EndState:
    """What several runs without a fault came to."""

    facts: Counter[Fact]
    unsure: frozenset[Fact]
    """Those on which the runs differ."""

    @classmethod
    def of(cls, runs: Sequence[Counter[Fact]]) -> "EndState":
        first = runs[0]
        return cls(first, frozenset(fact for other in runs for fact in (first - other) + (other - first)))

    def violations(self, recording: Recording) -> list[LawViolation]:
        """One for each kind that stands otherwise."""
        now = facts_of(recording)
        differing = {fact for fact in (now - self.facts) + (self.facts - now) if fact not in self.unsure}

        def said(facts: Counter[Fact], kind: str) -> str:
            found = (f"{count} {text}" for (of, text), count in sorted(facts.items()) if of == kind)
            return "; ".join(found) or "none"

        return [
            LawViolation(
                SAME_END_STATE,
                f"a {kind} ends otherwise than without the fault",
                f"with the fault: {said(now, kind)}. Without: {said(self.facts, kind)}",
                kind.lower(),
            )
            for kind in sorted({kind for kind, _ in differing})
        ]


def facts_of(recording: Recording) -> Counter[Fact]:
    with recording.history.changed:
        return Counter(
            (item.kind.kind, ", ".join(filter(None, [*facts, *_on_its_way_out(item)])))
            for item, facts in _described(recording)
        )


def _described(recording: Recording) -> Iterator[tuple[Object, list[str]]]:
    history, adapter = recording.history, recording.adapter
    for job in history.current(adapter.kind) if adapter.kind != POD else []:
        reported = " and ".join(state for state in _STATES if adapter.reports(job, state)) or "nothing"
        held = "suspended" if adapter.is_suspended(job) else "not suspended"
        yield job, [held, f"reporting {reported}", "with active Pods" if adapter.active(job) else "with no active Pod"]
    for workload in history.current(WORKLOAD):
        # One that waits is the same whether it was evicted, or a fault kept it from being admitted in the first place.
        of_quota = ("QuotaReserved", "Admitted", "Evicted") if workload.has("QuotaReserved") else ()
        conditions = [name for name in (*of_quota, "Finished") if workload.has(name)]
        sizes = "+".join(sorted(str(each.get("count")) for each in workload.get("spec.podSets", [])))
        yield workload, [f"of {sizes} Pods", *conditions, workload.condition("Finished").get("reason", "")]
    for pod in cast(list[Pod], history.current(POD)):
        yield pod, [pod.labels.get(labels.POD_SET, ""), pod.phase, "gated" if pod.gates else ""]
    for child in history.current(BATCH_JOB):
        conditions = [name for name in ("Suspended", "Complete", "Failed") if child.has(name)]
        yield child, [f"with {child.get('status.ready', 0)} ready", *conditions]
    for group in history.current(recording.gang.pod_group_kind) if adapter.claims("gang") else []:
        yield group, [f"of at least {group.get(recording.gang.scheduler.min_member)}"]
    for queue in history.current(CLUSTER_QUEUE):
        yield queue, [f"{how} {queue.get(f'status.{how}Workloads', 0)}" for how in ("pending", "reserving", "admitted")]
    for config_map in history.current(CONFIG_MAP):
        data = sorted(config_map.get("data", {}).items())
        yield config_map, [f"with {len(text.splitlines())} lines of {key}" for key, text in data]
    for service in history.current(SERVICE):
        yield service, ["present"]


def _on_its_way_out(item: Object) -> list[str]:
    finalizers = [f"with the finalizer {name}" for name in sorted(item.get("metadata.finalizers", []))]
    return [*finalizers, "being deleted" if item.deleting else ""]
