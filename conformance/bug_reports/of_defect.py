"""The report of a known defect, and the files that reproduce it."""

import shlex

from conformance import locations
from conformance.bug_reports import issue_form, script
from conformance.bug_reports.issue_form import REPORT, BugReport, block, bullets, text
from conformance.bug_reports.shipped import Link, Notes, Recorded, all_notes, recorded
from conformance.judging.known_failures import KnownFailure
from conformance.registry import Registry

REPLAY = "replay.yaml"
PATTERNS = (REPORT, script.SCRIPT, script.CONFIG, REPLAY, "manifests/*", "manifests-worker*/*")
"""Of all the files that it may give."""
_DISCLOSURE = (
    "AI disclosure: a language model wrote the harness that found this, batch-conformance. A model also traced the "
    "cause in the source, and wrote this text."
)
_IN_UPSTREAMS_TREE = (
    "For a test in your own tree, give the controller a client that does the same to that request. With "
    "controller-runtime, `interceptor.Funcs` can fail a write, or delay it, before or after it is made. Then:"
)


def files_of(entry: KnownFailure, registry: Registry) -> dict[str, str]:
    """By name. A user's own entry has no notes and no recording, even if it has the ID of a shipped one."""
    notes = (entry.is_shipped and all_notes().get(entry.id)) or Notes()
    seen = recorded(entry.id) if entry.is_shipped else None
    files = script_of(entry.id, entry.title, notes, seen) if seen else {}
    if notes.replay:
        files[REPLAY] = (locations.BUNDLED / "examples/races" / notes.replay).read_text(encoding="utf-8")
    test = seen.test if seen else entry.requirements[0]
    requirement = registry.requirements[test.partition("/")[0]]
    report = BugReport(entry.title, entry.component, before_sending=_before_sending(entry, notes))
    report.happened = [text(notes.consequence or entry.consequence or ""), text(entry.cause)]
    report.happened += ["As a test saw it:", block([seen.message])] if seen else []
    report.expected = issue_form.promise(requirement.text, requirement.level, requirement.sources)
    if script.SCRIPT in files:
        report.how = issue_form.how_to_run_script(files)
    if seen and seen.steps and seen.steps.workers:
        report.how.insert(1, text(script.needs_workers(seen.steps.workers)))
    report.how += _with_the_harness(entry, notes, seen, has_script=bool(report.how))
    report.anything_else = [*_analysis(entry, notes), _DISCLOSURE if entry.is_shipped else ""]
    report.environment = [bullets(_environment(entry, seen))]
    return {REPORT: report.as_markdown(), **files}


def script_of(id: str, title: str, notes: Notes, seen: Recorded) -> dict[str, str]:
    if not seen.steps:
        return {}
    return script.files_of(f"{id}: {title}", seen.steps, notes.script.shows, seen.config, notes.script.lasting)


def _before_sending(entry: KnownFailure, notes: Notes) -> list[str]:
    advice = []
    if entry.fixed_in or entry.fix:
        advice.append(f"**Do not file this.** It has been fixed: {text(entry.fix or f'in {entry.fixed_in}')}")
    elif entry.link:
        advice.append(f"Upstream has a thread about this. Add to it, and open no new one: {text(entry.link)}")
    elif notes.exceeds_quota:
        advice.append(issue_form.private_advice(entry.component))
    if entry.status in ("disputed", "intended"):
        advice.append(f"Its status is `{entry.status}`: upstream may see it as its design, or as a missing feature.")
    return advice


def _with_the_harness(entry: KnownFailure, notes: Notes, seen: Recorded | None, has_script: bool) -> list[str]:
    if seen:
        words = [*seen.options, f"--only={seen.test}"]
    else:
        jobs = [f"--job={job}" for job in entry.jobs if not job.startswith("!")]
        words = [*jobs[:1], *notes.script.options, f"--only={entry.requirements[0].partition('/')[0]}"]
    if has_script:
        opening = "batch-conformance starts the controllers and shows the same with:"
    else:
        why = f", because {notes.no_script}" if notes.no_script else ""
        opening = f"There is no script for kubectl{why}. batch-conformance starts the controllers and shows it with:"
    commands = [shlex.join(["conformance", "run", "--strict", *words])]
    commands += [f"conformance explore --strict --replay {REPLAY}"] if notes.replay else []
    paragraphs = [opening, block(commands)]
    if notes.test_steps:
        steps = (f"{number}. {text(step)}" for number, step in enumerate(notes.test_steps, 1))
        paragraphs += [_IN_UPSTREAMS_TREE, "\n".join(steps)]
    return paragraphs


def _analysis(entry: KnownFailure, notes: Notes) -> list[str]:
    def listed(links: list[Link]) -> str:
        return bullets(f"{text(link.says)} {link.url}" for link in links)

    paragraphs = ["The cause, step by step:", listed(notes.code)] if notes.code else []
    if notes.proposed_fix:
        tried = "With that change in a scratch copy, the defect no longer showed."
        paragraphs.append(f"A fix: {text(notes.proposed_fix)} {tried if notes.fix_was_tried else 'It was not tried.'}")
    if entry.cure.advice:
        paragraphs.append(f"A workaround: {text(entry.cure.advice)}")
    if notes.related:
        paragraphs += ["The nearest existing reports:", listed(notes.related)]
    elif not entry.link:
        paragraphs.append("We know of no earlier report.")
    return paragraphs


def _environment(entry: KnownFailure, seen: Recorded | None) -> list[str]:
    lines = [f"{name} {version}" for name, version in seen.versions.items()] if seen else []
    if seen and seen.also_seen_on:
        lines.append(f"Also seen on {entry.component} {', '.join(seen.also_seen_on)}")
    lines.append(f"Taken to affect: {text(entry.affected_versions)}")
    if seen:
        lines.append("The controllers ran unpatched, as local processes, and the nodes were simulated.")
    return lines
