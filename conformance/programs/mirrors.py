"""Which registry an image is pulled from."""

import os
import re

from conformance.errors import UsageError

VARIABLE = "CONFORMANCE_REGISTRY_MIRRORS"
_ENTRY = re.compile(r"(\*|[\w.:-]+)=([\w.-]+(?::\d+)?(?:/[\w.-]+)*)/?", re.ASCII)
_DOCKER_HUB = "docker.io"


def address_of(image: str) -> str:
    """The image's name at its registry's mirror. That of `*` has each registry as a folder."""
    registry, name = _split(image)
    mirrors = _mirrors()
    if registry in mirrors:
        return f"{mirrors[registry]}/{name}"
    if "*" in mirrors and registry != mirrors["*"].partition("/")[0]:
        return f"{mirrors['*']}/{registry.replace(':', '-')}/{name}"
    return f"{registry}/{name}"


def _split(image: str) -> tuple[str, str]:
    """By Docker's rules for a name that leaves its registry out."""
    first, slash, rest = image.partition("/")
    is_registry = slash and ("." in first or ":" in first or first == "localhost")
    registry, name = (first, rest) if is_registry else (_DOCKER_HUB, image)
    if registry not in (_DOCKER_HUB, "index.docker.io"):
        return registry, name
    return _DOCKER_HUB, name if "/" in name else f"library/{name}"


def _mirrors() -> dict[str, str]:
    found = {}
    for place, entry in enumerate(os.environ.get(VARIABLE, "").replace(",", " ").split(), 1):
        if not (match := _ENTRY.fullmatch(entry)):
            raise UsageError(f"{VARIABLE}: entry {place} is not like docker.io=HOST/FOLDER, with no scheme or password")
        found[match[1]] = match[2]
    return found
