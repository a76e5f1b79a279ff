"""A stack, a component, an adapter, a suite and a replay of the first release give the results that they gave then."""

import json

from support import ROOT

RELEASED = ROOT / "tests/released"
STACK = f"--stack={RELEASED / 'ours.stack.yaml'}"


def test_run_has_the_outcomes_of_the_released_report(user):
    only = ("--only=old-adapter.*", "--only=suspend.resume", "--only=suspend.status")
    run = user.run(STACK, *only, f"--baseline={RELEASED / 'report.json'}")
    old = json.loads((RELEASED / "report.json").read_text())

    def outcomes(results):
        return {(each["id"], each["case"]): (each["outcome"], each.get("knownFailure")) for each in results}

    assert outcomes(run.results()) == outcomes(old["results"]), run.output
    assert (run.status, run.report["verdict"]) == (0, old["verdict"])


def test_replay_finds_the_same_defect(user):
    run = user.command("explore", STACK, f"--replay={RELEASED / 'resume.replay.yaml'}", "--out", user.next_out())
    (finding,) = json.loads((run.out / "explore.json").read_text())["findings"]
    assert (run.status, finding["invariant"], finding["knownFailure"]) == (0, "always.makes-progress", "D2")
