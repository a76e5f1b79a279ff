"""What a passed `assert` has checked, in the words of its message.

Python evaluates that message only on a failure, and pytest's hook gives only the condition. So the message is read
from the source, and those of its fields that can be filled in without a side effect are taken from the test's frame.
"""

import ast
import functools
import linecache
import os
import re
from collections.abc import Collection, Iterator
from types import FrameType

_UNKNOWN = "…"
_HARMLESS_NODES = (ast.Name, ast.Attribute, ast.Subscript, ast.Constant, ast.BinOp, ast.BoolOp)
_PARTS_OF_NODES = (ast.operator, ast.boolop, ast.expr_context)
_HARMLESS_CALLS = ("len", "dict", "join", "title_of", "cpu")
# What a message adds about the value that was found, as in "must be 3, not {found}". After a pass that is nonsense.
_OF_A_FAILURE = re.compile(r"\n|[,;:] (not|but|and not|and says|got|found)\b")


def wording(frame: FrameType | None, line: int) -> str:
    """Of the assertion that starts at `line`. `frame` is that of the caller of pytest's hook."""
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("pluggy", "_pytest"):
        frame = frame.f_back
    if not frame:
        return f"the assertion at line {line}"
    file = frame.f_code.co_filename
    message = _messages_in(file).get(line)
    text = ""
    for part in message.values if isinstance(message, ast.JoinedStr) else [message]:
        if isinstance(part, ast.FormattedValue):
            text += _value_of(part.value, frame)
        elif isinstance(part, ast.Constant) and isinstance(part.value, str):
            kept, *rest = _OF_A_FAILURE.split(part.value, maxsplit=1)
            text += kept
            if rest:
                break
    return text if text.strip(f"{_UNKNOWN} ") else f"the assertion at {os.path.basename(file)}:{line}"


@functools.cache
def _messages_in(file: str) -> dict[int, ast.expr | None]:
    try:
        tree = ast.parse("".join(linecache.getlines(file)))
    except SyntaxError:  # it has been edited since it was imported
        return {}
    return {node.lineno: node.msg for node in ast.walk(tree) if isinstance(node, ast.Assert)}


def _value_of(field: ast.expr, frame: FrameType) -> str:
    if not all(map(_is_harmless, ast.walk(field))):
        return _UNKNOWN
    # To look at an iterator would use it up.
    names = {name: value for name, value in frame.f_locals.items() if not isinstance(value, Iterator)}
    try:
        value = eval(compile(ast.Expression(field), "<message>", "eval"), frame.f_globals, names)
        if isinstance(value, set | list | tuple):
            return ", ".join(sorted(map(str, value))) or _UNKNOWN
        return _UNKNOWN if isinstance(value, Collection) and not value else str(value)
    except Exception:  # a field such as `{victims[0]}` may make sense only after a failure
        return _UNKNOWN


def _is_harmless(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return ast.unparse(node.func).rpartition(".")[2] in _HARMLESS_CALLS
    return isinstance(node, _HARMLESS_NODES + _PARTS_OF_NODES)
