"""The three ways in which a run goes wrong, kept apart because each has its own exit status."""

import difflib
from collections.abc import Iterable


class UsageError(Exception):
    """The user's options or files are wrong (exit 2). The message is one line."""


class HarnessError(Exception):
    """The harness or the infrastructure broke (exit 3). Says nothing about a subject."""


class NotRunnable(Exception):
    """The test applies, but has come to a step that this stack cannot perform. It is `skipped`."""


class Violation(AssertionError):
    """A subject broke a promise (exit 1).

    `step` says what was expected. `moment` is the index in the history of the change that broke it, if one did.
    """

    def __init__(self, step: str, observed: str, moment: int | None = None) -> None:
        super().__init__(f"expected: {step}\nobserved: {observed}")
        self.step = step
        self.observed = observed
        self.moment = moment


class Crashed(Violation):
    """A subject's program ended."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of an error message about `word`: the nearest choice, or else all of them."""
    known = sorted(choices)
    if close := difflib.get_close_matches(word, known, n=1):
        return f"did you mean {close[0]!r}?"
    return f"choose from {', '.join(known)}" if known else "there is nothing to choose from"


def unknown(what: str, word: str, choices: Iterable[str]) -> UsageError:
    return UsageError(f"unknown {what} {word!r}; {suggest(word, choices)}")
