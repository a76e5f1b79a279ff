"""The stack options, declared once for the command line and for pytest."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from conformance.errors import UsageError, unknown
from conformance.stack.spec import ProviderName, StackFile, is_path, read_patch


@dataclass(frozen=True)
class Option:
    flag: str
    metavar: str | None
    help: str
    repeats: bool = False

    @property
    def key(self) -> str:
        return self.flag.removeprefix("--").replace("-", "_")

    def arguments(self) -> dict[str, Any]:
        """For argparse and for pytest's parser."""
        if self.metavar is None:
            return {"action": "store_true", "help": self.help}
        return {"action": "append" if self.repeats else "store", "metavar": self.metavar, "help": self.help}


STACK_OPTIONS = (
    Option("--provider", "NAME", f"where the cluster comes from: {', '.join(get_args(ProviderName))} (default: local)"),
    Option("--stack", "FILE", "a stack file; the other options add to it"),
    Option("--use", "COMPONENT=VERSION", "test this version of a component", repeats=True),
    Option("--binary", "PROGRAM=PATH", "run this executable in place of the released one", repeats=True),
    Option("--manifests", "COMPONENT=PATH|URL", "install these in place of the shipped manifests", repeats=True),
    Option("--apply", "FILE", "apply these manifests after the components'", repeats=True),
    Option("--config", "COMPONENT=PATCH.yaml", "merge a patch into a component's configuration", repeats=True),
    Option("--arg", "PROGRAM=FLAG", "pass a further flag to a program", repeats=True),
    Option("--gang-scheduler", "NAME|FILE", "run under this gang scheduler (default: coscheduling)", repeats=True),
    Option("--job", "NAME|ADAPTER.yaml", "test this job kind (default: mpijob)", repeats=True),
    Option("--suite", "DIR", "add the requirements in this folder", repeats=True),
    Option("--known-failures", "FILE", "add these known failures to the shipped ones", repeats=True),
    Option("--timeout-scale", "X", "multiply the time that a subject has to act"),
)


def stack_from_options(values: Mapping[str, Any]) -> StackFile:
    """`values` has the parsed value of each option by its `key`."""
    stack = StackFile.read(Path(values["stack"])) if values["stack"] else StackFile()
    if provider := values["provider"]:
        if provider not in get_args(ProviderName):
            raise unknown("provider", provider, get_args(ProviderName))
        stack.provider = provider
    stack.use |= dict(_pairs(values, "use"))
    stack.binaries |= {name: _existing("--binary", path) for name, path in _pairs(values, "binary")}
    for name, source in _pairs(values, "manifests"):
        stack.manifests[name] = source if "://" in source else str(_existing("--manifests", source))
    for name, path in _pairs(values, "config"):
        stack.config[name] = _combine(stack.config.get(name, {}), read_patch(_existing("--config", path)))
    for name, flag in _pairs(values, "arg"):
        stack.args.setdefault(name, []).append(flag)
    stack.apply += [_existing("--apply", path) for path in values["apply"] or []]
    stack.suites += [_existing("--suite", path) for path in values["suite"] or []]
    stack.known_failures += [_existing("--known-failures", path) for path in values["known_failures"] or []]
    stack.jobs += map(_name_or_path, values["job"] or [])
    stack.gang_schedulers += map(_name_or_path, values["gang_scheduler"] or [])
    if values["timeout_scale"] is not None:
        stack.timeout_scale = _scale(values["timeout_scale"])
    return stack


def _combine(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    """Two merge patches as one. Unlike applying a patch, this keeps the nulls that remove keys."""
    both = {key for key in second if isinstance(first.get(key), dict) and isinstance(second[key], dict)}
    return {**first, **second, **{key: _combine(first[key], second[key]) for key in both}}


def _pairs(values: Mapping[str, Any], key: str) -> list[tuple[str, str]]:
    pairs = []
    for text in values[key] or []:
        name, _, value = text.partition("=")
        if not name or not value:
            option = next(option for option in STACK_OPTIONS if option.key == key)
            raise UsageError(f"{option.flag} takes {option.metavar}, not {text!r}")
        pairs.append((name, value))
    return pairs


def _existing(flag: str, text: str) -> Path:
    path = Path(os.path.abspath(os.path.expanduser(text)))
    if not path.exists():
        raise UsageError(f"{flag}: {text} does not exist")
    return path


def _name_or_path(text: str) -> str:
    return os.path.abspath(os.path.expanduser(text)) if is_path(text) else text


def _scale(text: str) -> float:
    try:
        scale = float(text)
    except ValueError:
        scale = 0
    if not 0 < scale <= 1000:
        raise UsageError(f"--timeout-scale takes a number above 0 and up to 1000, not {text!r}")
    return scale
