"""etcd's data of a cluster that has its manifests and has run no controller, for later clusters to start from."""

import contextlib
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from conformance.errors import HarnessError
from conformance.inputs.fieldpaths import get
from conformance.inputs.manifests import Manifest
from conformance.programs import cache

_ARCHIVE = "etcd.zip"


def is_saved(manifest: Manifest) -> bool:
    """What holds a key, or would send the API server to an earlier cluster's webhook on admission, is left out."""
    return manifest["kind"] != "Secret" and not manifest.get("webhooks")


def is_made_for_each_cluster(manifest: Manifest) -> bool:
    """A CRD that is converted by a webhook is saved, but with an address and a certificate that no longer serve."""
    return not is_saved(manifest) or bool(get(manifest, "spec.conversion.webhook"))


class SavedState:
    """A cache entry. It only saves time, so a cluster that cannot use it starts from nothing."""

    def __init__(self, control_plane: object, manifests: Sequence[Manifest]) -> None:
        """`control_plane` has all else that decides what is stored: the programs and their flags."""
        lasting = [_without_address(manifest) for manifest in manifests if is_saved(manifest)]
        self._entry = cache.entry("states", cache.digest(control_plane, lasting))

    def restore(self, data: Path) -> bool:
        if cache.damaged_file(self._entry):
            with contextlib.suppress(HarnessError):
                cache.discard(self._entry)
            return False
        if not self._entry.is_dir():
            return False
        with ZipFile(self._entry / _ARCHIVE) as archive:
            archive.extractall(data)
        return True

    def save(self, data: Path, etcd_paused: AbstractContextManager[None]) -> None:
        def pack(scratch: Path) -> None:
            with etcd_paused, ZipFile(scratch / _ARCHIVE, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                for path in data.rglob("*"):
                    if path.suffix != ".tmp":  # the next log file, which is 64 MB of nothing
                        archive.write(path, path.relative_to(data))

        with contextlib.suppress(HarnessError):
            cache.fill(self._entry, pack)


def _without_address(manifest: Manifest) -> Manifest:
    if not (webhook := get(manifest, "spec.conversion.webhook")):
        return manifest
    return {**manifest, "spec": {**manifest["spec"], "conversion": {**webhook, "clientConfig": None}}}
