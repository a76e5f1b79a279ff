"""The baseline that the action's script asks for."""

import pytest
from support import ROOT, git


@pytest.fixture
def pull_request(user):
    """A shallow clone of the merge commit that GitHub makes, after main has moved on from the event's base."""
    upstream, commits = user.folder / "upstream", {}
    git(user.folder, "init", "-b", "main", upstream)
    for name, branch in (("base", "main"), ("head", "topic"), ("tip", "main")):
        git(upstream, "checkout", "-B", branch, *([commits["base"]] if commits else []))
        git(upstream, "commit", "--allow-empty", "-m", name)
        commits[name] = git(upstream, "rev-parse", "HEAD")
    git(upstream, "merge", "--no-ff", "-m", "merge", "topic")
    git(user.folder, "clone", "--depth=1", upstream.as_uri(), "merged")
    git(user.folder, "clone", "--depth=1", "--branch=topic", upstream.as_uri(), "unmerged")
    return commits


@pytest.mark.parametrize(
    ("checkout", "given", "baseline"),
    [("merged", "base", "tip"), ("unmerged", "base", "base"), ("merged", "v1.0.0", "v1.0.0")],
)
def test_baseline_is_what_the_pull_request_was_merged_into(user, pull_request, checkout, given, baseline):
    user.write("bin/conformance", '#!/bin/sh\nprintf "%s\\n" "$@"\n', executable=True)
    inputs = {"COMPONENT": "kueue", "CHECKOUT": checkout, "ARGS": "", "OUT": "out"}
    event = {"PULL_BASE": pull_request["base"], "PULL_HEAD": pull_request["head"]}
    event["BASELINE_REF"] = pull_request.get(given, given)
    path = f"{user.folder / 'bin'}:{user.env['PATH']}"
    gate = user.spawn(ROOT / "tools/gate.sh", PATH=path, **inputs, **event).finish()
    assert f"--baseline-ref={pull_request.get(baseline, baseline)}" in gate.output.split()
