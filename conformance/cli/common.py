"""What the commands share."""

import argparse
from collections.abc import Callable, Sequence
from typing import Any

from conformance.cli.help import GROUP_OF, examples_of
from conformance.stack.options import Option, stack_from_options
from conformance.stack.plan import Plan, resolve

Commands = Any  # argparse has no public name for what add_subparsers returns
_GROUPED_ABOVE = 10


def add_command(
    commands: Commands, name: str, function: Callable[[argparse.Namespace], int], options: Sequence[Option] = ()
) -> argparse.ArgumentParser:
    """The function's docstring is the command's help."""
    parser: argparse.ArgumentParser = commands.add_parser(
        name,
        help=function.__doc__,
        description=function.__doc__,
        allow_abbrev=False,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.epilog = examples_of(parser.prog)
    titles = dict.fromkeys(GROUP_OF.values()) if len(options) > _GROUPED_ABOVE else {}
    groups = {title: parser.add_argument_group(title) for title in titles}
    for option in options:
        groups.get(GROUP_OF.get(option.flag, ""), parser).add_argument(option.flag, **option.arguments())
    if groups:
        parser.usage = "%(prog)s [options]"
    parser.set_defaults(command=function, parser=parser)
    return parser


def plan_of(options: argparse.Namespace) -> Plan:
    return resolve(stack_from_options(vars(options)))
