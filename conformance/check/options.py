"""The options of `conformance check`. Some stack options mean something else here, and are worded again."""

from dataclasses import dataclass

from conformance.inputs.options import Pair, option, pairs, repeated
from conformance.stack.options import StackOptions


@dataclass(frozen=True)
class CheckOptions(StackOptions):
    job_files: list[str] = repeated(
        "JOB.yaml", "jobs as you would submit them, in that order", is_positional=True, may_be_absent=True
    )
    apply: list[str] = repeated("FILE|FOLDER", "your queues and what else the jobs need, or a snapshot of your cluster")
    config: list[Pair] = pairs("COMPONENT=FILE", "a component's configuration; Kueue's whole, or as a ConfigMap")
    gang_scheduler: list[str] = repeated("NAME|FILE", "run under this gang scheduler (default: none)")
    job: list[str] = repeated("NAME|ADAPTER.yaml", "the adapter of the job's kind (default: the shipped one)")
    baseline: str | None = option("CHECK.json", "say what has changed since, and fail only on what is worse off")
    out: str | None = option("DIR", "where check.json, check.html and check.md go (default: reports/latest)")
