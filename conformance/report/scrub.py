"""Reports are published, so credentials and the machine's paths are taken out of all that goes into them."""

import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

REDACTED = "<redacted>"
_CREDENTIALS = (
    (re.compile(r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"), REDACTED),
    (re.compile(r"(?i)(bearer\s+)[\w.~+/=-]{8,}"), rf"\1{REDACTED}"),
    (
        re.compile(r"(?i)(--?[\w-]*(?:token|password|secret|(?:api|access|secret|private)-key)=)[^\s'\"]+"),
        rf"\1{REDACTED}",
    ),
    (re.compile(r"(?<=://)[^/\s@]+@"), ""),
    (re.compile(r"(?i)([?&][\w-]*(?:token|key|sig|signature|credential)=)[^\s&'\"]+"), rf"\1{REDACTED}"),
    (re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----", re.DOTALL), REDACTED),
)
# Two steps or more, and neither part of a URL, nor a path of the Kubernetes API, nor the same on every machine.
_ABSOLUTE = re.compile(
    r"(?<![\w.:/~\]*<>-])/(?!(?:apis?|dev|proc|sys|etc|bin|usr/s?bin|var/run)/)(?:[\w.@+-]+/)+(?=[\w.@+-])"
)
# Their values are names and choices of the harness's, which a secret such as `job` or `failed` must not alter.
_IDENTIFIERS = frozenset(
    {"id", "job", "gangScheduler", "case", "level", "outcome", "verdict", "failure", "component", "provider", "lane"}
    | {"kind", "apiVersion", "status", "profile", "name", "before", "after", "test", "history", "files", "sources"}
)
# A text may be cut within a secret. Fewer of its characters than these give little away.
_TELLING_PART = 8


def printable(text: str) -> str:
    """Without the control characters that a terminal or a viewer would act on."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def without_credentials(text: str, secrets: Iterable[str] = ()) -> str:
    for secret in filter(None, secrets):
        if secret[:_TELLING_PART] in text or secret[-_TELLING_PART:] in text:
            text = _without_parts_of(secret, text.replace(secret, REDACTED))
    for pattern, replacement in _CREDENTIALS:
        text = pattern.sub(replacement, text)
    return text


def _without_parts_of(secret: str, text: str) -> str:
    start, end = re.escape(secret[:_TELLING_PART]), re.escape(secret[-_TELLING_PART:])
    rest = f".{{0,{len(secret)}}}?"
    for at_a_cut in (rf"{start}{rest}(?=$|; |\.\.\.)", rf"(?<=\.\.\.){rest}{end}"):
        text = re.sub(at_a_cut, lambda found: REDACTED if found[0] in secret else found[0], text, flags=re.M)
    return text


def publishable(value: Any, secrets: Sequence[str] = (), keep_paths: bool = False) -> Any:
    """JSON data with every string cleaned. A path keeps its part below the working folder, or else its last name."""
    if isinstance(value, dict):
        return {key: publishable(item, _for(key, item, secrets), keep_paths) for key, item in value.items()}
    if isinstance(value, list):
        return [publishable(item, secrets, keep_paths) for item in value]
    if not isinstance(value, str):
        return value
    text = without_credentials(value, secrets)
    if keep_paths or "/" not in text:
        return text
    if Path.cwd() != Path("/"):
        text = re.sub(rf"(?<![\w./-]){re.escape(str(Path.cwd()))}/", "", text)
    return _ABSOLUTE.sub(".../", text)


def _for(key: str, item: object, secrets: Sequence[str]) -> Sequence[str]:
    return () if key in _IDENTIFIERS and not isinstance(item, dict) else secrets


def openable(path: Path) -> str:
    """For the terminal, which is not published."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def shown(path: Path | str) -> str:
    """A path that the user gave, whatever characters it holds."""
    path = Path(path)
    if not path.is_absolute():
        return str(path)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else f".../{path.name}"


def command_line(words: Iterable[str]) -> str:
    def word_shown(word: str) -> str:
        match = re.fullmatch(r"((?:[^/=]*=)*)(/.*)", word, re.DOTALL)
        return match[1] + shown(match[2]) if match else word

    return shlex.join(map(word_shown, words))
