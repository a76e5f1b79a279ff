"""Where Kueue's metrics and its visibility API are served, and the root folder that the latter needs."""

from pathlib import Path

import pytest

from conformance.kube.endpoint import Endpoint
from conformance.kube.polling import poll
from conformance.providers import pki
from conformance.providers.local import isolation
from conformance.providers.local.kueue_servers import KueueServers, endpoints
from conformance.providers.local.processes import Process
from conformance.providers.local.service import Launch

API = Endpoint("https://127.0.0.1:1", "", "token")
ASKED = {"featureGates": {"VisibilityOnDemand": True}, "metrics": {"bindAddress": "127.0.0.1:2"}}


def servers(folder, binary):
    (folder / "kueue").write_text(binary)
    return KueueServers(folder, folder / "kueue", pki.Authority(), lambda: 3)


def test_both_are_on_loopback(tmp_path, monkeypatch):
    monkeypatch.setattr(isolation, "why_no_own_root", lambda: None)
    config = servers(tmp_path, 'json:"visibilityServer,omitempty"').configured(ASKED)
    assert config["visibilityServer"] == {"bindAddress": "127.0.0.1", "bindPort": 3}
    assert [each.server for each in endpoints(config, API)] == ["https://127.0.0.1:2", "https://127.0.0.1:3"]


@pytest.mark.parametrize(
    ("binary", "of_host", "why"),
    [('json:"visibilityServer"', "it forbids them", "it forbids them"), ("older", None, "visibilityServer")],
)
def test_visibility_api_stays_off_with_a_reason_where_it_cannot_be_confined(
    tmp_path, monkeypatch, binary, of_host, why
):
    monkeypatch.setattr(isolation, "why_no_own_root", lambda: of_host)
    own = servers(tmp_path, binary)
    config = own.configured(ASKED)
    assert (config["featureGates"], endpoints(config, API)[1]) == ({"VisibilityOnDemand": False}, None)
    assert why in own.why_not_as_asked


@pytest.mark.parametrize("address", ["0", ":8443", "example.test:8443"])
def test_metrics_that_are_not_on_loopback_are_not_read(address):
    assert endpoints({"metrics": {"bindAddress": address}}, API) == (None, None)


def test_program_has_a_folder_under_its_own_root_that_the_machine_lacks(tmp_path):
    if why := isolation.why_no_own_root():
        pytest.skip(why)
    (tmp_path / "given").mkdir()
    place = Path("/only-in-this-test")
    argv = ("/bin/sh", "-c", f"echo inside > {place}/file && echo beside > file")
    process = Process(Launch(argv, {}, tmp_path, {}, own_root=(tmp_path / "given", place)), tmp_path / "log", tmp_path)
    assert poll(process.ending, 20)
    process.kill()
    written = [(tmp_path / name).read_text() for name in ("given/file", "file")]
    assert (written, place.exists()) == (["inside\n", "beside\n"], False)
