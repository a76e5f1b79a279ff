"""What git knows about a checkout."""

import tempfile
from pathlib import Path

from conformance.errors import HarnessError, UsageError
from conformance.programs import commands


def git(folder: Path, *args: str | Path) -> str | None:
    """What it prints, or None if it fails."""
    try:
        return commands.run(["git", *args], {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}, folder).strip()
    except commands.CommandTimedOut:
        raise
    except HarnessError:
        return None


def commit_of(folder: Path) -> str | None:
    """With `-dirty` if files have changed since. None for a folder that git does not track."""
    if not git(folder, "ls-files", "--", "."):
        return None
    head = git(folder, "rev-parse", "--verify", "HEAD")
    return head and head + ("-dirty" if git(folder, "status", "--porcelain", "--", ".") else "")


def base_commit(folder: Path, ref: str) -> str:
    """Where HEAD left `ref`. A shallow clone cannot tell, so there it is `ref` itself, fetched if need be."""
    commit = _resolve(folder, ref) or _resolve(folder, f"origin/{ref}")
    if not commit and not ref.startswith("-"):
        depth = ["--depth=1"] if git(folder, "rev-parse", "--is-shallow-repository") == "true" else []
        if git(folder, "fetch", "--no-tags", *depth, "origin", ref.removeprefix("origin/")) is not None:
            commit = _resolve(folder, "FETCH_HEAD")
    if not commit:
        raise UsageError(f"--baseline-ref: neither {folder} nor its origin has a commit {ref!r}")
    return git(folder, "merge-base", "HEAD", commit) or commit


def _resolve(folder: Path, ref: str) -> str | None:
    return git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")


def export(folder: Path, commit: str, target: Path) -> None:
    """The folder as it was at that commit. The checkout, its index and its worktrees stay as they are."""
    with tempfile.TemporaryDirectory() as scratch:
        index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        prefix, top = git(folder, "rev-parse", "--show-prefix"), git(folder, "rev-parse", "--show-toplevel")
        commands.run(["git", "read-tree", f"{commit}:{prefix}"], index, Path(top or folder))
        commands.run(["git", "checkout-index", "--all", f"--prefix={target}/"], index, Path(top or folder))
