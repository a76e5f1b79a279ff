"""The forms of a report other than the page."""

import json

import pytest
from markdown_it import MarkdownIt
from reports import cell, matrix, report, result

from conformance.judging.results import TimedStep
from conformance.report.allure import write_results
from conformance.report.exports import compact
from conformance.report.folder import ReportFolder
from conformance.report.markdown import annotations, markdown
from conformance.report.model import KnownFailureInfo

HOSTILE = "```\n<script>x</script> [a](http://b) | @octocat\n::error::forged 100%"


@pytest.mark.parametrize(
    "hostile",
    [
        report(
            result("failed", message=HOSTILE),
            result("known-failure", known_failure="X"),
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
    resumed = TimedStep(kind="action", text="resumes it", began=0, ended=0)
    known = result("known-failure", known_failure="D2", timed_steps=[resumed], timeline=["line"])
    write_results(report(known, known_failures=[entry]), tmp_path, tmp_path / "allure")
    files = {path.name: path.read_text() for path in (tmp_path / "allure").iterdir()}
    (found,) = (json.loads(text) for name, text in files.items() if name.endswith("-result.json"))
    assert {"name": "parentSuite", "value": "a"} in found["labels"]
    assert {"name": "job", "value": "job"} in found["parameters"]
    assert (found["links"][0]["url"], found["steps"][0]["name"]) == (entry.link, "The test resumes it")
    assert files[found["attachments"][0]["source"]] == "line"


def test_control_characters_reach_no_markdown():
    hostile = "a\x00b\x1b[2Jc"
    known = result("known-failure", known_failure="X")
    run = report(result("failed", message=hostile), known, known_failures=[KnownFailureInfo(id="X", title=hostile)])
    for rendered in (markdown(run), annotations(run), markdown(matrix(cell("a", "broken", note=hostile)))):
        assert "a?b?" in rendered
        assert not {"\x00", "\x1b"} & set(rendered)


def test_compact_form_says_where_it_cuts():
    usual = "known failure D1: " + "t" * 100 + "\nexpected: " + "e" * 200 + "\nobserved: " + "o" * 600
    run = report(result("failed", message="x" * 9999), result("failed", message=usual, repeat="conformance run"))
    long, short = json.loads(compact(run))["results"]
    assert (long["message"][-7:], short["message"], short["repeat"]) == ("x [cut]", usual, "conformance run")


@pytest.mark.parametrize(
    ("format", "out", "written"),
    [("markdown", "a.md", "a.md"), ("markdown", "folder", "folder/report.md"), ("html", "b/a.html", "b/a.html")],
)
def test_render_writes_where_it_is_told(conformance, user, format, out, written):
    user.write("report.json", report(result("passed")).model_dump_json())
    assert conformance("report", "render", ".", "--format", format, "--out", out) == (0, f"Wrote {written}\n")
    assert (user.folder / written).read_text() == conformance("report", "render", ".", "--format", format)[1]


def test_prow_keeps_the_report(tmp_path, monkeypatch):
    monkeypatch.setenv("ARTIFACTS", str(tmp_path))
    assert ReportFolder(None).path == tmp_path / "conformance"
