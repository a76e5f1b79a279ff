"""The Go functions in which a checkout differs from its base. It reads code as gofmt writes it."""

import difflib
import filecmp
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Of one line, or up to the first brace in the first column.
_FUNCTION = re.compile(
    r"^func (?:\((?:\w+ )?\*?(?P<receiver>\w+)[^)]*\) )?(?P<name>\w+)(?:[^\n]*\}[ \t]*(?://[^\n]*)?$|.*?^\}[ \t]*$)",
    re.MULTILINE | re.DOTALL,
)
_LINES_AROUND = 2
_NOT_OF_A_PROGRAM = ("vendor", "test", "testdata", "testing", "hack")


@dataclass(frozen=True)
class ChangedFunction:
    file: str
    """Relative to the checkout."""
    package: str
    """Its import path."""
    name: str
    lines: range
    changed: frozenset[int]
    """The lines that are new, and those next to which something was removed."""
    edit: str
    """The code that was added or removed, with the lines around it."""

    def __str__(self) -> str:
        return f"{self.file}:{self.lines.start} {self.name}"


@dataclass(frozen=True)
class _Function:
    name: str
    lines: range
    code: dict[int, str]
    """By their numbers, the lines that are more than a comment."""


def changed_functions(checkout: Path, base: Path) -> list[ChangedFunction]:
    """A function that has only moved within its package, or has got comments, is unchanged. Tests are left out."""
    module = re.search(r"^module\s+\"?([^\s\"]+)", _text(checkout / "go.mod"), re.MULTILINE)
    found = []
    for file in _go_files(checkout) if module else ():
        if (base / file).is_file() and filecmp.cmp(checkout / file, base / file, shallow=False):
            continue
        siblings = (path for path in (base / file).parent.glob("*.go") if not path.name.endswith("_test.go"))
        earlier = [function for path in siblings for function in _functions(path)]
        for function in _functions(checkout / file):
            versions = [each for each in earlier if each.name == function.name]
            edits = [_edit(each.code, function.code) for each in versions] or [_edit({}, function.code)]
            changed, edit = min(edits, key=lambda each: len(each[0]))
            if changed and module:
                package = Path(module[1], file).parent.as_posix()
                found.append(ChangedFunction(str(file), package, function.name, function.lines, changed, edit))
    return found


def _go_files(checkout: Path) -> Iterator[Path]:
    """Those of its own module."""
    for folder, below, names in os.walk(checkout):
        below[:] = sorted(
            name
            for name in below
            if name not in _NOT_OF_A_PROGRAM and name[0] not in "._" and not Path(folder, name, "go.mod").exists()
        )
        for name in sorted(names):
            if name.endswith(".go") and not name.endswith("_test.go"):
                yield Path(folder, name).relative_to(checkout)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _functions(path: Path) -> Iterator[_Function]:
    text = _text(path)
    for match in _FUNCTION.finditer(text):
        first, lines = text.count("\n", 0, match.start()) + 1, [line.strip() for line in match[0].split("\n")]
        code = {number: line for number, line in enumerate(lines, first) if line and not line.startswith("//")}
        name = ".".join(filter(None, [match["receiver"], match["name"]]))
        yield _Function(name, range(first, first + len(lines)), code)


def _edit(old: dict[int, str], new: dict[int, str]) -> tuple[frozenset[int], str]:
    """The numbers of the changed lines, and the code of the edit."""
    before, after, numbers = list(old.values()), list(new.values()), list(new)
    changed, code = set[int](), list[str]()
    for what, old_first, old_end, first, end in difflib.SequenceMatcher(None, before, after, False).get_opcodes():
        if what != "equal":
            changed.update(numbers[first:end] or numbers[max(0, first - 1) : first + 1])
            code += [*before[old_first:old_end], *after[max(0, first - _LINES_AROUND) : end + _LINES_AROUND]]
    return frozenset(changed), "\n".join(code)
