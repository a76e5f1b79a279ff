"""`--baseline-ref`: the commit on which each checkout of a plan is based."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from conformance.errors import UsageError
from conformance.programs import git, progress
from conformance.stack.plan import Plan


class BaseCommits:
    def __init__(self, plan: Plan, ref: str) -> None:
        self._parts = {name: (part, part.checkout) for name, part in plan.parts.items() if part.checkout}
        if not self._parts:
            raise UsageError("--baseline-ref needs a checkout, as in --use kueue=PATH")
        self.commits = {name: git.base_commit(checkout, ref) for name, (_, checkout) in self._parts.items()}
        """By component."""

    @contextlib.contextmanager
    def exported(self) -> Iterator[dict[str, Path]]:
        """A folder for each component, which `--use` takes."""
        with tempfile.TemporaryDirectory() as scratch:
            for name, (part, checkout) in self._parts.items():
                commit, folder = self.commits[name], Path(scratch, name)
                progress.say(f"Baseline: {name} at {commit[:12]}")
                git.export(checkout, commit, folder)
                git.note_origin(folder, checkout, part.component.version, commit)
            yield {name: Path(scratch, name) for name in self._parts}
