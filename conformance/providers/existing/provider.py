"""The cluster of the `existing` provider."""

import contextlib
import itertools
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from conformance.errors import HarnessError
from conformance.kube.client import Client
from conformance.kube.kubeconfig import read_kubeconfig
from conformance.kube.objects import PRIORITY_CLASS, Object
from conformance.programs.prepare import Toolbox
from conformance.providers.base import MAIN, Cluster, Health, Provider
from conformance.providers.existing import leftovers
from conformance.providers.existing.first_pods import run_first_pods
from conformance.providers.existing.permissions import check_permissions
from conformance.providers.existing.placement import gentle_priority_class, real_nodes
from conformance.providers.existing.survey import find_installed
from conformance.providers.monitor import Monitor
from conformance.scenario.opening import bare_workspace
from conformance.stack.plan import Plan
from conformance.stack.variant import Setting

# The controllers also log other people's jobs, and a report is published.
_OUR_LINES = rb"\bt[0-9a-f]{8}\b"


def connect(plan: Plan) -> Client:
    assert plan.stack.kubeconfig, "a plan for this provider comes from a survey"
    return Client(read_kubeconfig(plan.stack.kubeconfig, plan.stack.context).endpoint, plan.timeouts.request)


def inspect(plan: Plan) -> None:
    """Raises for all that would stop a run and shows without creating anything."""
    with closing(connect(plan)) as client:
        check_permissions(plan, client)
        real_nodes(plan.stack, client)


class ExistingProvider(Provider):
    owns_cluster = False

    def __init__(self, plan: Plan, toolbox: Toolbox, directory: Path, run: str) -> None:
        super().__init__(plan, toolbox, directory)
        self._run = run
        self._client = connect(plan)
        self._client.guard = self._guard
        self._health = Health()
        self._monitor = Monitor(self._client, directory / "logs", self._health, plan.timeouts.request, _OUR_LINES)
        self._cluster: Cluster | None = None
        self._stopped = threading.Event()

    def _guard(self) -> None:
        if self._stopped.is_set():
            raise HarnessError("the run is stopping")

    def enter(self, setting: Setting) -> dict[str, Cluster]:
        self._cluster = self._cluster or self._settle_in()
        return {MAIN: self._cluster}

    def _settle_in(self) -> Cluster:
        client, real = self._client, real_nodes(self.plan.stack, self._client)
        if gentle := gentle_priority_class(client.find(PRIORITY_CLASS), self._run):
            real = replace(real, priority_class=gentle["metadata"]["name"])
        cluster = Cluster(client.endpoint, self.directory / "logs", frozenset(), real)
        workspace = bare_workspace(self.plan, client, cluster, self._run)
        workspace.open()
        threading.Thread(target=self._beat, args=(workspace.created[0],), daemon=True).start()
        if gentle:
            workspace.create(gentle)
        run_first_pods(workspace, real)
        for installed in find_installed(client, self.plan.stack):
            if installed.controller.component in self.plan.parts:
                self._monitor.follow(installed.controller)
        return cluster

    def _beat(self, namespace: Object) -> None:
        """Tells `conformance clean` that this run is alive."""
        for count in itertools.count():
            with contextlib.suppress(HarnessError):
                self._client.patch(namespace, {"metadata": {"annotations": {leftovers.HEARTBEAT: str(count)}}})
            if self._stopped.wait(leftovers.HEARTBEAT_SECONDS):
                return

    def health(self) -> Health:
        return self._health

    def mend(self) -> None:
        """The controllers are not ours to restart."""

    def stop(self) -> None:
        self._stopped.set()
        self._monitor.stop()
        with closing(Client(self._client.endpoint, self.plan.timeouts.request)) as client:
            leftovers.remove(client, [self._run], self.plan.timeouts.cleanup)
