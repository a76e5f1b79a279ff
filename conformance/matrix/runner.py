"""Running the cells of a matrix, each as a `conformance run`, and making one report of the cells or of shards."""

import contextlib
import json
import re
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from conformance.errors import HarnessError, UsageError
from conformance.execution import harness_files
from conformance.inputs.documents import read_text
from conformance.judging import exit_status, verdict
from conformance.judging.results import Outcome
from conformance.judging.verdict import Outcomes, Verdict, compare
from conformance.matrix.spec import CellPlan, Matrix
from conformance.programs import progress
from conformance.programs.cache import digest
from conformance.programs.prepare import PreparedStack, cores, prepare
from conformance.report import folder, own_files, run_inputs, stack_info
from conformance.report.model import Cell, MatrixReport, Report, repeat_in, short_name
from conformance.report.reading import MAX_REPORT_BYTES, outcomes_of, read_report
from conformance.report.run_inputs import first_difference
from conformance.report.scrub import command_line, publishable
from conformance.report.secrets import errors_without_secrets, secrets_of
from conformance.stack.plan import resolve
from conformance.version import name_and_version

# Lists the finished cells for as long as the matrix as a whole is not.
_PROGRESS = "progress.json"
_OUTPUT = "output.txt"
# All but the cells' own reports.
_LAYOUT = replace(folder.MATRIX, globs=(_PROGRESS, f"cells/*/{_OUTPUT}"))


class MatrixRunner:
    """Starts as many cells at a time as the machine allows, and gathers their reports."""

    def __init__(self, matrix: Matrix, out: Path, flags: Sequence[str], repeat: Sequence[str], parallel: int) -> None:
        """`flags` go to each run. `repeat` is the command that, with --cell, runs one cell again."""
        self._matrix = matrix
        self._out = out
        self._flags = [*flags, *(f"--only={glob}" for glob in matrix.only)]
        self._flags += [f"--profile={name}" for name in matrix.profiles]
        self._inputs = _inputs_of(matrix, flags)
        self._parallel = parallel
        self._cells: dict[str, Cell] = {}
        for plan in matrix.cells:
            rule = plan.unsupported
            status = "unsupported" if rule and not rule.run else "missing"
            self._cells[plan.name] = Cell(
                name=plan.name,
                axes=plan.axes,
                defaults=plan.defaults,
                repeat=command_line([*repeat, "--cell", plan.name]),
                status=status,
                note=rule.why if rule else "",
            )
        self._reports: list[Report] = []
        self._finished: dict[str, str] = {}
        with contextlib.suppress(UsageError, ValueError, TypeError):
            self._finished = dict(json.loads(read_text(out / _PROGRESS)))
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._stopping = False
        self._started = datetime.now(UTC).isoformat(timespec="seconds")

    def refuse_others(self, own: Sequence[CellPlan]) -> None:
        """Raises if a file of the user's would be overwritten."""
        outputs = [f"cells/{plan.folder}/{_OUTPUT}" for plan in own]
        folder.ReportFolder(str(self._out)).refuse_others(_LAYOUT, [_PROGRESS, *outputs])
        for plan in own:
            folder.ReportFolder(str(self._out / "cells" / plan.folder)).refuse_others(folder.RUN)

    def run(self, own: Sequence[CellPlan]) -> MatrixReport:
        """After an interrupt, the cells that did not finish are `missing`."""
        wanted = [plan for plan in own if self._cells[plan.name].status != "unsupported"]
        with ThreadPoolExecutor(self._parallel) as pool:
            try:
                # All builds come first: one beside a running cell would starve its controllers.
                ready = [(plan, fingerprint) for plan in wanted if (fingerprint := self._prepare(plan))]
                list(pool.map(lambda item: self._run_cell(*item), ready))
                own_files.remove(self._out, [_PROGRESS])
            except KeyboardInterrupt:
                progress.say("Interrupted. The same command resumes without repeating finished cells.")
            finally:
                with self._lock:
                    self._stopping = True
                    for process in self._running:
                        process.terminate()
        return self._report([plan.name for plan in own])

    def _prepare(self, plan: CellPlan) -> str | None:
        """Builds the cell's programs, pins `latest` or a branch, and returns a digest of what decides its result."""
        try:
            resolved = resolve(plan.stack)
            with errors_without_secrets(resolved):
                prepared: PreparedStack = prepare(resolved) if resolved.provider.owns_cluster else {}
        except (UsageError, HarnessError) as error:
            self._mark_broken(plan, str(error))
            return None
        plan.stack.use |= {name: v for name in plan.stack.use if name in prepared and (v := prepared[name].version)}
        components = [info.model_dump() for info in stack_info.components(resolved, prepared)] if prepared else []
        programs = {name: prepared_component.programs for name, prepared_component in prepared.items()}
        inputs = run_inputs.given(resolved) | run_inputs.built(resolved, prepared)
        return digest(plan.stack.model_dump(), components, programs, self._flags, inputs)

    def _mark_broken(self, plan: CellPlan, cause: str) -> None:
        self._cells[plan.name].status, self._cells[plan.name].note = "broken", publishable(cause)
        progress.say(f"{plan.name}: broken: {cause}")

    def _run_cell(self, plan: CellPlan, fingerprint: str) -> None:
        out = self._out / "cells" / plan.folder
        resumed = self._finished.get(plan.name) == fingerprint and (out / folder.REPORT).exists()
        status = None if resumed else self._execute(plan, out)
        if self._stopping:
            return
        try:
            report = read_report(out)
        except UsageError:
            report = None
        if not isinstance(report, Report) or status not in (None, report.exit_status):
            output = (out / _OUTPUT).read_text(encoding="utf-8")
            self._mark_broken(plan, f"the run exited {status}: {output[-600:].strip()}")
            return
        _give_own_commands(report, self._cells[plan.name], out)
        for result in report.results:
            result.history = result.history and f"cells/{plan.folder}/{result.history}"
        with self._lock:
            cell = self._cells[plan.name] = fill_cell(self._cells[plan.name], report)
            cell.page = f"cells/{plan.folder}/{folder.PAGE}"
            self._reports.append(report)
            if cell.status == "ran":
                self._finished[plan.name] = fingerprint
                own_files.write(self._out, _PROGRESS, json.dumps(self._finished))
        ending = cell.verdict if cell.status == "ran" else cell.status
        took = "from the interrupted run" if resumed else f"in {progress.duration(cell.seconds)}"
        progress.say(f"{plan.name}: {ending}, exit {cell.exit_status}, {took}")

    def _execute(self, plan: CellPlan, out: Path) -> int | None:
        with (
            tempfile.TemporaryDirectory() as scratch,
            tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output,
        ):
            stack = Path(scratch, "stack.json")
            stack.write_text(plan.stack.model_dump_json(by_alias=True, exclude_defaults=True), encoding="utf-8")
            argv = [sys.executable, "-m", "conformance", "run", f"--stack={stack}", f"--out={out}", *self._flags]
            if self._parallel > 1:  # a run would take all the cores for its own
                argv.append(f"-n={resolve(plan.stack).workers(cores() // self._parallel)}")
            with self._lock:
                if self._stopping:
                    return None
                folder.ReportFolder(str(out)).remove_previous()
                process = subprocess.Popen(argv, stdout=output, stderr=output, start_new_session=True)
                self._running.add(process)
            status = process.wait()
            output.seek(0)
            text = publishable(output.read(), secrets_of(resolve(plan.stack)))
        with self._lock:
            self._running.discard(process)
            own_files.write(self._out, f"cells/{plan.folder}/{_OUTPUT}", text)
        return status

    def _report(self, own: Sequence[str]) -> MatrixReport:
        report = MatrixReport(
            schema_version=1,
            verdict=Verdict.INCOMPLETE,
            complete=False,
            exit_status=3,
            harness=name_and_version(),
            matrix=self._matrix.name,
            definition=self._matrix.definition,
            inputs=self._inputs,
            only=self._matrix.only,
            started=self._started,
            cells=list(self._cells.values()),
        )
        return judge(report, self._reports, own or ["(a shard with no cell)"])


def _give_own_commands(report: Report, cell: Cell, out: Path) -> None:
    """The run's commands name a stack file that has gone with it, so its report is written again with the matrix's."""
    report.command = cell.repeat or report.command
    for result in report.results:
        result.repeat = result.repeat and repeat_in(cell, result)
    report.files = [name for name in report.files if name not in folder.RUN.others]  # `add_report` lists those
    folder.ReportFolder(str(out)).add_report(report)


def _inputs_of(matrix: Matrix, flags: Sequence[str]) -> dict[str, str]:
    """Of all the cells, so that every shard has the same."""
    by_option = defaultdict(list)
    for cell in matrix.cells:
        for name, content in run_inputs.given(resolve(cell.stack)).items():
            by_option[name].append(content)
    found = {name: digest(contents) for name, contents in by_option.items()}
    return found | {"the harness's code": harness_files.digest()[:16], "--strict or --allow-skips": digest(list(flags))}


def fill_cell(cell: Cell, report: Report) -> Cell:
    results = [result for result in report.results if result.outcome != Outcome.UNSUPPORTED]
    if not results and not report.errors:
        return cell.model_copy(update={"status": "unsupported", "note": "none of the selected tests applies to it"})
    broken = bool(report.errors) and all(result.outcome in (Outcome.ERROR, Outcome.SKIPPED) for result in results)
    usual = {info.id: info.level for info in report.requirements}
    found = {
        "levels": {short_name(each): each.level for each in results if each.level != usual.get(each.id, each.level)},
        "status": "broken" if broken else "ran",
        "note": report.errors[0] if broken else cell.note or "; ".join(report.unsupported_pairs),
        "outcomes": {short_name(result): result.outcome for result in results},
        "details": [] if broken else [result for result in results if result.outcome != Outcome.PASSED],
    }
    same = ("verdict", "complete", "profiles", "exit_status", "seconds", "components")
    kept = {key: getattr(report, key) for key in same}
    return cell.model_copy(update=found | kept)


def judge(report: MatrixReport, parts: Sequence[Report | MatrixReport], own: Sequence[str] = ()) -> MatrixReport:
    """Sets the verdict from the cells, and takes the requirements and defects from `parts`.

    The exit status is about the `own` cells of a shard, if given. The verdict is always about them all.
    """
    cells = [cell for cell in report.cells if cell.status != "unsupported"]
    report.complete = bool(cells) and all(cell.status == "ran" and cell.complete for cell in cells)
    report.verdict = verdict.combined([cell.verdict for cell in cells], report.complete)
    report.exit_status = exit_status.of_matrix([cell.exit_status for cell in cells if not own or cell.name in own])
    requirements = {info.id: info for part in parts for info in part.requirements}
    report.requirements = [requirements[id] for id in sorted(requirements)]
    # An entry is stale for the matrix if it is for any cell.
    entries = sorted((e for part in parts for e in part.known_failures), key=lambda e: (len(e.id), e.id, e.stale))
    report.known_failures = list({entry.id: entry for entry in entries}.values())
    return report


def merge_shards(shards: Sequence[MatrixReport]) -> MatrixReport:
    if len({shard.definition for shard in shards}) > 1:
        raise UsageError("these shards are of different matrices, or were run with different --only or --profile")
    for shard in shards:
        if name := first_difference(shards[0].inputs, shard.inputs):
            raise UsageError(f"these are not shards of one matrix: they differ in {name}")
    cells: dict[str, Cell] = {}
    for cell in (cell for shard in shards for cell in shard.cells):
        earlier = cells.setdefault(cell.name, cell)
        if earlier.status == "missing":
            cells[cell.name] = cell
        elif cell.status != "missing" and cell != earlier.model_copy(update={"repeat": cell.repeat}):
            # Each machine may have had the matrix file in another place, and so have another `repeat`.
            raise UsageError(f"two shards have different results for the cell {cell.name}; give each shard once")
    merged = shards[0].model_copy(update={"cells": list(cells.values()), "started": min(s.started for s in shards)})
    return judge(merged, shards)


def copy_pages(merged: MatrixReport, sources: Sequence[Path], out: Path) -> None:
    """Brings each cell's own page from the folder of its shard, so that the merged page can link to it."""
    for cell in merged.cells:
        name, cell.page = cell.page, None
        # A report is input, so it may name nothing outside its own folder.
        if not name or not re.fullmatch(rf"cells/[\w-][\w.-]*/{re.escape(folder.PAGE)}", name):
            continue
        for source in sources:
            path = source / name
            if path.is_file() and path.resolve().is_relative_to(source.resolve()) and own_files.is_free(out, name):
                cell.page = own_files.write(out, name, read_text(path, MAX_REPORT_BYTES))
                break


def compare_with(previous: MatrixReport, report: MatrixReport) -> None:
    """Sets what changed in the cells that both have run. A test that was not chosen this time is no loss."""
    ran = {cell.name for cell in report.cells if cell.status == "ran"}
    both = {cell.name for cell in previous.cells if cell.status == "ran" and cell.name in ran}

    def outcomes_in_both(matrix: MatrixReport) -> Outcomes:
        return outcomes_of(matrix.model_copy(update={"cells": [cell for cell in matrix.cells if cell.name in both]}))

    if both:
        report.previous = previous.started
        report.changes = compare(outcomes_in_both(previous), outcomes_in_both(report))
        if previous.definition != report.definition:
            report.changes.lost_coverage = [change for change in report.changes.lost_coverage if change.after]
