"""The report of `check` as a page, as Markdown and as text for the terminal."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from conformance.check.report import (
    CheckReport,
    CohortResult,
    Defect,
    JobResult,
    ObjectResult,
    QueueResult,
    Quota,
    Stage,
    Standing,
)
from conformance.quantities import amount
from conformance.report import markdown
from conformance.report.html import render

_NAME_WIDTH, _OUTCOME_WIDTH = 21, 13
_IN_TEXT, _IN_MARKDOWN, _ON_PAGE = 40, 60, 500
_EFFECTS = ("worse", "changed", "better")


@dataclass(frozen=True)
class Section:
    title: str
    results: Sequence[ObjectResult]
    """Those that need attention go first."""


def _sections(report: CheckReport) -> list[Section]:
    """With jobs, a queue is listed only if something is wrong with it."""
    given = [each for each in report.jobs if not each.is_saved and not report.stages]
    saved = [each for each in report.jobs if each.is_saved and _is_notable(each)]
    saved.sort(key=lambda each: not (each.change or each.preempted or each.preempted_by))
    queues = [each for each in report.queues if not report.job or each.outcome != Standing.PASSED]
    sections = [
        Section("Jobs, in the order of submission", given),
        Section("Queues", _worst_first(queues)),
        Section("Flavors, Cohorts and admission checks", _worst_first(report.objects)),
        Section("Workloads of the snapshot that wait, or have changed", saved),
    ]
    return [each for each in sections if each.results]


def _is_notable(result: JobResult) -> bool:
    return result.outcome != Standing.PASSED or not result.was_running or bool(result.preempted_by)


def _worst_first(results: Sequence[ObjectResult]) -> list[ObjectResult]:
    return sorted(results, key=lambda each: -list(Standing).index(each.outcome))


def _differences(report: CheckReport) -> list[str]:
    found = sorted(report.differences or [], key=lambda each: _EFFECTS.index(each.effect))
    return [f"{each.effect}: {each.subject}: {each.message}" for each in found]


def _snapshot(report: CheckReport) -> list[str]:
    if not (restored := report.restored):
        return []
    lines = [
        f"{restored.running:,} Workloads with quota, {restored.waiting:,} that wait, "
        f"and {restored.pods:,} Pods on {restored.nodes:,} Nodes"
    ]
    lines += [f"Kueue then admitted {name}" for name in restored.admitted]
    lines += [f"Kueue then evicted {name}" for name in restored.evicted]
    return lines if lines[1:] else [*lines, "Kueue then admitted and evicted nothing"]


def _cut(lines: Sequence[str], most: int) -> list[str]:
    return [*lines[:most], *([f"and {len(lines) - most:,} more, in check.json"] if lines[most:] else [])]


# The page


@dataclass(frozen=True)
class Branch:
    """One line of the tree."""

    node: QueueResult | CohortResult
    depth: int
    waiting: Sequence[JobResult]


def _branches(report: CheckReport) -> Iterator[Branch]:
    """Depth first. A cycle of Cohorts starts at any of them."""
    queues = [each for each in report.queues if each.kind == "ClusterQueue"]
    nodes: list[QueueResult | CohortResult] = [*report.cohorts, *queues]
    children, waiting = defaultdict(list), defaultdict(list)
    for each in nodes:
        children[each.parent].append(each)
    for job in report.jobs:
        if job.state and job.outcome != Standing.PASSED:
            waiting[job.queue].append(job)
    drawn: set[int] = set()
    for root in [*children[None], *report.cohorts]:
        stack = [(root, 0)]
        while stack:
            node, depth = stack.pop()
            if id(node) in drawn:
                continue
            drawn.add(id(node))
            is_cohort = isinstance(node, CohortResult)
            yield Branch(node, depth, [] if is_cohort else waiting[node.name])
            stack += [(each, depth + 1) for each in reversed(children[node.name] if is_cohort else [])]


def _bar(quota: Quota) -> dict[str, str]:
    """The widths of its parts, in per cent of the most that the queue has, uses or can get."""
    nominal, used, most = (amount(each) or Decimal() for each in (quota.nominal, quota.used, quota.most))
    whole = max(nominal, used, most) or 1
    within = min(used, nominal)
    parts = {"used": within, "unused": nominal - within, "borrowed": used - within}
    return {name: f"{100 * each / whole:.1f}" for name, each in parts.items() if each}


def as_page(report: CheckReport) -> str:
    return render(
        "check.html",
        report=report,
        sections=_sections(report),
        snapshot=_cut(_snapshot(report), _ON_PAGE),
        differences=sorted(report.differences or [], key=lambda each: _EFFECTS.index(each.effect)),
        branches=list(_branches(report)),
        bar=_bar,
        most=_ON_PAGE,
    )


# Markdown


def as_markdown(report: CheckReport) -> str:
    parts = [f"## {markdown.prose(report.conclusion)}"]
    for defect in report.defects:
        if defect.result_of_remedy:
            parts.append(f"**{markdown.prose(defect.result_of_remedy)}**")
    if report.differences is not None:
        parts += [f"{markdown.prose(report.answer)}.", markdown.bullets(_cut(_differences(report), _IN_MARKDOWN))]
    if report.stages:
        rows: list[list[object]] = [[each.name, each.outcome, _with_blame(each)] for each in report.stages]
        parts += ["### Stages", markdown.table(["Stage", "Outcome", ""], rows)]
    if report.defects:
        parts += ["### Known defects that this job met", "\n".join(map(_defect_item, report.defects))]
    if report.restored:
        parts += ["### Snapshot", markdown.bullets(_cut(_snapshot(report), _IN_MARKDOWN))]
    for section in _sections(report):
        rows = [[each.title, each.outcome, _in_one_line(each.message)] for each in section.results[:_IN_MARKDOWN]]
        parts += [f"### {section.title}", markdown.table(["", "Outcome", ""], rows)]
        parts += _cut([""] * len(section.results), _IN_MARKDOWN)[_IN_MARKDOWN:]
    return "\n\n".join(filter(None, parts)) + "\n"


def _defect_item(defect: Defect) -> str:
    lines = [line for line in defect.details if line != defect.link]
    item = markdown.bullets([f"{defect.id}: {defect.title}. {' '.join(lines)}"])
    return f"{item} {markdown.link(defect.link, defect.link)}" if defect.link else item


def _with_blame(stage: Stage) -> str:
    return _in_one_line("\n".join([stage.message, *_blame_lines(stage)]))


def _blame_lines(stage: Stage) -> list[str]:
    if not stage.component and not stage.because:
        return []
    who = f"at fault: {stage.component}" if stage.component else "the record does not tell who is at fault"
    return [who, f"reason: {stage.because}"] if stage.because else [who]


def _in_one_line(message: str) -> str:
    return "; ".join(message.splitlines())


# The terminal


def as_text(report: CheckReport) -> str:
    sections = {"Supplied or changed": _cut(report.supplied, _IN_TEXT), "Snapshot": _cut(_snapshot(report), _IN_TEXT)}
    sections["Stages"] = _stage_lines(report.stages)
    for retry in report.retries:
        sections[f"Again, with the remedies for {', '.join(retry.remedies)}"] = _stage_lines(retry.stages)
    if report.stages:
        defects = [
            f"{each.id}: {each.title}" + "".join(f"\n  {line}" for line in each.details) for each in report.defects
        ]
        sections["Known defects that this job met"] = defects or ["none"]
    for section in _sections(report):
        entries = [f"{each.title}: {each.outcome}\n{textwrap.indent(each.message, '  ')}" for each in section.results]
        sections[section.title] = _cut(entries, _IN_TEXT)
    if report.differences is not None:
        sections["Since the baseline"] = _cut(_differences(report), _IN_TEXT) or ["no change"]
    text = "".join(
        f"\n{title}\n" + textwrap.indent("\n".join(lines), "  ") + "\n" for title, lines in sections.items() if lines
    )
    answer = "" if report.differences is None else f"{report.answer}. "
    return f"{text}\n{answer}{report.conclusion}."


def _stage_lines(stages: Sequence[Stage]) -> list[str]:
    lines = []
    for stage in stages:
        first, *details = stage.message.splitlines() or [""]
        details += [f"logged: {line}" for line in stage.errors]
        details += _blame_lines(stage)
        if stage.defects:
            details.append(f"known defects: {', '.join(stage.defects)}")
        lines.append(f"{stage.name:{_NAME_WIDTH}}{stage.outcome:{_OUTCOME_WIDTH}}{first}")
        lines += [" " * (_NAME_WIDTH + _OUTCOME_WIDTH) + line for line in details]
    return lines
