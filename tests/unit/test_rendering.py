"""Comparing reports, and the forms other than the page."""

import json

import pytest
from markdown_it import MarkdownIt
from reports import cell, matrix, report, result

from conformance.report import verdict
from conformance.report.allure import allure_files
from conformance.report.compare import compare, got_worse
from conformance.report.folder import ReportFolder
from conformance.report.markdown import annotations, markdown
from conformance.report.model import KnownFailureInfo

HOSTILE = "```\n<script>x</script> [a](http://b) | @octocat\n::error::forged 100%"


@pytest.mark.parametrize(
    ("before", "after", "worse"),
    [
        *(("passed", after, True) for after in ("failed", "known-failure", "skipped", "unsupported", None)),
        *((before, "failed", True) for before in ("known-failure", "skipped", "error", None)),
        *((same, same, False) for same in ("passed", "failed", "known-failure", "skipped")),
        ("failed", "known-failure", False),
        ("known-failure", "passed", False),
        (None, "passed", False),
        ("passed", "error", False),
    ],
)
def test_what_counts_as_worse(before, after, worse):
    assert bool(got_worse(compare(*({"t": outcome} if outcome else {} for outcome in (before, after))))) == worse


@pytest.mark.parametrize(("now", "errors"), [("error", []), ("skipped", ["interrupted"])])
def test_broken_run_is_neither_green_nor_blamed(now, errors):
    assert verdict.exit_status_against(compare({"t": "passed"}, {"t": now}), [result(now)], errors) == 3


def test_fix():
    assert [change.test for change in compare({"t": "known-failure"}, {"t": "passed"}).fixes] == ["t"]


@pytest.mark.parametrize(
    "hostile",
    [
        report(
            result("failed", message=HOSTILE),
            errors=[HOSTILE],
            known_failures=[KnownFailureInfo(id="X", title=HOSTILE)],
        ),
        matrix(cell(HOSTILE, "broken", note=HOSTILE)),
    ],
)
def test_text_stays_text_in_markdown_and_workflow_commands(hostile):
    rendered = MarkdownIt("commonmark").enable("table").render(markdown(hostile))
    assert "&lt;script&gt;" in rendered
    assert "<script" not in rendered
    assert "<a " not in rendered
    lines = annotations(hostile).splitlines()
    assert lines
    assert all(line.startswith("::error title=") and line.endswith("%0A::error::forged 100%25") for line in lines)


def test_allure_result(tmp_path):
    entry = KnownFailureInfo(id="D2", title="t", link="https://example.com/2")
    known = result("known-failure", known_failure="D2", steps=["resumes it"], timeline=["line"])
    files = dict(allure_files(report(known, known_failures=[entry]), tmp_path))
    (found,) = (json.loads(text) for name, text in files.items() if name.endswith("-result.json"))
    assert {"name": "parentSuite", "value": "a"} in found["labels"]
    assert {"name": "job", "value": "job"} in found["parameters"]
    assert (found["links"][0]["url"], found["steps"][0]["name"]) == (entry.link, "The test resumes it")
    assert files[found["attachments"][0]["source"]] == "line"


def test_prow_keeps_the_report(tmp_path, monkeypatch):
    monkeypatch.setenv("ARTIFACTS", str(tmp_path))
    assert ReportFolder(None).path == tmp_path / "conformance"
