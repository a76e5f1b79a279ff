"""Writes the files that follow from the code: the JSON Schemas and the reference pages."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel

from conformance.bug_reports.shipped import Notes, all_notes, recorded
from conformance.check.report import CheckReport
from conformance.explore.comparing.accepted import AcceptedDifferencesFile
from conformance.explore.output import Exploration
from conformance.judging.history_file import HistoryFile
from conformance.judging.known_failures import KnownFailure, load_known_failures, root_causes
from conformance.judging.known_failures_file import KnownFailuresFile
from conformance.judging.laws import LAWS
from conformance.matrix.spec import MatrixFile
from conformance.registry import load_registry
from conformance.report.coverage import Coverage
from conformance.report.model import MatrixReport, Report
from conformance.requirements import PROFILES
from conformance.scenario.operations import OPERATIONS
from conformance.scenario.queue_script import ON_A_TREE, QueueScript
from conformance.scenario.script import Script
from conformance.stack.adapter import AdapterFile
from conformance.stack.component import Component
from conformance.stack.gang import GangScheduler
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile
from tools.api_reference import api_reference
from tools.described_schema import DescribedSchema

ROOT = Path(__file__).resolve().parent.parent
FORMATS: dict[str, type[BaseModel]] = {
    "accepted-differences": AcceptedDifferencesFile,
    "adapter": AdapterFile,
    "check-report": CheckReport,
    "component": Component,
    "coverage": Coverage,
    "explore-report": Exploration,
    "gang-scheduler": GangScheduler,
    "history": HistoryFile,
    "known-failures": KnownFailuresFile,
    "matrix": MatrixFile,
    "matrix-report": MatrixReport,
    "queue-replay": QueueScript,
    "replay": Script,
    "report": Report,
    "stack": StackFile,
}
NOTICE = "<!-- Written by `make docs`. -->"
REQUIREMENTS_INTRODUCTION = """\
A MUST is a promise that upstream documents, or one whose breach it has fixed as a bug. A SHOULD is our own opinion, or
shows only in upstream's code and tests; its source is the nearest that there is. Sources and levels are model-labelled.

`conformance explain ID` shows a requirement's cases, known failures and test. A requirement that needs no
[feature](adapters.md#features) is core: every job kind must meet it."""
LAWS_INTRODUCTION = """\
`explore` checks these after each step. The [laws of a job](explore.md#laws) are also checked at the end of every test,
and so are [some laws of queues](queues.md#laws)."""
DEFECTS_INTRODUCTION = """\
Each of these defects was reproduced on the real controllers. One root cause is one entry. Causes, consequences, ranks
and [statuses](reports.md#known-failures) are model-labelled, from upstream's source and discussions."""
HOW_TO_REPORT = """\
We send nothing to upstream ourselves. To report a defect:

1. Run `conformance explain D62 --out d62`. It writes [a report and a script](bug-reports.md).
2. Run the script against the newest release, on a throwaway cluster. Search upstream's issues again.
3. If the defect lets a tenant exceed a quota, **do not open a public issue**. Kueue, JobSet, LeaderWorkerSet and
   Kubernetes take such reports through <https://kubernetes.io/security/>. For another project, write privately to its
   maintainers.
4. Otherwise paste `report.md` into a new issue, and attach the folder. Keep the paragraph that discloses the use of
   AI."""
ALL_DEFECTS = """\
These are the entries of [clusters/known-failures.yaml](../clusters/known-failures.yaml). A range of versions ends only
at a release that is known to have the fix, so it includes versions that were not run."""


def schema(model: type[BaseModel]) -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | model.model_json_schema(schema_generator=DescribedSchema), indent=1) + "\n"


def _row(*cells: object) -> str:
    return "| " + " | ".join(str(cell).replace("|", r"\|").replace("<", r"\<") for cell in cells) + " |"


def _links(sources: Sequence[str]) -> str:
    """Each is named by its repository, and its file or number."""
    parts = [urlsplit(url).path.strip("/").split("/") for url in sources]
    names = [f"{path[1]}#{path[-1]}" if path[-1].isdigit() else f"{path[1]}: {path[-1]}" for path in parts]
    return ", ".join(f"[{name}]({url})" for name, url in zip(names, sources, strict=True))


def requirements_page() -> str:
    registry = load_registry()
    lines = [NOTICE, "# Requirements", "", REQUIREMENTS_INTRODUCTION]
    for profile, scope in PROFILES.items():
        lines += ["", f"## {profile}", "", f"The profile of {scope}.", ""]
        lines += [_row("ID", "Level", "Promise", "Sources", "Kueue method", "Needs"), _row(*"------")]
        for r in (r for _, r in sorted(registry.requirements.items()) if r.profile == profile):
            cases = [case for case in registry.cases if case.requirement is r]
            needs = ", ".join(sorted(frozenset.intersection(*(case.features for case in cases))))
            lower = ", ".join(f"`{case.name}`" for case in cases if case.level != r.level)
            level = f"{r.level}; SHOULD for {lower}" if lower else r.level
            lines.append(_row(f"`{r.id}`", level, r.text, _links(r.sources), r.method or "", needs))
    lines += ["", "## Laws", "", LAWS_INTRODUCTION, ""]
    lines += [_row("ID", "Holds", "Sources"), _row(*"---")]
    lines += [_row(f"`{law.id}`", law.text, _links(law.sources)) for law in LAWS.values()]
    return "\n".join(lines) + "\n"


def defects_page() -> str:
    entries = [
        each for each in load_known_failures(resolve(StackFile()), load_registry()) if not each.only_for_test_pods
    ]
    defects, notes = {entry.id: entry for entry in root_causes(entries)}, all_notes()
    ranked = sorted((each.rank, id) for id, each in notes.items() if each.rank)
    unfixed = [entry for entry in defects.values() if entry.status == "open" and not entry.fix]
    counts = (
        f"The list has {len(defects)} defects. {len(unfixed)} are open with no merged fix that we know of, and for "
        f"{sum(not entry.link for entry in unfixed)} of those we know of no upstream report."
    )
    lines = [NOTICE, "# Upstream defects", "", DEFECTS_INTRODUCTION, "", counts, ""]
    lines += [f"## The {len(ranked)} that matter most", "", _row("ID", "In", "Consequence", "Report"), _row(*"----")]
    for _, id in ranked:
        channel = "privately" if notes[id].exceeds_quota else "in public"
        lines.append(_row(f"[{id}](#{id.lower()})", defects[id].component, notes[id].consequence, channel))
    lines += ["", "## How to report one", "", HOW_TO_REPORT, "", "## All defects", "", ALL_DEFECTS]
    for id, entry in defects.items():
        forms = [each for each in entries if each.form_id and each.id == id]
        lines += _defect(entry, forms, notes.get(id, Notes()))
    return "\n".join(lines) + "\n"


def _defect(entry: KnownFailure, forms: Sequence[KnownFailure], notes: Notes) -> list[str]:
    seen = recorded(entry.id)
    breaks = dict.fromkeys(name for each in (entry, *forms) for name in each.requirements)
    facts = {
        "Consequence": notes.consequence,
        "In": f"`{entry.affected_versions}`",
        "Status": f"{entry.status} {entry.fixed_in or ''}".rstrip(),
        "Breaks": ", ".join(f"`{name}`" for name in breaks),
        **{f"Also as {form.form_id}": f"{form.title}. {form.cause}" for form in forms},
        "Remedy": entry.cure.advice,
        "Code": ", ".join(f"[{link.url.rpartition('/')[2]}]({link.url})" for link in notes.code),
        "Upstream": entry.link or "no report is known",
        "Merged fix": entry.fix,
        "Script": "yes" if seen and seen.steps else notes.no_script and f"none, because {notes.no_script}",
    }
    lines = ["", f"### {entry.id}", "", f"**{entry.title}.** {entry.cause}", ""]
    return lines + [f"- {name}: {fact}" for name, fact in facts.items() if fact]


def readme() -> str:
    """With its table of kind by profile as reports/kinds.json has it."""
    kinds = json.loads((ROOT / "reports/kinds.json").read_text())["kinds"]
    marks = {"conformant": "✓", "nonconformant": "✗", "incomplete": "?"}

    def cell(found: dict[str, Any] | None) -> str:
        if not found:
            return ""
        return f"{marks[found['verdict']]} {found['outcomes'].get('passed', 0)}/{sum(found['outcomes'].values())}"

    rows = [_row("`--job`", *PROFILES), _row(*"-" * (len(PROFILES) + 1))]
    rows += [_row(f"`{kind}`", *(cell(own.get(profile)) for profile in PROFILES)) for kind, own in kinds.items()]
    return re.sub(r"(?m)^\| `--job` .*\n(\|.*\n)*", "\n".join(rows) + "\n", (ROOT / "README.md").read_text())


def explore_page() -> str:
    """With a row for each operation that a replay file can have."""
    rows = [_row("`do` ([schema](../schemas/replay.schema.json))", "Does"), _row(*"--")]
    rows += [_row(f"`{name}`", row.effect.__doc__) for name, row in OPERATIONS.items() if row.in_replays]
    return re.sub(r"(?m)^\| `do` .*\n(\|.*\n)*", "\n".join(rows) + "\n", (ROOT / "docs/explore.md").read_text())


def queues_page() -> str:
    """With a row for each operation on a tree."""
    rows = [_row("`do` ([schema](../schemas/queue-replay.schema.json))", "Does"), _row(*"--")]
    rows += [_row(f"`{name}`", OPERATIONS[name].effect.__doc__) for name in ON_A_TREE if name != "restart"]
    restart = (
        "With `role: kueue`: kills and restarts Kueue, once it has come to rest. `set` may have `signal: SIGTERM`."
    )
    rows += [_row("`restart`", restart)]
    return re.sub(r"(?m)^\| `do` .*\n(\|.*\n)*", "\n".join(rows) + "\n", (ROOT / "docs/queues.md").read_text())


def generated() -> dict[Path, str]:
    files = {ROOT / "schemas" / f"{name}.schema.json": schema(model) for name, model in FORMATS.items()}
    files[ROOT / "README.md"] = readme()
    files[ROOT / "docs/explore.md"] = explore_page()
    files[ROOT / "docs/queues.md"] = queues_page()
    files[ROOT / "docs/api.md"] = "\n".join([NOTICE, *api_reference()]) + "\n"
    return files | {ROOT / "docs/requirements.md": requirements_page(), ROOT / "docs/defects.md": defects_page()}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text)
