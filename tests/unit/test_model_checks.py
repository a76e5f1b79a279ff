"""What the model asks of Kueue's own admission checks: provisioning and MultiKueue."""

from dataclasses import replace

import pytest
from queue_states import condition, queue, running, state, symptom, uid, waiting

from conformance.model import dispatch, provisioning

OBJECTS = {
    "a": queue(9, admissionChecksStrategy={"admissionChecks": [{"name": "k"}]}),
    "ResourceFlavor/f": {"nodeLabels": {"pool": "f"}},
}
PROVISIONED = OBJECTS | {
    "AdmissionCheck/k": {"provisioning": "p"},
    "ProvisioningRequestConfig/p": {"retryStrategy": {"backoffLimitCount": 1}},
}


def with_check(answer, *conditions, updates=(), **status):
    made = running("w", "a", 1, pod_set={"count": 2})
    made["metadata"]["ownerReferences"] = [{"apiVersion": "batch/v1", "kind": "Job", "name": "j", "uid": "j"}]
    made["status"] |= {
        "conditions": [condition("QuotaReserved"), *map(condition, conditions)],
        "admissionChecks": [{"name": "k", "state": answer, "podSetUpdates": list(updates)}],
        **status,
    }
    return made


def request(*conditions, count=2, template="on-f"):
    return {
        "metadata": {"name": "w-k-1", "ownerReferences": [{"uid": uid("w")}]},
        "spec": {"podSets": [{"count": count, "podTemplateRef": {"name": template}}]},
        "status": {"conditions": list(map(condition, conditions))},
    }


TEMPLATES = [
    {"metadata": {"name": f"on-{pool}"}, "template": {"spec": {"nodeSelector": {"pool": pool}}}} for pool in "fg"
]


@pytest.mark.parametrize(
    ("workload", "requests", "expected"),
    [
        (with_check("Pending"), [request("Accepted")], []),
        (with_check("Pending"), [], ["no-request"]),
        (with_check("Pending"), [request(count=1)], ["wrong-request"]),
        (with_check("Pending"), [request(template="on-g")], ["wrong-request"]),
        (with_check("Pending"), [request(template="gone")], ["wrong-request"]),
        (with_check("Pending"), [request("Provisioned")], ["not-ready"]),
        (with_check("Pending"), [request("Failed")], ["not-retried"]),
        (with_check("Ready", "Admitted"), [request("Provisioned", "BookingExpired")], []),
        (with_check("Ready", "Admitted"), [request("Provisioned", "CapacityRevoked")], ["not-revoked"]),
    ],
)
def test_check_follows_a_request_for_the_workloads_pods(workload, requests, expected):
    objections = provisioning.to_standstill(state(PROVISIONED, workload), requests, TEMPLATES)
    assert list(map(symptom, objections)) == expected


def provisioning_of(workload, *requests):
    now = state(PROVISIONED, workload)
    return now, next(provisioning.provisionings(now, now.workloads[0], requests))


@pytest.mark.parametrize(
    ("answer", "consumes", "expected"),
    [("Provisioned", "w-k-1", None), ("Provisioned", "w-k-2", "not-linked"), ("Accepted", "w-k-1", "early")],
)
def test_ready_check_names_a_request_that_is_met(answer, consumes, expected):
    updates = [{"name": "main", "annotations": {"autoscaling.x-k8s.io/consume-provisioning-request": consumes}}]
    assert (
        symptom(provisioning.to_ready(*provisioning_of(with_check("Ready", updates=updates), request(answer))))
        == expected
    )


@pytest.mark.parametrize(
    ("answer", "failures", "expected"),
    [("Retry", 1, None), ("Retry", 2, "retries-on"), ("Rejected", 1, "gives-up"), ("Rejected", 2, None)],
)
def test_request_is_retried_as_often_as_configured(answer, failures, expected):
    _, failed = provisioning_of(with_check(answer), request("Failed"))
    assert symptom(provisioning.to_retry(failed, failures, failures)) == expected


@pytest.mark.parametrize(
    ("workloads", "answer", "may_stay"),
    [
        ([with_check("Pending")], "Accepted", True),
        ([waiting("w", "a", 1)], "Failed", True),
        ([waiting("w", "a", 1)], "Provisioned", False),
        ([], "Failed", False),
    ],
)
def test_request_goes_with_the_quota_unless_it_counts_a_failure(workloads, answer, may_stay):
    assert (not list(provisioning.to_leftovers(state(PROVISIONED, *workloads), [request(answer)]))) == may_stay


DISPATCHED = OBJECTS | {"AdmissionCheck/k": {"multiKueue": True}}
IDLE = dispatch.Worker("two", is_reachable=True, is_active=True, is_listed=True, admits=True)
ON_ONE = with_check("Ready", "Admitted", clusterName="one")


def with_copy(name, *conditions, **fields):
    copy = {"metadata": {"name": "w"}, "status": {"conditions": list(map(condition, conditions))}}
    return replace(IDLE, **{"name": name, "workloads": (copy,), "jobs": ("j",)} | fields)


@pytest.mark.parametrize(
    ("workload", "workers", "expected"),
    [
        (with_check("Pending"), [IDLE], "not-dispatched"),
        (with_check("Pending"), [replace(IDLE, admits=False)], None),
        (with_check("Pending"), [replace(IDLE, is_listed=False)], None),
        (ON_ONE, [with_copy("one", "Admitted"), IDLE], None),
        (ON_ONE, [with_copy("one", "Admitted"), with_copy("two")], "several"),
        (ON_ONE, [with_copy("one", "Admitted"), with_copy("two", is_reachable=False)], None),
        (ON_ONE, [with_copy("one", "Admitted", is_reachable=False, is_active=False)], "lost-worker"),
        (ON_ONE, [with_copy("one", "Admitted", "Finished")], "not-finished"),
        (ON_ONE, [with_copy("one")], "no-copy"),
        (ON_ONE, [with_copy("one", "Admitted", jobs=())], "no-copy"),
        (with_check("Ready", "Admitted", "Evicted", clusterName="one"), [with_copy("one", "Admitted")], "kept"),
    ],
)
def test_workload_with_quota_runs_on_one_worker(workload, workers, expected):
    assert list(map(symptom, dispatch.to_standstill(state(DISPATCHED, workload), workers))) == [expected]


def test_evicted_workload_that_no_longer_names_its_worker_is_traced_by_its_copy():
    now = state(DISPATCHED, with_check("Pending", "Admitted", "Evicted"))
    (objection,) = dispatch.to_standstill(now, [IDLE, with_copy("one", "Admitted", is_listed=False)])
    assert objection.facts.endswith("one is no longer listed")


@pytest.mark.parametrize(
    ("workloads", "is_reachable", "left"),
    [([ON_ONE], True, 0), ([waiting("w", "a", 1)], True, 2), ([], True, 2), ([], False, 0)],
)
def test_worker_in_use_keeps_no_copy_of_what_has_no_quota(workloads, is_reachable, left):
    workers = [with_copy("one", is_reachable=is_reachable)]
    assert len(list(dispatch.to_leftovers(state(DISPATCHED, *workloads), workers))) == left
