"""The processes of one cluster: starting them, waiting for them, and telling a crash from a breakdown."""

import signal
import socket
import subprocess
import threading
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from conformance.errors import HarnessError
from conformance.kube.polling import poll
from conformance.programs.commands import kill_group
from conformance.providers import logs, pidfiles
from conformance.providers.base import Crash, Health
from conformance.providers.forwarder import Forwarder
from conformance.providers.local import isolation
from conformance.providers.local.counters import Counters
from conformance.providers.local.service import Launch, Service
from conformance.stack.timeouts import Timeouts

_PAUSE_SECONDS, _GRACE_SECONDS = 5, 10
# What a program says when the machine, not the program, is at fault.
_HOST_ERRORS = (
    *("address already in use", "no space left on device", "too many open files"),
    *("enter_namespaces.py", "trap_binds.py"),
)
_FROZEN = "was frozen by a stop signal"


class Process:
    """A child process that writes to a log file."""

    def __init__(self, launch: Launch, log: Path, stack_directory: Path) -> None:
        self.launch = launch
        self.log = log
        self._forwarders: list[Forwarder] = []
        self._asking = threading.Lock()
        self._counters = Counters(launch.counters) if launch.counters else None
        for path, text in launch.files.items():
            scratch = path.with_name(f"{path.name}.{log.stem}")  # another program may be reading the file
            scratch.write_text(text, encoding="utf-8")
            scratch.replace(path)
        self._channel, theirs = socket.socketpair()
        with log.open("ab") as output:
            self.log_start = output.tell()
            with theirs:
                self._popen = self._spawn(output.fileno(), theirs.fileno())
            pidfiles.record(stack_directory, self._popen.pid)
        if launch.own_network:
            for descriptor in socket.recv_fds(self._channel, 1, 1)[1]:
                self._forwarders.append(Forwarder(socket.socket(fileno=descriptor), launch.api_port))
        if launch.redirect:
            isolation.serve_redirects(self._channel, launch.redirect)
        if launch.inbound:
            outer, inner = launch.inbound
            self._forwarders.append(Forwarder(socket.create_server(("127.0.0.1", outer)), inner, self._inner_socket))

    def _inner_socket(self) -> socket.socket:
        with self._asking:
            self._channel.sendall(b".")
            if not (descriptors := socket.recv_fds(self._channel, 1, 1)[1]):
                raise ConnectionError("the program has ended")
        return socket.socket(fileno=descriptors[0])

    def _spawn(self, output: int, channel: int) -> subprocess.Popen[bytes]:
        launch = self.launch
        wrapper = [f"--port={launch.api_port}", f"--channel={channel}"] if launch.own_network else []
        wrapper += ["--inbound"] if launch.inbound else []
        wrapper += [str(word) for mount in launch.own_tmp for word in ("--mount", *mount)]
        wrapper += ["--in-root", *map(str, launch.own_root)] if launch.own_root else []
        argv = [*isolation.SCRIPT, *wrapper, "--", *launch.argv] if wrapper else list(launch.argv)
        if launch.redirect:  # first, since a /tmp of its own may hide this Python
            argv = [*isolation.TRAP_SCRIPT, str(channel), *argv]
        try:
            return subprocess.Popen(
                argv,
                cwd=launch.cwd,
                env=launch.env | ({"GOCOVERDIR": str(self._counters.folder)} if self._counters else {}),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[channel] if launch.own_network or launch.redirect else [],
                start_new_session=True,  # Ctrl-C is for the harness, which stops things in order
            )
        except OSError as error:
            raise HarnessError(f"cannot run {launch.argv[0]}: {error.strerror}") from error

    def ending(self) -> str | None:
        """How it ended; None while it runs."""
        code = self._popen.poll()
        if code is None:
            return None
        return f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"

    def frozen(self) -> bool:
        try:
            return psutil.Process(self._popen.pid).status() == psutil.STATUS_STOPPED
        except psutil.Error:
            return False

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._popen.send_signal(signal.SIGSTOP)
        try:
            if not poll(self.frozen, _PAUSE_SECONDS):
                raise HarnessError(f"{self.launch.argv[0]} did not pause")
            yield
        finally:
            self._popen.send_signal(signal.SIGCONT)

    def last_words(self) -> str:
        return f"The end of its log:\n{logs.tail(self.log, self.log_start)}"

    def terminate(self, seconds: float) -> None:
        """As a kubelet does before it kills: sends SIGTERM, and waits for the grace period at most."""
        self._popen.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(seconds)

    def kill(self) -> None:
        if self._counters and not self.frozen():
            self._counters.ask(self._popen.pid, self.ending)
        kill_group(self._popen.pid)
        status = self._popen.wait()
        if self._counters:
            self._counters.collect(status)
        for forwarder in self._forwarders:
            forwarder.close()
        self._channel.close()


class Processes:
    """Keeps track of which services are running, and which have crashed."""

    def __init__(self, stack_directory: Path, worker: str | None, timeouts: Timeouts, health: Health) -> None:
        """The name of a `worker` cluster goes before those of its programs, in logs and messages."""
        self._log_prefix = f"{worker}-" if worker else ""
        self._is_worker = bool(worker)
        self._stack_directory = stack_directory
        self._timeouts = timeouts
        self._health = health
        self._lock = threading.RLock()
        self._running: dict[Service, Process] = {}
        self._crashed: dict[Service, Launch] = {}
        self._resource_locks: dict[Service, ExitStack] = {}
        self._stopped = False

    def launch_of(self, service: Service) -> Launch | None:
        with self._lock:
            return self._running[service].launch if service in self._running else self._crashed.get(service)

    def start(self, service: Service, launch: Launch) -> None:
        port = service.host_port or isolation.shared_port(service.program)
        folder = None if self._is_worker else isolation.shared_folder(service.program)  # the main cluster has it
        if (port or folder) and service not in self._resource_locks:
            why = "its webhooks need the machine's network" if service.host_port else isolation.why_no_namespaces()
            self._resource_locks[service] = isolation.lock_fixed_resource(
                service.name, port, folder, service.cert_dir, str(why), self._timeouts.port, self.guard
            )
        with self._lock:
            self.guard()
            self._crashed.pop(service, None)
            log = self._stack_directory / "logs" / f"{self._log_prefix}{service.name}.log"
            self._running[service] = Process(launch, log, self._stack_directory)

    def kill(self, service: Service, gracefully: bool = False) -> None:
        with self._lock:
            self.check()
            self._crashed.pop(service, None)
            if process := self._running.pop(service, None):
                if gracefully:
                    process.terminate(_GRACE_SECONDS)
                process.kill()
                # It may have crashed since the check, and its successor would hide that.
                if service.is_subject and logs.has_crashed(process.log, process.log_start):
                    self._note_crash(service, process, "crashed just before it was stopped")

    @contextmanager
    def paused(self, services: Sequence[Service]) -> Iterator[None]:
        """Their files hold still meanwhile. No check runs, so none takes them for frozen."""
        with self._lock, ExitStack() as held:
            self.guard()
            for service in services:
                held.enter_context(self._running[service].paused())
            yield

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            while self._running:
                self._running.popitem()[1].kill()
            while self._resource_locks:
                self._resource_locks.popitem()[1].close()

    def guard(self) -> None:
        """Raises if there is no point in waiting for anything."""
        self.check()
        if self._health.broken or self._stopped:
            raise HarnessError(self._health.broken or "the stack is stopping")

    def check(self) -> None:
        """Infrastructure first: subjects that die because the API server did are not to blame."""
        with self._lock:
            for service, process in sorted(self._running.items(), key=lambda item: item[0].is_subject):
                if ending := process.ending() or (process.frozen() and _FROZEN):
                    self._note_end(service, process, ending)

    def _note_end(self, service: Service, process: Process, ending: str) -> None:
        name = self._log_prefix + service.name
        self._running.pop(service).kill()
        last_lines = logs.tail(process.log, process.log_start, lines=5)
        if not service.is_subject or any(sign in last_lines for sign in _HOST_ERRORS):
            self._health.broken = self._health.broken or f"{name} {ending}. {process.last_words()}"
        elif not self._health.broken:
            self._crashed[service] = process.launch
            self._note_crash(service, process, ending)

    def _note_crash(self, service: Service, process: Process, ending: str) -> None:
        name, frozen = self._log_prefix + service.name, ending == _FROZEN
        trace = f"{name} {ending}" + ("" if frozen else f":\n{logs.stack_trace(process.log, process.log_start)}")
        cause = "a controller was stopped from outside" if frozen else logs.outside_cause(trace)
        self._health.crashes.append(Crash(service.part.name, name, trace, cause))

    def crashed(self) -> dict[Service, Launch]:
        with self._lock:
            self.check()
            return dict(self._crashed)

    def await_ready(self, service: Service, probe: Callable[[], bool] | None = None) -> bool:
        """False for a subject that is not ready in time or has crashed. Infrastructure that is not ready raises."""
        url, port = service.ready_url, service.webhook_port

        def settled() -> bool:
            self.guard()
            if service not in self._running:
                return True
            return probe() if probe else _answers(url, port)

        timeouts = self._timeouts
        timeout = min(timeouts.start, max(timeouts.step * 3, 15)) if service.is_subject else timeouts.start
        ready = poll(settled, timeout)
        process = self._running.get(service)
        if process and not ready and not service.is_subject:
            raise HarnessError(f"{service.name} is not ready after {timeout:g} s. {process.last_words()}")
        return ready and process is not None


def _answers(url: str | None, port: int | None) -> bool:
    """Whether the URL answers and the port listens, as far as there is one of each."""
    try:
        if url:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=2).close()
        if port:
            socket.create_connection(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True
