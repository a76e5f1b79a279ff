import socket

import pytest

from conformance.providers.forwarder import Forwarder


def test_closing_cuts_what_is_open_and_refuses_what_is_new():
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_server(("127.0.0.1", 0)) as listener:
        address, forwarder = listener.getsockname(), Forwarder(listener, server.getsockname()[1])
        with socket.create_connection(address, timeout=10) as near, server.accept()[0] as far:
            near.sendall(b"x")
            assert far.recv(1) == b"x"
            forwarder.close()
            assert near.recv(1) == b""
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(address, timeout=10)
