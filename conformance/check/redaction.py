"""Keeping the user's secrets out of what `check` shows.

The job is submitted as it was written, because the user's policies and the subjects' webhooks judge all of it. `check`
stores no spec, but a controller or a policy may quote any part of one. So every text that was submitted is blanked,
except for the names and settings by which a job is admitted and placed.
"""

import json
import re
from collections.abc import Iterable, Sequence

from conformance.check.selection import APPLIED
from conformance.inputs.fieldpaths import maps_in
from conformance.inputs.manifests import Manifest, group_of
from conformance.inputs.withholding import Reader, texts_for
from conformance.report.scrub import REDACTED, is_public, without_credentials
from conformance.report.secrets import Scrubber

# Quoting and escaping change what is between such words, and never what is in them.
_WORD = re.compile(r"\\(?:u[0-9a-f]{4}|[nrt])|([^\W_]{4,})")


class Redactor:
    """`submitted` is all that reaches the cluster. Nothing else can be quoted."""

    def __init__(self, submitted: Sequence[Manifest]) -> None:
        self._scrubber = Scrubber([manifest for manifest in submitted if manifest["kind"] == "Secret"])
        public, private = set[str](), set[str]()
        for manifest in submitted:
            public.update(texts_for(Reader.HARNESS, manifest), *(item for _, item in maps_in(manifest)))
            private.update(texts_for(Reader.CONTAINERS, manifest))
            # Queues, policies and the like are what a failure has to explain itself by.
            is_rule = manifest["kind"] in APPLIED.get(group_of(manifest), ())
            (public if is_rule else private).update(texts_for(Reader.CONTROLLERS, manifest))
        public |= _words_of(public)
        self._words = {word for word in _words_of(private) - public if not is_public(word)}
        lines = {line.strip() for text in private for line in text.splitlines()} - public
        values = {each for line in lines if not is_public(line) for each in (line, json.dumps(line)[1:-1])}
        self._values = sorted(values, key=len, reverse=True)  # one may hold another

    def own(self, text: str) -> str:
        """For a message of ours, which quotes a value whole if at all."""
        return without_credentials(self._scrubber(text), self._values)

    def in_message(self, text: str) -> str:
        """For a message of ours that holds no object, and may have braces of its own."""
        return without_credentials(text, self._values)

    def quoted(self, text: str) -> str:
        """For what a controller, a policy or the API server has said."""
        return self.log(self._scrubber(text))

    def log(self, text: str) -> str:
        """For a whole log, whose lines of JSON stay readable."""
        text = without_credentials(text, self._values)
        return _WORD.sub(lambda found: REDACTED if found[1] in self._words else found[0], text)


def _words_of(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in _WORD.findall(text) if word}
