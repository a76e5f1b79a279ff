"""The pages of `check` and `explore`, which show a judged failure alike."""

from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from support import ROOT

from conformance.check import output as check_output
from conformance.check.report import CheckReport
from conformance.explore import output as explore_output
from conformance.explore.output import Exploration
from conformance.judging.laws import LAWS

HOSTILE = "</title></pre><script>alert(1)</script><img src=x> {{ 7 * 7 }} \"'&amp;"
LAW = "always.makes-progress"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.links = set(), "", []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [dict(attributes)["href"]] if tag == "a" else []

    def handle_data(self, data):
        self.text += data


def common(text):
    return {"schemaVersion": 1, "command": text, "components": [{"name": text, "version": text}]}


def check_page(text, component="operator", defect="D2", timeline="a Pod starts"):
    stage = {"name": text, "outcome": "failed", "message": text, "errors": [text], "timeline": [timeline]}
    stage |= {"component": component, "because": "it is still suspended", "defects": [defect]}
    met = dict.fromkeys(["id", "title", "stage", "consequence", "remedy", "link"], text)
    data = {"job": text, "exitStatus": 1, "seconds": 1, "stages": [stage], "supplied": [text], "deviations": [text]}
    data |= {"defects": [met], "retries": [{"remedies": [text], "stages": [stage]}]}
    result = {"name": text, "kind": "ClusterQueue", "outcome": "failed", "message": f"{text}\n{text}"}
    quota = {"flavor": text, "resource": text, "nominal": "8", "used": "12", "borrowed": "4"}
    data |= {"queues": [result | {"parent": text, "quotas": [quota]}], "cohorts": [{"name": text, "parent": text}]}
    data |= {"jobs": [result | {"state": "waiting", "queue": text, "isSaved": True}], "objects": [result]}
    data |= {"differences": [{"subject": text, "effect": "worse", "message": text}]}
    return Page(check_output.as_page(CheckReport.model_validate(common(text) | data)))


def explore_page(text, component="operator", defect="D2", timeline="a Pod starts"):
    finding = dict.fromkeys(["symptom", "observed", "replay", "timeline", "bugReport"], text)
    finding |= {"invariant": LAW, "steps": [text], "replays": 4, "tries": 5, "sightings": 1, "seconds": 1}
    finding |= {"reproduction": [text], "repeat": text}
    finding |= {"component": component, "because": "it is still suspended", "knownFailure": defect}
    data = {"seed": 1, "errors": [text], "findings": [finding], "unconfirmed": [finding]}
    return Page(explore_output.as_page(Exploration.model_validate(common(text) | data), {text: [timeline]}))


@pytest.mark.parametrize("page", [check_page, explore_page])
class TestEitherPage:
    def test_failure_has_its_message_culprit_defect_and_timeline(self, page):
        text = page("it never runs").text
        for part in (
            "it never runs",
            "At fault: operator.",
            "Reason: it is still suspended.",
            "Known defects: D2",
            "a Pod starts",
        ):
            assert part in text

    def test_nobody_is_blamed_if_the_record_does_not_tell(self, page):
        assert "At fault" not in page("it never runs", component=None).text

    def test_code_is_set_as_code_and_stays_text(self, page):
        shown = page("it fails at `<b>resume</b>`")
        assert ("it fails at <b>resume</b>" in shown.text, "code" in shown.tags) == (True, True)

    def test_text_stays_text(self, page):
        hostile = page(HOSTILE, HOSTILE, HOSTILE, HOSTILE)
        assert hostile.tags == page("plain").tags
        assert hostile.text == page("~~", "~~", "~~", "~~").text.replace("~~", HOSTILE)


def test_finding_has_the_words_of_its_law_and_links_to_its_files():
    page = explore_page("findings/a.yaml")
    assert LAWS[LAW].text in page.text
    assert set(page.links) == {"findings/a.yaml"}


def test_terminal_says_who_is_at_fault_for_a_stage():
    stage = {"name": "evicted", "outcome": "failed", "message": "its Pods stay", "component": "kueue"}
    data = {"job": "j", "exitStatus": 1, "seconds": 1, "stages": [stage]}
    data |= {name: [] for name in ("defects", "retries", "supplied", "deviations")}
    assert "at fault: kueue" in check_output.as_text(CheckReport.model_validate(common("c") | data))


def test_checks_markdown_opens_on_the_remedys_result_and_has_real_links_and_code():
    report = CheckReport.model_validate_json((ROOT / "tests/released/781a63d/check.json").read_text())
    report.defects[0].link, report.defects[0].remedy_helped = "https://example.com/1", True
    shown = Page(MarkdownIt("commonmark").enable("table").render(check_output.as_markdown(report)))
    assert shown.text.splitlines()[1].startswith("The remedy works")
    assert ("https://example.com/1" in shown.links, "`" in shown.text) == (True, False)
