"""Reports are published, so credentials and the machine's paths are taken out of all that goes into them."""

import re
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_REDACTED = "<redacted>"
_CREDENTIALS = (
    (re.compile(r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"), _REDACTED),
    (re.compile(r"(?i)(bearer\s+)[\w.~+/=-]{8,}"), rf"\1{_REDACTED}"),
    (re.compile(r"(?i)(--?[\w-]*(?:token|password|secret|api-key)=)[^\s'\"]+"), rf"\1{_REDACTED}"),
    (re.compile(r"(?<=://)[^/\s@]+@"), ""),
    (re.compile(r"(?i)([?&][\w-]*(?:token|key|sig|signature|credential)=)[^\s&'\"]+"), rf"\1{_REDACTED}"),
    (re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----", re.DOTALL), _REDACTED),
)
# Two steps or more, and neither part of a URL nor a path of the Kubernetes API.
_ABSOLUTE = re.compile(r"(?<![\w.:/~\]*<>-])/(?!apis?/)(?:[\w.@+-]+/)+(?=[\w.@+-])")


def without_credentials(text: str, secrets: Iterable[str] = ()) -> str:
    for secret in filter(None, secrets):
        text = text.replace(secret, _REDACTED)
    for pattern, replacement in _CREDENTIALS:
        text = pattern.sub(replacement, text)
    return text


def publishable(value: Any, secrets: Iterable[str] = ()) -> Any:
    """JSON data with every string cleaned. A path keeps its part below the working folder, or else its last name."""
    if isinstance(value, dict):
        return {key: publishable(item, secrets) for key, item in value.items()}
    if isinstance(value, list):
        return [publishable(item, secrets) for item in value]
    if not isinstance(value, str):
        return value
    text = without_credentials(value, secrets)
    if "/" in text and Path.cwd() != Path("/"):
        text = re.sub(rf"(?<![\w./-]){re.escape(str(Path.cwd()))}/", "", text)
    return _ABSOLUTE.sub(".../", text)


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
