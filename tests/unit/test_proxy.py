"""The proxy of the races, between a client that plays a controller and a stand-in for the API server."""

import gc
import json
import queue
import socket
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import urllib3
from stand_ins import api_server

from conformance.errors import HarnessError
from conformance.kube.endpoint import Endpoint
from conformance.kube.polling import poll
from conformance.providers.proxy.rules import Rule, parse_request
from conformance.providers.proxy.server import Proxy

JOB = "/apis/batch/v1/namespaces/ours/jobs/launcher"
PODS = "/api/v1/pods"
# It only keeps a hang from taking CI with it.
LIMIT = 30


@pytest.mark.parametrize(
    ("method", "path", "meaning"),
    [
        ("PUT", JOB, "update of jobs.batch launcher"),
        ("PATCH", f"{JOB}/status", "patch of jobs.batch/status launcher"),
        ("POST", "/api/v1/namespaces/ours/pods", "create of pods"),
        ("POST", "/api/v1/namespaces/ours/pods/a/binding", "create of pods/binding a"),
        ("DELETE", "/api/v1/namespaces/ours", "delete of namespaces ours"),
        ("PUT", "/api/v1/namespaces/ours/finalize", "update of namespaces/finalize ours"),
        (
            "PUT",
            "/apis/kueue.x-k8s.io/v1beta2/clusterqueues/q/status",
            "update of clusterqueues.kueue.x-k8s.io/status q",
        ),
        ("GET", PODS, "read of pods"),
        ("GET", "/apis/batch/v1", "None"),
        ("GET", "/readyz", "None"),
    ],
)
def test_request_is_known_by_its_method_and_path(method, path, meaning):
    assert str(parse_request(method, path)) == meaning


class Controller:
    """The program `operator`, with the proxy and the server behind it."""

    def __init__(self, server, proxy, endpoint, threads):
        self.server, self.proxy, self.threads = server, proxy, threads
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        proxy.serve("operator", self.port)
        self.pool = endpoint.pool(maxsize=4, retries=False, timeout=LIMIT)

    def send(self, method, path, **options):
        return self.pool.request(method, f"https://127.0.0.1:{self.port}{path}", **options)

    def rule(self, kind, resource="jobs.batch", verb="update", **more):
        return self.proxy.add(Rule(kind, frozenset({"operator"}), resource, "ours", verb, **more))

    def await_strike(self, rule):
        assert poll(lambda: self.proxy.state(rule).struck, LIMIT)

    def watch(self, path):
        """A queue whose items the server sends, and the stream on which they arrive."""
        events = queue.SimpleQueue()
        self.server.answer = lambda request: (200, iter(events.get, None))
        return events, self.send("GET", f"{path}?watch=true", preload_content=False)

    @property
    def forwarded(self):
        return [f"{request.command} {request.path}" for request in self.server.requests]


@pytest.fixture
def controller(tmp_path):
    with api_server(tmp_path) as server, ThreadPoolExecutor() as threads:
        endpoint = Endpoint(server.url, server.ca.read_text(), "the-admin's-token")
        with closing(Proxy(endpoint, tmp_path)) as proxy:
            yield Controller(server, proxy, endpoint, threads)


def test_request_and_reply_pass_unchanged_and_no_credential_is_added_or_logged(controller, caplog):
    caplog.set_level("DEBUG")
    controller.server.answer = lambda request: (422, "no", ("Warning", "299 - old"))
    path = f"{JOB}?fieldManager=a%2Bb"
    reply = controller.send("PUT", path, body=b"k8s\0\xff", headers={"Authorization": "Bearer its-own"})
    controller.send("GET", JOB)
    signed, anonymous = controller.server.requests
    assert (reply.status, reply.data, reply.headers["Warning"]) == (422, b"no", "299 - old")
    assert (signed.path, signed.body, signed.headers["Authorization"]) == (path, b"k8s\0\xff", "Bearer its-own")
    assert "Authorization" not in anonymous.headers
    assert "its-own" not in caplog.text


@pytest.mark.parametrize("status", [409, 429, 500])
def test_failed_write_is_not_forwarded(controller, status):
    controller.rule("failed-write", nth=2, status=status, times=2)
    replies = [controller.send("PUT", JOB) for _ in range(4)]
    assert ([reply.status for reply in replies], len(controller.forwarded)) == ([200, status, status, 200], 2)
    assert json.loads(replies[1].data)["code"] == status


@pytest.mark.parametrize(
    ("method", "path"),
    [("PATCH", JOB), ("PUT", f"{JOB}/status"), ("PUT", JOB.replace("ours", "theirs")), ("PUT", f"{JOB}?dryRun=All")],
)
def test_rule_strikes_no_other_write(controller, method, path):
    rule = controller.rule("failed-write")
    assert (controller.send(method, path).status, controller.proxy.state(rule).struck) == (200, [])


def test_lost_reply_is_that_of_a_write_that_was_made(controller):
    statuses = iter([409, 200, 200])
    controller.server.answer = lambda request: (next(statuses), {})
    controller.rule("lost-reply")
    assert [controller.send("PUT", JOB).status for _ in range(3)] == [409, 504, 200]
    assert len(controller.proxy.traffic("ours").writes) == 2


def test_late_write_lets_others_overtake_it(controller):
    rule = controller.rule("late-write")
    late = controller.threads.submit(controller.send, "PUT", JOB)
    controller.await_strike(rule)
    controller.send("DELETE", JOB)
    controller.proxy.lift(rule)
    assert (late.result().status, controller.forwarded) == (200, [f"DELETE {JOB}", f"PUT {JOB}"])


def test_crashed_program_writes_nothing_more_in_the_scope_until_it_is_killed(controller):
    rule, elsewhere = controller.rule("crash"), "/apis/batch/v1/namespaces/elsewhere/jobs/a"
    sent = [("PUT", JOB), ("DELETE", JOB), ("PUT", elsewhere)]
    assert [controller.send(*each).status for each in sent] == [504, 500, 200]
    assert controller.proxy.state(rule).recovering
    controller.proxy.serve("operator", controller.port)
    assert controller.send("PATCH", JOB).status == 200
    assert controller.forwarded == [f"PUT {JOB}", f"PUT {elsewhere}", f"PATCH {JOB}"]


def test_lagging_watch_gets_every_event_in_order_while_others_flow(controller):
    (pod_events, pods), (job_events, jobs) = controller.watch(PODS), controller.watch("/apis/batch/v1/jobs")
    rule = controller.rule("lag", "pods", None)
    pod_events.put("1")
    controller.await_strike(rule)
    for events, event in [(pod_events, "2"), (pod_events, None), (job_events, "a"), (job_events, None)]:
        events.put(event)
    lagging = controller.threads.submit(pods.read)
    assert (jobs.read(), lagging.done()) == (b"a", False)
    controller.proxy.lift(rule)
    assert lagging.result() == b"12"


def test_missed_state_ends_the_watch_and_refuses_to_resume_it(controller):
    events, pods = controller.watch(PODS)
    rule = controller.rule("missed-state", "pods", None)
    events.put("never seen")
    controller.await_strike(rule)
    controller.proxy.lift(rule)
    events.put(None)
    with pytest.raises(urllib3.exceptions.ProtocolError):
        pods.read(1)
    assert controller.send("GET", f"{PODS}?watch=true&resourceVersion=7").status == 410
    assert controller.proxy.state(rule).recovering
    events, _ = controller.watch(PODS)
    assert poll(lambda: not controller.proxy.state(rule).recovering, LIMIT)
    events.put(None)


def test_rule_for_a_program_that_goes_direct_is_refused(controller):
    with pytest.raises(HarnessError, match="kueue is not behind the proxy"):
        controller.proxy.add(Rule("lag", frozenset({"kueue"}), "pods", "ours"))


def test_watch_that_is_open_at_the_end_leaves_no_socket(tmp_path):
    with api_server(tmp_path) as server, warnings.catch_warnings(record=True, action="always") as complaints:
        endpoint = Endpoint(server.url, server.ca.read_text(), "the-admin's-token")
        with closing(Proxy(endpoint, tmp_path)) as proxy:
            events, pods = Controller(server, proxy, endpoint, None).watch(PODS)
        pods.close()
        del proxy
        gc.collect()
        events.put(None)
    assert [str(complaint.message) for complaint in complaints] == []
