"""The report of `check` for a reader: in the terminal, and as a page."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from conformance.check.report import CheckReport, Defect, Stage
from conformance.report.html import style

_NAME_WIDTH, _OUTCOME_WIDTH = 21, 13


def _defect_lines(defect: Defect) -> list[str]:
    lines = [f"Met at `{defect.stage}`. {defect.consequence}", f"Remedy: {defect.remedy}", defect.trial, defect.link]
    return [line for line in lines if line]


def _details(stage: Stage) -> list[str]:
    known = [f"known defects: {', '.join(stage.defects)}"] if stage.defects else []
    return [*stage.message.splitlines(), *(f"logged: {line}" for line in stage.errors), *known]


def as_text(report: CheckReport) -> str:
    sections = {"Supplied or changed": report.supplied, "Stages": list(_stage_lines(report.stages))}
    for retry in report.retries:
        sections[f"Again, with the remedies for {', '.join(retry.remedies)}"] = list(_stage_lines(retry.stages))
    sections["Known defects that this job met"] = [
        line
        for defect in report.defects
        for line in (f"{defect.id}: {defect.title}", *(f"  {line}" for line in _defect_lines(defect)))
    ] or ["none"]
    body = "".join(f"\n{title}\n" + textwrap.indent("\n".join(lines), "  ") + "\n" for title, lines in sections.items())
    return f"{body}\n{report.conclusion}."


def _stage_lines(stages: Sequence[Stage]) -> Iterator[str]:
    for stage in stages:
        first, *rest = _details(stage)
        yield f"{stage.name:{_NAME_WIDTH}}{stage.outcome:{_OUTCOME_WIDTH}}{first}"
        yield from (" " * (_NAME_WIDTH + _OUTCOME_WIDTH) + line for line in rest)


def as_page(report: CheckReport) -> str:
    """It has no script, and every text is escaped."""
    parts = [f"<h1>{escape(report.conclusion)}</h1>", f'<p class="faint"><code>{escape(report.command)}</code></p>']
    parts += ["<h2>Stages</h2>", *map(_stage_card, report.stages), "<h2>Known defects that this job met</h2>"]
    parts += [_defect_card(defect) for defect in report.defects] or ["<p>None.</p>"]
    for retry in report.retries:
        parts += [f"<h2>Again, with the remedies for {escape(', '.join(retry.remedies))}</h2>"]
        parts += map(_stage_card, retry.stages)
    versions = ", ".join(f"{each.name} {each.shown_version}" for each in report.components)
    parts += ["<h2>Supplied or changed</h2>", _list(report.supplied)]
    parts += ["<h2>The stack</h2>", f"<p>{escape(versions)}</p>", _list(report.deviations)]
    body = "\n".join(parts)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{escape(report.conclusion)}</title>
<style>{style()}</style>
<main>
{body}
</main>
</html>
"""


def _stage_card(stage: Stage) -> str:
    first, *rest = _details(stage)
    heading = f'<div class="row"><b>{escape(stage.name)}</b><span class="badge">{stage.outcome}</span></div>'
    opened = " open" if stage.outcome == "failed" else ""
    timeline = f"<details{opened}><summary>Timeline</summary>{_pre(stage.timeline)}</details>" if stage.timeline else ""
    text = _pre([first, *rest]) if rest else f"<p>{escape(first)}</p>"
    return f'<div class="card {stage.outcome}">{heading}{text}{timeline}</div>'


def _defect_card(defect: Defect) -> str:
    lines = "".join(f"<p>{escape(line)}</p>" for line in _defect_lines(defect))
    return f'<div class="card known-failure"><b>{escape(defect.id)}: {escape(defect.title)}</b>{lines}</div>'


def _pre(lines: Iterable[str]) -> str:
    text = "\n".join(lines)
    return f"<pre>{escape(text)}</pre>"


def _list(items: Iterable[str]) -> str:
    return "<ul>" + "".join(f"<li>{escape(item)}</li>" for item in items) + "</ul>"
