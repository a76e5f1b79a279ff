"""Asserting that the cluster refuses something."""

from collections.abc import Callable

from conformance.errors import Violation
from conformance.kube.client import ApiError


def denied(step: str, attempt: Callable[[], object], naming: str = "") -> None:
    """A webhook or a validation rule refuses `attempt`, with a message that has `naming` in it."""
    __tracebackhide__ = True
    try:
        attempt()
    except ApiError as error:
        if "denied the request" not in error.message and error.status != 422:
            raise
        if naming not in error.message:
            raise Violation(step, f"it was refused for another reason: {error.message}") from None
    else:
        raise Violation(step, "the API server accepted it")
