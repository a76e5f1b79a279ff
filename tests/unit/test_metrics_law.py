"""`always.metrics-agree`, on readings that the test writes, and the reading of a server that it runs."""

import json
import ssl
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from queue_states import CLASSIC, FAIR, cohort, condition, manifests, preempted, queue, running, waiting
from recorded import SHIPPED

from conformance.history.assertions import ended_history
from conformance.history.record import Action, Change, Operation
from conformance.judging import history_file
from conformance.judging.judge import Judge
from conformance.judging.laws import vacuous_laws, violations
from conformance.judging.metrics_law import LAW
from conformance.judging.recording import Parties, Recording
from conformance.kube.endpoint import Endpoint
from conformance.kube.monitoring import Monitor
from conformance.kube.objects import CLUSTER_QUEUE, LOCAL_QUEUE, WORKLOAD, wrap
from conformance.model.readings import Listing, PendingWorkload, Reading, Sample
from conformance.providers import pki
from conformance.scenario.faults import LOST_REPLY

CPU = {"flavor": "f", "resource": "cpu"}
A, LOCAL, ALL = {"cluster_queue": "a"}, {"name": "a"}, {"cohort": "all"}
# Of the world below: x runs on 3 CPUs, of which a borrows one, and high and low wait.
RIGHT = {
    "cluster_queue_status": (A | {"status": "active"}, 1),
    "pending_workloads": (A | {"status": "inadmissible"}, 2),
    "reserving_active_workloads": (A, 1),
    "admitted_active_workloads": (A, 1),
    "finished_workloads": (A, 0),
    "cluster_queue_nominal_quota": (A | ALL | CPU, 2),
    "cluster_queue_borrowing_limit": (A | ALL | CPU, 1.5),
    "cluster_queue_lending_limit": (A | ALL | CPU, "inf"),
    "cluster_queue_resource_reservation": (A | ALL | CPU, 3),
    "cluster_queue_resource_usage": (A | ALL | CPU, 3),
    "cluster_queue_weighted_share": (A | ALL, 333.3),
    "local_queue_status": (LOCAL | {"active": "True"}, 1),
    "local_queue_pending_workloads": (LOCAL, 2),
    "local_queue_reserving_active_workloads": (LOCAL, 1),
    "local_queue_admitted_active_workloads": (LOCAL, 1),
    "local_queue_resource_reservation": (LOCAL | CPU, 3),
    "local_queue_resource_usage": (LOCAL | CPU, 3),
    "cohort_subtree_quota": (ALL | CPU, 3),
    "cohort_subtree_resource_reservations": (ALL | CPU, 3),
    "cohort_subtree_admitted_active_workloads": (ALL, 1),
    "cohort_weighted_share": (ALL, 0),
    "quota_reserved_workloads_total": (A, 1),
    "admitted_workloads_total": (A, 1),
    "local_queue_admitted_workloads_total": (LOCAL, 1),
}
HIGH, LOW = PendingWorkload("high", "a", 1, 0, 0), PendingWorkload("low", "a", 0, 1, 1)


class World:
    def __init__(self):
        self.entries, self.specs, self.readings = [], [], []
        self.set_up({"Cohort/all": cohort(1), "a": queue(2, borrow="1500m", queueingStrategy="StrictFIFO")})
        self.write(waiting("x", "a", 3), waiting("low", "a", 9), waiting("high", "a", 9, 1), type="ADDED")
        self.write(running("x", "a", 3))

    def _change(self, manifest, type):
        now = len(self.entries) + len(self.specs) + 1
        data = manifest | {"metadata": manifest["metadata"] | {"resourceVersion": str(now)}}
        return Change(len(self.entries), 10 * now, type, wrap(data), "kueue")

    def set_up(self, objects):
        for manifest in manifests(objects):
            if manifest["kind"] in ("ClusterQueue", "LocalQueue"):
                self.write(manifest | {"status": {"conditions": [condition("Active")]}})
            else:
                self.specs.append(self._change(manifest, "MODIFIED"))

    def write(self, *objects, type="MODIFIED"):
        for each in objects:
            self.entries.append(self._change(each, type))

    def act(self, do):
        seconds = 10 * (len(self.entries) + len(self.specs) + 1)
        self.entries.append(Action(len(self.entries), seconds, do, Operation(do=do)))

    def read(self, *more, listings=(), **values):
        """A value of None leaves that series out."""
        samples = [(name, labels, values.get(name, value)) for name, (labels, value) in RIGHT.items()]
        found = [
            Sample(f"kueue_{n}", labels, str(value)) for n, labels, value in (*samples, *more) if value is not None
        ]
        served = tuple(f"kueue_{name}" for name, _, _ in (*samples, *more))
        self.readings.append(Reading(tuple(found), served, tuple(listings), at=len(self.entries)))
        return self

    def recording(self, rules=FAIR):
        history = ended_history([WORKLOAD, CLUSTER_QUEUE, LOCAL_QUEUE], self.entries)
        fields = {"queue_rules": rules, "max_lag": 1, "parties": Parties("kueue"), "readings": tuple(self.readings)}
        return Recording(history, queue_specs=self.specs, **fields)

    def broken(self, rules=FAIR):
        return [each.symptom_id for each in LAW.violations(self.recording(rules))]

    def known(self):
        rulings = Judge(SHIPPED).judge(self.recording()).rulings
        return [each.known and each.known.id for each in rulings if each.broken_law.law == LAW.id]


def test_right_reading_is_evidence_and_breaks_nothing():
    world = World().read(listings=[Listing("ClusterQueue", "a", {}, 200, (HIGH, LOW))])
    assert (world.broken(), LAW.id in vacuous_laws(world.recording())) == ([], False)


@pytest.mark.parametrize("name", RIGHT)
def test_each_series_is_judged(name):
    wrong = 0 if RIGHT[name][1] else 1
    assert set(World().read(**{name: wrong}).broken()) == {name.replace("_", "-")}


@pytest.mark.parametrize("name", [name for name, (_, value) in RIGHT.items() if value])
def test_absent_series_counts_as_zero(name):
    assert set(World().read(**{name: None}).broken()) == {name.replace("_", "-")}


def test_quota_in_thousandths_is_wrong_and_a_rounding_error_is_not():
    assert World().read(cohort_subtree_quota=3000).broken() == ["cohort-subtree-quota"]
    assert World().read(cohort_subtree_quota=3.0000000000000004).broken() == []


def test_metric_that_this_kueue_has_never_served_is_not_missed_unless_every_release_has_it():
    world = World().read(cohort_subtree_quota=None, pending_workloads=None)
    world.readings = [replace(world.readings[0], served=())]
    assert world.broken() == ["pending-workloads"]


def test_share_is_judged_only_under_fair_sharing():
    assert World().read(cluster_queue_weighted_share=None).broken(CLASSIC) == []


def test_workload_that_is_deactivated_may_or_may_not_be_counted():
    for count, broken in ((0, []), (1, []), (2, ["admitted-active-workloads"])):
        world = World()
        world.write(running("x", "a", 3, active=False))
        assert world.read(admitted_active_workloads=count).broken() == broken


@pytest.mark.parametrize(
    ("sample", "symptom"),
    [
        (("pending_workloads", {"cluster_queue": "gone"}, 0), "left-pending-workloads"),
        (("local_queue_status", {"name": "gone"}, 1), "left-local-queue-status"),
        (("cohort_subtree_quota", {"cohort": "gone"} | CPU, 1), "left-cohort-subtree-quota"),
        (("cluster_queue_nominal_quota", A | CPU | {"cohort": "former"}, 2), "cluster-queue-nominal-quota"),
        (("cluster_queue_nominal_quota", A | ALL | CPU | {"flavor": "g"}, 2), "cluster-queue-nominal-quota"),
    ],
)
def test_series_of_what_has_gone_is_wrong(sample, symptom):
    assert World().read(sample).broken() == [symptom]


def test_reading_that_the_history_has_passed_is_no_evidence():
    world = World().read(pending_workloads=7)
    world.act("note")
    assert (world.broken(), LAW.id in vacuous_laws(world.recording())) == ([], True)


def test_counters_begin_anew_with_kueue():
    world = World()
    world.act("restart")
    assert world.read(admitted_workloads_total=None).broken() == []
    world.act("note")
    world.write(waiting("x", "a", 3), running("x", "a", 3))
    assert world.read(admitted_workloads_total=None).broken() == ["admitted-workloads-total"]


@pytest.mark.parametrize(("fault", "broken"), [(LOST_REPLY, []), ("answers 500", ["admitted-workloads-total"])])
def test_counter_need_not_count_a_write_whose_reply_was_lost(fault, broken):
    world = World()
    world.act("restart")
    world.act("fault")
    world.entries[-1] = replace(world.entries[-1], text=fault)
    world.write(waiting("x", "a", 3), running("x", "a", 3))
    assert world.read(admitted_workloads_total=None).broken() == broken


@pytest.mark.parametrize(("points_to", "is_owed"), [("a", True), ("b", False)])
def test_local_queue_counts_only_the_evictions_from_its_own_cluster_queue(points_to, is_owed):
    world = World()
    local_queue = manifests({"LocalQueue/a": {"clusterQueue": points_to}})[-1]
    world.write(local_queue, local_queue)
    world.write(preempted(running("x", "a", 3), "high"))
    world.read(("local_queue_evicted_workloads_total", LOCAL, 0))
    assert ("local-queue-evicted-workloads-total" in world.broken()) == is_owed


def test_restart_must_not_change_a_gauge_whose_value_the_docs_leave_open():
    world = World().read()
    world.act("restart")
    assert world.read().broken() == []
    assert world.read(cluster_queue_weighted_share=500).broken() == ["restart-cluster-queue-weighted-share"]
    assert world.read(pending_workloads=0).broken() == ["pending-workloads"]


@pytest.mark.parametrize(
    ("status", "items", "symptom"),
    [
        (200, [HIGH], "missing"),
        (200, [HIGH, LOW, PendingWorkload("x", "a", 0, 2, 2)], "extra"),
        (200, [PendingWorkload("low", "a", 0, 0, 0), PendingWorkload("high", "a", 1, 1, 1)], "order"),
        (200, [HIGH, replace(LOW, priority=-1)], "stale"),
        (200, [HIGH, replace(LOW, position_in_local_queue=0)], "position"),
        (404, [], "refused"),
        (500, [], "error"),
        (0, [], "error"),
    ],
)
@pytest.mark.parametrize("kind", ["ClusterQueue", "LocalQueue"])
def test_wrong_listing_is_rejected(kind, status, items, symptom):
    assert World().read(listings=[Listing(kind, "a", {}, status, tuple(items))]).broken() == [f"visibility-{symptom}"]


@pytest.mark.parametrize(
    ("query", "status", "items", "broken"),
    [
        ({"offset": "1"}, 200, [LOW], []),
        ({"offset": "1"}, 200, [HIGH], ["visibility-page"]),
        ({"limit": "1"}, 200, [HIGH, LOW], ["visibility-page"]),
        ({"limit": "-1"}, 200, [], []),
        ({"limit": "many"}, 400, [], []),
        ({"limit": "-1"}, 500, [], ["visibility-error"]),
    ],
)
def test_page_is_a_part_of_the_list_and_an_odd_query_gets_no_servers_error(query, status, items, broken):
    whole, page = Listing("ClusterQueue", "a", {}, 200, (HIGH, LOW)), Listing("ClusterQueue", "a", query, status)
    assert World().read(listings=[whole, replace(page, items=tuple(items))]).broken() == broken


def test_known_defect_of_a_gauge_excuses_it_only_after_its_cause():
    assert World().read(cohort_subtree_quota=5).known() == [None]
    world = World()
    world.set_up({"Cohort/child": cohort(2, "all")})
    world.set_up({"Cohort/child": cohort(2)})
    child = ("cohort_subtree_quota", {"cohort": "child"} | CPU, 2)
    assert world.read(child, cohort_subtree_quota=5).known() == ["D172"]
    assert world.read(child, cohort_subtree_quota=1).known() == [None]


def test_stored_history_is_judged_alike():
    recording = World().read(pending_workloads=7, listings=[Listing("LocalQueue", "a", {}, 200, (HIGH,))]).recording()
    stored = json.loads(json.dumps(history_file.dump(recording, "test"), allow_nan=False))
    loaded = history_file.load(history_file.HistoryFile.model_validate(stored))
    assert list(LAW.violations(loaded)) == list(LAW.violations(recording)) != []


def test_readings_that_are_added_to_a_judged_recording_are_judged():
    world = World()
    recording = world.recording()
    assert LAW.id not in {each.law for each in violations(recording)}
    read = recording.with_readings(world.read(pending_workloads=7).readings)
    (broken,) = (each for each in violations(read) if each.law == LAW.id)
    assert broken not in violations(read.with_readings(read.readings, {broken.step}))


SCRAPE = """\
# TYPE go_goroutines gauge
go_goroutines{of="t1"} 7
# TYPE kueue_admission_wait_time_seconds histogram
kueue_admission_wait_time_seconds_count{cluster_queue="t1-a"} 1
# TYPE kueue_admitted_workloads_total counter
kueue_admitted_workloads_total{cluster_queue="t1-a"} 3
# HELP kueue_cluster_queue_lending_limit Its limit
# TYPE kueue_cluster_queue_lending_limit gauge
kueue_cluster_queue_lending_limit{cluster_queue="t1-a"} +Inf
kueue_cluster_queue_lending_limit{cluster_queue="t2-a"} 2
"""


@pytest.fixture
def served(tmp_path):
    """A monitor of a server that has SCRAPE, and that server. It has the `status` to give, and what it was `asked`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append((self.path, self.headers["Authorization"]))
            self.send_response(server.status)
            self.send_header("Content-Length", str(len(SCRAPE)))
            self.end_headers()
            self.wfile.write(SCRAPE.encode())

        def log_message(self, *_):
            pass

    authority, context = pki.Authority(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    pki.write_certificate(authority.issue("127.0.0.1"), tmp_path)
    context.load_cert_chain(tmp_path / "tls.crt", tmp_path / "tls.key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket, server.asked, server.status = context.wrap_socket(server.socket, server_side=True), [], 200
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monitor = Monitor(Endpoint(f"https://127.0.0.1:{server.server_port}", authority.pem, "token"), None, 20)
        yield monitor, server
        monitor.close()
        server.shutdown()


def test_scenarios_share_a_recent_scrape_and_each_gets_its_own_gauges_and_counters(served):
    monitor, server = served
    first, second = monitor.read("t1"), monitor.read("t2", max_age=60)
    assert [(each.name, each.value) for each in first.samples] == [
        ("kueue_admitted_workloads_total", "3"),
        ("kueue_cluster_queue_lending_limit", "inf"),
    ]
    assert ([each.labels for each in second.samples], second.served) == ([{"cluster_queue": "t2-a"}], first.served)
    assert server.asked == [("/metrics", "Bearer token")]


def test_scrape_that_fails_leaves_no_old_samples_and_breaks_the_law(served):
    monitor, server = served
    monitor.read("t1")
    server.status = 500
    world, reading = World(), monitor.read("t1")
    world.readings = [replace(reading, at=len(world.entries))]
    assert (reading.samples, world.broken()) == ((), ["unanswered"])
