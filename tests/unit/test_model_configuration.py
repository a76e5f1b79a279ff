"""What Kueue's configuration adds to the model: charges, timers and admission fair sharing."""

from decimal import Decimal

import pytest
from queue_states import condition, queue, running, state, symptom, waiting

from conformance.model import charging, timers, usage_sharing
from conformance.model.rules import Readiness, Rules, UsageSharing, seconds
from conformance.model.workload import Workload

GPUS = "example.com/gpus"
CONFIGURED = Rules.of(
    {
        "featureGates": {"DynamicResourceAllocation": True},
        "resources": {
            "excludeResourcePrefixes": ["ignored.com"],
            "transformations": [
                {"input": "a.com/replaced", "strategy": "Replace", "outputs": {"cpu": "2"}},
                {"input": "a.com/retained", "strategy": "Retain", "outputs": {"a.com/credits": "3"}},
                {"input": "a.com/share", "strategy": "Replace", "multiplyBy": "cpu", "outputs": {"a.com/credits": "2"}},
            ],
            "deviceClassMappings": [{"name": GPUS, "deviceClassNames": ["large", "small"]}],
        },
    }
)
TEMPLATES = {
    "ResourceClaimTemplate/both": {"large": 2, "small": 1},
    "ResourceClaimTemplate/unmapped": {"other": 1},
    "ResourceClaimTemplate/all": {"large": {"allocationMode": "All"}},
}


def asking(pod_set):
    now = state({"a": queue(1), **TEMPLATES}, waiting("w", "a", 1, pod_set=pod_set), rules=CONFIGURED)
    return now.workloads[0].pod_sets[0], now.tree, CONFIGURED


@pytest.mark.parametrize(
    ("pod_set", "charge"),
    [
        ({"requests": {"cpu": 1, "ignored.com/disk": 5}}, {"cpu": 1000}),
        ({"requests": {"cpu": 1, "a.com/replaced": 2}}, {"cpu": 5000}),
        ({"requests": {"a.com/retained": 2}}, {"a.com/retained": 2, "a.com/credits": 6}),
        ({"requests": {"cpu": "500m", "a.com/share": 3}}, {"cpu": 500, "a.com/credits": 3}),
        ({"requests": {"cpu": "10m", "a.com/share": 3}}, None),
        ({"requests": {"a.com/share": 3}}, None),
        ({"claims": ["both", "both"]}, {"cpu": 1000, GPUS: 6}),
        ({"claims": ["all"]}, None),
        ({"claims": ["missing"]}, None),
    ],
)
def test_pod_is_charged_its_outputs_and_devices_unless_the_docs_leave_that_open(pod_set, charge):
    assert charging.charge_for(*asking(pod_set)) == charge


@pytest.mark.parametrize(
    ("pod_set", "is_refused"),
    [
        ({"claims": ["both"]}, False),
        ({"claims": ["both", "unmapped"]}, True),
        ({"resourceClaims": [{"name": "c", "resourceClaimName": "c"}]}, True),
    ],
)
def test_claims_that_cannot_be_counted_are_refused(pod_set, is_refused):
    assert bool(charging.why_claims_are_refused(*asking(pod_set))) == is_refused


@pytest.mark.parametrize(
    ("config", "is_plain"),
    [
        ({"waitForPodsReady": {"timeout": "1m", "blockAdmission": False}}, True),
        ({"waitForPodsReady": {"timeout": "1m", "blockAdmission": True}}, False),
        ({"featureGates": {"SchedulingEquivalenceHashing": True}}, True),
        ({"featureGates": {"SomethingNew": True}}, False),
        ({"resources": {"somethingNew": 1}}, False),
    ],
)
def test_model_keeps_out_of_a_configuration_that_it_has_no_rules_for(config, is_plain):
    assert Rules.of(config).is_plain == is_plain


def test_durations_are_read_as_go_writes_them():
    assert list(map(seconds, ["1m30s", "500ms", "1.5h", "0s"])) == [90, 0.5, 5400, 0]


def with_condition(*given, **status):
    made = running("w", "a", 1)
    made["status"] |= {"conditions": [*made["status"]["conditions"], *given], **status}
    return Workload(made)


@pytest.mark.parametrize(
    ("reason", "waited", "if_it_stays", "if_evicted"),
    [
        ("WaitForStart", 5, None, "early-timeout"),
        ("WaitForStart", 10, None, None),
        ("WaitForStart", 12, "never-ready", None),
        ("WaitForRecovery", 100, None, "early-timeout"),
    ],
)
def test_pods_get_their_time_and_no_more(reason, waited, if_it_stays, if_evicted):
    workload, readiness = with_condition(condition("PodsReady", False, reason)), Readiness(10, 0)
    assert symptom(timers.to_unready(workload, waited, readiness)) == if_it_stays
    assert symptom(timers.to_timeout(workload, workload, waited, readiness)) == if_evicted


@pytest.mark.parametrize(("count", "expected"), [(2, None), (3, "requeued-too-often")])
def test_requeues_end_at_their_limit(count, expected):
    workload = with_condition(requeueState={"count": count})
    assert symptom(timers.to_timeout(workload, workload, 10, Readiness(10, 10, 2))) == expected


@pytest.mark.parametrize(("age", "if_kept", "if_deleted"), [(5, None, "deleted-early"), (12, "retained", None)])
def test_finished_workload_is_kept_for_its_retention(age, if_kept, if_deleted):
    finished, rules = with_condition(condition("Finished")), Rules(keeps_finished_for=10)
    assert symptom(timers.to_finished(finished, age, rules)) == if_kept
    assert symptom(timers.to_removal(finished, age, rules)) == if_deleted


def local_queue(cpu, weight=1):
    status = {"fairSharing": {"admissionFairSharingStatus": {"consumedResources": {"cpu": str(cpu)}}}}
    return {"metadata": {"name": "a"}, "spec": {"fairSharing": {"weight": weight}}, "status": status}


@pytest.mark.parametrize(
    ("held", "consumed", "expected"),
    [
        (2, [0, 1, 1.5, 1.75], None),
        (0, [2, 1, 0.5, 0.25], None),
        (2, [1.999] * 4, None),
        (2, [0] * 4, "consumed"),
        (0, [1, 1, 1, 1.5], "consumed"),
        (0, [1, 0, 0, -1], "consumed-negative"),
    ],
)
def test_consumption_moves_towards_what_is_held(held, consumed, expected):
    samples = [local_queue(each) for each in consumed]
    assert symptom(usage_sharing.to_samples(samples, {"cpu": Decimal(held)}, UsageSharing(2, 2))) == expected


def test_usage_is_weighted_by_resource_and_divided_by_the_local_queues_weight():
    consumed, rules = {"cpu": Decimal(3), GPUS: Decimal(2)}, UsageSharing(1, 1, {GPUS: 5})
    assert [usage_sharing.weighted(consumed, local_queue(0, weight), rules) for weight in (2, 0)] == [6.5, None]
