"""Rewrites the times by which `--shard` divides a run, from the report of a whole one."""

import json
import sys
from pathlib import Path

from conformance.plugin.earlier_run import read_run
from conformance.plugin.sharding import SHIPPED_TIMES, times_in

if __name__ == "__main__":
    SHIPPED_TIMES.write_text(json.dumps(times_in(read_run("REPORT", Path(sys.argv[1]))), indent=0) + "\n")
