"""Keeping a program's listeners, fixed port and fixed folder from colliding with anything else on the machine.

Where the host allows it, the program gets Linux namespaces of its own. Where no flag and no namespace moves its
listeners to loopback and off its fixed ports, trap_binds.py stops it at each `bind`, and a thread here corrects the
address in its memory. This is no sandbox: it keeps a program that means no harm from listening where it need not.
"""

import contextlib
import fcntl
import functools
import os
import select
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from conformance import locations
from conformance.errors import HarnessError
from conformance.kube.polling import poll
from conformance.programs import commands
from conformance.providers.local import trap_binds
from conformance.stack.component import Program

SCRIPT = (sys.executable, "-I", "-S", str(Path(__file__).with_name("enter_namespaces.py")))
_PROC = Path("/proc")
_APPARMOR = "on Ubuntu 24.04 and later, run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
_SECCOMP = (
    "in Docker, whose default seccomp profile forbids them, start the container with "
    "`--security-opt seccomp=unconfined --security-opt apparmor=unconfined`"
)
# A file under /proc, the line in it that forbids namespaces, and the remedy.
_RESTRICTIONS = (
    ("self/status", "Seccomp:\t2", _SECCOMP),
    ("sys/kernel/apparmor_restrict_unprivileged_userns", "1", _APPARMOR),
    ("sys/kernel/unprivileged_userns_clone", "0", "run `sudo sysctl kernel.unprivileged_userns_clone=1`"),
    ("sys/user/max_user_namespaces", "0", "run `sudo sysctl user.max_user_namespaces=15000`"),
)
TRAP_SCRIPT = (sys.executable, "-I", "-S", str(Path(trap_binds.__file__)))

_NOTIF_RECV, _NOTIF_SEND, _FLAG_CONTINUE = 0xC0502100, 0xC0182101, 1
# Of struct seccomp_notif: its ID, the thread, the system call and its arguments.
_NOTIFICATION = struct.Struct("QI4xi12x6Q")
_RESPONSE = struct.Struct("QqiI")
# Where the port and the host stand in struct sockaddr_in and sockaddr_in6.
_PORT, _IPV4_HOST, _IPV6_HOST = slice(2, 4), slice(4, 8), slice(8, 24)
_TRIAL = "import socket; s = socket.socket(); s.bind(('', 0)); assert s.getsockname()[0] == '127.0.0.1'"
_TRIAL_SECONDS = 60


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


@functools.cache
def why_no_own_root() -> str | None:
    if why := why_no_namespaces():
        return why
    try:
        with tempfile.TemporaryDirectory() as folder:
            commands.run([*SCRIPT, "--in-root", folder, "/trial"])
    except commands.CommandFailed as error:
        return f"this host forbids a root of one's own in them ({error.stderr.strip().rpartition('] ')[2]})"
    return None


def how_to_allow_namespaces() -> str:
    if sys.platform != "linux":
        return "use a Linux machine"
    remedies = []
    for name, line, remedy in _RESTRICTIONS:
        with suppress(OSError):
            if line in (_PROC / name).read_text().splitlines():
                remedies.append(remedy)
    of_host = "; and ".join(remedies) or f"{_APPARMOR}; {_SECCOMP}"
    if os.environ.get("CONFORMANCE_NO_NAMESPACES"):
        return f"unset CONFORMANCE_NO_NAMESPACES, and if the host forbids them too: {of_host}"
    return of_host


def shared_port(program: Program) -> int | None:
    """Its fixed port, if this host lets it have neither a network of its own nor another port."""
    return program.fixed_port if program.fixed_port and why_no_namespaces() and not can_redirect() else None


def shared_folder(program: Program) -> str | None:
    """Its fixed folder, if this host does not let it have a /tmp of its own."""
    return program.fixed_cert_dir if program.fixed_cert_dir and why_no_namespaces() else None


def port_is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("", port))
        except OSError:
            return False
    return True


def lock_fixed_resource(
    name: str, port: int | None, folder: str | None, cert_dir: Path, why: str, timeout: float, guard: Callable[[], None]
) -> ExitStack:
    """Without namespaces, stacks take turns at the port or folder. Closing the result ends this one's turn."""
    what = f"port {port}" if port else str(folder)
    lock = FileLock(locations.state_dir() / f"{what.replace('/', '-')}.lock", thread_local=False)

    def free() -> bool:
        guard()
        try:
            if not lock.is_locked:
                lock.acquire(timeout=0)
        except Timeout:
            return False
        return not port or port_is_free(port)

    with ExitStack() as held:
        held.callback(lock.release)
        if not poll(free, timeout, interval=0.2):
            raise HarnessError(
                f"{name} always uses {what}, which has been taken for {timeout:g} s, and it cannot have a namespace "
                f"of its own because {why}; stop what uses it"
            )
        if folder:
            _link(Path(folder), cert_dir, name, held)
        return held.pop_all()


def _link(fixed: Path, cert_dir: Path, name: str, held: ExitStack) -> None:
    """Closing `held` removes the link, and the folders that were made for it."""
    try:
        for parent in reversed(fixed.parents):
            if not parent.exists():
                parent.mkdir()
                held.callback(_remove_if_empty, parent)
        if fixed.is_symlink() and not fixed.exists():  # left by a stack that was killed
            fixed.unlink()
        fixed.symlink_to(cert_dir)
    except OSError as error:
        raise HarnessError(f"{name} always uses {fixed}, which is taken: {error.strerror}") from error
    held.callback(fixed.unlink, missing_ok=True)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def reserve_port(held: ExitStack) -> int:
    """On Linux a bound socket that does not listen keeps the port from others, yet lets our server bind it."""
    placeholder = held.enter_context(socket.socket())
    placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    placeholder.bind(("127.0.0.1", 0))
    port: int = placeholder.getsockname()[1]
    if sys.platform != "linux":
        placeholder.close()
    return port


@dataclass(frozen=True)
class Redirect:
    """Where a program's TCP listeners go. Any that is for every address goes to loopback."""

    only_ports: Mapping[int, int] | None = None
    """The port that it gets for each that it asks for. For any other it gets a free one. None changes no port."""


@functools.cache
def can_redirect() -> bool:
    """It takes Linux 5.5, and leave to write to a child's memory."""
    if sys.platform != "linux":
        return False
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            argv = [*TRAP_SCRIPT, str(theirs.fileno()), sys.executable, "-I", "-S", "-c", _TRIAL]
            trial = subprocess.Popen(argv, pass_fds=[theirs.fileno()], stderr=subprocess.DEVNULL)
        serve_redirects(ours, Redirect())
    try:
        return trial.wait(_TRIAL_SECONDS) == 0
    except subprocess.TimeoutExpired:
        trial.kill()
        trial.wait()
        return False


def serve_redirects(channel: socket.socket, redirect: Redirect) -> None:
    """Answers the program that TRAP_SCRIPT runs at the other end of `channel`, for as long as it lives."""
    for listener in socket.recv_fds(channel, 1, 1)[1]:
        threading.Thread(target=_Redirector(listener, redirect).run, name="loopback", daemon=True).start()


class _Redirector:
    def __init__(self, listener: int, redirect: Redirect) -> None:
        self._listener = listener
        self._redirect = redirect
        self._is_ipv6_only: dict[int, bool] = {}  # by the socket's inode

    def run(self) -> None:
        waiting = select.poll()
        waiting.register(self._listener, select.POLLIN)
        try:
            while waiting.poll()[0][1] & select.POLLIN:
                # If a signal interrupts the call, its notification is gone, and the call is made again.
                with contextlib.suppress(FileNotFoundError, InterruptedError):
                    self._answer()
        except OSError:
            pass  # the kernel cannot let a call go on, which `can_redirect` finds out in this way
        finally:
            os.close(self._listener)

    def _answer(self) -> None:
        notification = bytearray(_NOTIFICATION.size)
        fcntl.ioctl(self._listener, _NOTIF_RECV, notification)
        id, thread, number, descriptor, *arguments = _NOTIFICATION.unpack(notification)
        _, _, bind, _ = trap_binds.SYSCALLS[os.uname().machine]
        its_socket = Path(f"/proc/{thread}/fd/{descriptor}")
        # A call with a bad descriptor or pointer gets the kernel's own error.
        with contextlib.suppress(OSError, ValueError), open(f"/proc/{thread}/mem", "r+b", buffering=0) as memory:
            if number != bind:
                memory.seek(arguments[2])
                self._is_ipv6_only[its_socket.stat().st_ino] = any(memory.read(4))
            elif os.getxattr(its_socket, "system.sockprotoname").startswith((b"TCP", b"MPTCP")):
                memory.seek(arguments[0])
                address = bytearray(memory.read(min(arguments[1], _IPV6_HOST.stop)))
                self._correct(address, self._is_ipv6_only.get(its_socket.stat().st_ino, False))
                memory.seek(arguments[0])
                memory.write(address)
        fcntl.ioctl(self._listener, _NOTIF_SEND, _RESPONSE.pack(id, 0, 0, _FLAG_CONTINUE))

    def _correct(self, address: bytearray, is_ipv6_only: bool) -> None:
        if int.from_bytes(address[:2], sys.byteorder) == socket.AF_INET:
            if not any(address[_IPV4_HOST]):
                address[_IPV4_HOST] = socket.inet_aton("127.0.0.1")
        elif not any(address[_IPV6_HOST]):
            # Go listens for both families on one socket, and the API server calls webhooks on 127.0.0.1.
            address[_IPV6_HOST] = socket.inet_pton(socket.AF_INET6, "::1" if is_ipv6_only else "::ffff:127.0.0.1")
        if (ports := self._redirect.only_ports) is not None:
            address[_PORT] = ports.get(int.from_bytes(address[_PORT], "big"), 0).to_bytes(2, "big")
