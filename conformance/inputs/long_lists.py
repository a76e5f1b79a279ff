"""A `List` as `kubectl get -o yaml` writes it, read one item at a time. Parsed whole, it takes 50 times its size."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from conformance.errors import UsageError
from conformance.inputs.documents import MAX_MANIFEST_BYTES, parse_documents, read_text
from conformance.inputs.manifests import Manifest, objects_of

MAX_LIST_BYTES = 128 << 20
_LONG_BYTES = 1 << 20
_HEAD = re.compile(r"apiVersion: v1\r?\nitems:\r?\n(?=- )")
_END_OF_ITEMS = re.compile(r"\n(?=[^\s#-]|---)")
_NEXT_ITEM = re.compile(r"\n(?=- )")
_ALIAS = re.compile(r"[:-] \*\w+\r?\n")
_KIND = re.compile(r"\n[ -] kind: (\w+)")


@dataclass(frozen=True)
class LongList:
    source: str
    text: str
    start: int
    end: int
    """The items lie between these two positions of the text."""

    @classmethod
    def read(cls, path: Path) -> "LongList | None":
        """None for a file that is short, or has another form."""
        if not path.is_file() or path.stat().st_size < _LONG_BYTES:
            return None
        text = read_text(path, MAX_LIST_BYTES)
        head, end = _HEAD.match(text), _END_OF_ITEMS.search(text, text.find("\n- "))
        if not head or not end or not text.startswith("kind: List", end.end()) or _ALIAS.search(text):
            return None
        return cls(str(path), text, head.end(), end.end()) if len(text) - end.end() < MAX_MANIFEST_BYTES else None

    def count_kinds(self) -> Counter[str]:
        """Without parsing."""
        return Counter(_KIND.findall(self.text, self.start - 1, self.end))

    def objects(self) -> Iterator[tuple[Manifest, Manifest]]:
        """As `objects_of` gives them."""
        start = self.start
        for found in _NEXT_ITEM.finditer(self.text, start, self.end):
            yield from self._objects_between(start, found.end(), "{}kind: List")
            start = found.end()
        yield from self._objects_between(start, len(self.text), "{}")

    def _objects_between(self, start: int, end: int, form: str) -> list[tuple[Manifest, Manifest]]:
        def parsed(blank_lines: int) -> list[tuple[Manifest, Manifest]]:
            text = "items:" + "\n" * blank_lines + form.format(self.text[start:end])
            return [pair for each in parse_documents(text, self.source, unique_keys=False) for pair in objects_of(each)]

        try:
            return parsed(1)
        except UsageError:
            return parsed(self.text.count("\n", 0, start))  # for an error that has the line of the file
