import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from conformance.programs import cache


def write_program(folder):
    (folder / "program").write_text("whole")


def test_interrupted_build_leaves_no_entry(tmp_path):
    def interrupted(folder):
        write_program(folder)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.fill(tmp_path / "entry", interrupted)
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_killed_build_is_cleared_by_the_next(tmp_path):
    script = "import os, sys, pathlib; from conformance.programs.cache import fill; "
    script += "fill(pathlib.Path(sys.argv[1]), lambda folder: os.kill(os.getpid(), 9))"
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "entry"]).returncode == -9
    assert (cache.fill(tmp_path / "entry", write_program) / "program").read_text() == "whole"
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == ["entry"]


def test_concurrent_builds_build_once(tmp_path):
    builds = []
    with ThreadPoolExecutor(8) as pool:
        entries = set(pool.map(lambda _: cache.fill(tmp_path / "entry", builds.append), range(8)))
    assert (entries, len(builds)) == ({tmp_path / "entry"}, 1)


@pytest.mark.parametrize(("text", "damaged"), [("who", "program"), ("wh0le", "program"), ("whole", None)])
def test_program_that_has_changed_since_it_was_built_is_damaged(tmp_path, text, damaged):
    entry = cache.fill(tmp_path / "entry", write_program)
    (entry / "program").write_text(text)
    os.utime(entry / "program", (1, 1))
    assert cache.damaged_file(entry) == damaged
