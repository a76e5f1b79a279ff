"""`conformance prepare` for local images, given the options of a `run`. It ignores those of the run alone."""

import sys

from conformance.cli import build_parser
from conformance.cli.machine import PrepareOptions, fill_cache
from conformance.errors import HarnessError, UsageError

if __name__ == "__main__":
    words = ["run", "--provider", "kind", "--images", "local", *sys.argv[1:]]
    try:
        given, _ = build_parser().parse_known_args(words[: [*words, "--"].index("--")])
        sys.exit(fill_cache(PrepareOptions.parse(vars(given), words)))
    except (UsageError, HarnessError) as error:
        sys.exit(f"conformance: {error}")
