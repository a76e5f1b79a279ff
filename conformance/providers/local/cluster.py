"""One cluster made of processes, and the saved state that it starts from."""

import contextlib
import json
import secrets
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import urlencode
from zipfile import ZIP_DEFLATED, ZipFile

from conformance.errors import HarnessError, UsageError
from conformance.inputs.fieldpaths import get
from conformance.inputs.manifests import Manifest
from conformance.kube.client import Client
from conformance.kube.endpoint import Endpoint
from conformance.kube.objects import LEASE, SERVICE_ACCOUNT, Kind, Object
from conformance.programs import cache
from conformance.programs.prepare import PreparedComponent, PreparedStack
from conformance.providers import pki
from conformance.providers.base import Cluster, Health
from conformance.providers.install import applied, await_served, drop_descriptions, finish_applying, install
from conformance.providers.local import isolation, kueue_servers
from conformance.providers.local.processes import Processes
from conformance.providers.local.service import ClusterEnvironment, Launch, Service
from conformance.providers.shipped import ShippedManifests, await_answers, client_configs, is_for_cert_manager
from conformance.stack.component import StackComponent
from conformance.stack.plan import Plan
from conformance.stack.variant import Setting

if TYPE_CHECKING:
    from conformance.providers.proxy.server import Proxy

_TOKEN_REQUEST = Kind("authentication.k8s.io/v1", "TokenRequest")
_TOKEN_SECONDS = 30 * 24 * 3600
# Each waits a second before it begins. A saved state has all that they make.
_BOOTSTRAP_HOOKS = ("poststarthook/rbac/bootstrap-roles", "poststarthook/scheduling/bootstrap-system-priority-classes")
_ARCHIVE, _ETCD_SOCKET = "etcd.zip", "etcd.sock:0"


def is_saved(manifest: Manifest) -> bool:
    """What holds a key, or would send the API server to an earlier cluster's webhook on admission, is left out."""
    return manifest["kind"] != "Secret" and not manifest.get("webhooks")


class SavedState:
    """Cached etcd data, with the manifests and before any controller. A cluster that cannot use it starts afresh."""

    def __init__(self, control_plane: object, manifests: Sequence[Manifest]) -> None:
        """`control_plane` has all else that decides what is stored: the programs and their flags."""
        lasting = []
        for manifest in filter(is_saved, manifests):
            webhook = get(manifest, "spec.conversion.webhook")
            if webhook:  # its address differs from cluster to cluster
                manifest = {**manifest, "spec": {**manifest["spec"], "conversion": {**webhook, "clientConfig": None}}}
            lasting.append(manifest)
        self._entry = cache.entry("states", cache.digest(control_plane, lasting))

    def restore(self, data: Path) -> bool:
        if cache.damaged_file(self._entry):
            with contextlib.suppress(HarnessError):
                cache.discard(self._entry)
            return False
        if not self._entry.is_dir():
            return False
        with ZipFile(self._entry / _ARCHIVE) as archive:
            archive.extractall(data)
        return True

    def save(self, data: Path, etcd_paused: AbstractContextManager[None]) -> None:
        def pack(scratch: Path) -> None:
            with etcd_paused, ZipFile(scratch / _ARCHIVE, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                for path in data.rglob("*"):
                    if path.suffix != ".tmp":  # the next log file, which is 64 MB of nothing
                        archive.write(path, path.relative_to(data))

        with contextlib.suppress(HarnessError):
            cache.fill(self._entry, pack)


class LocalCluster:
    """Boots etcd and the API server, installs the manifests, and runs the controllers that a setting needs."""

    def __init__(
        self, plan: Plan, prepared: PreparedStack, directory: Path, name: str, health: Health, main: Self | None = None
    ) -> None:
        """A worker cluster has the certificate authority of the `main` one, so that they can share a fixed folder."""
        self.deviations: list[str] = []
        self.notes: list[str] = []
        self._plan = plan
        held = ExitStack()
        authority = main._environment.authority if main else pki.Authority(plan.parts.values())
        port = isolation.reserve_port(held)
        self.endpoint = Endpoint(f"https://127.0.0.1:{port}", authority.pem, secrets.token_urlsafe())
        self._environment: ClusterEnvironment = ClusterEnvironment(
            plan, directory / name, port, authority, held, self.endpoint
        )
        self.processes = Processes(directory, name if main else None, plan.timeouts, health)
        self._client = Client(self.endpoint, plan.timeouts.request, self.processes.guard)
        self._shipped = [ShippedManifests(part, prepared[part.name], local=True) for part in plan.parts.values()]
        self._validators: dict[str, str] = {}
        self._services = self._environment.services
        for shipped in self._shipped:
            self._add_services(shipped)
        self._booted = False

    def _add_services(self, shipped: ShippedManifests) -> None:
        self._validators |= shipped.validators
        self.deviations += shipped.deviations
        if crds := shipped.of_kind("CustomResourceDefinition"):
            self.deviations.append(f"{shipped.part.name}: its CRDs have no field descriptions")
        for crd in crds:
            drop_descriptions(crd)
        for name, program in shipped.part.programs.items():
            if not program.command:
                continue
            service = self._services[name] = Service(name, shipped, self._environment)
            self.deviations += shipped.tuning(self._plan, name, program)
            if service.take_over_webhooks():
                self.deviations.append(f"{name}: its webhooks are called on loopback, with a certificate of ours")
            if "${rayDashboard}" in program.model_dump_json():
                self.deviations.append(f"{name}: a server of ours plays the Ray dashboard of each head Pod")
            if name in shipped.part.measured:
                self.deviations.append(f"{name}: it is built with Go's coverage counters, and writes them as it runs")
            if name in self._plan.stack.proxy:
                self.deviations.append(f"{name}: it reaches the API server through a proxy of ours")
            if service.account:
                self.deviations.append(f"{name}: a process with its Deployment's ServiceAccount, not a Pod")
        if next(client_configs(shipped.manifests), None) and not shipped.part.crds_only:
            raise UsageError(f"{shipped.part.name} has webhooks; give the program that serves them ${{port.webhook}}")

    @cached_property
    def proxy(self) -> "Proxy":
        """It runs from when it is first asked for."""
        from conformance.providers.proxy.server import Proxy  # aiohttp takes too long to load for runs without it

        environment = self._environment
        return environment.held.enter_context(closing(Proxy(self.endpoint, environment.directory / "serving")))

    def launches(self, setting: Setting) -> dict[Service, Launch]:
        running = {part.name for part in self._plan.running(setting)}
        wanted = (service for name, service in self._services.items() if name not in setting.without)
        return {service: service.launch(setting) for service in wanted if service.part.name in running}

    def enter(self, setting: Setting) -> None:
        wanted = self.launches(setting)
        for name in sorted(setting.without):
            self.deviations.append(f"{name}: it is stopped for most tests that are not about gangs")
        first = not self._booted
        if first:
            self._boot(wanted, setting)
        controllers = self._in_phase("controller")
        changed = [service for service in controllers if self.processes.launch_of(service) != wanted.get(service)]
        for service in changed:
            self.processes.kill(service)
        self._start({service: wanted[service] for service in changed if service in wanted})
        if first:
            finish_applying(self._client, self._plan)

    def for_tests(self, setting: Setting, logs: Path) -> Cluster:
        kueue = next((service.config(setting) for service in self._services.values() if service.name == "kueue"), {})
        accounts = {service.part.name: service.account for service in self._services.values() if service.account}
        cluster = Cluster(self.endpoint, logs, kueue_config=kueue, validators=self._validators, accounts=accounts)
        cluster = replace(cluster, etcd_socket=self._environment.directory / _ETCD_SOCKET)
        servers = self._services["kueue"].kueue_servers if kueue else None
        metrics, visibility = kueue_servers.endpoints(kueue, self.endpoint)
        why = None if visibility or not servers else servers.why_not_as_asked
        if why:
            self.deviations.append(f"kueue: its visibility API stays off: {why}")
        return replace(cluster, metrics=metrics, visibility=visibility, why_no_visibility=why or "it is turned off")

    def restart_crashed(self) -> None:
        self._start(self.processes.crashed())

    def restart(self, programs: Collection[str], gracefully: bool = False) -> None:
        services = [service for name, service in self._services.items() if name in programs]
        launches = {service: launch for service in services if (launch := self.processes.launch_of(service))}
        if not launches:
            raise HarnessError(f"{' and '.join(programs)} cannot be restarted, because no such process runs")
        for service in launches:
            self.processes.kill(service, gracefully)
        self._start(launches)

    def upgrade(self, part: StackComponent, prepared: PreparedComponent, setting: Setting) -> None:
        """As applying a newer release's manifests does. What only the older one had stays, as it does then."""
        for service in [service for service in self._services.values() if service.part.name == part.name]:
            self.processes.kill(service)
            del self._services[service.name]
        shipped = ShippedManifests(part, prepared, local=True)
        self._add_services(shipped)
        self._install([shipped], _to_install([shipped]))
        self._start({s: launch for s, launch in self.launches(setting).items() if s.part.name == part.name})

    def stop(self) -> None:
        self.processes.stop()
        self._environment.held.close()

    def _start(self, launches: dict[Service, Launch]) -> None:
        for first in (True, False):
            self._start_together({s: launch for s, launch in launches.items() if s.program.starts_first == first})

    def _start_together(self, launches: dict[Service, Launch]) -> None:
        for service, launch in launches.items():
            self._drop_leases(service)
            if launch.api_port != self._environment.api_port:
                self.proxy.serve(service.name, launch.api_port)
            if service.token:  # through the proxy too, it signs in as itself
                endpoint = replace(self.endpoint, server=f"https://127.0.0.1:{launch.api_port}", token=service.token)
                service.kubeconfig.write_text(json.dumps(endpoint.kubeconfig()))
            self.processes.start(service, launch)
        ready = True
        for service in launches:
            probe = self._api_is_ready if service.program.phase == "api" else None
            if not self.processes.await_ready(service, probe) and service not in self.processes.crashed():
                self.notes.append(f"{service.name} did not become ready")
                ready = False
        if not ready or not any(service.webhook_port and not service.program.starts_first for service in launches):
            return
        if not await_answers(self._client, self._plan, lambda: bool(self.processes.crashed())):
            self.notes.append("a webhook did not answer")

    def _drop_leases(self, service: Service) -> None:
        """A successor would otherwise wait for the lease of the process that it replaces."""
        if service.account and service.account[0] not in ("kube-system", "default"):
            others = {s.account[0] for s in self._services.values() if s.account and s is not service}
            if service.account[0] not in others:
                for lease in self._client.find(LEASE, service.account[0]):
                    self._client.delete(lease)

    def _boot(self, launches: dict[Service, Launch], setting: Setting) -> None:
        self._booted = True
        self._write_credentials()
        manifests, data = _to_install(self._shipped), self._environment.directory / "etcd/data"
        state = self._saved_state(manifests, setting)
        is_restored = state is not None and state.restore(data)
        for service in self._in_phase("store"):
            self.processes.start(service, launches[service])
            self.processes.await_ready(service, (self._environment.directory / _ETCD_SOCKET).exists)
        for service in self._in_phase("api"):
            self.processes.start(service, launches[service])
            self.processes.await_ready(service, partial(self._api_is_ready, _BOOTSTRAP_HOOKS if is_restored else ()))
        # The controller manager starts after this: its garbage collector looks for new kinds only every 30 s.
        if is_restored:
            await_served(self._client, manifests, self._plan.timeouts.start)
            # A CRD that is converted by a webhook is saved, but with an address and a certificate that no longer serve.
            for crd in (each for each in manifests if get(each, "spec.conversion.webhook")):
                self._client.patch(Object(crd), {"spec": {"conversion": crd["spec"]["conversion"]}})
            manifests = [each for each in manifests if not is_saved(each)]
        elif state:
            install(self._client, [manifest for manifest in manifests if is_saved(manifest)], self._plan.timeouts.start)
            state.save(data, self.processes.paused(self._in_phase("store")))
            manifests = [manifest for manifest in manifests if not is_saved(manifest)]
        self._install(self._shipped, manifests)

    def _saved_state(self, manifests: Sequence[Manifest], setting: Setting) -> SavedState | None:
        """None with the user's own etcd or API server, or their flags, of which we cannot tell what they store."""
        control_plane = []
        for service in (*self._in_phase("store"), *self._in_phase("api")):
            name, part = service.name, service.part
            if name in {*part.binaries, *part.args} or not service.prepared_program:
                return None
            definition = service.program.model_dump_json()
            control_plane.append((service.prepared_program, definition, self._plan.args(part, name, setting)))
        return SavedState(control_plane, manifests)

    def _install(self, components: Sequence[ShippedManifests], manifests: Sequence[Manifest]) -> None:
        install(self._client, manifests, self._plan.timeouts.start)
        install(self._client, applied(self._plan, late=False), self._plan.timeouts.start)
        for service in self._services.values():
            if service.account and any(service.part is shipped.part for shipped in components):
                namespace, name = service.account
                if not self._client.get(SERVICE_ACCOUNT, name, namespace):
                    install(self._client, [SERVICE_ACCOUNT.new(name, metadata={"namespace": namespace})], 0)
                path = self._client.path(SERVICE_ACCOUNT, namespace, name, "token")
                request = _TOKEN_REQUEST.new(name, spec={"expirationSeconds": _TOKEN_SECONDS})
                service.token = self._client.request("POST", path, request)["status"]["token"]

    def _in_phase(self, phase: str) -> list[Service]:
        return [service for service in self._services.values() if service.program.phase == phase]

    def _api_is_ready(self, but_for: Sequence[str] = ()) -> bool:
        try:
            self._client.stream(f"/readyz?{urlencode({'exclude': but_for}, doseq=True)}", 2).drain_conn()
        except HarnessError:
            return False
        return True

    def _write_credentials(self) -> None:
        directory = self._environment.directory
        pki.write_certificate(self._environment.authority.issue("127.0.0.1", "localhost"), directory / "serving")
        (directory / "service-account.key").write_bytes(pki.signing_key())
        lines = [f"{self.endpoint.token},batch-conformance,batch-conformance,system:masters"]
        for service in self._services.values():
            if user := service.program.user:
                service.token = secrets.token_urlsafe()
                lines.append(f"{service.token},{user},{user}" + (",system:masters" if not service.is_subject else ""))
        (directory / "tokens.csv").write_text("\n".join(lines) + "\n")
        (directory / "kubeconfig").write_text(json.dumps(self.endpoint.kubeconfig()))


def _to_install(components: Sequence[ShippedManifests]) -> list[Manifest]:
    found = (manifest for shipped in components for manifest in shipped.manifests)
    return [m for m in found if m["kind"] != "Deployment" and not is_for_cert_manager(m)]
