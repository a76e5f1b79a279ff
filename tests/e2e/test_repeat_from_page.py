"""From a red page to the same failure again, by copying and pasting."""

import json
import os
import re
import sys
from pathlib import Path

from playwright.sync_api import expect
from support import CONFORMANCE

from conformance.locations import cache_dir

TEST = "own.no-marker/job/none"
SUITE = """
    from conformance import requirement
    from conformance.kube.objects import PRIORITY_CLASS

    @requirement("own.no-marker", "No job's Pods run beside a marker.")
    def test_no_marker(scenario):
        job = scenario.submit()
        pods = job.wait_running()
        assert pods, f"{job.stored} must have Pods, not {pods}"
        marker = scenario.workspace.client.get(PRIORITY_CLASS, "marker")
        assert not marker, "there must be no marker"
"""
MARKER = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: marker}, value: 1}"


def test_command_of_a_red_page_repeats_the_failure_that_a_file_elsewhere_causes(user, show, copy_from):
    home, project = user.folder / "alice", user.folder / "project"
    user.write("alice/suite/test_own.py", SUITE)
    marker = user.write("team's files/marker.yaml", MARKER)
    project.mkdir()
    env = {"HOME": str(home), "CONFORMANCE_CACHE_DIR": str(cache_dir())}
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = ["--job=job", "--gang-scheduler=none", f"--suite={home}/suite", f"--apply={marker}", "--only=own.*"]
    red = user.spawn(*CONFORMANCE, "run", *options, "--out=red", cwd=project, **env).finish()
    assert red.status == 1, red.output
    for name in ("report.html", "report.json", "report.md", "junit.xml"):
        assert str(user.folder) not in (project / "red" / name).read_text()

    tab = show(project / "red/report.html")
    expect(tab.locator("#new .command")).to_be_in_viewport(ratio=1)
    again = user.spawn("sh", "-c", copy_from(tab.locator("#new")), cwd=project, **env).finish()

    assert again.status == 1, again.output
    (result,) = json.loads((project / "reports/latest/report.json").read_text())["results"]
    assert "there must be no marker" in result["message"]
    tab.get_by_role("link", name=TEST, exact=True).click()
    expect(tab.locator("dialog .steps .passed").last).to_have_text(re.compile(r"Job \S+ must have Pods$"))
