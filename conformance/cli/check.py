"""`conformance check`."""

import argparse

from conformance.cli.common import Commands, add_command
from conformance.stack.options import STACK_OPTIONS, Option

_WORDED_FOR_CHECK = (
    Option(
        "--apply", "FILE|FOLDER", "your queues, flavors, priority classes and what else the job needs", repeats=True
    ),
    Option("--config", "COMPONENT=FILE", "a component's configuration; Kueue's whole, or as a ConfigMap", repeats=True),
    Option("--gang-scheduler", "NAME|FILE", "run under this gang scheduler (default: none)", repeats=True),
    Option("--job", "NAME|ADAPTER.yaml", "the adapter of the job's kind (default: the shipped one)", repeats=True),
    Option("--out", "DIR", "where check.json and check.html go (default: reports/latest)"),
)


def add_commands(commands: Commands) -> None:
    options = {option.flag: option for option in (*STACK_OPTIONS, *_WORDED_FOR_CHECK)}
    parser = add_command(commands, "check", check, list(options.values()))
    parser.usage = "%(prog)s JOB.yaml [options]"
    parser.add_argument("manifest", metavar="JOB.yaml", help="the job, as you would submit it")


def check(options: argparse.Namespace) -> int:
    """Take your own job through its life on your own queues, and through an upgrade."""
    from conformance.check.session import Session

    return Session(vars(options), options.words).run()
