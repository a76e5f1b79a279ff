"""Cache entries that exist whole or not at all."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from conformance import locations
from conformance.errors import HarnessError


def digest(*recipe: object) -> str:
    return hashlib.sha256(json.dumps(recipe, sort_keys=True, default=str).encode()).hexdigest()[:10]


def entry(*parts: str) -> Path:
    return locations.cache_dir().joinpath(*parts)


def fill(target: Path, make: Callable[[Path], None], on_wait: Callable[[], None] = lambda: None) -> Path:
    """Has `make` fill an empty folder, then gives that folder the entry's name in one step.

    A second process that wants the same entry waits for the first and then finds it made.
    """
    if target.is_dir():
        return target
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(target.with_name(f".{target.name}.lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            on_wait()
            lock.acquire()
        try:
            if not target.is_dir():
                _make(target, make)
        finally:
            lock.release()
    except OSError as error:
        raise HarnessError(f"cannot fill {target}: {error}; free space, or set CONFORMANCE_CACHE_DIR") from error
    return target


def _make(target: Path, make: Callable[[Path], None]) -> None:
    prefix = f".{target.name}.partial-"
    for abandoned in target.parent.glob(f"{prefix}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    scratch = Path(tempfile.mkdtemp(prefix=prefix, dir=target.parent))
    try:
        make(scratch)
        scratch.chmod(0o755)
        scratch.rename(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
