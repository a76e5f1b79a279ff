"""Which functions a checkout has changed, and which of them have run."""

import pytest

from conformance.programs.go_changes import changed_functions
from conformance.report.coverage import Profile

BASE = """package p

func Moved() {
	a()
}

func (q *Queue[T]) Fits(
	n int,
) bool {
	if n > 1 {
		return false
	}
	return true
}

func Short() int { return 1 }

func Commented() {
	a()
}
"""
EDITED = (
    BASE.replace("func Moved() {\n\ta()\n}\n\n", "")
    .replace("return false", "return q.big")
    .replace("return 1", "return 2")
    .replace("Commented() {\n", "Commented() {\n\t// why\n")
)


@pytest.fixture
def changes(tmp_path):
    files = {"base/p/a.go": BASE, "head/p/a.go": EDITED, "head/go.mod": "module example.com/m\n"}
    files["head/p/b.go"] = "package p\n\nfunc Moved() {\n\ta()\n}\n\nfunc New() {\n\tb()\n}\n"
    files |= {f"head/{name}": "package p\n\nfunc Left() {\n}\n" for name in ("p/a_test.go", "vendor/v/v.go")}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return changed_functions(tmp_path / "head", tmp_path / "base")


def test_function_has_changed_if_its_code_has_and_not_if_it_has_moved_or_got_a_comment(changes):
    assert [(str(each), sorted(each.changed)) for each in changes] == [
        ("p/a.go:3 Queue.Fits", [7]),
        ("p/a.go:12 Short", [12]),
        ("p/b.go:7 New", [7, 8, 9]),
    ]


def test_edit_has_the_code_that_was_removed_and_that_which_was_added(changes):
    assert {"return false", "return q.big"} <= set(changes[0].edit.splitlines())


def test_report_tells_what_nothing_ran_from_what_ran_without_its_changed_line(changes, tmp_path):
    blocks = {"a.go:5.8,6.11": 4, "a.go:6.11,8.3": 0, "a.go:9.2,9.13": 4, "a.go:12.18,12.30": 1, "b.go:7.12,9.2": 0}
    (tmp_path / "profile").write_text("".join(f"example.com/m/p/{at} 1 {hits}\n" for at, hits in blocks.items()))
    profile = Profile()
    profile.add(tmp_path / "profile")
    found = profile.with_changes(profile.of_component("m", (), 0), changes)
    assert (found.changed, found.changed_not_run) == (3, ["p/b.go:7 New"])
    assert found.changed_partly_run == ["p/a.go:3 Queue.Fits"]
