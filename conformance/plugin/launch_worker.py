"""Stands in for an xdist worker: gives its pipes to the fork server, and lives as long as the worker that gets them.

It is run as a script, so that it imports nothing of the harness: `launch_worker.py SOCKET -u -c CODE`.
"""

import json
import os
import signal
import socket
import sys


def main(address: str, code: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the worker gets it too
    with socket.socket(socket.AF_UNIX) as worker:
        worker.connect(address)
        socket.send_fds(worker, [b"."], [0, 1, 2])
        worker.sendall(json.dumps([code, dict(os.environ)]).encode() + b"\n")
        worker.recv(1)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[-1])
