"""Serves a run's stacks until told to stop or, unless the stack is warm, until the process that started it is gone."""

import contextlib
import os
import pickle
import signal
import sys
import threading
import traceback
from multiprocessing.connection import Connection, Listener
from pathlib import Path
from typing import Any

from conformance.errors import HarnessError, UsageError
from conformance.execution.protocol import StackRequest, socket_of
from conformance.providers import pidfiles
from conformance.providers.proxy.rules import Rule
from conformance.stack.variant import Setting
from conformance.supervisor.leases import Lease
from conformance.supervisor.run_stacks import RunStacks


class ClientSession:
    """One client. Its lease and its faults end with its connection, so a killed worker blocks nobody."""

    def __init__(self, stacks: RunStacks, done: threading.Event) -> None:
        self._stacks = stacks
        self._manager = main_stack = stacks.managers[0]
        """A client keeps to one stack, which it names with its first lease."""
        self._lease: Lease | None = None
        self._rules: set[int] = set()
        self._calls: dict[str, Any] = {
            "begin_test": self._begin_test,
            "crashes": lambda excused, components: self._manager.crashes(excused, components),
            "restart": lambda programs: self._manager.restart(programs),
            "upgrade": lambda: self._manager.upgrade(),
            "add_rule": self._add_rule,
            "lift_rule": self._lift_rule,
            "rule_state": lambda number: self._manager.proxy().state(number),
            "traffic": lambda scope: self._manager.proxy().traffic(scope),
            "sweep": main_stack.sweep,
            "export_logs": main_stack.export_logs,
            "status": stacks.status,
            "stop": stacks.stop,
            "ping": lambda: None,
            "exit": done.set,
        }

    def serve(self, connection: Connection) -> None:
        with connection, contextlib.suppress(EOFError, OSError):
            while True:
                name, arguments = connection.recv()
                connection.send(self._answer(name, arguments))
        self._release()

    def _answer(self, name: str, arguments: tuple[Any, ...]) -> object:
        try:
            return self._calls[name](*arguments)
        except UsageError as error:
            return UsageError(str(error))
        except Exception as error:
            with contextlib.suppress(OSError):  # the log may be on a full disk
                traceback.print_exc()
            return HarnessError(str(error) if isinstance(error, HarnessError) else f"the supervisor broke: {error!r}")

    def _begin_test(self, setting: Setting, exclusive: bool, stack: int = 0) -> object:
        self._manager = self._stacks.managers[stack]
        if self._manager.has_uncleared_crash():
            self._hold_lease(setting, exclusive=True)
            self._manager.clear_after_crash()
        self._hold_lease(setting, exclusive)
        return self._manager.begin_test(setting)

    def _hold_lease(self, setting: Setting, exclusive: bool) -> None:
        held = self._lease
        if not held or held.setting != setting or held.exclusive or exclusive:
            self._lease = None
            self._lease = self._manager.leases.acquire(setting, exclusive, giving_up=held)

    def _add_rule(self, rule: Rule) -> int:
        self._rules.add(number := self._manager.proxy().add(rule))
        return number

    def _lift_rule(self, number: int) -> None:
        self._rules.discard(number)
        self._manager.proxy().lift(number)

    def _release(self) -> None:
        with contextlib.suppress(HarnessError, UsageError):  # the proxy of a stack that has broken holds up nobody
            for number in list(self._rules):
                self._lift_rule(number)
        if lease := self._lease:
            self._lease = None
            self._manager.leases.release(lease)


def main(directory: Path) -> None:
    os.umask(0o077)
    request: StackRequest = pickle.loads((directory / "request").read_bytes())
    stacks, done = RunStacks(request, directory), threading.Event()
    listener = Listener(socket_of(directory), "AF_UNIX", backlog=128)

    def accept() -> None:
        while True:
            threading.Thread(target=ClientSession(stacks, done).serve, args=(listener.accept(),), daemon=True).start()

    def boot() -> None:
        if request.first:
            try:
                leases = stacks.managers[0].leases
                leases.release(leases.acquire(request.first, exclusive=False))
            except (HarnessError, UsageError):  # the manager repeats it to every client
                traceback.print_exc()

    def follow_parent() -> None:
        # `up` writes a byte once the stack is ready. Otherwise this reads nothing until the parent's end closes.
        if not os.read(sys.stdin.fileno(), 1):
            done.set()

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: done.set())
    for target in (accept, boot, follow_parent):
        threading.Thread(target=target, daemon=True).start()
    done.wait()
    try:
        stacks.stop()
    finally:
        pidfiles.clear(directory)
        os._exit(0)  # threads may be in the middle of a wait that no longer matters


if __name__ == "__main__":
    main(Path(sys.argv[1]))
