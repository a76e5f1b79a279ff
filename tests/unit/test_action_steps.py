"""The steps of action.yml, played as a runner would, on a machine that restricts user namespaces."""

import re
import shutil

import pytest
import yaml
from support import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
# The first major version of each that runs on Node 24.
ON_NODE_24 = {"cache": 5, "checkout": 5, "download-artifact": 7, "setup-python": 6, "upload-artifact": 6}
TOOLS = {
    "sudo": 'shift; echo "$*" >>"$RUNNER_TEMP/../sudo.log"; exec "$@"',
    "sysctl": 'for last; do :; done; case $last in *=*) echo "${last#*=}" >restricted;; *) cat restricted;; esac',
    "venv-python": 'mkdir -p "$3/bin" && ln -s /bin/true "$3/bin/pip"',
    "python": "echo verdict=conformant",
    "conformance": """
        [ "$1" = gate ] || exit 0
        echo "$@" >arguments
        cp restricted during-run
        for entry in programs/kueue/v0.17.8-a "programs/mpi-operator/folder-$COMMIT" "states/$COMMIT" \\
            "programs/jobset/v0.13.1-0.20260821215518-$COMMIT-a" "images/mpi-operator/$COMMIT"; do
          mkdir -p "$CONFORMANCE_CACHE_DIR/$entry" "$GOCACHE" conformance-report
        done
        touch conformance-report/summary.md conformance-report/annotations.txt notes
        cp notes conformance-report/report.json
        exit "$STATUS"
        """,
}


class Runner:
    """Knows the expressions that the action uses, and GitHub's cache, whose entries never change once saved."""

    def __init__(self, user):
        self.user, self.caches, self.output = user, {}, ""
        self.temp = user.folder / "temp"
        user.write("restricted", "1\n")
        for name, script in TOOLS.items():
            user.write(f"bin/{name}", f"#!/bin/sh\n{script}\n", executable=True)

    def play(self, commit="a1", status=0, **inputs):
        shutil.rmtree(self.temp, ignore_errors=True)
        self.temp.mkdir()
        self.context = {f"inputs.{name}": each["default"] for name, each in ACTION["inputs"].items()}
        self.context |= {f"inputs.{name}": value for name, value in ({"baseline-ref": ""} | inputs).items()}
        self.context |= {"github.sha": commit, "runner.temp": str(self.temp)}
        self.context["steps.python.outputs.python-path"] = "venv-python"
        failed = False
        for step in ACTION["runs"]["steps"]:
            condition = step.get("if", "")
            if (failed and "()" not in condition) or not self._holds(condition):
                continue
            if "run" in step:
                failed |= self._run(step, COMMIT=commit, STATUS=str(status)) != 0
            elif "actions/cache/" in step["uses"]:
                self._cache(step)
        return failed

    def _fill(self, text):
        return re.sub(r"\$\{\{ (\S+) }}", lambda match: self.context.get(match[1], ""), text)

    def _holds(self, condition):
        for left, operator, right in re.findall(r"(\S+) ([!=]=) (\S+)", condition):
            value = right.strip("'") if right.startswith("'") else self.context.get(right, "")
            if (self.context.get(left, "") == value) != (operator == "=="):
                return False
        return True

    def _run(self, step, **env):
        outputs = self.user.write("outputs", "")
        env |= {name: self._fill(value) for name, value in step.get("env", {}).items()}
        env |= {"RUNNER_TEMP": str(self.temp), "RUNNER_OS": "Linux", "RUNNER_ARCH": "X64"}
        env |= {"GITHUB_ACTION_PATH": str(ROOT), "GITHUB_OUTPUT": str(outputs), "GITHUB_STEP_SUMMARY": "summary"}
        path = f"{self.user.folder / 'bin'}:{self.user.env['PATH']}"
        done = self.user.spawn("bash", "-eo", "pipefail", "-c", step["run"], PATH=path, **env).finish()
        self.output += done.output
        self._set_outputs(step, dict(line.split("=", 1) for line in outputs.read_text().splitlines()))
        return done.status

    def _cache(self, step):
        path, key = self._fill(step["with"]["path"]), self._fill(step["with"]["key"])
        if "/save@" in step["uses"]:
            assert key not in self.caches
            self.caches[key] = shutil.copytree(path, self.user.folder / "caches" / key)
            return
        matches = [each for each in self.caches if each.startswith(self._fill(step["with"]["restore-keys"]))]
        found = key if key in self.caches else matches[-1] if matches else ""
        if found:
            shutil.copytree(self.caches[found], path)
        hit = str(found == key).lower()
        self._set_outputs(step, {"cache-primary-key": key, "cache-matched-key": found, "cache-hit": hit})

    def _set_outputs(self, step, outputs):
        self.context |= {f"steps.{step.get('id')}.outputs.{name}": value for name, value in outputs.items()}


def restriction(user):
    return [(user.folder / name).read_text().strip() for name in ("during-run", "restricted")]


def test_machine_is_left_alone_unless_asked(user):
    assert not Runner(user).play()
    assert (restriction(user), (user.folder / "sudo.log").exists()) == (["1", "1"], False)


def test_inputs_for_the_search_and_the_programs_reach_the_gate(user):
    assert not Runner(user).play(**{"search-seconds": "60", "programs": "images", "accept": "our differences.yaml"})
    assert "--budget=60 --programs=images --accept=our differences.yaml" in (user.folder / "arguments").read_text()


@pytest.mark.parametrize("for_namespaces", [True, False])
def test_incomplete_run_fails_the_gate_and_names_the_input_if_that_would_help(user, for_namespaces):
    runner = Runner(user)
    note = "this host cannot run 18 tests: run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
    user.write("notes", note if for_namespaces else "etcd has died")
    assert runner.play(status=3)
    assert ("allow-user-namespaces: true" in runner.output) == for_namespaces


@pytest.mark.parametrize("status", [0, 1, 2])
def test_restriction_that_is_lifted_on_request_is_named_and_restored(user, status):
    runner = Runner(user)
    assert runner.play(status=status, **{"allow-user-namespaces": "true"}) == bool(status)
    assert restriction(user) == ["0", "1"]
    assert "Setting kernel.apparmor_restrict_unprivileged_userns to 0" in runner.output


def test_further_commits_add_nothing_to_the_caches(user):
    runner = Runner(user)
    runner.play("a1", component="mpi-operator")
    first = dict(runner.caches)
    assert not runner.play("b2", component="mpi-operator")
    assert runner.caches == first
    assert [path.name for folder in first.values() for path in folder.glob("*/*/*")] == ["v0.17.8-a"]


def test_new_dependencies_renew_only_gos_cache(user):
    runner = Runner(user)
    runner.play("a1", component="mpi-operator")
    user.write("go.sum", "changed")
    runner.play("b2", component="mpi-operator")
    assert [key.split("-")[1] for key in runner.caches] == ["programs", "go", "go"]


def test_no_action_needs_node_20():
    files = [ROOT / "action.yml", *ROOT.glob("examples/*.yml"), *ROOT.glob(".github/workflows/*.yml")]
    text = "".join(path.read_text() for path in [*files, ROOT / "docs/ci.md"])
    used = re.findall(r"uses: actions/([\w-]+)\S*@v(\d+)", text)
    assert used
    assert [(name, major) for name, major in used if int(major) < ON_NODE_24[name]] == []
