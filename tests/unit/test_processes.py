"""Telling a subject's crash from an end that the harness gave it."""

from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from conformance.kube.polling import poll
from conformance.providers.base import Health
from conformance.providers.local.processes import Processes
from conformance.providers.local.service import Launch
from conformance.stack.component import Program
from conformance.stack.timeouts import Timeouts


@pytest.mark.parametrize(("last_words", "crashes"), [("panic: nil map", 1), ("fatal error: deadlock", 1), ("ready", 0)])
def test_kill_does_not_hide_a_crash_that_has_begun(tmp_path, last_words, crashes):
    (tmp_path / "logs").mkdir()
    service = Mock(host_port=None, is_subject=True, program=Program(), part=SimpleNamespace(name="kueue"))
    service.name = "kueue"
    health = Health()
    processes = Processes(tmp_path, None, Timeouts(), health)
    processes.start(service, Launch(("/bin/sh", "-c", f"echo '{last_words}'; exec sleep 60"), {}, tmp_path, {}))
    assert poll((tmp_path / "logs/kueue.log").read_text, 20)
    processes.kill(service)
    assert [last_words in crash.trace for crash in health.crashes] == [True] * crashes
