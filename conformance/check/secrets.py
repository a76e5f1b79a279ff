"""Keeping what is secret in a user's files out of all that is printed or saved."""

import base64
import contextlib
import re
from collections.abc import Iterator, Sequence

from conformance.inputs.fieldpaths import maps_in
from conformance.inputs.manifests import Manifest
from conformance.report.scrub import without_credentials

_SECRET_NAME = re.compile(r"(?i)token|pass|secret|key|credential|auth")
# A shorter value of a variable is taken for a setting, such as `INFO`, unless its name says otherwise.
_LONG = 12
# A refusal or an error may quote a whole template, with its commands and variables.
_QUOTED_OBJECT = re.compile(r"\{.*\}|\{.*")


class Scrubber:
    """The reports quote no spec. This is for the words of controllers and of the API server, which may."""

    def __init__(self, manifests: Sequence[Manifest]) -> None:
        lines = {line.strip() for value in _secret_values(manifests) for line in value.splitlines()}
        self._values = sorted((line for line in lines if len(line) > 3), key=len, reverse=True)

    def __call__(self, text: str) -> str:
        return without_credentials(_QUOTED_OBJECT.sub("{...}", text), self._values)


def _secret_values(manifests: Sequence[Manifest]) -> Iterator[str]:
    for steps, item in maps_in(list(manifests)):
        if item.get("kind") == "Secret":
            for _, values in maps_in([item.get("data"), item.get("stringData")]):
                for value in map(str, values.values()):
                    yield value
                    with contextlib.suppress(ValueError):
                        yield base64.b64decode(value, validate=True).decode()
        elif steps[-2:-1] == ("env",):
            value = str(item.get("value", ""))
            if len(value) >= _LONG or _SECRET_NAME.search(str(item.get("name"))):
                yield value
