"""A connection to a supervisor."""

import threading
import time
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any, cast

from conformance.errors import HarnessError
from conformance.execution.protocol import Status, socket_of
from conformance.kube.polling import poll
from conformance.providers import logs, pidfiles
from conformance.providers.base import Cluster, Crash
from conformance.providers.proxy.rules import ProxyControl, Rule, RuleState, Traffic
from conformance.stack.variant import Setting

_CONNECT_SECONDS = 60
# A call may wait for a cluster to start, or for other tests. Meanwhile the supervisor must show that it lives.
_CALL_SECONDS, _PING_SECONDS = 2 * 3600, 30


class SupervisorClient:
    """Calls the supervisor of the stack in `directory`, over its socket. It connects on the first call."""

    def __init__(self, directory: Path, stack: int = 0) -> None:
        """`stack` says which one it leases, if the run has several side by side."""
        self.directory = directory
        self._stack = stack
        self._connection: Connection | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _connect(self) -> bool:
        try:
            self._connection = Client(socket_of(self.directory), "AF_UNIX")
        except OSError:
            if not pidfiles.supervisor_of(self.directory):
                raise
        return self._connection is not None

    def _call(self, name: str, *arguments: object) -> Any:
        with self._lock:
            try:
                if not self._connection:
                    poll(self._connect, _CONNECT_SECONDS, interval=0.02)
                if not self._connection:
                    raise TimeoutError
                self._connection.send((name, arguments))
                self._await_answer(self._connection, name)
                answer = self._connection.recv()
            except (EOFError, OSError) as error:
                self.close()
                log = self.directory / "logs" / "supervisor.log"
                end = f" The end of its log:\n{logs.tail(log)}" if log.exists() else ""
                raise HarnessError(f"the stack's supervisor is gone.{end}") from error
            except BaseException:
                self.close()  # an answer that came after an interrupt would be taken for the next one
                raise
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _await_answer(self, connection: Connection, name: str) -> None:
        deadline = time.monotonic() + _CALL_SECONDS
        while not connection.poll(_PING_SECONDS):
            if time.monotonic() > deadline:
                raise HarnessError(f"the stack's supervisor has not answered `{name}` in {_CALL_SECONDS} s")
            with Client(socket_of(self.directory), "AF_UNIX") as second:
                second.send(("ping", ()))
                if not second.poll(_PING_SECONDS):
                    raise HarnessError(f"the stack's supervisor has stopped answering, for {_PING_SECONDS} s")

    def lease(self, setting: Setting, exclusive: bool) -> "RemoteLease":
        """Takes a lease, or keeps the one held. It ends with this connection."""
        return RemoteLease(self, *self._call("begin_test", setting, exclusive, self._stack))

    def crashes(self, excused: frozenset[int], components: Set[str]) -> list[Crash]:
        """Raises if the infrastructure has broken."""
        return list(self._call("crashes", excused, set(components)))

    def restart(self, programs: list[str]) -> None:
        self._call("restart", programs)

    def upgrade(self) -> None:
        self._call("upgrade")

    def proxy(self) -> ProxyControl:
        return _RemoteProxy(self._call)

    def sweep(self, selector: str) -> None:
        self._call("sweep", selector)

    def status(self) -> Status:
        status: Status = self._call("status")
        return status

    def export_logs(self) -> None:
        self._call("export_logs")

    def stop(self) -> None:
        """Stops the stack, and keeps its logs."""
        self._call("stop")

    def exit(self) -> None:
        self._call("exit")


@dataclass(frozen=True)
class RemoteLease:
    """A `Lease` from a supervisor in another process."""

    supervisor: SupervisorClient
    clusters: Mapping[str, Cluster]
    excused: frozenset[int]
    """The crashes that earlier tests have answered for."""

    def crashes(self, components: Set[str]) -> list[Crash]:
        return self.supervisor.crashes(self.excused, components)

    def restart(self, programs: list[str]) -> None:
        self.supervisor.restart(programs)

    def upgrade(self) -> None:
        self.supervisor.upgrade()

    def proxy(self) -> ProxyControl:
        return self.supervisor.proxy()


@dataclass(frozen=True)
class _RemoteProxy:
    call: Callable[..., Any]

    def add(self, rule: Rule) -> int:
        return int(self.call("add_rule", rule))

    def lift(self, number: int) -> None:
        self.call("lift_rule", number)

    def state(self, number: int) -> RuleState:
        return cast(RuleState, self.call("rule_state", number))

    def traffic(self, scope: str) -> Traffic:
        return cast(Traffic, self.call("traffic", scope))
