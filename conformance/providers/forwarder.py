"""Relays the connections of a listening socket to a port on loopback."""

import contextlib
import socket
import threading
from collections.abc import Callable


class Forwarder:
    """A TCP relay, with a thread for each connection."""

    def __init__(
        self, listener: socket.socket, port: int, new_socket: Callable[[], socket.socket] = socket.socket
    ) -> None:
        """`new_socket` makes the far end, and so decides in which network namespace the port is."""
        self._new_socket = new_socket
        self._listener = listener
        self._port = port
        self._open: set[socket.socket] = set()
        self._closed = False
        threading.Thread(target=self._accept, name="forwarder", daemon=True).start()

    def close(self) -> None:
        """Refuses new connections and cuts those that are open."""
        self._closed = True
        for connection in [self._listener, *self._open]:  # the listener first: a client reconnects within milliseconds
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=(self._listener.accept()[0],), daemon=True).start()

    def _relay(self, near: socket.socket) -> None:
        self._open.add(near)
        with contextlib.suppress(OSError), near, self._new_socket() as far:
            far.connect(("127.0.0.1", self._port))
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._closed:  # it was accepted, but not yet listed, when the others were cut
                return
            back = threading.Thread(target=_copy, args=(far, near), daemon=True)
            back.start()
            _copy(near, far)
            back.join()
        self._open.discard(near)


def _copy(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)
