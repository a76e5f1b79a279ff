"""`conformance matrix`."""

import argparse
import contextlib
from pathlib import Path

from conformance.cli.common import Commands, add_command
from conformance.cli.report import PREVIOUS, finish_matrix, previous_matrix
from conformance.errors import unknown
from conformance.matrix.runner import MatrixRunner
from conformance.matrix.spec import CellPlan, Matrix, load_matrix
from conformance.plugin.options import RUN_OPTIONS
from conformance.programs.prepare import CORES_PER_STACK, cores
from conformance.registry import conformance_tests, load_registry, select
from conformance.report.folder import MATRIX, ReportFolder
from conformance.stack.options import shard_option
from conformance.stack.plan import resolve


def add_commands(commands: Commands) -> None:
    flags = ("--only", "--profile", "--strict", "--allow-skips", "--out")
    shared = [option for option in RUN_OPTIONS if option.flag in flags]
    parser = add_command(commands, "matrix", matrix, [*shared, PREVIOUS])
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument("--shard", metavar="I/N", help="run the I-th of N shares of the cells")
    parser.add_argument("--cell", metavar="NAME", help="run this cell alone")
    parser.add_argument("--list", action="store_true", help="print the cells and stop")


def matrix(options: argparse.Namespace) -> int:
    """Run every cell of a matrix of stacks."""
    found = load_matrix(options.file, options.only or [], options.profile or [])
    own = _own_cells(found, options)
    for cell in own:
        select(
            conformance_tests(load_registry(cell.stack.suites).cases, resolve(cell.stack)), found.only, found.profiles
        )
    if options.list:
        for cell in own:
            print(cell.name + (f"  (unsupported: {cell.unsupported.why})" if cell.unsupported else ""))
        return 0
    parallel = max(1, min(cores() // CORES_PER_STACK, len(own)))
    flags = [flag for flag, given in (("--strict", options.strict), ("--allow-skips", options.allow_skips)) if given]
    out = ReportFolder(options.out)
    with contextlib.ExitStack() as stack:
        stack.callback(out.release)
        out.claim()
        runner = MatrixRunner(found, out.path, flags, ["conformance", "matrix", str(options.file)], parallel)
        runner.refuse_others(own)
        previous = previous_matrix(options.baseline, out.path)
        out.remove_previous(MATRIX)
        return finish_matrix(runner.run(own), out.path, previous)


def _own_cells(found: Matrix, options: argparse.Namespace) -> list[CellPlan]:
    cells = [cell for cell in found.cells if options.cell in (None, cell.name)]
    if not cells:
        raise unknown("cell", options.cell, (cell.name for cell in found.cells))
    if not options.shard:
        return cells
    index, count = shard_option(options.shard)
    # Neighbouring cells share most of their programs, so each shard gets a run of them.
    runnable = [cell for cell in cells if not cell.unsupported or cell.unsupported.run]
    return runnable[(index - 1) * len(runnable) // count : index * len(runnable) // count]
