"""Which removals of a controller's Pod are the cluster's doing."""

from pathlib import Path

import pytest

from conformance.kube.objects import POD, wrap
from conformance.providers.base import Health
from conformance.providers.monitor import Controller, Monitor


@pytest.mark.parametrize(("replica_set", "crashes"), [("retired", 0), ("current", 1)])
def test_no_pod_of_a_retired_replica_set_is_lost(monkeypatch, replica_set, crashes):
    health, handlers = Health(retired_replica_sets={"retired"}), []
    monitor = Monitor(None, Path(), health, 0)
    monkeypatch.setattr(monitor, "watch", lambda *arguments: handlers.append(arguments[-1]))
    monitor.follow(Controller("kueue", "kueue", "kueue-system", "", "manager", ("kueue-system", "kueue")))
    metadata = {"uid": "late", "ownerReferences": [{"uid": replica_set, "controller": True}]}
    handlers[0]("DELETED", wrap(POD.new("made-after-its-deployment-was-deleted", metadata=metadata)))
    assert len(health.crashes) == crashes
