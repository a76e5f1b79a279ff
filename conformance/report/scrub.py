"""Reports are published, so credentials and the machine's paths are taken out of the text that they quote.

That includes what may be secret in the flags and URLs that the user gave. Programs get those as they were given.
A CI runner obeys commands in a job's output, so others' text is also never printed in the form of one.
"""

import functools
import os
import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TextIO

from conformance.execution import harness_files
from conformance.inputs.withholding import PLACEHOLDER, SETTING

REDACTED = "<redacted>"
_WITH_VALUE = re.compile(r"(--?[\w.-]+[=\s]+)(.*)", re.DOTALL)
# Anything else after one dash may be a letter with its value attached.
_NAME_ALONE = re.compile(r"--[\w.-]*|-\w|-[a-z]+([-_][a-z]+)+")
_FEATURE_GATE = re.compile(r"\w+=(true|false)")
# Even a value that looks harmless is hidden after these.
_TAKES_A_SECRET = re.compile(r"(?i)(token|pass(word)?|secret|key)[=\s]*$")
_URL = re.compile(r"(?P<scheme>\w+://)(?P<login>.*@)?(?P<place>[^?#]*)(?P<query>.*)", re.DOTALL)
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
_PATH_IN_WORD = re.compile(r"((?:[^/=]*=)*)(/.*)", re.DOTALL)
_PATH_IN_FLAG = re.compile(r"([^/]*[=\s])(/.*)", re.DOTALL)
# The harness fills these fields of a report itself, with all that is below them. `command_line` makes the commands.
_OWN_FIELDS = frozenset(
    {"id", "job", "gangScheduler", "case", "level", "outcome", "verdict", "failure", "component", "provider", "lane"}
    | {"kind", "status", "profile", "name", "before", "after", "test", "history", "files", "sources", "type", "writer"}
    | {"started", "harness", "components", "gangSchedulers", "profiles", "methods", "requirements", "deselected"}
    | {"step", "knownFailure", "knownFailures", "workarounds", "stale", "baseline", "shard", "inputs", "kinds", "uid"}
    | {"command", "repeat", "invariant", "alsoBreaks", "replay", "bugReport", "vacuousLaws", "uncheckedLaws"}
)
# The API server fills these fields of an object.
_SERVERS_FIELDS = re.compile(r"apiVersion|kind|uid|resourceVersion|time|\w+(Time|Timestamp|At)")
_TEST_ID = re.compile(r"\bt[0-9a-f]{8}\b")
# A shorter secret is hidden only as a word of its own, since it may be part of a date or of a name by chance.
_UNMISTAKABLE = 12
# A text may be cut within a secret. Fewer of its characters than these give little away.
_TELLING_PART = 8
# GitHub takes `::NAME::` after any blanks at the start of a line, and `##[NAME]` anywhere. Azure and TeamCity put a
# word between the `##` and the `[`.
_COMMAND = re.compile(r"(?:^|(?<=[\r\n]))[^\S\r\n]*:(?=:)|##(?:vso|teamcity)?(?=\[)")


def is_public(text: str) -> bool:
    """A switch, a small number, or a word of the harness's own."""
    return bool(SETTING.fullmatch(text)) or harness_files.has_text(text)


def split_secret(flag: str, previous: str = "") -> tuple[str, str]:
    """The start of a flag that may be shown, and the rest, which may not. `previous` is the word before it."""
    if found := _WITH_VALUE.fullmatch(flag):
        name, value = found.groups()
    elif _NAME_ALONE.fullmatch(flag):
        return flag, ""
    elif flag.startswith("-") and not is_public(flag):
        name, value = flag[:2], flag[2:]
    else:
        name, value = "", flag
    is_plain = all(is_public(item) or _FEATURE_GATE.fullmatch(item) for item in value.split(","))
    is_file = "/" in value and os.path.exists(value)
    owner = name or (previous if _NAME_ALONE.fullmatch(previous) else "")
    if is_file or (is_plain and not _TAKES_A_SECRET.search(owner)):
        return flag, ""
    return name, value


def split_secrets(flags: Sequence[str]) -> list[tuple[str, str]]:
    """For all the flags of one program, in order."""
    return [split_secret(flag, previous) for previous, flag in zip(["", *flags], flags, strict=False)]


def shown_flag(flag: str, previous: str = "") -> str:
    start, secret = split_secret(flag, previous)
    return start + REDACTED if secret else start


def secrets_in_url(url: str) -> list[str]:
    found = _URL.fullmatch(url)
    return [(found["login"] or "").removesuffix("@"), found["query"][1:]] if found else []


def printable(text: str) -> str:
    """Without the control characters that a terminal or a viewer would act on, or a CI runner's commands."""
    return defused(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text))


def without_credentials(text: str, secrets: Iterable[str] = ()) -> str:
    for secret in filter(None, secrets):
        if secret[:_TELLING_PART] not in text and secret[-_TELLING_PART:] not in text:
            continue
        if len(secret) >= _UNMISTAKABLE:
            text = _without_parts_of(secret, text.replace(secret, REDACTED))
        else:  # it may also follow an escape such as \n, or a flag such as -p
            start = r"(?:(?<![^\W_])|(?<=\\[nt])|(?<=\W-\w)|(?<=^-\w))"
            text = re.sub(rf"{start}{re.escape(secret)}(?![^\W_])", REDACTED, text)
    for pattern, replacement in _CREDENTIALS:
        text = pattern.sub(replacement, text)
    return text


def _without_parts_of(secret: str, text: str) -> str:
    start, end = re.escape(secret[:_TELLING_PART]), re.escape(secret[-_TELLING_PART:])

    def hide(found: re.Match[str]) -> str:
        # A label such as `mpi-operator-demo` starts with a word that may end a message of ours.
        return REDACTED if found[0] in secret and not is_public(found[0]) else found[0]

    rest = f".{{0,{len(secret)}}}?"
    for at_a_cut in (rf"{start}{rest}(?=$|; |\.\.\.)", rf"(?<=\.\.\.){rest}{end}"):
        text = re.sub(at_a_cut, hide, text, flags=re.M)
    return text


def publishable(value: Any, secrets: Sequence[str] = (), keep_paths: bool = False) -> Any:
    """JSON data with every string cleaned. A path keeps its part below the working folder, or else its last name."""
    if isinstance(value, dict) and "apiVersion" in value and "kind" in value:
        return _publishable_object(value, secrets, keep_paths)
    if isinstance(value, dict):
        cleaned = {}
        for key, item in value.items():
            # In a history file, `failure` is no kind of failure but the failure itself, with what was observed.
            is_own = key in _OWN_FIELDS and not (key == "failure" and isinstance(item, dict))
            is_command = key in ("command", "repeat") and isinstance(item, str)  # `command_line` has seen to its paths
            cleaned[key] = publishable(item, () if is_own else secrets, keep_paths or is_command)
        return cleaned
    if isinstance(value, list):
        return [publishable(item, secrets, keep_paths) for item in value]
    if not isinstance(value, str):
        return value
    text = without_credentials(value, secrets)
    return text if keep_paths else _without_paths(text)


def _without_paths(text: str) -> str:
    if "/" not in text:
        return text
    if Path.cwd() != Path("/"):
        text = re.sub(rf"(?<![\w./-]){re.escape(str(Path.cwd()))}/", "", text)
    return _ABSOLUTE.sub(".../", text)


def _publishable_object(value: Any, secrets: Sequence[str], keep_paths: bool, above: tuple[str, ...] = ()) -> Any:
    """For a Kubernetes object, whose keys are others' and may be spelt like ours."""
    if isinstance(value, dict):
        return {key: _publishable_object(item, secrets, keep_paths, (*above, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_publishable_object(item, secrets, keep_paths, above) for item in value]
    if not isinstance(value, str):
        return value
    # A webhook, a policy or a runtime of the cluster's may have added these, so they are not among the `secrets`.
    if (above[-1] in ("command", "args") or above[-2:] == ("env", "value")) and not _is_of_the_test(value):
        return REDACTED
    is_servers = _SERVERS_FIELDS.fullmatch(above[-1]) and value not in secrets
    return publishable(value, () if is_servers else secrets, keep_paths)


@functools.lru_cache(maxsize=4096)
def _is_of_the_test(text: str) -> bool:
    return bool(PLACEHOLDER.fullmatch(text) or _TEST_ID.search(text)) or is_public(text)


def openable(path: Path) -> str:
    """For the terminal, which is not published."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def shown(path: Path | str) -> str:
    """A path that the user gave, whatever characters it holds."""
    path = Path(path)
    if not path.is_absolute():
        return str(path)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else f".../{path.name}"


def command_line(words: Iterable[str], keep_paths: bool = False) -> str:
    """A command that can be pasted into a shell in the working folder, and that does not tell where that or HOME is."""
    if keep_paths:
        return shlex.join(word for word, _ in _without_secrets(words))
    quoted = []
    for word, is_arg in _without_secrets(words):
        found = (_PATH_IN_FLAG if is_arg else _PATH_IN_WORD).fullmatch(word)
        quoted.append(_pasteable(found[1], Path(found[2]), is_arg) if found else shlex.quote(_without_paths(word)))
    return " ".join(quoted)


def _pasteable(start: str, path: Path, must_be_absolute: bool) -> str:
    """One word of a shell's. A program runs in a folder of its own, so a path in its flag `must_be_absolute`."""
    here, path = Path.cwd(), Path(os.path.normpath(path))
    variable, rest = "$PWD" if must_be_absolute else "", os.path.relpath(path, here)
    home = Path(os.path.expanduser("~"))
    for folder in (home, home.resolve()):
        is_below_here = path.is_relative_to(here) and here.is_relative_to(folder)
        if path.is_relative_to(folder) and folder != Path("/") and not is_below_here:
            variable, rest = "$HOME", str(path.relative_to(folder))
    if not variable:
        return shlex.quote(start + rest)
    if shlex.quote(start + rest) == start + rest:
        return f'"{start}{variable}/{rest}"'
    # Within double quotes a shell would act on some of the user's characters.
    return f'{shlex.quote(start) if start else ""}"{variable}/"{shlex.quote(rest)}'


def described(words: Iterable[str]) -> str:
    """For reading and comparing, not for running: a path outside the working folder is the same on every machine."""
    cut = []
    for word, _ in _without_secrets(words):
        found = _PATH_IN_WORD.fullmatch(word)
        cut.append(found[1] + shown(found[2]) if found else _without_paths(word))
    return shlex.join(cut)


def _without_secrets(words: Iterable[str]) -> list[tuple[str, bool]]:
    """Without a URL's login and query, or what may be secret in a flag. Each says whether `--arg` passes it on."""
    cleaned: list[tuple[str, bool]] = []
    last_flag: dict[str, str] = {}
    previous = ""
    for word in words:
        is_arg = previous == "--arg" or word.startswith("--arg=")
        previous = word
        if is_arg and (given := re.fullmatch(r"((?:--arg=)?([^=]*)=)(.*)", word, re.DOTALL)):
            start, program, flag = given.groups()
            word, last_flag[program] = start + shown_flag(flag, last_flag.get(program, "")), flag
        elif url := re.fullmatch(rf"(?P<option>(?:[^/=]*=)*){_URL.pattern}", word, re.DOTALL):
            word = url["option"] + url["scheme"] + url["place"] + (f"?{REDACTED}" if url["query"] else "")
        cleaned.append((word, is_arg))
    return cleaned


def program_flags(flags: Sequence[str]) -> str:
    """Those of one program, as a report shows them."""
    return described(shown_flag(flag, previous) for previous, flag in zip(["", *flags], flags, strict=False))


def defused(text: str) -> str:
    """With a backslash inside each such mark: `::error::` becomes `:\\:error::`."""
    return _COMMAND.sub(lambda found: found[0] + "\\", text)


class DefusedStream:
    """Stands in for standard output or error, so that no `print` and no library can forget to defuse its text."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._line = ""

    def write(self, text: str) -> int:
        # A mark may begin in an earlier write. What that write put out is defused already, and so stays as it is.
        whole = defused(self._line + text)
        self._stream.write(whole[len(self._line) :])
        self._line = whole[max(whole.rfind("\n"), whole.rfind("\r")) + 1 :]
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
