"""A folder of Go source, identified by its content so that it is rebuilt only when it changes."""

import hashlib
import os
from pathlib import Path

from conformance.programs.golang import Go, Module
from conformance.stack.component import GoSource

# Templates for `go list`: which packages come from the folder rather than the module cache, and their files.
_OWN = "and .Module (or .Module.Main (and .Module.Replace (not .Module.Replace.Version)))"
_OWN_OR_VENDORED = "not .Standard"
_FILES = (
    '{{$dir := .Dir}}{{range .GoFiles}}{{$dir}}/{{.}}{{"\\n"}}{{end}}{{range .SFiles}}{{$dir}}/{{.}}{{"\\n"}}{{end}}'
    '{{range .EmbedFiles}}{{$dir}}/{{.}}{{"\\n"}}{{end}}'
)


def fingerprint(go: Go, folder: Path, source: GoSource | None, packages: list[str]) -> str:
    module = Module(folder, "")
    template = "{{if " + (_OWN_OR_VENDORED if module.vendored else _OWN) + "}}" + _FILES + "{{end}}"
    with go.dependency_flags(module, source) as dependencies:
        flags = [*dependencies, "-buildvcs=false", "-e"]  # errors are for the build to report
        listed = go.run("list", *flags, "-deps", "-f", template, *packages, cwd=folder)
    summary = hashlib.sha256()
    for path in sorted({folder / "go.mod", *(Path(line) for line in listed.splitlines() if line)}):
        summary.update(os.path.relpath(path, folder).encode() + hashlib.sha256(path.read_bytes()).digest())
    return summary.hexdigest()[:16]
