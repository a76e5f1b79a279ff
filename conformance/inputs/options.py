"""Command-line options as typed dataclasses. Each field declares its flag, its help and how its text is parsed."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self, get_args

from conformance.errors import UsageError, unknown

Parse = Callable[[str], object]
"""For bad text it raises a ValueError that says what it takes."""


@dataclass(frozen=True)
class Argument:
    """How a field is given on the command line."""

    help: str | None
    metavar: str | None = None
    """None for a switch."""
    parse: Parse = str
    repeats: bool = False
    is_positional: bool = False
    is_required: bool = False
    may_be_absent: bool = False
    """Of a positional argument that repeats."""
    flag: str = ""
    """By default, the field's name with hyphens."""

    def for_argparse(self) -> dict[str, Any]:
        if self.metavar is None:
            return {"action": "store_true", "help": self.help}
        if self.is_positional:
            several = "*" if self.may_be_absent else "+"
            return {"metavar": self.metavar, "help": self.help, "nargs": several if self.repeats else None}
        action = "append" if self.repeats else "store"
        return {"metavar": self.metavar, "help": self.help, "action": action, "required": self.is_required}

    def value_of(self, text: str) -> object:
        try:
            return self.parse(text)
        except ValueError as expected:
            raise UsageError(f"{self.flag} takes {expected}, not {text!r}") from None


@dataclass(frozen=True, kw_only=True)
class Options:
    """The base of each command's options."""

    command: Sequence[str] = ()
    """The whole command line, for the report."""

    @classmethod
    def arguments(cls) -> dict[str, Argument]:
        """By the name of the field."""
        arguments = {}
        for each in fields(cls):
            argument = each.metadata.get("argument")
            if argument:
                arguments[each.name] = replace(argument, flag=argument.flag or "--" + each.name.replace("_", "-"))
        return arguments

    @classmethod
    def parse(cls, given: Mapping[str, Any], command: Sequence[str]) -> Self:
        """`given` has what argparse found for each field."""
        values: dict[str, Any] = {}
        for name, argument in cls.arguments().items():
            if given[name] is None:
                continue
            if argument.repeats:
                values[name] = [argument.value_of(text) for text in given[name]]
            else:
                values[name] = argument.value_of(given[name]) if argument.metavar else given[name]
        return cls(command=command, **values)

    def words(self, of: type["Options"], without: Collection[str] = ()) -> list[str]:
        """The command line that gives the options of the base class `of` again, apart from some flags."""
        words, defaults = [], of()
        for name, argument in of.arguments().items():
            value = getattr(self, name)
            if value == getattr(defaults, name) or argument.flag in without:
                continue
            for item in value if argument.repeats else [value]:
                text = str(item).removesuffix(".0") if isinstance(item, float) else str(item)
                words += [argument.flag, text] if argument.metavar else [argument.flag]
        return words


def option(metavar: str, help: str | None, parse: Parse = str, default: object = None, **more: Any) -> Any:
    return field(default=default, metadata={"argument": Argument(help, metavar, parse, **more)})


def repeated(metavar: str, help: str | None, parse: Parse = str, **more: Any) -> Any:
    return field(default_factory=list, metadata={"argument": Argument(help, metavar, parse, repeats=True, **more)})


def switch(help: str, flag: str = "") -> Any:
    return field(default=False, metadata={"argument": Argument(help, flag=flag)})


class Pair(NamedTuple):
    name: str
    value: str

    def __str__(self) -> str:
        return f"{self.name}={self.value}"


class Share(NamedTuple):
    """The value of --shard."""

    number: int
    total: int

    def __str__(self) -> str:
        return f"{self.number}/{self.total}"

    @staticmethod
    def parse(text: str) -> "Share":
        match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise ValueError("I/N with I from 1 to N")
        return Share(int(match[1]), int(match[2]))


def pairs(metavar: str, help: str) -> Any:
    """A repeated option whose values are NAME=VALUE."""

    def parse(text: str) -> Pair:
        name, _, value = text.partition("=")
        if not name or not value:
            raise ValueError(metavar)
        return Pair(name, value)

    return repeated(metavar, help, parse)


def at_least(least: int) -> Parse:
    def parse(text: str) -> int:
        if not (text.isdecimal() and len(text) < 100 and int(text) >= least):
            raise ValueError(f"a whole number of {least} or more")
        return int(text)

    return parse


def one_of(what: str, literal: object) -> Parse:
    def parse(text: str) -> str:
        if text not in get_args(literal):
            raise unknown(what, text, get_args(literal))
        return text

    return parse
