"""A connection to a supervisor."""

import threading
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any

from conformance.errors import Crashed, HarnessError
from conformance.kube.polling import poll
from conformance.providers import ledger, logs
from conformance.providers.base import Cluster, Crash
from conformance.stack.variant import Setting
from conformance.supervisor.protocol import Status, socket_of

_CONNECT_SECONDS = 60


class Link:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._connection: Connection | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _connect(self) -> bool:
        try:
            self._connection = Client(socket_of(self._directory), "AF_UNIX")
        except OSError:
            if not ledger.supervisor_of(self._directory):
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
                answer = self._connection.recv()
            except (EOFError, OSError) as error:
                self.close()
                log = self._directory / "logs" / "supervisor.log"
                end = f" The end of its log:\n{logs.tail(log)}" if log.exists() else ""
                raise HarnessError(f"the stack's supervisor is gone.{end}") from error
            except BaseException:
                self.close()  # an answer that came after an interrupt would be taken for the next one
                raise
        if isinstance(answer, Exception):
            raise answer
        return answer

    def begin_test(self, setting: Setting, exclusive: bool) -> tuple[dict[str, Cluster], frozenset[int]]:
        """Takes a lease, or keeps the one held. Returns the clusters and the crashes that are not this test's."""
        answer: tuple[dict[str, Cluster], frozenset[int]] = self._call("begin_test", setting, exclusive)
        return answer

    def crashes(self, excused: frozenset[int], components: set[str]) -> list[Crash]:
        """Raises if the infrastructure has broken."""
        return list(self._call("crashes", excused, components))

    def check(self, excused: frozenset[int], components: set[str]) -> None:
        """Raises also if a program of one of the components has crashed."""
        if crashes := self.crashes(excused, components):
            crash = min(crashes, key=lambda crash: crash.blameless)
            if crash.blameless:
                raise HarnessError(f"the machine or the API server let a controller down: {crash.trace}")
            raise Crashed(f"{crash.program} keeps running", crash.trace)

    def restart(self, programs: list[str]) -> None:
        self._call("restart", programs)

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
