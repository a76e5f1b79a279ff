import pytest
from reports import cell, matrix, report, result
from support import ROOT

from conformance.errors import UsageError
from conformance.matrix.runner import fill_cell, merge_shards
from conformance.matrix.spec import load_matrix
from conformance.report.exports import compact
from conformance.report.model import RequirementInfo
from conformance.report.reading import read_report
from conformance.stack.plan import resolve


def cells(tmp_path, text):
    (tmp_path / "m.yaml").write_text(text)
    return load_matrix(tmp_path / "m.yaml", []).cells


def test_product_with_exclude_and_include(tmp_path):
    text = """
        axes: {kubernetes: [1.30, v1.31], kueue: [latest, 0.17.0]}
        exclude: [{kubernetes: v1.30, kueue: latest}]
        include: [{job: job}]
    """
    assert [each.name for each in cells(tmp_path, text)] == [
        "kubernetes=v1.30,kueue=v0.17.0",
        "kubernetes=v1.31,kueue=latest",
        "kubernetes=v1.31,kueue=v0.17.0",
        "job=job",
    ]


def test_version_axis_multiplies_only_cells_that_have_the_component(tmp_path):
    found = cells(tmp_path, "axes: {job: [job, mpijob], mpi-operator: [0.8.0, 0.8.2]}")
    assert [each.stack.use for each in found] == [{}, {"mpi-operator": "v0.8.0"}, {"mpi-operator": "v0.8.2"}]


def test_config_axis(tmp_path):
    found = cells(tmp_path, "axes: {config: [default, slow]}\nconfigs: {slow: {timeoutScale: 3}}\nbase: {jobs: [job]}")
    assert [(each.stack.timeout_scale, each.stack.jobs) for each in found] == [(1, ["job"]), (3, ["job"])]


def test_nightly_marks_its_unsupported_pairs():
    found = load_matrix(ROOT / "clusters/nightly.yaml", []).cells
    unrun = [each for each in found if each.unsupported and not each.unsupported.run]
    assert {(each.axes["kubernetes"], each.axes["gangScheduler"]) for each in unrun} == {
        ("v1.32.3", "coscheduling"),
        ("v1.33.4", "coscheduling"),
    }
    assert len(found) - len(unrun) == 40


def test_nightly_has_released_cells_of_other_kinds_and_of_native_gangs():
    cells = load_matrix(ROOT / "clusters/nightly.yaml", []).cells
    released = [each.axes for each in cells if not {"main", "master"} & set(each.stack.use.values())]
    assert {axes.get("job") for axes in released} >= {"job", "jobset", "raycluster", "statefulset"}
    assert "native" in {axes.get("gangScheduler") for axes in released}


def test_nightly_follows_the_main_branches():
    used = {pair for each in load_matrix(ROOT / "clusters/nightly.yaml", []).cells for pair in each.stack.use.items()}
    assert used >= {("kueue", "main"), ("mpi-operator", "master"), ("jobset", "main"), ("trainer", "master")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("axes:\n  kueu: [1.0]", r"m.yaml:2: unknown axis 'kueu'; did you mean 'kueue'"),
        ("axes:\n  kueue: [1.0]\nexclude:\n- kueue: 1.1", r"m.yaml:4: no cell has kueue v1.1"),
        ("axes:\n  config: [fast]", r"m.yaml:2: unknown config 'fast'"),
        ("axes: {job: [job]}\nbase:\n  timeoutScal: 2", r"m.yaml:3: unknown key 'timeoutScal'"),
        ("axes: {job: [jbo]}", r"m.yaml:1: .*unknown job kind 'jbo'"),
        ("axes:\n  kueue: [0.17.0]\n  jobset: [0.12.0]", r"m.yaml:3: no cell has jobset"),
        ("axes: {job: [job]}\nexclude: [{job: job}]", "every cell is excluded"),
    ],
)
def test_mistakes(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        cells(tmp_path, text)


FIRST, SECOND = matrix(cell("a"), cell("b", "missing")), matrix(cell("a", "missing"), cell("b"))


def test_all_shards_make_a_complete_matrix():
    merged = merge_shards([SECOND, FIRST])
    assert (merged.verdict, merged.exit_status, merged.cells) == ("conformant", 0, [cell("a"), cell("b")])


def test_matrix_in_which_no_cell_runs_is_not_green():
    nothing_applies = fill_cell(cell("b", "missing"), report(result("unsupported")))
    assert merge_shards([matrix(cell("a", "unsupported"), nothing_applies)]).exit_status == 3
    assert merge_shards([matrix(cell("a"), nothing_applies)]).exit_status == 0


def test_missing_shard_is_never_green():
    merged = merge_shards([FIRST])
    assert (merged.verdict, merged.complete, merged.exit_status) == ("incomplete", False, 3)


@pytest.mark.parametrize("other", [matrix(cell("b"), definition="another"), matrix(cell("a", exit_status=1))])
def test_shards_that_disagree_are_refused(other):
    with pytest.raises(UsageError):
        merge_shards([FIRST, other])


def test_cell_gets_no_more_workers_than_its_cores_or_its_operator_bear(tmp_path):
    found = cells(tmp_path, "axes: {mpi-operator: [0.6.0, 0.8.2]}")
    assert [[resolve(each.stack).workers(cores) for cores in (2, 64)] for each in found] == [[2, 2], [4, 12]]


def test_cell_knows_what_it_has_where_no_axis_says(tmp_path):
    first, included = cells(tmp_path, "axes: {kueue: [0.17.0]}\ninclude: [{job: job}]")
    assert first.defaults == {
        "job": "mpijob",
        "gangScheduler": "coscheduling",
        "provider": "local",
        "config": "default",
    }
    assert ("job" in included.defaults, included.defaults["kueue"]) == (
        False,
        resolve(included.stack).parts["kueue"].version,
    )


def test_cell_keeps_the_level_of_a_case_that_passed():
    run = report(result("passed", "SHOULD"), requirements=[RequirementInfo(id="a.b", text="t", level="MUST")])
    assert fill_cell(cell("a"), run).levels == {"a.b": "SHOULD"}


@pytest.mark.parametrize("release", ["0.1.0", "781a63d"])
def test_cells_of_an_earlier_release_get_their_job_kind_and_commands(release):
    ran = [each for each in read_report(ROOT / "tests/released" / release / "matrix.json").cells if each.details]
    assert ran
    for each in ran:
        assert each.job == each.details[0].job
        assert each.repeat.endswith(f"--cell {each.name}")
        assert all(f"--cell {each.name} --only " in detail.repeat for detail in each.details)


def test_compact_matrix_still_repeats_a_broken_law_by_the_test_that_met_it(tmp_path):
    law = result("failed", id="always.x", repeat="dropped").model_copy(update={"case": "a.b/c"})
    (tmp_path / "matrix.json").write_text(compact(matrix(cell("a", repeat="conformance matrix m.yaml", details=[law]))))
    assert read_report(tmp_path).cells[0].details[0].repeat == "conformance matrix m.yaml --only a.b/job/none/c"


def test_merge_brings_the_cells_pages_and_nothing_from_elsewhere(conformance, user):
    pages = {"a": "cells/a-1/report.html", "b": "cells/gone/report.html", "c": "cells/../../private/report.html"}
    user.write("shard/matrix.json", matrix(*(cell(name, page=page) for name, page in pages.items())).model_dump_json())
    user.write("shard/cells/a-1/report.html", "of a")
    user.write("private/report.html", "private")
    assert conformance("report", "merge", "shard", "--out=whole")[0] == 0
    assert [each.page for each in read_report(user.folder / "whole").cells] == [pages["a"], None, None]
    assert (user.folder / "whole" / pages["a"]).read_text() == "of a"
    conformance("report", "render", "whole", "--format=html", "--out=elsewhere/m.html")
    assert pages["a"] not in (user.folder / "elsewhere/m.html").read_text()
