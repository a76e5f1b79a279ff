"""Serves one stack until told to stop or, unless the stack is warm, until the process that started it is gone."""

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
from conformance.providers import ledger
from conformance.stack.variant import Setting
from conformance.supervisor.keeper import Keeper
from conformance.supervisor.leases import Lease
from conformance.supervisor.protocol import Order, socket_of


class Session:
    """One client. Its lease ends with its connection, so a killed worker blocks nobody."""

    def __init__(self, keeper: Keeper, done: threading.Event) -> None:
        self._keeper = keeper
        self._lease: Lease | None = None
        self._calls: dict[str, Any] = {
            "begin_test": self._begin_test,
            "crashes": keeper.crashes,
            "restart": keeper.restart,
            "sweep": keeper.sweep,
            "status": keeper.status,
            "export_logs": keeper.export_logs,
            "stop": keeper.stop,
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

    def _begin_test(self, setting: Setting, exclusive: bool) -> object:
        held = self._lease
        if not held or held.setting != setting or held.exclusive or exclusive:
            self._lease = None
            self._lease = self._keeper.leases.acquire(setting, exclusive, giving_up=held)
        return self._keeper.begin_test()

    def _release(self) -> None:
        if lease := self._lease:
            self._lease = None
            self._keeper.leases.release(lease)


def main(directory: Path) -> None:
    os.umask(0o077)
    order: Order = pickle.loads((directory / "order").read_bytes())
    keeper, done = Keeper(order, directory), threading.Event()
    listener = Listener(socket_of(directory), "AF_UNIX", backlog=128)

    def accept() -> None:
        while True:
            threading.Thread(target=Session(keeper, done).serve, args=(listener.accept(),), daemon=True).start()

    def boot() -> None:
        if order.first:
            try:
                keeper.leases.release(keeper.leases.acquire(order.first, exclusive=False))
            except (HarnessError, UsageError):  # the keeper repeats it to every client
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
        keeper.stop()
    finally:
        ledger.clear(directory)
        os._exit(0)  # threads may be in the middle of a wait that no longer matters


if __name__ == "__main__":
    main(Path(sys.argv[1]))
