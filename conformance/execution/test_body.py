"""Calling a requirement's function, and refusing to take its mere return for a pass."""

import ast
import inspect
import textwrap
from collections.abc import Callable, Mapping
from typing import Any

from conformance.errors import RAISED_VIOLATIONS, HarnessError, Violation
from conformance.history.assertions import HISTORY_UNDER_TEST, History

# Calls that assert something without waiting on the history.
_ASSERTING = ("denied", "accepts", "raises", "fail", "Violation", "AssertionError", "assert_on_flavor")


def call_test(function: Callable[..., object], arguments: Mapping[str, Any], history: History) -> None:
    """Raises a HarnessError for a function that returns normally and yet has shown nothing."""
    __tracebackhide__ = True
    raised: list[Violation] = []
    violations_token, history_token = RAISED_VIOLATIONS.set(raised), HISTORY_UNDER_TEST.set(history)
    try:
        returned = function(**arguments)
    finally:
        RAISED_VIOLATIONS.reset(violations_token)
        HISTORY_UNDER_TEST.reset(history_token)
    if inspect.iscoroutine(returned) or inspect.isgenerator(returned):
        returned.close()
        raise HarnessError("the test's body did not run; write it without `async` or `yield`")
    if raised:
        raise HarnessError(f"the test caught a Violation and went on, which cannot count as a pass:\n{raised[0]}")
    if returned is not None and not returned:
        raise HarnessError(f"the test returned {returned!r}, which fails nothing; use `assert`")
    if not history.assertions_made and not _has_assertion(function, set()):
        raise HarnessError("the test observed nothing: it has no `assert`, and waited for nothing")


def _has_assertion(function: Callable[..., object], visited: set[object]) -> bool:
    """In its own source, or in that of a function which it names. `assert True` is none."""
    function = inspect.unwrap(function)
    visited.add(function)
    try:
        nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))))
    except (OSError, SyntaxError):
        return False
    if any(isinstance(node, ast.Assert) and not isinstance(node.test, ast.Constant) for node in nodes):
        return True
    callees = [node.func for node in nodes if isinstance(node, ast.Call)]
    if any(getattr(callee, "id", getattr(callee, "attr", None)) in _ASSERTING for callee in callees):
        return True
    helpers = (_resolve(callee, function.__globals__) for callee in callees)
    own = (each for each in helpers if inspect.isfunction(each) and not each.__module__.startswith("conformance."))
    return any(_has_assertion(helper, visited) for helper in own if helper not in visited)


def _resolve(name: ast.expr, namespace: Mapping[str, Any]) -> object:
    if isinstance(name, ast.Attribute):
        return getattr(_resolve(name.value, namespace), name.attr, None)
    return namespace.get(name.id) if isinstance(name, ast.Name) else None
