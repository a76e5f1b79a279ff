"""The histories that `make histories` recorded from the real controllers, as `judging` takes them."""

import functools
import json
import lzma
from dataclasses import dataclass, replace

from pydantic import TypeAdapter
from support import ROOT

from conformance.judging.failures import Failure
from conformance.judging.history_file import HistoryFile
from conformance.judging.judge import results_of
from conformance.judging.known_failures import KnownFailure, load_known_failures
from conformance.judging.known_failures_file import Entry
from conformance.judging.results import Result
from conformance.registry import load_registry
from conformance.report.stored_history import opened
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile

_FAILURE = TypeAdapter(Failure)
REGISTRY = load_registry()
SHIPPED = load_known_failures(resolve(StackFile()), REGISTRY)
_ROOT_CAUSES = {entry.own_id: entry.id for entry in SHIPPED}


@functools.cache
def plan_for(job, gang_scheduler, kubernetes=None):
    use = {"kubernetes": kubernetes} if kubernetes else {}
    return resolve(StackFile(jobs=[job], gang_schedulers=[gang_scheduler], use=use))


@dataclass
class Recorded:
    data: dict

    def __post_init__(self):
        self.result = Result.model_validate(self.data["result"])
        self.form = self.result.known_failure
        self.result.known_failure = _ROOT_CAUSES.get(self.form, self.form)
        self.failure = self.data["failure"] and _FAILURE.validate_python(self.data["failure"])
        # The API of Kubernetes' own gangs depends on its version.
        kubernetes = self.data["versions"]["kubernetes"] if self.result.gang_scheduler == "native" else None
        self.plan = plan_for(self.result.job, self.result.gang_scheduler, kubernetes)

    @functools.cached_property
    def stored(self):
        return opened(HistoryFile.model_validate(self.data), self.plan, REGISTRY, self.data["versions"])

    @functools.cached_property
    def recording(self):
        """Without its failure, which the tests vary."""
        return replace(self.stored.recording, failure=None, settled=True)

    def judge(self, entries=SHIPPED):
        return self.stored.judge(entries)


def known_failure(**keys):
    """An entry with these keys, as a file has them."""
    return KnownFailure.of(Entry(**{"id": "X", "title": "t", "requirements": ["adapter.restore"]} | keys))


def results(judge, recording, failure=None):
    """A test's own result, and then those of the laws."""
    ended = replace(recording, failure=failure, settled=False) if failure else recording
    return results_of(judge.test, judge, judge.judge(ended))


def failed(judge, failure, recording):
    return results(judge, recording, failure)[0]


@functools.cache
def recorded(name):
    found = []
    for archive in sorted((ROOT / "tests/histories").glob(f"{name}*.jsonl.xz")):
        with lzma.open(archive) as lines:
            found += [Recorded(json.loads(line)) for line in lines]
    assert found, name
    return found


def name_of(each):
    """Not the bare name, by which the plugin would take a test of the harness for that conformance test."""
    return f"history:{each.result.name}"
