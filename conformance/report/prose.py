"""The little markup that the harness's sentences have: `code`, and bare URLs. page/elements.js reads the same."""

import re
from collections.abc import Iterator
from typing import Literal

# The punctuation that follows a URL belongs to the sentence.
_MARKED = re.compile(r"""`([^`\n]+)`|(https?://[^\s<>"'`]*[^\s<>"'`.,;:!?)])""")


def pieces(text: str) -> Iterator[tuple[Literal["text", "code", "url"], str]]:
    """Every piece still has to be escaped."""
    end = 0
    for found in _MARKED.finditer(text):
        yield "text", text[end : found.start()]
        yield ("code", found[1]) if found[1] else ("url", found[2])
        end = found.end()
    yield "text", text[end:]
