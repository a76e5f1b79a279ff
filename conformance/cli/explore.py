"""`conformance explore`."""

import argparse

from conformance.cli.common import Commands, add_command
from conformance.stack.options import STACK_OPTIONS, Option

OPTIONS = (
    Option("--seed", "N", "decides the scripts that are drawn (default: a random one)"),
    Option("--budget", "SECONDS", "how long to search (default: 600)"),
    Option("--fail-fast", None, "stop at the first finding that is not a known failure"),
    Option("--races", None, "search for races: crash, delay and fail the controllers' own requests"),
    Option("--life", "NAME", "races: only in admit, evict, preempt, resize, finish or delete", repeats=True),
    Option(
        "--fault", "NAME", "races: only failed-write, lost-reply, crash, late-write, lag or missed-state", repeats=True
    ),
    Option("--role", "NAME", "races: of kueue, operator or gang-scheduler (default: the first two)", repeats=True),
    Option("--replay", "FILE", "play this script in place of a search", repeats=True),
    Option("--repeat", "N", "play each --replay N times"),
    Option("--strict", None, "exit 1 for known failures too"),
    Option("--out", "DIR", "where explore.json and the findings go (default: reports/latest)"),
)


def add_commands(commands: Commands) -> None:
    add_command(commands, "explore", explore, [*STACK_OPTIONS, *OPTIONS])


def explore(options: argparse.Namespace) -> int:
    """Search for sequences of ordinary actions, or for races, that break a law."""
    from conformance.explore.session import Session  # Hypothesis takes too long to load for the other commands

    return Session(vars(options), options.words).run()
