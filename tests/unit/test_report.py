import io
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recorded import known_failure
from reports import report, result
from rich.console import Console

from conformance.history.record import Record
from conformance.judging import exit_status, verdict
from conformance.judging.known_failures_file import Signature
from conformance.judging.patterns import Scope
from conformance.judging.recording import Recording
from conformance.judging.results import Outcome
from conformance.judging.verdict import Outcomes
from conformance.kube.objects import POD, wrap
from conformance.report.exports import junit
from conformance.report.scrub import publishable
from conformance.report.terminal import Summary
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile
from conformance.stack.versions import Build
from conformance.steps import Step


def judge(results, deselected=(), errors=(), strict=False, allow_skips=False):
    complete = verdict.is_complete(results, deselected, errors)
    run = Outcomes(dict(enumerate(results)), broke_off=bool(errors))
    return verdict.verdict(results, complete), exit_status.of_run(run, strict=strict, allow_skips=allow_skips)


@pytest.mark.parametrize(
    ("outcome", "level", "options", "expected"),
    [
        ("passed", "MUST", {}, ("conformant", 0)),
        ("unsupported", "MUST", {}, ("conformant", 0)),
        ("failed", "MUST", {}, ("nonconformant", 1)),
        ("failed", "SHOULD", {}, ("conformant", 1)),
        ("failed", "MUST", {"errors": ["interrupted"]}, ("nonconformant", 1)),
        ("known-failure", "MUST", {}, ("nonconformant", 0)),
        ("known-failure", "MUST", {"strict": True}, ("nonconformant", 1)),
        ("skipped", "MUST", {}, ("incomplete", 3)),
        ("skipped", "MUST", {"allow_skips": True}, ("incomplete", 0)),
        ("skipped", "SHOULD", {}, ("conformant", 0)),
        ("error", "MUST", {"allow_skips": True}, ("incomplete", 3)),
        ("error", "SHOULD", {}, ("conformant", 3)),
        ("passed", "MUST", {"errors": ["interrupted"]}, ("incomplete", 3)),
        ("passed", "MUST", {"deselected": [result("passed")]}, ("incomplete", 0)),
    ],
)
def test_verdict_and_exit_status(outcome, level, options, expected):
    assert judge([result("passed"), result(outcome, level)], **options) == expected


RESULTS = st.builds(result, st.sampled_from(Outcome), st.sampled_from(["MUST", "SHOULD"]))


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(RESULTS))
def test_conformant_means_that_every_must_held(results):
    held = all(each.outcome in ("passed", "unsupported") for each in results if each.level == "MUST")
    judged = any(each.outcome in ("passed", "failed", "known-failure") for each in results)
    assert (judge(results)[0] == "conformant") == (held and judged)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(RESULTS), RESULTS, st.lists(st.just("broke"), max_size=1), st.booleans(), st.booleans())
def test_no_further_result_improves_a_run(results, further, errors, strict, allow_skips):
    results = [result("passed"), *results]
    before, after = (judge(each, (), errors, strict, allow_skips) for each in (results, [further, *results]))
    verdicts, statuses = ["conformant", "incomplete", "nonconformant"], [0, 3, 1]
    assert verdicts.index(after[0]) >= verdicts.index(before[0])
    assert statuses.index(after[1]) >= statuses.index(before[1])


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(RESULTS), st.lists(st.just("broke"), max_size=1), st.booleans(), st.booleans())
def test_only_a_subjects_failure_exits_1_and_no_error_exits_0(results, errors, strict, allow_skips):
    status, outcomes = judge(results, (), errors, strict, allow_skips)[1], {each.outcome for each in results}
    assert (status == 1) == bool(outcomes & {"failed", *(["known-failure"] if strict else [])})
    assert status != 0 or not (errors or "error" in outcomes)


HOSTILE = "</failure>[bold]\x1b[2J\x00 & more"


def test_subjects_text_stays_text_in_junit():
    tree = ElementTree.fromstring(junit(report(result("failed", message=HOSTILE)), strict=False).encode())
    assert tree.find(".//failure").get("message") == "</failure>[bold]\ufffd[2J\ufffd & more"


@pytest.mark.parametrize(("strict", "tag"), [(False, "skipped"), (True, "failure")])
def test_known_failure_in_junit(strict, tag):
    assert ElementTree.fromstring(junit(report(result("known-failure")), strict).encode()).find(f".//{tag}") is not None


def test_subjects_text_stays_text_on_the_terminal():
    screen = io.StringIO()
    Summary(report(result("failed", message=HOSTILE)), Console(file=screen)).print("report.json")
    assert "</failure>[bold]?[2J? & more" in screen.getvalue()


@pytest.mark.parametrize(
    ("text", "published"),
    [
        ("open /home/me/cache/kueue: denied", "open .../kueue: denied"),
        ("no space on /dev/shm/a", "no space on /dev/shm/a"),
        ("GET /apis/batch/v1/jobs", "GET /apis/batch/v1/jobs"),
        ("https://me:pw@example.com/a/b?token=abc", "https://example.com/a/b?token=<redacted>"),
        ("Bearer abcdefgh123, --api-token=xyz, hunter2", "Bearer <redacted>, --api-token=<redacted> <redacted>"),
        ("kueue.x-k8s.io/queue-name jobs/status", "kueue.x-k8s.io/queue-name jobs/status"),
    ],
)
def test_publishable(text, published):
    assert publishable({"k": [text]}, ["hunter2"]) == {"k": [published]}


@pytest.mark.parametrize(
    ("step", "state", "lines", "holds"),
    [
        ("it runs", "Pod", ["forbidden"], True),
        ("another step", "Pod", ["forbidden"], False),
        ("it runs", "Workload", ["forbidden"], False),
        ("it runs", "length(Workload)", ["forbidden"], False),
        ("it runs", "Pod", ["all is well"], False),
    ],
)
def test_signature_needs_all_its_parts(step, state, lines, holds):
    record = Record()
    record.open(POD)
    record.add("ADDED", wrap(POD.new("a")))
    pattern = Signature(step="it runs", state=state, log="forbidden").pattern(Scope.OWN_TESTS, "step")
    assert pattern.matches("step", Step.parse(step), Recording(record, log_lines=lines)) == holds


@pytest.mark.parametrize(
    ("step", "holds"), [("[pods.running] reworded", True), ("[pods.bound] it runs", False), ("it runs", False)]
)
def test_step_id_decides_whatever_the_wording(step, holds):
    recording = Recording(Record(), None, None, log_lines=["forbidden"])
    pattern = Signature(step_id="pods.running", log="forbidden").pattern(Scope.OWN_TESTS, "step")
    assert pattern.matches("step", Step.parse(step), recording) == holds


def test_signature_cannot_be_a_step_alone():
    with pytest.raises(ValueError, match="needs `state`, `seen` or `log`"):
        Signature(step="timed out")


@pytest.mark.parametrize(
    ("wanted", "version", "covered"),
    [
        (">=v0.8.1, <=0.8.2", "v0.8.2", True),
        (">=v0.8.1, <=0.8.2", "v0.8.3", False),
        ("0.8", "v0.8.2", True),
        ("v0.6.0", "v0.8.2", False),
        ("v0.6.0", None, True),
    ],
)
def test_entry_covers_its_versions_and_what_has_none(wanted, version, covered):
    plan = resolve(StackFile())
    entry = known_failure(versions={"kueue": wanted}, signature={"step": "a", "log": "b"})
    assert entry.applies_to(plan.adapters["mpijob"], "coscheduling", {"kueue": Build(release=version)}) == covered
