"""Writes the files that follow from the code: the JSON Schemas and the reference pages."""

import json
from itertools import groupby
from pathlib import Path

from pydantic import BaseModel

from conformance.explore.output import Exploration
from conformance.explore.script import Script
from conformance.matrix.spec import MatrixFile
from conformance.registry import load_registry
from conformance.report.known_failures import KnownFailuresFile, load_known_failures
from conformance.report.matrix_model import MatrixReport
from conformance.report.model import Report
from conformance.stack.adapter import AdapterFile
from conformance.stack.component import Component
from conformance.stack.gang import GangScheduler
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile

ROOT = Path(__file__).resolve().parent.parent
FORMATS: dict[str, type[BaseModel]] = {
    "adapter": AdapterFile,
    "component": Component,
    "explore-report": Exploration,
    "gang-scheduler": GangScheduler,
    "known-failures": KnownFailuresFile,
    "matrix": MatrixFile,
    "matrix-report": MatrixReport,
    "replay": Script,
    "report": Report,
    "stack": StackFile,
}
NOTICE = "<!-- Written by `make docs`. -->"


def schema(model: type[BaseModel]) -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | model.model_json_schema(), indent=1) + "\n"


def _row(*cells: object) -> str:
    return "| " + " | ".join(str(cell).replace("|", r"\|").replace("<", r"\<") for cell in cells) + " |"


def requirements_page() -> str:
    registry = load_registry()
    lines = [NOTICE, "# Requirements", ""]
    lines += ["`conformance explain ID` shows a requirement's cases, known failures and test. A requirement that needs"]
    lines += ["no [feature](adapters.md#features) is core: every job kind must meet it."]
    by_area = sorted(registry.requirements.values(), key=lambda requirement: requirement.id)
    for area, requirements in groupby(by_area, lambda requirement: requirement.id.partition(".")[0]):
        lines += ["", f"## {area}", "", _row("ID", "Level", "Promise", "Kueue method", "Needs"), _row(*"-----")]
        for r in requirements:
            needs = frozenset.intersection(*(case.features for case in registry.cases if case.requirement is r))
            lines.append(_row(f"`{r.id}`", r.level, r.text, r.method or "", ", ".join(sorted(needs))))
    return "\n".join(lines) + "\n"


def defects_page() -> str:
    lines = [NOTICE, "# Upstream defects", ""]
    lines += [
        "The entries of [clusters/known-failures.yaml](../clusters/known-failures.yaml). Each was reproduced on the"
    ]
    lines += ["real controllers. A range of versions may reach beyond those that were run."]
    for entry in load_known_failures(resolve(StackFile()), load_registry()):
        versions = ", ".join(f"{name} `{wanted}`" for name, wanted in entry.versions.items()) or "any version"
        lines += ["", f"## {entry.id}: {entry.title}", "", entry.cause, ""]
        lines += [f"- In: {versions}", f"- Breaks: {', '.join(f'`{name}`' for name in entry.requirements)}"]
        lines += [f"- Upstream: {entry.link or 'no report is known'}"]
    return "\n".join(lines) + "\n"


def generated() -> dict[Path, str]:
    files = {ROOT / "schemas" / f"{name}.schema.json": schema(model) for name, model in FORMATS.items()}
    return files | {ROOT / "docs/requirements.md": requirements_page(), ROOT / "docs/defects.md": defects_page()}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text)
