"""`conformance adapter init` and `conformance adapter check`."""

from conformance.cli.common import Commands


def add_commands(commands: Commands) -> None:
    pass
