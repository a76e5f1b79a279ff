"""What kind and locally assembled images are made of: programs from conda-forge, and file systems from Debian."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from conformance.errors import HarnessError, UsageError
from conformance.programs import cache, commands, conda, progress

DEBIAN = "bookworm"
_UNNEEDED = ("doc", "man", "locale", "info")


def conda_programs(spec: str, *names: str) -> dict[str, Path]:
    def fetch(scratch: Path) -> None:
        progress.say(f"  {spec}: fetching from conda-forge")
        try:
            conda.install([spec], scratch / "prefix")
        except conda.NotOffered:
            raise UsageError(f"conda-forge has no {spec}, which the kind provider needs") from None
        for name in names:
            os.rename((scratch / "prefix" / "bin" / name).resolve(), scratch / name)
        shutil.rmtree(scratch / "prefix")

    folder = cache.fill(cache.entry("programs", spec.split()[0], cache.digest(spec, names)), fetch)
    return {name: folder / name for name in names}


def debian(title: str, variant: str, packages: Sequence[str], then: str = "") -> Path:
    """A root file system as a tar file. The shell command `then` runs inside it once the packages are installed."""

    def bootstrap(scratch: Path) -> None:
        if not shutil.which("mmdebstrap"):
            raise HarnessError("assembling images takes mmdebstrap; install it, or use published images only")
        progress.say(f"  the {title} image: installing Debian packages")
        options = [f"--dpkgopt=path-exclude=/usr/share/{folder}/*" for folder in _UNNEEDED]
        options += ["--dpkgopt=force-unsafe-io", f"--variant={variant}", f"--include={','.join(packages)}"]
        if then:
            options.append(f"--customize-hook=chroot \"$1\" sh -ec '{then}'")
        mirror = os.environ.get("CONFORMANCE_DEBIAN_MIRROR", "http://deb.debian.org/debian")
        commands.run(["mmdebstrap", *options, DEBIAN, scratch / "root.tar", mirror])

    entry = cache.entry("debian", f"{title}-{cache.digest(DEBIAN, variant, packages, then)}")
    return cache.fill(entry, bootstrap) / "root.tar"
