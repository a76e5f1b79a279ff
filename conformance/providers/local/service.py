"""One program of a component on one cluster: its identity, certificate, ports and command line."""

import json
import os
import re
import shutil
import threading
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import orjson

from conformance import labels, locations
from conformance.errors import HarnessError, UsageError
from conformance.inputs.fieldpaths import merge
from conformance.kube.client import Client
from conformance.kube.endpoint import Endpoint
from conformance.kube.objects import POD, Kind
from conformance.providers import pki
from conformance.providers.local import isolation
from conformance.providers.local.kueue_servers import VISIBILITY_FOLDER, KueueServers, serves_visibility
from conformance.providers.shipped import ShippedManifests, client_configs, dns_names, encode, service_account
from conformance.stack.component import PLACEHOLDER
from conformance.stack.deployments import variables_of
from conformance.stack.plan import Plan
from conformance.stack.variant import Setting

_RAY_JOB = Kind("ray.io/v1", "RayJob")
_ADDRESS = re.compile(r"[^./]+\.(?P<namespace>[a-z0-9-]+)\.svc[^/]*/api/jobs/(?P<id>[^/]+)(?P<stop>/stop)?")
_STATUS_OF_STATE = {"succeeded": "SUCCEEDED", "failed": "FAILED"}
# Nothing else of the user's environment, so that neither their kubeconfig nor their proxy is ever used.
_INHERITED = ("PATH", "LANG", "TZ", "LD_LIBRARY_PATH", "GOCOVERDIR")


class RayDashboard:
    """Plays the dashboard in a Ray head Pod, as kwok plays a kubelet. KubeRay reaches it as its HTTP proxy.

    A Ray job runs for as long as its submitter Pod does, and ends as the test ends that Pod. It forwards nothing.
    """

    def __init__(self, client: Client) -> None:
        self._client = client
        answer = self.answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                status, body = answer(self.path)
                self.send_response(status)
                self.end_headers()
                self.wfile.write(orjson.dumps(body))

            def do_POST(self) -> None:
                self.do_GET()

            def log_message(self, format: str, *args: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, name="ray-dashboard", daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def answer(self, url: str) -> tuple[HTTPStatus, dict[str, object]]:
        parts = urlsplit(url)
        if not (asked := _ADDRESS.fullmatch(parts.netloc + parts.path)):
            return HTTPStatus.NOT_FOUND, {}
        if asked["stop"]:
            return HTTPStatus.OK, {"stopped": True}
        try:
            status = self._status(asked["namespace"], asked["id"])
        except HarnessError:
            return HTTPStatus.SERVICE_UNAVAILABLE, {}
        return HTTPStatus.OK, {"submission_id": asked["id"], "status": status}

    def _status(self, namespace: str, id: str) -> str:
        jobs = (job for job in self._client.find(_RAY_JOB, namespace) if job.get("status.jobId") == id)
        pods = [pod for job in jobs for pod in self._client.find(POD, namespace, f"job-name={job.name}")]
        states = (pod.annotations.get(labels.POD_STATE, "ready") for pod in pods if not pod.deleting)
        return next((_STATUS_OF_STATE.get(state, "RUNNING") for state in states), "PENDING")


@dataclass(frozen=True)
class Launch:
    """All that decides how a program behaves. A variant restarts those programs whose launch it changes."""

    argv: tuple[str, ...]
    env: dict[str, str]
    cwd: Path
    files: dict[Path, str]
    api_port: int = 0
    """On `local`: that of the API server, or of the proxy in front of it."""
    own_network: bool = False
    """That port is then all that the program can reach."""
    own_tmp: tuple[tuple[Path, Path], ...] = ()
    own_root: tuple[Path, Path] | None = None
    """A folder, and the place directly under / at which only this program has it."""
    inbound: tuple[int, int] | None = None
    """A port on the machine's loopback, and the port in the program's own network that it leads to."""
    redirect: isolation.Redirect | None = None
    """For a program on the machine's network."""
    counters: Path | None = None
    """The folder for the coverage counters of all the program's processes."""


@dataclass
class ClusterEnvironment:
    """What the programs of one cluster share."""

    plan: Plan
    directory: Path
    api_port: int
    authority: pki.Authority
    held: ExitStack
    endpoint: Endpoint
    services: dict[str, "Service"] = field(default_factory=dict)

    @cached_property
    def ray_dashboard(self) -> str:
        """The URL of a stand-in, which runs from when it is first asked for."""
        client = self.held.enter_context(closing(Client(self.endpoint, self.plan.timeouts.request)))
        return self.held.enter_context(closing(RayDashboard(client))).url


class Service:
    """Works out how to launch one program, from its component file and its shipped manifests."""

    def __init__(self, name: str, shipped: ShippedManifests, environment: ClusterEnvironment) -> None:
        self.name = name
        self.part = shipped.part
        self.program = shipped.part.programs[name]
        self.prepared_program = shipped.prepared_component.programs.get(name)
        self.is_subject = self.part.is_subject
        self._shipped = shipped
        self._environment = environment
        self._ports: dict[str, int] = {}
        self.host_port: int | None = None
        """A port that it insists on and that the API server must reach, so that stacks take turns at it."""
        self.home = environment.directory / name
        self.kubeconfig = self.home / "kubeconfig"
        self.token: str | None = None
        # Where controller-runtime looks by default, given that TMPDIR is the program's home.
        self.cert_dir = self.home / "k8s-webhook-server" / "serving-certs"
        self.cert_dir.mkdir(parents=True, exist_ok=True)
        deployment = shipped.deployment(self.program)
        self.account = service_account(deployment) if deployment else None
        self._env = variables_of(deployment) if deployment else {}
        self._args = shipped.args(name, self.program)
        self._config = shipped.config(self.program)
        self.kueue_servers: KueueServers | None = None
        if name == "kueue":
            port = partial(self.port, "visibility")
            self.kueue_servers = KueueServers(self.home, self.prepared_program, environment.authority, port)

    def port(self, name: str) -> int:
        if name not in self._ports:
            self._ports[name] = isolation.reserve_port(self._environment.held)
        return self._ports[name]

    def take_over_webhooks(self) -> bool:
        """Points the component's webhooks at this process, if it is the one that serves them."""
        configs = list(client_configs(self._shipped.manifests, self.program.webhook.service))
        told_a_port = "${port.webhook}" in self.program.model_dump_json()
        alone = sum(bool(program.command) for program in self.part.programs.values()) == 1
        if not configs or not (told_a_port or alone or self.program.webhook.model_fields_set):
            return False
        if not told_a_port and not self._webhook_port_is_moved:
            self._ports["webhook"] = self.host_port = self.program.webhook.port
        entries = self._environment.authority.issue("127.0.0.1", *dns_names(configs))
        pki.write_certificate(entries, self.cert_dir)
        for secret in self._shipped.of_kind("Secret"):
            if secret["metadata"]["name"] == self.program.webhook.secret:
                secret["data"] = {key: encode(value) for key, value in entries.items()}
        for config in configs:
            config["url"] = f"https://127.0.0.1:{self.port('webhook')}{config.pop('service').get('path', '')}"
            config["caBundle"] = encode(entries["ca.crt"])
        return True

    @property
    def _webhook_port_is_moved(self) -> bool:
        """It asks for a fixed port, and the API server reaches it on another."""
        return self.program.fixed_port == self.program.webhook.port and not isolation.shared_port(self.program)

    @property
    def ready_url(self) -> str | None:
        return self.program.ready and self._fill(self.program.ready, set())

    @property
    def webhook_port(self) -> int | None:
        return self._ports.get("webhook")

    def launch(self, setting: Setting) -> Launch:
        readers: set[Service] = set()  # the services whose configuration files it is given
        argv = [self._fill(word, readers) for word in self.program.command]
        # The first word of a command is a path, relative to the component's folder, or a name on PATH.
        first, folder = argv[0], self.part.component.source.path or Path.cwd()
        executable = self.part.binaries.get(self.name) or shutil.which(str(folder / first) if "/" in first else first)
        if not executable:
            raise UsageError(f"the command of {self.name} starts with {first}, which is not an executable")
        argv[0] = str(Path(executable).absolute())
        argv += [*self._args, *self._environment.plan.args(self.part, self.name, setting)]
        env = self._env | {key: os.environ[key] for key in _INHERITED if key in os.environ}
        env |= {"HOME": str(self.home), "TMPDIR": str(self.home), "KUBECONFIG": str(self.kubeconfig)}
        env |= {key: self._fill(value, readers) for key, value in self.program.env.items()}
        files = {service.home / "config.yaml": json.dumps(service.config(setting)) for service in readers}
        is_proxied = self.name in self._environment.plan.proxied(setting)
        api_port = self.port("api-proxy") if is_proxied else self._environment.api_port
        launch = Launch(tuple(argv), env, self._environment.directory, files, api_port)
        if self.name in self.part.measured and self._environment.plan.counters:
            launch = replace(launch, counters=self._environment.plan.counters / self.part.name / self.name)
        if self.kueue_servers and serves_visibility(self.config(setting)):
            # That server reads no $KUBECONFIG.
            launch = replace(launch, argv=(*launch.argv, f"--kubeconfig={self.kubeconfig}"))
            launch = replace(launch, own_root=(self.kueue_servers.visibility_folder, VISIBILITY_FOLDER))
        return self._isolated(launch)

    def _isolated(self, launch: Launch) -> Launch:
        program = self.program
        outer = self._webhook_port_is_moved and self.webhook_port
        if (program.fixed_port or program.fixed_cert_dir) and not isolation.why_no_namespaces():
            if program.fixed_cert_dir:
                executable = Path(launch.argv[0])
                needed = {self._environment.directory, executable.parent, executable.resolve().parent}
                needed |= {launch.counters} if launch.counters else set()
                kept = [(folder, folder) for folder in sorted(needed) if Path("/tmp") in folder.parents]
                launch = replace(launch, own_tmp=(*kept, (self.cert_dir, Path(program.fixed_cert_dir))))
            if program.fixed_port:
                return replace(launch, own_network=True, inbound=(outer, program.webhook.port) if outer else None)
        # A command of the user's own may be setuid, which a seccomp filter rules out.
        is_controller = self.is_subject and program.command[0] == "${program}"
        if not (is_controller or program.fixed_port) or not isolation.can_redirect():
            return launch
        if not program.fixed_port:
            return replace(launch, redirect=isolation.Redirect())
        ports = {port: port for name, port in self._ports.items() if name != "api-proxy"}
        if outer:
            ports[program.webhook.port] = outer
        return replace(launch, redirect=isolation.Redirect(ports))

    def config(self, setting: Setting) -> dict[str, Any]:
        local = self._fill_all(self.program.config.local_patch if self.program.config else {})
        setting = self._shipped.for_build(self.name, setting)
        config = self._environment.plan.config(self.part, self.name, merge(self._config, local), setting)
        return self.kueue_servers.configured(config) if self.kueue_servers else config

    def _fill_all(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: self._fill_all(item) for key, item in value.items()}
        if not isinstance(value, str):
            return value
        filled = self._fill(value, set())
        return int(filled) if value.startswith("${port.") and filled.isdigit() else filled

    def _fill(self, text: str, readers: set["Service"]) -> str:
        return PLACEHOLDER.sub(lambda match: str(self._value(match[1], readers)), text)

    def _value(self, placeholder: str, readers: set["Service"]) -> object:
        prefix, _, rest = placeholder.partition(".")
        if prefix == "port":
            return self.port(rest)
        if placeholder == "rayDashboard":
            return self._environment.ray_dashboard
        if prefix == "config":
            owner = self._environment.services.get(rest or self.name)
            if owner is None or not owner.program.config:
                raise UsageError(f"{self.name} uses ${{{placeholder}}}, but {rest or 'it'} has no configuration file")
            readers.add(owner)
            return owner.home / "config.yaml"
        value = {
            "program": self.prepared_program,
            "kubeconfig": self.kubeconfig,
            "certDir": self.cert_dir,
            "source": self.part.component.source.path,
            "dir": self._environment.directory,
            "namespace": self.account and self.account[0],
            "clusters": locations.CLUSTERS,
            "apiPort": self._environment.api_port,
        }[placeholder]
        if value is None:
            hint = f"; give it a `package`, or pass --binary {self.name}=PATH" if placeholder == "program" else ""
            raise UsageError(f"{self.name} uses ${{{placeholder}}} but has none{hint}")
        return value
