"""Runs a program in Linux namespaces of its own, without root. A script: it imports nothing of the harness.

With `--port`, the program has a network of its own. A socket listening on that port inside it is handed back over
`--channel`, for the parent to forward to the API server. With `--inbound`, the parent can also ask there for sockets
of that network, to reach the program's webhooks. With `--mount`, it has a /tmp of its own, which holds the given
folders. With `--in-root`, it has a / of its own, which holds all that the machine's does and one folder more.
"""

import argparse
import contextlib
import ctypes
import fcntl
import os
import socket
import struct

CLONE_NEWNS, CLONE_NEWUSER, CLONE_NEWNET = 0x00020000, 0x10000000, 0x40000000
MS_BIND, MS_REC = 0x1000, 0x4000
SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1


def _call(function: str, *args: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*args) != 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


def _unshare(flags: int) -> None:
    uid, gid = os.getuid(), os.getgid()
    _call("unshare", CLONE_NEWUSER | flags)
    for name, text in (("setgroups", "deny"), ("uid_map", f"{uid} {uid} 1"), ("gid_map", f"{gid} {gid} 1")):
        with open(f"/proc/self/{name}", "w") as file:
            file.write(text)


def _hand_back_listener(port: int, parent: socket.socket | None) -> None:
    with socket.socket() as listener:
        fcntl.ioctl(listener, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
        listener.bind(("127.0.0.1", port))
        listener.listen(128)
        if parent:
            socket.send_fds(parent, [b"."], [listener.fileno()])


def _hand_back_sockets(parent: socket.socket) -> None:
    """From a child that stays in the network: one for each byte that the parent sends, until it hangs up."""
    if os.fork():
        return
    while parent.recv(1):
        with socket.socket() as fresh:
            socket.send_fds(parent, [b"."], [fresh.fileno()])
    os._exit(0)


def _replace_tmp(mounts: list[list[str]]) -> None:
    sources = [(os.open(source, os.O_RDONLY), target) for source, target in mounts]  # before /tmp hides them
    _call("mount", b"tmpfs", b"/tmp", b"tmpfs", 0, None)
    for descriptor, target in sources:
        os.makedirs(target, exist_ok=True)
        _call("mount", f"/proc/self/fd/{descriptor}".encode(), os.fsencode(target), None, MS_BIND | MS_REC, None)


def _add_to_root(source: str, target: str) -> None:
    """The new root is mounted over `source`, which the program needs only at its new place."""
    descriptor, cwd = os.open(source, os.O_RDONLY), os.getcwd()
    _call("mount", b"tmpfs", os.fsencode(source), b"tmpfs", 0, None)
    os.mkdir(source + target)
    _call("mount", f"/proc/self/fd/{descriptor}".encode(), os.fsencode(source + target), None, MS_BIND, None)
    for entry in os.scandir("/"):
        place = source + entry.path
        if entry.path == target:
            continue
        if entry.is_symlink():
            os.symlink(os.readlink(entry.path), place)
            continue
        if entry.is_dir():
            os.mkdir(place)
        else:
            os.close(os.open(place, os.O_CREAT))
        _call("mount", os.fsencode(entry.path), os.fsencode(place), None, MS_BIND | MS_REC, None)
    os.chroot(source)
    os.chdir(cwd)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", type=int)
    parser.add_argument("--channel", type=int)
    parser.add_argument("--inbound", action="store_true")
    parser.add_argument("--mount", nargs=2, action="append", default=[])
    parser.add_argument("--in-root", nargs=2)
    parser.add_argument("command", nargs="*")
    options = parser.parse_args()
    _unshare((CLONE_NEWNET if options.port else 0) | (CLONE_NEWNS if options.mount or options.in_root else 0))
    if options.port:
        with socket.socket(fileno=options.channel) if options.channel else contextlib.nullcontext() as parent:
            _hand_back_listener(options.port, parent)
            if parent and options.inbound:
                _hand_back_sockets(parent)
    if options.mount:
        _replace_tmp(options.mount)
    if options.in_root:
        _add_to_root(*options.in_root)
    if options.command:
        os.execv(options.command[0], options.command)


if __name__ == "__main__":
    main()
