"""The `conformance` command.

`build_parser` declares each command: a function, and the dataclass of its options. `parse` fills that dataclass once,
so no layer below sees argparse. `main` turns every error into one line and an exit status.
"""

import argparse
import io
import os
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from typing import Any, NoReturn, TextIO, TypeVar, cast

from conformance.check.options import CheckOptions
from conformance.cli import adapter, catalogue, gate, judge, machine, report, run
from conformance.errors import HarnessError, UsageError, suggest
from conformance.explore.options import ExploreOptions
from conformance.inputs.options import Options
from conformance.judging import exit_status
from conformance.plugin.options import RunCommandOptions
from conformance.report.scrub import DefusedStream, printable
from conformance.stack.options import ClusterOptions, StackOptions
from conformance.version import name_and_version

OptionsT = TypeVar("OptionsT", bound=Options)
_GROUPED_ABOVE = 10
_GROUPS = {
    "what to test": "--job --gang-scheduler --only --profile --failed --suite",
    "which builds": "--use --binary --upgrade-from --stack --against",
    "changing the stack": "--apply --config --arg --manifests --proxy",
    "what fails the run": (
        "--strict --allow-skips --allow-host-skips --baseline --baseline-ref --accept --known-failures"
    ),
    "working on a failure": "--pause-on-failure --keep-histories --repeat --seed --replay",
    "time": "-n --timeout-scale --test-timeout --budget --shard --shard-times --side-by-side",
    "races": "--races --life --fault --role",
    "where it runs": "--provider --programs --images --image --cluster-config --into",
    "on an existing cluster": (
        "--kubeconfig --context --flavor --toleration --pull-secret --namespace-label --may-block-admission --dry-run"
    ),
}
GROUP_OF = {flag: title for title, flags in _GROUPS.items() for flag in flags.split()}

EXAMPLES = {
    "run": {
        "": "Kueue, mpi-operator and coscheduling",
        "--use mpi-operator=v0.6.0 --only adapter.inject": "one requirement, on another release",
        "--use kueue=../kueue --baseline-ref origin/main": "a CI gate for a checkout",
        "--failed reports/latest --pause-on-failure": "look at the objects of what failed",
        "--shard 1/4 --out shard-1": "a quarter of the tests",
        "-- --alluredir=allure-results": "what follows -- goes to pytest",
    },
    "check": {
        "--apply queues/": "whether every queue is sound, and the most that it can get",
        "job.yaml --apply queues.yaml": "your job, on your queues",
        "big.yaml urgent.yaml --apply snapshot.yaml": "who would run on your cluster, and why the others wait",
        "--apply queues/ --baseline main/check.json": "who is worse off after an edit",
        "job.yaml --apply queues.yaml --upgrade-from kueue=v0.17.0": "and through an upgrade",
    },
    "explore": {
        "--budget 300": "search for five minutes",
        "--queues --use kueue=../kueue": "check a checkout's decisions against the model",
        "--queues --against kueue=v0.19.2": "what another release decides otherwise",
        "--races --fault crash --life evict": "crash the controllers at each write of an eviction",
        "--replay finding.yaml --repeat 10": "see that a finding repeats",
    },
    "gate": {"--use mpi-operator=. --baseline-ref origin/main --budget 60": "what a pull request broke and changed"},
    "up": {"--job jobset": "then `conformance run --job jobset` starts at once"},
    "clean": {"--kubeconfig staging.kubeconfig": "in that cluster"},
    "list": {"--profile gang": "the requirements about gangs", "--json": "for scripts"},
    "explain": {"suspend.resume": "a requirement, with its test", "D2": "a known defect, with its remedy"},
    "prepare": {"--job jobset --use kueue=v0.17.0": "before going offline"},
    "doctor": {"--provider kind": "what kind needs"},
    "adapter init": {"my-job.yaml --probe": "draft it, and settle the guesses on a stack"},
    "adapter check": {"my-job.adapter.yaml": "no cluster is needed"},
    "matrix": {"matrix.yaml --list": "its combinations", "matrix.yaml --shard 1/4": "a quarter of them"},
    "report merge": {"shard-1 shard-2 --out whole": "one run or one matrix from its shards"},
    "report diff": {"last-week reports/latest": "a folder stands for the report in it"},
    "report judge": {"HISTORY.json --known-failures ours.yaml": "try an entry of your own, with no cluster"},
    "report render": {"reports/latest --format markdown": "for a pull request"},
}


class Parser(argparse.ArgumentParser):
    """Reports a bad command line as any other bad input is reported."""

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def build_parser() -> Parser:
    description = "Tests whether Kueue, a job operator and a gang scheduler keep their promises together."
    parser = Parser(prog="conformance", description=description, allow_abbrev=False)
    parser.epilog = "`conformance COMMAND --help` shows a command's options, with examples."
    parser.add_argument("--version", action="version", version=name_and_version())
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    _add_command(commands, "run", run.run, RunCommandOptions, "[options] [-- pytest's options]")
    _add_command(commands, "check", run.check, CheckOptions, "[JOB.yaml]... [options]")
    _add_command(commands, "up", machine.up, machine.UpOptions)
    _add_command(commands, "down", machine.down, Options)
    _add_command(commands, "clean", machine.clean, ClusterOptions)
    _add_command(commands, "list", catalogue.list_requirements, catalogue.ListOptions)
    _add_command(commands, "explain", catalogue.explain, catalogue.ExplainOptions, "ID [options]")
    _add_command(commands, "prepare", machine.fill_cache, machine.PrepareOptions)
    _add_command(commands, "doctor", machine.doctor, StackOptions)

    group = commands.add_parser("adapter", help="Draft or check the adapter of a job kind.")
    actions = group.add_subparsers(required=True, metavar="ACTION")
    _add_command(actions, "init", adapter.init, adapter.InitOptions)
    _add_command(actions, "check", adapter.check, adapter.AdapterCheckOptions)

    _add_command(commands, "matrix", report.matrix, report.MatrixOptions)

    group = commands.add_parser("report", help="Merge, compare or render reports, or judge a history.")
    actions = group.add_subparsers(required=True, metavar="ACTION")
    _add_command(actions, "merge", report.merge, report.MergeOptions)
    _add_command(actions, "diff", report.diff, report.DiffOptions)
    _add_command(actions, "render", report.render, report.RenderOptions)
    _add_command(actions, "judge", judge.judge, judge.JudgeOptions)

    _add_command(commands, "explore", run.explore, ExploreOptions)
    _add_command(commands, "gate", gate.gate, gate.GateOptions, "[options] [-- pytest's options]")
    return parser


def _add_command(
    commands: Any, name: str, function: Callable[[OptionsT], int], model: type[OptionsT], usage: str = "[options]"
) -> None:
    """The function's docstring is the command's help. `usage` stands for options that are too many to list."""
    # argparse has no public name for the type of `commands`, which add_subparsers returns.
    parser: argparse.ArgumentParser = commands.add_parser(
        name,
        help=function.__doc__,
        description=function.__doc__,
        allow_abbrev=False,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    examples = []
    for words, purpose in EXAMPLES.get(parser.prog.partition(" ")[2], {}).items():
        examples += [f"  {parser.prog} {words}".rstrip(), f"      {purpose}"]
    parser.epilog = "\n".join(["examples:", *examples]) if examples else None
    groups = {}
    if len(model.arguments()) > _GROUPED_ABOVE:
        groups = {title: parser.add_argument_group(title) for title in dict.fromkeys(GROUP_OF.values())}
        parser.usage = f"%(prog)s {usage}"
    for field, argument in model.arguments().items():
        if argument.is_positional:
            parser.add_argument(field, **argument.for_argparse())
        else:
            group = groups.get(GROUP_OF.get(argument.flag, ""), parser)
            group.add_argument(argument.flag, dest=field, **argument.for_argparse())
    parser.set_defaults(function=function, model=model, prog=parser.prog)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for number in (signal.SIGINT, signal.SIGTERM):  # also where a shell has started it with SIGINT ignored
        signal.signal(number, signal.default_int_handler)
    sys.stdout = sys.stdout or open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115 - it was closed
    sys.stderr = sys.stderr or open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with (
        redirect_stdout(cast(TextIO, DefusedStream(sys.stdout))),
        redirect_stderr(cast(TextIO, DefusedStream(sys.stderr))),
    ):
        return _exit_status_of(words)


def _exit_status_of(words: list[str]) -> int:
    try:
        try:
            function, options = parse(words)
            return function(options)
        finally:
            _flush()
    except (UsageError, HarnessError) as error:
        print(f"conformance: {printable(str(error))}", file=sys.stderr)
        return exit_status.of_error(error)
    except KeyboardInterrupt:
        print("conformance: interrupted", file=sys.stderr)
        return exit_status.UNPROVEN
    except BrokenPipeError:
        return exit_status.UNPROVEN
    except OSError as error:  # a full disk, for one
        print(f"conformance: {error.filename or 'cannot write'}: {error.strerror or error}", file=sys.stderr)
        return exit_status.UNPROVEN
    except Exception:  # Python's own status for this is 1, which would read as a failed requirement
        traceback.print_exc()
        return exit_status.UNPROVEN


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again as it exits
        raise


def parse(words: list[str]) -> tuple[Callable[[Any], int], Options]:
    """The command's function, and its options."""
    split = words.index("--") if "--" in words else len(words)
    given, unknown = build_parser().parse_known_args(words[:split])
    if unknown:
        flags = [argument.flag for argument in given.model.arguments().values() if not argument.is_positional]
        hint = suggest(unknown[0].partition("=")[0], [*flags, "--help"], f"see `{given.prog} --help`")
        raise UsageError(f"unexpected argument {unknown[0]!r}; {hint}")
    if words[split + 1 :] and given.function not in (run.run, gate.gate):
        raise UsageError("only `conformance run` takes pytest arguments after --")
    return given.function, given.model.parse(vars(given), ["conformance", *words])
