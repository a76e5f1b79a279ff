import contextlib
import socket

import pytest
from support import CONFORMANCE

from conformance.providers.local.isolation import why_no_namespaces


@pytest.fixture
def port_8080_taken():
    with socket.socket() as squatter:
        squatter.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with contextlib.suppress(OSError):  # someone else has taken it, which does as well
            squatter.bind(("127.0.0.1", 8080))
            squatter.listen()
        yield


@pytest.mark.skipif(bool(why_no_namespaces()), reason="this host does not allow namespaces")
def test_two_runs_at_once_while_port_8080_is_taken(user, port_8080_taken):
    started = [user.spawn(*CONFORMANCE, "run", "--only", "adapter.inject", "-n", "0") for _ in range(2)]
    runs = [each.finish() for each in started]
    assert [run.status for run in runs] == [0, 0], runs
    assert len(list((user.folder / "reports/latest").rglob("report.json"))) == 2
    assert user.leftovers() == []


def test_without_namespaces_a_taken_port_is_named(user, port_8080_taken):
    run = user.run("--only", "suspend.no-pods", "--timeout-scale", "0.05", CONFORMANCE_NO_NAMESPACES="1")
    assert (run.status, run.outcomes()) == (3, {"error"})
    assert "mpi-operator always uses port 8080" in run.output
    assert user.leftovers() == []


def test_without_namespaces_a_free_port_works(user):
    run = user.run("--only", "suspend.no-pods", CONFORMANCE_NO_NAMESPACES="1")
    assert (run.status, run.outcomes()) == (0, {"passed"}), run.output
