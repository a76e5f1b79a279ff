"""An image's files as its container would see them, read from its layers without unpacking any."""

import json
import posixpath
import tarfile
from typing import IO, Any, cast

_WHITEOUT, _OPAQUE = ".wh.", ".wh..wh..opq"
_MAX_LINKS = 40
Entry = tuple[tarfile.TarFile, tarfile.TarInfo]


class SavedImage:
    """In the format of `docker save`. `crane export` would do the same, but keeps what an opaque folder hides."""

    def __init__(self, archive: tarfile.TarFile) -> None:
        self._archive = archive
        self._index = self._json("manifest.json")[0]

    @property
    def platform(self) -> str:
        config = self._json(self._index["Config"])
        return f"{config.get('os')}/{config.get('architecture')}"

    def open(self, path: str) -> IO[bytes] | None:
        """None unless it leads to a regular file. Links, as from /bin to usr/bin, never lead out of the image."""
        entries: dict[str, Entry] = {}
        for name in self._index["Layers"]:
            layer = tarfile.open(fileobj=self._archive.extractfile(name))  # noqa: SIM115 - it ends with the archive
            entries = _with_layer(entries, layer)
        reached, ahead, links = "/", path.split("/"), 0
        while ahead and links <= _MAX_LINKS:
            step = _absolute(posixpath.join(reached, ahead.pop(0)))
            if step in entries and (link := entries[step][1]).issym():
                reached = "/" if link.linkname.startswith("/") else reached
                ahead, links = [*link.linkname.split("/"), *ahead], links + 1
            else:
                reached = step
        if ahead or reached not in entries:
            return None
        layer, member = entries[reached]
        return layer.extractfile(member) if member.isreg() else None

    def _json(self, name: str) -> Any:
        return json.load(cast(IO[bytes], self._archive.extractfile(name)))


def _with_layer(below: dict[str, Entry], layer: tarfile.TarFile) -> dict[str, Entry]:
    added: dict[str, Entry] = {}
    replaced, emptied = set[str](), set[str]()
    for member in layer:
        path = _absolute(member.name)
        folder, name = posixpath.split(path)
        replaced.update(_folders_of(path))
        if name == _OPAQUE:
            emptied.add(folder)
            continue
        path = posixpath.join(folder, name.removeprefix(_WHITEOUT))
        replaced.add(path)
        if name.startswith(_WHITEOUT) or not member.isdir():
            emptied.add(path)
        if not name.startswith(_WHITEOUT):
            target = _absolute(member.linkname) if member.islnk() else ""
            added[path] = added.get(target) or below.get(target) or (layer, member)
    kept = (path for path in below if path not in replaced and emptied.isdisjoint(_folders_of(path)))
    return {path: below[path] for path in kept} | added


def _folders_of(path: str) -> list[str]:
    return ["/", *(path[:place] for place, letter in enumerate(path) if place and letter == "/")]


def _absolute(path: str) -> str:
    return posixpath.normpath("/" + path.lstrip("/"))
