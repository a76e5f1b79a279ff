"""Finding what is secret in a user's manifests, flags and configuration."""

import base64
import contextlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from conformance.inputs.fieldpaths import maps_in
from conformance.inputs.manifests import Manifest
from conformance.report.scrub import REDACTED, without_credentials
from conformance.stack.plan import Plan

_WORDS = "token|pass|secret|key|credential|auth"
_SECRET_NAME = re.compile(f"(?i){_WORDS}")
# `--password X`, `--access-key=X` and, in a shell's command, `HF_TOKEN=X`.
_NAME = rf"[\w.-]{{0,64}}(?:{_WORDS})[\w.-]{{0,64}}"
_IN_A_COMMAND = re.compile(rf"""(?i)(?<![\w.-])(?:-{_NAME}\s+(?!-)|{_NAME}=)(?:"([^"]*)"|'([^']*)'|([^\s'";]+))""")
# In a configuration, `key` alone is a label's, and a `secretName` is no secret.
_SECRET_SETTING = re.compile(r"(?i)(token|password|secret|credentials?|(api|access|private)[-_]?key)$")
# A shorter value of a variable is taken for a setting, such as `INFO`, unless its name says otherwise.
_LONG = 12
_NO_SECRET = ("true", "false", "none", "null")
# A refusal or an error may quote a whole template, with its commands and variables.
_QUOTED_OBJECT = re.compile(r"\{.*\}|\{.*")


def secrets_of(plan: Plan) -> list[str]:
    """The texts that no published file may hold."""
    flags = [args for part in plan.parts.values() for args in part.args.values()]
    flags += [args for adapter in plan.adapters.values() for args in adapter.args.values()]
    settings = (pair for part in plan.parts.values() for _, each in maps_in(part.config) for pair in each.items())
    return _as_they_may_appear(
        [
            *_in_manifests(_users_manifests(plan)),
            *(value for args in flags for value in _in_command(args)),
            *(value for key, value in settings if isinstance(value, str) and _SECRET_SETTING.search(key)),
        ]
    )


def without_variables(data: Any, plan: Plan) -> Any:
    """A copy of recorded objects with no value that a sample gives a variable, however short or plainly named."""
    given = {(item.get("name"), str(item["value"])) for item in _variables(_users_manifests(plan))}
    if not given:
        return data
    data = json.loads(json.dumps(data))
    for item in _variables(data):
        if (item.get("name"), str(item["value"])) in given:
            item["value"] = REDACTED
    return data


class Scrubber:
    """`check` quotes no spec. This is for the words of controllers and of the API server, which may."""

    def __init__(self, manifests: Sequence[Manifest]) -> None:
        self._values = _as_they_may_appear(_in_manifests(manifests))

    def __call__(self, text: str) -> str:
        return without_credentials(_QUOTED_OBJECT.sub("{...}", text), self._values)


def _users_manifests(plan: Plan) -> list[Manifest]:
    groups = [*(adapter.sample for adapter in plan.adapters.values()), *plan.applied.values()]
    return [manifest for group in groups for manifest in group if manifest["kind"] != "CustomResourceDefinition"]


def _as_they_may_appear(values: Iterable[str]) -> list[str]:
    """Line by line, plain and within JSON. The longest come first, since one may hold another."""
    lines = {line.strip() for value in values for line in value.splitlines()}
    kept = [line for line in lines if len(line) > 3 and line.lower() not in _NO_SECRET]
    return sorted({*kept, *(json.dumps(line)[1:-1] for line in kept)}, key=len, reverse=True)


def _variables(data: Any) -> Iterator[dict[str, Any]]:
    return (item for steps, item in maps_in(data) if steps[-2:-1] == ("env",) and "value" in item)


def _in_manifests(manifests: Sequence[Manifest]) -> Iterator[str]:
    for item in _variables(list(manifests)):
        if len(value := str(item["value"])) >= _LONG or _SECRET_NAME.search(str(item.get("name"))):
            yield value
    for _, item in maps_in(list(manifests)):
        if item.get("kind") == "Secret":
            yield from _in_secret(item)
        parts = (item.get(key) for key in ("command", "args", "entrypoint"))
        yield from _in_command([w for part in parts if part for w in (part if isinstance(part, list) else [part])])


def _in_secret(secret: Manifest) -> Iterator[str]:
    for _, values in maps_in([secret.get("data"), secret.get("stringData")]):
        for value in map(str, values.values()):
            yield value
            yield base64.b64encode(value.encode(errors="replace")).decode()
            with contextlib.suppress(ValueError):
                yield base64.b64decode(value, validate=True).decode()


def _in_command(given: Sequence[object]) -> Iterator[str]:
    """A word may be one argument, spaces and all, or a whole script."""
    words = [str(word) for word in given]
    for word, following in zip(words, [*words[1:], "-"], strict=False):
        if flag := re.fullmatch(rf"(?is)-{_NAME}(?:=(.*))?", word):
            yield flag[1] or ("" if following.startswith("-") else following)
        for found in _IN_A_COMMAND.finditer(word):
            yield found[1] or found[2] or found[3] or ""
