"""Makes xdist's workers by forking a process that has imported the harness, so that none imports it again."""

import atexit
import contextlib
import gc
import importlib
import json
import os
import select
import shlex
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

import pytest

_LAUNCHER = Path(__file__).with_name("launch_worker.py")


class ForkServer:
    """A pytest plugin. In place of each worker xdist starts the launcher, which hands its pipes to the server."""

    def __init__(self, listener: socket.socket, lifeline: socket.socket) -> None:
        self._listener = listener
        self._lifeline = lifeline
        self._modules = ["xdist.plugin", "xdist.remote"]

    def listen_in(self, private_folder: Path, module: str) -> None:
        """`module` is one more that every worker would import."""
        self._listener.bind(str(private_folder / "workers"))
        self._listener.listen()
        self._modules.append(module)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, specs: Sequence[Any]) -> None:
        self._lifeline.send(" ".join(self._modules).encode())
        for spec in specs:
            if spec.popen and not spec.python:
                spec.python = shlex.join([sys.executable, "-I", "-S", str(_LAUNCHER), self._listener.getsockname()])


@contextlib.contextmanager
def fork_server() -> Iterator[ForkServer | None]:
    """Enter it before a lock is taken or a user's file is imported. None where a fork is not safe."""
    has_streams = sys.__stdin__ and sys.__stdout__ and sys.__stderr__  # or a socket would get the number of one
    if sys.platform != "linux" or threading.active_count() > 1 or not has_streams:
        yield None
        return
    lifeline, theirs = socket.socketpair()
    with socket.socket(socket.AF_UNIX) as listener:
        if not (pid := os.fork()):
            try:
                lifeline.close()
                _serve(listener, theirs)
            finally:
                os._exit(0)
        theirs.close()
        try:
            yield ForkServer(listener, lifeline)
        finally:
            lifeline.close()
            os.waitpid(pid, 0)


def _serve(listener: socket.socket, lifeline: socket.socket) -> None:
    """Until the process in charge closes the lifeline, or dies."""
    for number in (signal.SIGINT, signal.SIGCHLD):
        signal.signal(number, signal.SIG_IGN)
    atexit._clear()
    for module in lifeline.recv(1024).decode().split():
        importlib.import_module(module)
    gc.freeze()  # a collection would write to every page that the workers share
    while lifeline not in select.select([listener, lifeline], [], [])[0]:
        with listener.accept()[0] as launcher:
            if not os.fork():
                listener.close()
                lifeline.close()
                _work(launcher)


def _work(launcher: socket.socket) -> NoReturn:
    """Does what `python -c` would have done in the launcher's place."""
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for number in (signal.SIGTERM, signal.SIGCHLD):
            signal.signal(number, signal.SIG_DFL)
        for stream, descriptor in enumerate(socket.recv_fds(launcher, 1, 3)[1]):
            os.dup2(descriptor, stream)
            os.close(descriptor)
        sys.stdin, sys.stdout = open(0, closefd=False), open(1, "w", closefd=False)  # noqa: SIM115
        code, environment = json.loads(launcher.makefile("rb").readline())
        os.environ.clear()
        os.environ.update(environment)
        threading.Thread(target=_end_with, args=[launcher], daemon=True).start()
        exec(code, {"__name__": "__main__"})
        atexit._run_exitfuncs()
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


def _end_with(launcher: socket.socket) -> None:
    """xdist kills the launcher when it means to kill the worker."""
    launcher.recv(1)
    os._exit(1)
