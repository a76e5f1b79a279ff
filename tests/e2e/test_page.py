"""The page's addresses, filters and keys, in a real browser."""

from collections import defaultdict

import pytest
from playwright.sync_api import expect
from reports import cell, matrix, report, result
from support import ROOT

from conformance.check.output import as_page as check_page
from conformance.check.report import CheckReport
from conformance.explore.output import Exploration
from conformance.explore.output import as_page as explore_page
from conformance.judging.results import Moment
from conformance.matrix.runner import compare_with
from conformance.report.headline import rankings
from conformance.report.html import page
from conformance.report.model import KnownFailureInfo, RequirementInfo, short_name
from conformance.report.reading import read_report


def small_matrix():
    details = [
        result("failed", id="gang.x", message="it broke"),
        result("known-failure", id="quota.z", known_failure="D2"),
    ]
    outcomes = dict.fromkeys(["gang.x", "quota.y", "quota.z"], "passed")
    good = cell("new", outcomes=outcomes)
    bad = cell("old", outcomes=outcomes | {each.id: each.outcome for each in details}, details=details)
    levels = {"gang.x": "MUST", "quota.y": "SHOULD", "quota.z": "MUST"}
    promises = [RequirementInfo(id=id, text="t", level=level) for id, level in levels.items()]
    shown = matrix(bad, good, requirements=promises, known_failures=[KnownFailureInfo(id="D2", title="t")])
    compare_with(matrix(cell("old", outcomes=outcomes), good), shown)
    return page(shown)


@pytest.mark.parametrize(
    ("filter", "value", "rows", "columns"),
    [
        ("area", "quota", ["quota.y", "quota.z"], ["new", "old"]),
        ("level", "SHOULD", ["quota.y"], ["new", "old"]),
        ("defect", "D2", ["quota.z"], ["new", "old"]),
        ("outcome", "failed", ["gang.x"], ["old"]),
        ("version", "kueue old", ["gang.x", "quota.y", "quota.z"], ["old"]),
    ],
)
def test_filter_has_an_address(show, filter, value, rows, columns):
    tab = show(small_matrix())
    tab.get_by_label(filter, exact=True).select_option(value)
    tab = show(small_matrix(), f"#{tab.url.partition('#')[2]}")
    expect(tab.get_by_label(filter, exact=True)).to_have_value(value)
    expect(tab.locator(".grid tbody th")).to_have_text(rows)
    expect(tab.locator(".grid thead th")).to_have_text(columns)
    expect(tab.locator(".grid")).to_be_in_viewport()


def test_back_closes_a_test_and_keeps_the_filter(show):
    tab = show(small_matrix())
    tab.get_by_label("Test name").fill("gang")
    tab.locator(".grid td.failed a").click()
    expect(tab.locator("dialog")).to_contain_text("it broke")
    tab.reload()
    expect(tab.locator("dialog")).to_be_visible()
    tab.go_back()
    expect(tab.locator("dialog")).to_be_hidden()
    expect(tab.locator(".grid tbody th")).to_have_text(["gang.x"])


def test_address_of_a_test_that_is_not_there_says_so(show):
    expect(show(small_matrix(), "#test=absent").locator("dialog")).to_contain_text("has no test absent")


def test_matrix_opens_on_its_ranking_and_then_on_what_changed(show):
    sections = show(small_matrix()).locator("section")
    expect(sections.nth(0).locator("tbody th")).to_have_text(["kueue new", "kueue old"])
    expect(sections.nth(1)).to_contain_text("old gang.x: passed → failed")


def test_matrix_that_failed_opens_on_the_failures_command(show):
    failure = result("failed", repeat="conformance matrix m.yaml --only a.b")
    cells = [cell(f"v{n}", outcomes={"a.b": "failed"}, details=[failure], exit_status=1) for n in range(20)]
    expect(show(page(matrix(*cells, exit_status=1))).get_by_text(failure.repeat)).to_be_in_viewport()


def test_keys_reach_a_test_and_come_back_to_it(show):
    tab = show(small_matrix())
    tab.get_by_label("combination", exact=True).focus()
    for key in ("Tab", "ArrowRight", "ArrowDown", "ArrowUp", "Enter"):
        tab.keyboard.press(key)
    expect(tab.locator("dialog h2")).to_contain_text("old gang.x")
    tab.keyboard.press("Escape")
    expect(tab.get_by_label("old gang.x: failed")).to_be_focused()
    tab.wait_for_function("() => !location.hash")


@pytest.mark.parametrize("width", [1280, 375])
def test_ten_times_the_nightly_has_few_tab_stops_and_fits(show, width):
    nightly = read_report(ROOT / "reports/nightly")
    nightly.cells = [each.model_copy(update={"name": f"{each.name},{n}"}) for each in nightly.cells for n in range(10)]
    tab = show(page(nightly))
    tab.set_viewport_size({"width": width, "height": 800})
    tab.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
    assert tab.locator(":is(a, button, input, select, summary):visible:not([tabindex='-1'])").count() < 100
    tab.get_by_role("button", name="Next columns").press("Enter")
    expect(tab.get_by_role("button", name="Previous columns")).to_be_enabled()
    expect(tab.get_by_role("button", name="Next columns")).to_be_focused()
    tab.get_by_role("button", name=f"Show all {len(nightly.cells)} combinations").click()
    expect(tab.locator(".ranking tbody th")).to_have_count(len(nightly.cells))


def test_every_defect_of_the_nightly_shows_once_the_rest_are_unfolded(show):
    nightly = read_report(ROOT / "reports/nightly")
    defects = show(page(nightly)).locator("section", has_text="Remedy:")
    defects.locator("summary").click()
    met = {each.known_failure for cell in nightly.cells for each in cell.details} - {None}
    expect(defects.locator(".card:visible")).to_have_count(len(met))


def test_simulated_nodes_are_shown(show):
    tab = show(page(report(result("passed", simulated_nodes=4))), "#test=a.b/job/none")
    expect(tab.locator("dialog")).to_contain_text("4 simulated nodes")


def test_stale_is_explained_apart_from_what_failed(show):
    tab = show(page(report(result("passed"), known_failures=[KnownFailureInfo(id="D2", title="t", stale=True)])))
    expect(tab.locator("#absent")).to_contain_text("this build may have the fix")
    expect(tab.locator("#defects")).to_have_count(0)


def test_text_stays_text(show):
    hostile = "</script></noscript><img src=http://127.0.0.1:9/ onerror=alert(1)><!--"
    moment = Moment(seconds=0, lane="Pods", object=hostile, changes=[hostile])
    entry = KnownFailureInfo(id="X", title=hostile, link="javascript:alert(1)")
    failure = result("known-failure", message=hostile, moments=[moment], known_failure="X")
    tab = show(page(report(failure, known_failures=[entry], errors=[hostile])), "#test=a.b/job/none")
    expect(tab.locator("dialog .lanes")).to_contain_text(hostile)
    expect(tab.locator("img, a:not([href^='#'])")).to_have_count(0)


def test_laws_without_evidence_and_a_refusing_policy_are_shown(show):
    passed = result("passed", vacuous_laws=["always.a"], unchecked_laws={"always.b": "no one etcd"})
    shown = page(report(passed, result("failed", id="a.c", failure="timeout", refused_by="the policy p")))
    expect(show(shown).locator("main")).to_contain_text("Not shown to hold: always.b (no one etcd)")
    expect(show(shown).locator("main")).to_contain_text("No subject is at fault: the policy p refused")
    expect(show(shown, "#test=a.b/job/none").locator("dialog")).to_contain_text("nothing to look at: always.a")


def two_kinds():
    """In the first combination of mpijob, which is the default, `quota.z` meets D2, and in the second D21."""
    outcomes = dict.fromkeys(["gang.x", "quota.z", "quota.z/soft"], "passed")
    d2, d21 = (result("known-failure", id="quota.z", known_failure=id) for id in ("D2", "D21"))
    gang = result("known-failure", id="gang.x", known_failure="D21")
    soft = result("known-failure", "SHOULD", id="quota.z", known_failure="D21").model_copy(update={"case": "soft"})
    cells = []
    for name, details in (("a", [d2, soft]), ("b", [d21, gang]), ("c", [])):
        own = outcomes | {short_name(each): each.outcome for each in details}
        fields = {"outcomes": own, "details": details, "levels": {"quota.z/soft": "SHOULD"}}
        fields |= {"repeat": f"conformance matrix m.yaml --cell {name}", "page": f"cells/{name}/report.html"}
        cells.append(cell(name, defaults={"job": "mpijob", "gangScheduler": "none"}, **fields))
    cells[2].axes, cells[2].defaults = {"job": "tfjob", "kueue": "c"}, {"gangScheduler": "none"}
    promises = [RequirementInfo(id=id, text="t", level="MUST") for id in ("gang.x", "quota.z")]
    entries = [KnownFailureInfo(id="D2", title="Never resumes", stale=True), KnownFailureInfo(id="D21", title="Keeps")]
    return page(matrix(*cells, requirements=promises, known_failures=entries, exit_status=0, verdict="nonconformant"))


def ranked(tab):
    rows = tab.locator(".ranking tbody tr:not(.kind)").all()
    return [[text.strip() for text in row.locator("td, th").all_inner_texts()] for row in rows]


def test_filter_by_job_kind_finds_the_combinations_that_have_it_by_default(show):
    tab = show(two_kinds())
    tab.get_by_label("version to rank by").select_option("job mpijob")
    expect(tab.locator(".grid thead th")).to_have_text(["a", "b"])
    expect(tab.locator(".ranking tbody th")).to_have_text(["kueue a", "kueue b"])


def test_ranking_keeps_job_kinds_apart_and_counts_only_the_tests_that_the_filters_leave(show):
    tab = show(two_kinds())
    expect(tab.locator(".ranking .kind")).to_have_text(["Job kind mpijob", "Job kind tfjob"])
    assert [(row[0], row[2]) for row in ranked(tab)] == [("1", "1"), ("2", "2"), ("1", "0")]
    tab.get_by_label("area", exact=True).select_option("quota")
    assert [row[:4] for row in ranked(tab)[:2]] == [["1", "kueue b", "1", "0"], ["2", "kueue a", "1", "1"]]
    tab.get_by_role("button", name="Clear the filters").click()
    assert ranked(tab)[0][1] == "kueue a"


def test_pages_ranking_is_that_of_the_terminal(show):
    nightly = read_report(ROOT / "reports/nightly")
    tab = show(page(nightly))
    tab.get_by_role("button", name="Show all").click()
    expected = [each.row for own in rankings(nightly).values() for each in own if each.status == "ran"]
    assert [[row[0], *row[2:6]] for row in ranked(tab) if row[5:]] == [[row[0], *row[2:]] for row in expected]


def test_defect_filter_marks_no_other_defect(show):
    tab = show(two_kinds(), "#defect=D2")
    expect(tab.locator(".grid tbody td")).to_have_text(["K", "○", "✓"])
    expect(tab.locator(".grid td.known-failure")).to_have_count(1)


def test_defect_that_one_combination_met_is_not_listed_as_stale(show):
    tab = show(two_kinds())
    expect(tab.locator("#defects .card").first).to_contain_text("did not show for every combination")
    expect(tab.locator("#absent")).to_have_count(0)


def test_case_has_one_level_whether_it_passed_or_not(show):
    expect(show(two_kinds(), "#level=MUST").locator(".grid tbody th")).to_have_text(["gang.x", "quota.z"])
    expect(show(two_kinds(), "#test=b+quota.z/soft").locator("dialog")).to_contain_text("SHOULD: t")


def test_headings_are_in_the_order_of_their_legend(show):
    tab = show(two_kinds())
    expect(tab.locator("#tests")).to_contain_text("Columns: kueue · job,")
    expect(tab.locator(".grid thead th").last).to_have_text("c · tfjob")


@pytest.mark.parametrize(
    ("words", "rows"),
    [
        ("quota.z/mpijob/none/soft", ["quota.z/soft"]),
        ("b gang.x", ["gang.x"]),
        ("d2", ["quota.z"]),
        ("D21", ["gang.x", "quota.z", "quota.z/soft"]),
        ("D2: never resumes", ["quota.z"]),
    ],
)
def test_search_finds_a_full_name_a_defect_and_its_title(show, words, rows):
    tab = show(two_kinds())
    tab.get_by_label("Test name").fill(words)
    expect(tab.locator(".grid tbody th")).to_have_text(rows)


def test_search_of_a_run_finds_the_name_that_the_terminal_prints(show):
    tab = show(page(report(result("passed"), result("passed", id="a.c"))), "#search=a.b/job/none")
    expect(tab.locator(".grid tbody th")).to_have_text(["a.b"])


def test_cell_has_its_command_and_leads_to_its_own_report(show, tmp_path):
    (tmp_path / "cells/b").mkdir(parents=True)
    own = result("passed", id="quota.z").model_copy(update={"job": "mpijob", "case": "soft"})
    (tmp_path / "cells/b/report.html").write_text(page(report(own)))
    tab = show(two_kinds(), "#test=b+quota.z/soft")
    expect(tab.locator("dialog .command pre")).to_have_text("conformance matrix m.yaml --cell b")
    tab.get_by_role("link", name="own report").click()
    expect(tab.locator("dialog h2")).to_have_text("quota.z/mpijob/none/soft passed")


def test_link_to_a_section_keeps_the_filters(show):
    tab = show(two_kinds(), "#area=gang")
    tab.locator("nav").get_by_role("link", name="Every test").click()
    expect(tab.locator("#tests")).to_be_focused()
    expect(tab.locator(".grid tbody th")).to_have_text(["gang.x"])


def test_enter_on_a_ranking_row_takes_the_focus_to_its_tests(show):
    tab = show(two_kinds())
    tab.locator(".ranking th a").nth(1).focus()
    tab.keyboard.press("ArrowDown")  # over the heading of the next job kind
    tab.keyboard.press("Enter")
    expect(tab.locator(".grid thead th")).to_have_text(["c · tfjob"])
    tab.keyboard.press("Tab")
    expect(tab.get_by_label("Test name")).to_be_focused()


@pytest.mark.parametrize("width", [1280, 375])
def test_long_failure_opens_on_its_reason_and_command_and_keeps_close_in_view(show, width):
    moments = [Moment(seconds=n, lane="Pods", changes=["changed"]) for n in range(120)]
    evidence = {"message": "saw\n" * 80, "moments": moments, "repeat": "conformance run --arg 'a=<redacted>'"}
    failure = result("failed", failure="timeout", component="kueue", because="it is still suspended", **evidence)
    tab = show(page(report(failure, exit_status=1)))
    tab.set_viewport_size({"width": width, "height": 700})
    expect(tab.locator("#new .command")).to_be_in_viewport(ratio=1)
    tab.locator("#new a.test").click()
    dialog = tab.locator("dialog")
    for text in ("Reason: it is still suspended.", "Copy", "Put back what is shown as <redacted>"):
        expect(dialog.get_by_text(text)).to_be_in_viewport(ratio=1)
    dialog.locator(".lanes tr").last.scroll_into_view_if_needed()
    expect(dialog.get_by_role("button", name="Close")).to_be_in_viewport(ratio=1)


def test_passed_is_explained_beside_nonconformant(show):
    expect(show(two_kinds()).locator("header").get_by_text("counts known defects too")).to_be_in_viewport()


def stored(model, name):
    return model.model_validate_json((ROOT / "tests/released/781a63d" / name).read_text())


@pytest.mark.parametrize("width", [1280, 375])
def test_check_opens_on_the_remedys_result_and_has_real_links_and_code(show, width):
    checked = stored(CheckReport, "check.json")
    checked.defects[0].link = "https://example.com/1"
    tab = show(check_page(checked))
    tab.set_viewport_size({"width": width, "height": 700})
    expect(tab.locator("header").get_by_text("The remedy works")).to_be_in_viewport(ratio=1)
    expect(tab.get_by_role("link", name="example.com")).to_have_attribute("href", "https://example.com/1")
    assert "`" not in tab.locator("main").inner_text() + tab.title()
    tab.get_by_role("link", name="The stages with it").click()
    expect(tab.get_by_role("heading", name="Again, with the remedies")).to_be_in_viewport()


def test_command_of_check_and_of_explore_can_be_copied(show, copy_from):
    checked, explored = stored(CheckReport, "check.json"), stored(Exploration, "explore.json")
    assert copy_from(show(check_page(checked)).locator("header")) == checked.command
    assert copy_from(show(explore_page(explored, defaultdict(list))).locator("header")) == explored.command
