"""docs/api.md: what `conformance` exports, from its signatures and docstrings."""

import ast
import functools
import inspect
import sys
from collections.abc import Iterator
from itertools import pairwise

import conformance
from conformance.history.record import Change
from conformance.requirements import Requirement
from conformance.scenario.nodes import Nodes

INTRODUCTION = """\
All that `conformance` exports. [Writing requirements](suites.md) shows how it fits together. A call that waits
fails the test when a subject's time for the step has run out."""
# A test gets these from others, and never needs their names.
_RETURNED = (Change, Nodes, Requirement)
# The harness calls these, and a test has no use for them.
_FOR_THE_HARNESS = {
    "Faults": "resource_of rule set follow_up lift_all",
    "Fault": "follow_up",
    "History": "renew_wait note_check",
    "Metrics": "monitor readings",
    "MultiKueue": "close",
    "Record": "fill open add end_quiet report_gap check_no_gap",
    "Scenario": "open close",
    "WorkerCluster": "close",
}


@functools.cache
def _statements(module: str) -> list[ast.stmt]:
    return ast.parse(inspect.getsource(sys.modules[module])).body


def _definition(item: type) -> ast.ClassDef | ast.FunctionDef:
    definitions = (node for node in _statements(item.__module__) if isinstance(node, ast.ClassDef | ast.FunctionDef))
    return next(node for node in definitions if node.name == item.__name__)


def _signature(function: ast.FunctionDef) -> str:
    returns = f" -> {ast.unparse(function.returns)}" if function.returns else ""
    if any(ast.unparse(decorator).endswith("property") for decorator in function.decorator_list):
        return function.name + returns.replace(" ->", ":", 1)
    arguments = ast.unparse(function.args).removeprefix("self").removeprefix("cls").removeprefix(", ")
    return f"{function.name}({arguments}){returns.removesuffix(' -> None')}"


def _item(signature: str, docstring: str | None) -> str:
    return f"- `{signature}`" + (f"<br>{' '.join(docstring.split())}" if docstring else "")


def _assignments(body: list[ast.stmt]) -> Iterator[tuple[str, ast.stmt, str | None]]:
    """Each name that is assigned, with its statement and the docstring below that."""
    for node, following in pairwise([*body, ast.Pass()]):
        targets = (
            node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
        )
        docstring = ast.get_docstring(ast.Module([following], []))
        for name in (ast.unparse(target).removeprefix("self.") for target in targets):
            if name.isidentifier() and not name.startswith("_"):
                yield name, node, docstring


def _members(definition: ast.ClassDef) -> Iterator[str]:
    hidden = _FOR_THE_HARNESS.get(definition.name, "").split()
    for _, node, docstring in _assignments(definition.body):
        yield _item(ast.unparse(node), docstring)
    for function in (node for node in definition.body if isinstance(node, ast.FunctionDef)):
        if function.name == "__init__":
            for name, node, docstring in _assignments(function.body):
                if ast.unparse(node).startswith("self.") and name not in hidden:
                    yield _item(name, docstring)
        elif not function.name.startswith("_") and function.name not in hidden:
            yield _item(_signature(function), ast.get_docstring(function))


def _class(exported: type) -> Iterator[str]:
    """The members of a private base class count as its own."""
    yield from ["", f"### {exported.__name__}", "", inspect.cleandoc(exported.__doc__ or ""), ""]
    for each in (each for each in exported.__mro__ if each.__module__.startswith("conformance.")):
        if each is not exported and each.__name__ in conformance.__all__:
            yield f"- All of [{each.__name__}](#{each.__name__.lower()})"
            return
        if isinstance(definition := _definition(each), ast.ClassDef):
            yield from _members(definition)


def _constant(name: str, value: object) -> str:
    if isinstance(value, conformance.Kind):
        return _item(name, f"The `Kind` {value.kind} of `{value.api_version}`.")
    imports = (node for node in _statements("conformance") if isinstance(node, ast.ImportFrom))
    module = next(node.module for node in imports if any(alias.name == name for alias in node.names))
    docstring = next((text for found, _, text in _assignments(_statements(module or "")) if found == name), None)
    return _item(f"{name}: {type(value).__name__}", docstring)


def api_reference() -> list[str]:
    exported = {name: getattr(conformance, name) for name in conformance.__all__}
    functions = [_definition(each) for each in exported.values() if inspect.isfunction(each)]  # type: ignore[arg-type]
    lines = ["# The Python API", "", INTRODUCTION, "", "## Functions", ""]
    lines += [
        _item(_signature(each), ast.get_docstring(each)) for each in functions if isinstance(each, ast.FunctionDef)
    ]
    classes = sorted([*filter(inspect.isclass, exported.values()), *_RETURNED], key=lambda each: each.__name__)
    lines += ["", "## Classes", *(line for each in classes for line in _class(each))]
    return [
        *lines,
        "",
        "## Constants",
        "",
        *(_constant(name, each) for name, each in exported.items() if name.isupper()),
    ]
