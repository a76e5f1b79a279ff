"""Asserting that the cluster refuses something."""

from collections.abc import Callable

from conformance.errors import Violation
from conformance.history.assertions import note_check
from conformance.kube.client import ApiError


def is_denial(error: ApiError) -> bool:
    """Whether a subject's webhook or policy, or the kind's own schema, refused the request."""
    if error.validator:
        return error.from_webhook and "denied" in error.message
    return error.status == 422


def accepts(attempt: Callable[[], object], naming: str = "") -> bool:
    """False if a webhook or a validation rule refuses `attempt`, with a message that has `naming` in it."""
    try:
        attempt()
    except ApiError as error:
        if not is_denial(error) or naming not in error.message:
            raise
        return False
    return True


def denied(step: str, attempt: Callable[[], object], naming: str = "") -> None:
    """A webhook or a validation rule refuses `attempt`, with a message that has `naming` in it."""
    __tracebackhide__ = True
    try:
        attempt()
    except ApiError as error:
        if not is_denial(error):
            raise
        if naming not in error.message:
            raise Violation(step, f"it was refused for another reason: {error.message}") from None
        note_check(step)
    else:
        raise Violation(step, "the API server accepted it")
