"""YAML and JSON as people save them, within limits, with the line of every value."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from conformance.errors import UsageError

MAX_BYTES = 1 << 20
MAX_MANIFEST_BYTES = 32 << 20
MAX_DEPTH = 100
MAX_ALIASED_NODES = 100_000
# Towards that limit, a long text counts as several values.
_CHARACTERS_PER_VALUE = 100

Location = Sequence[str | int]
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"
# What an editor does not show, and the parser does not name.
_UNSEEN = {r"(?m)^ *\t": "indent with spaces, not tabs", "\u00a0": "there is a no-break space in place of a space"}
_MERGE = "tag:yaml.org,2002:merge"
# JSON writes a character such as an emoji as two escapes, which YAML takes only as one.
_BACKSLASH_OR_PAIR = re.compile(r"\\\\|\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})")
_NEXT_OBJECT = re.compile(r"\s*\{")


class WrittenFloat(float):
    """A number that remembers its spelling, so that the version 1.30 is not read as 1.3."""

    text: str


class WrittenInt(int):
    """Likewise: 0644 is octal as a file's mode, but 0123456 may be a commit."""

    text: str


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """A safe YAML loader that yields only what JSON can hold."""

    def construct_typed(self, node: yaml.ScalarNode) -> Any:
        """A number or a boolean, as Kubernetes reads it: 1:30 is text, and not 90."""
        if ":" in node.value:
            return node.value
        try:
            value = yaml.SafeLoader.yaml_constructors[node.tag](self, node)
        except (LookupError, ValueError):
            problem = f"{node.value[:40]!r} is no {node.tag.rpartition(':')[2]}"
            raise yaml.constructor.ConstructorError(problem=problem, problem_mark=node.start_mark) from None
        if isinstance(value, bool) or (isinstance(value, int) and str(value) == node.value):
            return value
        number = WrittenInt(value) if isinstance(value, int) else WrittenFloat(value)
        number.text = node.value
        return number

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[str, Any]:
        self.flatten_mapping(node)
        # Keys are text, as in JSON: a key spelt `on` or `1` is not a boolean or a number.
        return {self.construct_scalar(key): self.construct_object(value, deep=deep) for key, value in node.value}


for _tag in ("bool", "int", "float"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_typed)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", _Loader.construct_scalar)
_Loader.add_constructor("tag:yaml.org,2002:value", _Loader.construct_scalar)
for _tag in ("binary", "set", "omap", "pairs"):  # nothing that JSON cannot hold
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_undefined)


@dataclass(frozen=True)
class Document:
    """Parsed data that can name the file and line of any value in an error."""

    source: str
    data: Any
    node: yaml.Node

    def line(self, location: Location) -> int:
        """The line of the value at `location`, or of its nearest parent that exists."""
        node, line = self.node, self.node.start_mark.line
        for step in location:
            if isinstance(node, yaml.MappingNode):
                if found := [(key, value) for key, value in node.value if key.value == step]:
                    line, node = found[-1][0].start_mark.line, found[-1][1]
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                line = node.start_mark.line
        return int(line) + 1

    def part(self, location: Location, data: Any) -> "Document":
        """`data`, with the lines of what is at `location`."""
        node = self.node
        for step in location:
            pairs = node.value if isinstance(node, yaml.MappingNode) else []
            node = next((value for key, value in pairs if key.value == step), node)
        return Document(self.source, data, node)

    def error(self, location: Location, message: str) -> UsageError:
        return UsageError(f"{self.source}:{self.line(location)}: {message}")


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise UsageError(f"{path}: cannot read it: {error.strerror}") from None
    if len(raw) > max_bytes:
        raise UsageError(f"{path}: larger than the limit of {max_bytes >> 20} MiB")
    return decode(raw, str(path))


def read_documents(path: Path) -> list[Document]:
    """Every document of the file that is not empty."""
    return parse_documents(read_text(path), str(path))


def read_like_kubectl(path: Path) -> list[Document]:
    """For Kubernetes objects. Of a key that a template has written twice, the later value counts."""
    return parse_documents(read_text(path, MAX_MANIFEST_BYTES), str(path), unique_keys=False)


def read_document(path: Path) -> Document:
    documents = read_documents(path)
    if not documents:
        raise UsageError(f"{path}: the file is empty")
    if len(documents) > 1:
        raise documents[1].error((), "a second document starts here; this file takes one")
    return documents[0]


def parse_documents(text: str, source: str, unique_keys: bool = True) -> list[Document]:
    if re.match(r"\s*[{\[]", text):
        # JSON allows a tab wherever it allows a space and never inside a string; YAML does not.
        text = re.sub(r"(?m)^[ \t]+", lambda indent: " " * len(indent[0]), text)
        text = _BACKSLASH_OR_PAIR.sub(_as_one_escape, _with_separators(text))
    try:
        _check_limits(text, source)
        documents = []
        loader = _Loader(text)
        while loader.check_node():
            node = loader.get_node()
            _check_keys(node, source, unique_keys, set())
            documents.append(Document(source, loader.construct_document(node), node))
        return [document for document in documents if document.data is not None]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        too_deep = "nesting depth" in str(error.problem)  # the parser looks ahead, and may meet its own limit first
        near = "\n".join(text.split("\n")[max(0, line - 2) : line])
        hint = next((f"; {why}" for pattern, why in _UNSEEN.items() if re.search(pattern, near)), "")
        problem = _TOO_DEEP if too_deep else f"not valid YAML: {error.problem}{hint}"
        raise UsageError(f"{source}:{line}: {problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise UsageError(f"{source}: not valid YAML: {str(error).splitlines()[0]}") from None


def _with_separators(text: str) -> str:
    """A stream of JSON objects, as jq writes, as YAML's documents. Each that starts a line stays on that line."""
    decoder, parts, position = json.JSONDecoder(), list[str](), 0
    while found := _NEXT_OBJECT.match(text, position):
        start = found.end() - 1
        try:
            _, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            end = len(text)  # it is YAML or broken, and the YAML parser tells which
        lines = "\n" * max(found[0].count("\n"), bool(parts))
        parts.append(f"{lines}--- {text[start:end]}" if parts else text[:end])
        position = end
    return "".join(parts) + text[position:]


def _as_one_escape(found: re.Match[str]) -> str:
    character = json.loads(f'"{found[0]}"')
    return found[0] if character == "\\" else f"\\U{ord(character):08x}"


def decode(raw: bytes, source: str) -> str:
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{source}:{line}: not UTF-8 or UTF-16 text; save the file as UTF-8") from None


def _check_limits(text: str, source: str) -> None:
    """Works on the event stream, so a hostile file is refused before anything recurses into it or expands it."""

    def refusal(event: yaml.Event, problem: str) -> UsageError:
        return UsageError(f"{source}:{event.start_mark.line + 1 if event.start_mark else 1}: {problem}")

    anchors: dict[str, tuple[int, int]] = {}  # the size and height that each would expand to
    open_nodes: list[list[Any]] = [[None, 0, 0]]  # anchor, size, height
    aliased = 0
    for event in yaml.parse(text, _Loader):
        anchor, size, height = None, 1, 0
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append([event.anchor, 1, 0])
            size = 0
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size, height = open_nodes.pop()
            height += 1
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise refusal(event, f"the alias *{event.anchor} does not follow a complete anchor of that name")
            size, height = anchors[event.anchor]
            aliased += size
        elif isinstance(event, yaml.ScalarEvent):
            if "\0" in event.value:
                raise refusal(event, "a text holds the NUL character, which no name, path or flag can")
            anchor, size = event.anchor, 1 + len(event.value) // _CHARACTERS_PER_VALUE
        if anchor:
            anchors[anchor] = (size, height)
        open_nodes[-1][1] += size
        open_nodes[-1][2] = max(open_nodes[-1][2], height)
        if len(open_nodes) - 1 + height > MAX_DEPTH:
            raise refusal(event, _TOO_DEEP)
        if aliased > MAX_ALIASED_NODES:
            raise refusal(event, f"aliases expand to more than the limit of {MAX_ALIASED_NODES:,} values")


def _check_keys(node: yaml.Node, source: str, unique: bool, visited: set[int]) -> None:
    if isinstance(node, yaml.ScalarNode) or id(node) in visited:
        return
    visited.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check_keys(item, source, unique, visited)
        return
    first: dict[str, int] = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise UsageError(f"{source}:{line}: a key must be plain text; quote the value if it holds braces")
        if unique and key.value in first and key.tag != _MERGE:
            problem = f"duplicate key {key.value!r}, first on line {first[key.value]}"
            raise UsageError(f"{source}:{line}: {problem}; keep one of them")
        first[key.value] = line
        _check_keys(value, source, unique, visited)
