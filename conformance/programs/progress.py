"""Telling the user what is being fetched or built: a bar on a terminal, a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LOG_EVERY_SECONDS = 30


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"


@contextmanager
def counting(title: str, total: int, unit: str) -> Iterator[Callable[[], None]]:
    """Yields a function to call once for each of `total` units."""
    started = said = time.monotonic()
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(escape(title), total=total)
            yield lambda: bar.advance(task)
    else:
        done = 0

        def advance() -> None:
            nonlocal done, said
            done += 1
            if time.monotonic() - said >= LOG_EVERY_SECONDS:
                said = time.monotonic()
                say(f"  {title}: {done} of at most {total} {unit}")

        yield advance
    say(f"  {title}: done in {duration(time.monotonic() - started)}")
