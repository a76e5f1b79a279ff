"""The laws that hold of a real job only in a queue script."""

from dataclasses import replace

import pytest
from recorded import recorded

from conformance.history.assertions import ended_history
from conformance.history.record import Change
from conformance.judging.laws import violations
from conformance.kube.objects import POD


def preempted_with_pods_that_never_end(kind):
    (recording,) = (
        each.recording
        for each in recorded("healthy")
        if (each.result.job, each.result.id, each.result.case) == (kind, "quota.preempt", "")
    )

    def is_an_end(entry):
        is_of_a_pod = isinstance(entry, Change) and entry.object.kind == POD
        return is_of_a_pod and (entry.type == "DELETED" or entry.object.get("status.phase") in ("Failed", "Succeeded"))

    kept = (entry for entry in recording.history.entries if not is_an_end(entry))
    history = ended_history(recording.history.kinds, [replace(each, index=n) for n, each in enumerate(kept)])
    return replace(recording, history=history, jobs=[job.seen_in(history) for job in recording.jobs], max_lag=1)


@pytest.mark.parametrize(
    ("kind", "gates", "is_too_early"),
    [("podgroup", {}, True), ("podgroup", {"FastQuotaReleaseInPodIntegration": True}, False), ("pod", {}, False)],
)
def test_only_a_pod_group_must_keep_quota_for_terminating_pods(kind, gates, is_too_early):
    recording = preempted_with_pods_that_never_end(kind)
    recording = replace(recording, queue_rules=replace(recording.queue_rules, gates=gates))
    assert ("freed-early" in [each.symptom_id for each in violations(recording)]) == is_too_early
