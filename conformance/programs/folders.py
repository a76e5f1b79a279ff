"""A folder of Go source, identified by its content so that it is rebuilt only when it changes."""

import hashlib
import os
from pathlib import Path

from conformance.programs.golang import Go, Module
from conformance.stack.component import GoSource

# Every file that goes into the packages from outside the module cache, embedded files included.
_INPUTS = (
    "{{if and .Module (or .Module.Main (and .Module.Replace (not .Module.Replace.Version)))}}{{$dir := .Dir}}"
    '{{range .GoFiles}}{{$dir}}/{{.}}{{"\\n"}}{{end}}{{range .SFiles}}{{$dir}}/{{.}}{{"\\n"}}{{end}}'
    '{{range .EmbedFiles}}{{$dir}}/{{.}}{{"\\n"}}{{end}}{{end}}'
)


def fingerprint(go: Go, folder: Path, source: GoSource | None, packages: list[str]) -> str:
    with go.modfile(Module(folder, ""), source) as modfile:
        flags = ["-mod=mod", f"-modfile={modfile}", "-buildvcs=false", "-e"]  # errors are for the build to report
        listed = go.run("list", *flags, "-deps", "-f", _INPUTS, *packages, cwd=folder)
    summary = hashlib.sha256()
    for path in sorted({folder / "go.mod", *(Path(line) for line in listed.splitlines() if line)}):
        summary.update(os.path.relpath(path, folder).encode() + hashlib.sha256(path.read_bytes()).digest())
    return summary.hexdigest()[:16]
