"""What a run is told: the user's options, and what the process in charge passes on to those that run tests."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from conformance.errors import UsageError
from conformance.inputs.options import Options, Share, at_least, option, repeated, switch
from conformance.judging.known_failures import KnownFailure
from conformance.requirements import PROFILES
from conformance.stack.coverage import CoverageOptions
from conformance.stack.options import StackOptions
from conformance.stack.plan import Plan
from conformance.stack.timeouts import Timeouts
from conformance.stack.versions import Build


@dataclass(frozen=True)
class SelectionOptions(Options):
    only: list[str] = repeated("GLOB", "run the requirements, or the ID/JOB/SCHEDULER/CASE tests, that match")
    profile: list[str] = repeated("NAME", f"run the requirements of this profile: {', '.join(PROFILES)}")


@dataclass(frozen=True)
class VerdictOptions(Options):
    strict: bool = switch("count known failures as failures")
    allow_skips: bool = switch("exit 0 even if a selected MUST was skipped")
    out: str | None = option("DIR", "where the report goes (default: reports/latest)")


@dataclass(frozen=True)
class RunOptions(CoverageOptions, VerdictOptions, SelectionOptions, StackOptions):
    failed: str | None = option("REPORT", "run only what failed or broke in this report")
    shard: Share | None = option("I/N", "run the I-th of N shares of the tests; `report merge` joins them", Share.parse)
    shard_times: str | None = option("REPORT", "balance the shards by this run's times (default: the shipped ones)")
    side_by_side: int | None = option(
        "N", "run variants on up to N stacks at a time (default: by the cores and the memory)", at_least(1)
    )
    pause_on_failure: bool = switch("keep a failed test's objects, print the kubeconfig, and wait for Enter")
    test_timeout: int | None = option(
        "SECONDS", f"end a test that takes longer, as an error (default: {Timeouts.test:g})", at_least(1)
    )
    allow_host_skips: bool = switch("the same, only for what this host forbids; not under --strict or a baseline")
    baseline: str | None = option("REPORT", "fail only on what got worse since this report")
    repeat: int = option(
        "N", "run each test N times in random order, and report those whose outcome changes", at_least(1), default=1
    )
    seed: int = option("N", "the seed of that order (default: 0)", at_least(0), default=0)
    keep_histories: bool = switch("write the history of tests that pass too")


def _workers(text: str) -> int | None:
    if text != "auto" and not (text.isdecimal() and len(text) < 4):
        raise ValueError("a number of workers below 1000, or auto")
    return None if text == "auto" else int(text)


@dataclass(frozen=True)
class RunCommandOptions(RunOptions):
    """With the options that plain pytest does not have."""

    workers: int | None = option("WORKERS", "tests at a time (default: auto)", _workers, flag="-n")
    dry_run: bool = switch("existing: show what would be created, and stop")
    baseline_ref: str | None = option("GITREF", "fail only on what got worse since the checkout's base commit")

    def __post_init__(self) -> None:
        if self.baseline and self.baseline_ref:
            raise UsageError("--baseline-ref needs a checkout, as in --use kueue=PATH, and no --baseline")

    @property
    def pytest_args(self) -> Sequence[str]:
        return self.command[self.command.index("--") + 1 :] if "--" in self.command else []


@dataclass
class RunConfig:
    """Known before collection."""

    options: RunOptions
    plan: Plan
    selected: frozenset[str]
    """The names of the tests to run."""
    known_failures: list[KnownFailure]
    run: str
    directory: Path
    """The run's private folder."""


@dataclass
class RunTarget:
    """Known only once the stack is on its way, which under plain pytest is after the workers have started."""

    stack: Path
    disposable: bool
    builds: dict[str, Build]
    out: Path
    stacks: int = 1
    kubectl: Path = Path("kubectl")

    def save(self, directory: Path) -> None:
        (directory / "target").write_bytes(pickle.dumps(self))

    @staticmethod
    def load(directory: Path) -> "RunTarget":
        target: RunTarget = pickle.loads((directory / "target").read_bytes())
        return target
