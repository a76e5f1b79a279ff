"""The report of a finding, and the script that reproduces it."""

from collections.abc import Sequence
from typing import Any

from conformance.bug_reports import issue_form, script, symptoms
from conformance.bug_reports.issue_form import BugReport, block, bullets, text
from conformance.bug_reports.steps import NoScript, Transcript
from conformance.explore.findings import Finding, Sighting
from conformance.explore.queues.runner import config_for
from conformance.judging import history_file
from conformance.judging.laws import law_named
from conformance.report.model import ComponentInfo
from conformance.report.scrub import publishable
from conformance.scenario.queue_script import QueueScript

_DISCLOSURE = (
    "AI disclosure: a language model wrote the harness whose search found this, batch-conformance, and the harness "
    "wrote this text. The cause has not been traced in the source, and earlier reports have not been looked for."
)
_ABOUT_QUOTA = ("always.within-quota", "always.pods-have-quota", "always.charged-for-what-runs")
_TIMELINE_LINES, _TIMELINE_WIDTH = 20, 300


def report_and_script(
    finding: Finding[Any], components: Sequence[ComponentInfo], command: str, folder: str, secrets: Sequence[str]
) -> tuple[str, dict[str, str]]:
    """The Markdown, and the files for that `folder` beside it. `command` replays the finding.

    The files are made from the history without its secrets, since cleaning a script afterwards would break it.
    """
    seen, first = finding.observation, finding.observation.violations[0]
    law, report = law_named(first.law), BugReport(f"{seen.script.title}: {first.symptom}", seen.component)
    if seen.known:
        report.before_sending.append(f"This is the known defect {text(seen.known.id)}. `conformance explain` has more.")
    elif first.law in _ABOUT_QUOTA:
        report.before_sending.append("If a tenant can do this without an admin's rights, report it privately.")
    report.happened = [block(f"{each.symptom}: {each.facts}" for each in seen.violations)]
    report.happened += [text(f"At fault: {seen.component}. {seen.because or ''}")] if seen.component else []
    report.happened += ["The tree at the end:", block(seen.tree)] if seen.tree else []
    report.expected = issue_form.promise(law.text, law.level, law.sources)
    steps = (f"{number}. {step}" for number, step in enumerate(seen.script.describe_steps(), 1))
    report.how = [f"These steps showed it ({finding.frequency}):", block(steps)]
    try:
        files = _script_files(seen, report.title, secrets)
        report.how += [*issue_form.how_to_run_script(files, folder), "That script is generated, and has not been run."]
    except NoScript as why:
        files = {}
        report.how.append(f"There is no script for kubectl, because {why}.")
    report.how += ["batch-conformance starts the controllers and plays the steps with:", block([command])]
    report.anything_else = ["The controllers' errors:", block(seen.log_lines)] if seen.log_lines else []
    timeline = (line[:_TIMELINE_WIDTH] for line in seen.timeline[-_TIMELINE_LINES:])
    report.anything_else += ["The end of the timeline:", block(timeline), _DISCLOSURE]
    report.environment = [bullets(text(f"{info.name} {info.shown_version}") for info in components)]
    return report.as_markdown(), files


def _script_files(seen: Sighting[Any], title: str, secrets: Sequence[str]) -> dict[str, str]:
    if seen.known and not seen.history:
        raise NoScript("both builds have this known defect")
    if seen.crash or not seen.history:
        raise NoScript("a controller crashed or hung, which only its log shows")
    stored = history_file.HistoryFile.model_validate(publishable(seen.history, secrets))
    if stored.adapter and stored.adapter.get("python"):
        raise NoScript("its job kind is described by a Python class")
    transcript = Transcript(history_file.load(stored), "finding")
    steps, first = transcript.steps(), seen.violations[0]
    shows = symptoms.checks_for(first.law, first.symptom_id, transcript, steps)
    config = config_for(seen.script.setup) if isinstance(seen.script, QueueScript) else {}
    return script.files_of(title, steps, shows, config)
