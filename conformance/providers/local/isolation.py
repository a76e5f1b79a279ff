"""Keeping a program's fixed port and fixed folder from colliding with anything else on the machine."""

import functools
import os
import shutil
import socket
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout

from conformance import locations
from conformance.errors import HarnessError
from conformance.kube.polling import poll
from conformance.programs import commands
from conformance.stack.component import Program

SCRIPT = (sys.executable, "-I", "-S", str(Path(__file__).with_name("enter_namespaces.py")))


@functools.cache
def why_no_namespaces() -> str | None:
    if os.environ.get("CONFORMANCE_NO_NAMESPACES"):
        return "CONFORMANCE_NO_NAMESPACES is set"
    if sys.platform != "linux":
        return "this is not Linux"
    try:
        commands.run([*SCRIPT, "--port=1024", "--mount", "/tmp", "/tmp/trial"])
    except commands.CommandFailed as error:
        return f"this host forbids them ({error.stderr.strip().rpartition('] ')[2]})"
    return None


def port_is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("", port))
        except OSError:
            return False
    return True


def lock_fixed_resource(
    name: str, program: Program, cert_dir: Path, why: str, timeout: float, guard: Callable[[], None]
) -> ExitStack:
    """Without namespaces, stacks take turns at the port or folder. Closing the result ends this one's turn."""
    what = f"port {program.fixed_port}" if program.fixed_port else str(program.fixed_cert_dir)
    lock = FileLock(locations.state_dir() / f"{what.replace('/', '-')}.lock", thread_local=False)

    def free() -> bool:
        guard()
        try:
            if not lock.is_locked:
                lock.acquire(timeout=0)
        except Timeout:
            return False
        return not program.fixed_port or port_is_free(program.fixed_port)

    with ExitStack() as held:
        held.callback(lock.release)
        if not poll(free, timeout, interval=0.2):
            raise HarnessError(
                f"{name} always uses {what}, which has been taken for {timeout:g} s, and it cannot have a namespace "
                f"of its own because {why}; stop what uses it"
            )
        if program.fixed_cert_dir:
            held.callback(_link(Path(program.fixed_cert_dir), cert_dir, name).unlink, missing_ok=True)
        return held.pop_all()


def _link(fixed: Path, cert_dir: Path, name: str) -> Path:
    try:
        fixed.parent.mkdir(parents=True, exist_ok=True)
        if fixed.is_symlink() and not fixed.exists():  # left by a stack that was killed
            fixed.unlink()
        fixed.symlink_to(cert_dir)
    except OSError as error:
        raise HarnessError(f"{name} always uses {fixed}, which is taken: {error.strerror}") from error
    return fixed


def reserve_port(held: ExitStack) -> int:
    """On Linux a bound socket that does not listen keeps the port from others, yet lets our server bind it."""
    placeholder = held.enter_context(socket.socket())
    placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    placeholder.bind(("127.0.0.1", 0))
    port: int = placeholder.getsockname()[1]
    if sys.platform != "linux":
        placeholder.close()
    return port


def find_executable(word: str, folder: Path | None) -> Path | None:
    """The first word of a command: a path, relative to the component's folder, or a name on PATH."""
    found = shutil.which(str((folder or Path.cwd()) / word) if "/" in word else word)
    return Path(found).absolute() if found else None
