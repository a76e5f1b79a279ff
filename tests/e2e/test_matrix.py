"""A matrix of two real cells and one that cannot be built."""

import json
import signal

import pytest
from playwright.sync_api import expect
from support import CONFORMANCE

MATRIX = """
    axes:
      kueue: [v0.17.0, v0.99.9, v0.17.8]
    base: {jobs: [job], gangSchedulers: [none]}
    only: [adapter.inject/*/tolerations]
"""


def read(folder):
    return json.loads((folder / "matrix.json").read_text())


def essence(report):
    cells = [(cell["name"], cell["status"], cell.get("outcomes"), cell.get("components")) for cell in report["cells"]]
    return cells, [report[key] for key in ("verdict", "complete", "exitStatus", "requirements", "knownFailures")]


@pytest.fixture(scope="module")
def unsharded(module_user):
    """Interrupted after its first cell, and then resumed."""
    user = module_user
    argv = ("taskset", "-c", "0,1", *CONFORMANCE, "matrix", user.write("m.yaml", MATRIX), "--out=whole")
    started = user.spawn(*argv)
    started.wait_for(user.folder / "whole/progress.json")
    started.process.send_signal(signal.SIGTERM)
    assert (started.finish().status, read(user.folder / "whole")["cells"][2]["status"]) == (3, "missing")
    assert user.leftovers() == []
    return user.spawn(*argv).finish()


def test_resumes_without_repeating_and_survives_a_broken_cell(unsharded, module_user):
    assert "kueue=v0.17.0: nonconformant, exit 0, from the interrupted run" in unsharded.output
    cells = read(module_user.folder / "whole")["cells"]
    assert [(cell["status"], cell.get("outcomes")) for cell in cells] == [
        ("ran", {"adapter.inject/tolerations": "known-failure"}),
        ("broken", None),
        ("ran", {"adapter.inject/tolerations": "passed"}),
    ]
    assert unsharded.status == 3


@pytest.mark.nightly
def test_merged_shards_equal_the_unsharded_run(unsharded, module_user):
    user = module_user
    assert [user.command("matrix", "m.yaml", f"--shard={i}/2", f"--out=s{i}").status for i in (1, 2)] == [0, 3]
    user.command("report", "merge", "s1", "s2", "--out=merged")
    assert essence(read(user.folder / "merged")) == essence(read(user.folder / "whole"))
    assert user.command("report", "merge", "s1", "--out=partial").status == 3


def test_page_opens_on_its_answer_and_the_best_combination(unsharded, module_user, show, check_on_every_screen):
    page = module_user.folder / "whole/matrix.html"
    reason = "1 of 3 combinations did not run"
    check_on_every_screen(page, "unproven", reason, "kueue=v0.17.0 adapter.inject/tolerations")
    tab = show(page)
    expect(tab.locator("section").first.locator("tbody th")).to_have_text(
        ["kueue v0.17.8", "kueue v0.17.0", "kueue v0.99.9"]
    )
    expect(tab.locator("#unproven")).to_contain_text("unknown version v0.99.9")
    expect(tab.locator("#unproven .command pre")).to_have_text("conformance matrix m.yaml --cell kueue=v0.99.9")
    tab.locator(".ranking").get_by_role("link", name="Report").first.click()
    expect(tab.locator("h1")).to_have_text("Batch conformance: passed")
    expect(tab.locator("#run .command pre")).to_have_text("conformance matrix m.yaml --cell kueue=v0.17.8")
