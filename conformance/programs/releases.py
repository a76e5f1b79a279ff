"""Which release a checkout contains, so that a defect fixed in that release cannot excuse a regression.

`git describe` cannot tell. Projects tag their releases on release branches, so the newest tag that their main branch
reaches may be years old.
"""

from pathlib import Path

from conformance.programs.git import git
from conformance.stack.versions import is_release, newest, parsed

_MAIN_BRANCHES = ("upstream/main", "upstream/master", "origin/main", "origin/master", "main", "master")
# A clone may lack the later tags. Further than this from its newest one, it says nothing about the checkout's age.
_COMMITS_NEAR_A_RELEASE = 20
# An exported commit has no history, so the answer travels with it in this file.
_NOTE = ".conformance-release"


def newest_release_in(folder: Path, default: str | None, commit: str = "HEAD") -> str | None:
    """None if the history cannot tell, as in a shallow clone without tags."""
    if (folder / _NOTE).is_file():
        return (folder / _NOTE).read_text() or None
    if git(folder, "rev-parse", "--show-prefix") != "":  # the tags of an enclosing repository are another project's
        return None
    tags, reached = _releases(folder), newest(_releases(folder, f"--merged={commit}"))
    later = [tag for tag in tags if parsed(tag).micro == 0 and (not reached or parsed(tag) > parsed(reached))]
    later.sort(key=parsed, reverse=True)
    main = next((name for name in _MAIN_BRANCHES if git(folder, "rev-parse", "--verify", "--quiet", name)), None)
    found = next((tag for tag in later if main and _has_branch_point(folder, commit, tag, main)), reached)
    if not found:
        return None
    is_last_line = parsed(found).release[:2] == parsed(newest(tags) or found).release[:2]
    distance = int(git(folder, "rev-list", "--count", f"{found}..{commit}") or 0)
    may_be_newer = is_last_line and (found != reached or distance > _COMMITS_NEAR_A_RELEASE)
    return newest([found, default]) if may_be_newer else found


def note_release(exported: Path, release: str | None) -> None:
    (exported / _NOTE).write_text(release or "")


def _releases(folder: Path, *filters: str) -> list[str]:
    return [tag for tag in (git(folder, "tag", "--list", *filters, "v*") or "").split() if is_release(tag)]


def _has_branch_point(folder: Path, commit: str, tag: str, main: str) -> bool:
    """Whether the commit has all that the main branch had when the release branch left it."""
    point = git(folder, "merge-base", tag, main)
    return point is not None and git(folder, "merge-base", "--is-ancestor", point, commit) is not None
