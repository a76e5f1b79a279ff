"""Waiting for what has no watch: a port, a probe, a discovery document."""

import time
from collections.abc import Callable


def poll(check: Callable[[], object], timeout: float, interval: float = 0.05) -> bool:
    deadline = time.monotonic() + timeout
    while not check():
        if time.monotonic() > deadline:
            return False
        time.sleep(interval)
    return True
