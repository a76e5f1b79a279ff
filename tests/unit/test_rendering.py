"""The forms of a report other than the page."""

import json

import pytest
from markdown_it import MarkdownIt
from reports import cell, matrix, report, result

from conformance.report.allure import allure_files
from conformance.report.folder import ReportFolder
from conformance.report.markdown import annotations, markdown
from conformance.report.model import KnownFailureInfo

HOSTILE = "```\n<script>x</script> [a](http://b) | @octocat\n::error::forged 100%"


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
