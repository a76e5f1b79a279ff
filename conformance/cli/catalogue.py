"""`conformance list` and `conformance explain`."""

import inspect
import json
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from conformance.bug_reports import of_defect
from conformance.bug_reports.issue_form import REPORT
from conformance.bug_reports.script import SCRIPT
from conformance.bug_reports.shipped import all_notes
from conformance.errors import UsageError, suggest
from conformance.inputs.options import option, switch
from conformance.judging.known_failures import KnownFailure, load_known_failures
from conformance.judging.laws import LAWS
from conformance.plugin.options import SelectionOptions
from conformance.registry import conformance_tests, load_registry, select
from conformance.report import own_files
from conformance.report.model import KnownFailureInfo
from conformance.report.scrub import printable
from conformance.requirements import Case
from conformance.stack.options import StackOptions
from conformance.stack.plan import resolve


@dataclass(frozen=True)
class ListOptions(SelectionOptions, StackOptions):
    json: bool = switch("print JSON")


@dataclass(frozen=True)
class ExplainOptions(StackOptions):
    id: str = option("ID", "of a requirement, a law or a known defect", is_positional=True)
    out: str | None = option("DIR", "for a defect: write a bug report for upstream there, and its reproduction")


def list_requirements(options: ListOptions) -> int:
    """List the requirements."""
    plan = resolve(options.stack_file())
    tests = select(conformance_tests(load_registry(plan.stack.suites).cases, plan), options.only, options.profile)
    requirements = sorted({test.requirement for test in tests}, key=lambda requirement: requirement.id)
    applying = {test.requirement for test in tests if not test.unsupported(plan)}
    if options.json:
        rows = []
        for requirement in requirements:
            row = {key: getattr(requirement, key) for key in ("id", "level", "method", "text")}
            row |= {"applies": requirement in applying, "profile": requirement.profile, "sources": requirement.sources}
            row["cases"] = list(dict.fromkeys(test.case.name for test in tests if test.requirement is requirement))
            rows.append(row)
        print(json.dumps(rows, indent=1))
        return 0
    width = max(len(requirement.id) for requirement in requirements)
    for requirement in requirements:
        note = "" if requirement in applying else " [unsupported by this job kind or stack]"
        print(f"{requirement.id:{width}}  {requirement.level:6}  {requirement.text}{note}")
    return 0


def explain(options: ExplainOptions) -> int:
    """Show a requirement with its test, or a known defect with its cause and its remedy."""
    plan = resolve(options.stack_file())
    registry = load_registry(plan.stack.suites)
    if options.out is not None and (options.id in LAWS or options.id in registry.requirements):
        raise UsageError(f"--out writes the report of a defect, and {options.id} is none; name one, such as D62")
    if law := LAWS.get(options.id):
        print(f"{law.id} (a law; {law.level})\n{law.text}")
        _print_sources(law.sources)
        print("It is checked at the end of every test, and after each action of `conformance explore`.")
        return 0
    known_failures = load_known_failures(plan, registry)
    if not (requirement := registry.requirements.get(options.id)):
        if named := next((each for each in known_failures if each.own_id.lower() == options.id.lower()), None):
            entry, *forms = sorted((e for e in known_failures if e.id == named.id), key=lambda e: bool(e.form_id))
            if named.form_id:
                print(printable(f"{named.form_id} has the same cause as {entry.id}, and is reported as that."))
            _explain_defect(entry, forms)
            if options.out is not None:
                _write_report(of_defect.files_of(entry, registry), Path(options.out))
            return 0
        ids = [*registry.requirements, *LAWS, *(entry.own_id for entry in known_failures)]
        hint = suggest(options.id, ids, "see `conformance list`")
        raise UsageError(f"unknown requirement or defect {options.id!r}; {hint}")
    print(f"{requirement.id} ({requirement.level})\n{requirement.text}")
    _print_sources(requirement.sources)
    print(f"Profile: {requirement.profile}")
    if requirement.method:
        print(f"Kueue method: {requirement.method}")
    cases = [case for case in registry.cases if case.requirement is requirement]
    for case in cases:
        print(f"Case {case.name or '(the only one)'}: {_conditions(case)}")
    for entry in known_failures:
        if any(name.partition("/")[0] == requirement.id for name in entry.requirements):
            print(f"\n{_describe(entry)}")
    for function in dict.fromkeys(registry.functions[requirement.id, case.name] for case in cases):
        source = inspect.getsource(function)
        print(f"\n{source[source.index('def test_') :].rstrip()}")
    print(f"\nRun it: conformance run --only {requirement.id}")
    return 0


def _describe(entry: KnownFailure) -> str:
    facts = [textwrap.fill(entry.cause, 100), entry.link, entry.fix and f"Fix: {entry.fix}"]
    facts.append(textwrap.fill(f"Remedy: {KnownFailureInfo.of(entry).what_to_do}", 100))
    title = f"Known failure {entry.id} ({entry.status}; {entry.affected_versions}): {entry.title}"
    return printable("\n".join([title, *(textwrap.indent(fact, "  ") for fact in facts if fact)]))


def _explain_defect(entry: KnownFailure, forms: Sequence[KnownFailure]) -> None:
    print(_describe(entry))
    for title, names in (("Breaks", entry.requirements), ("Job kinds", entry.jobs), ("Gangs", entry.gang_schedulers)):
        if names:
            print(printable(f"{title}: {', '.join(names)}"))
    if entry.consequence:
        print(printable(textwrap.fill(f"In your own job: {entry.consequence}", 100)))
    if entry.cure.in_tests:
        print("Tests that are not about it work around it.")
    for form in forms:
        print(printable(textwrap.fill(f"Also as {form.form_id}: {form.title}. {form.cause}", 100)))
    notes = all_notes().get(entry.id) if entry.is_shipped else None
    for link in notes.code if notes else []:
        print(f"{textwrap.fill(f'Code: {link.says}', 100)}\n  {link.url}")


def _write_report(files: Mapping[str, str], out: Path) -> None:
    """In place of any earlier report in that folder, whose manifests would otherwise mix with these."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        own_files.refuse_others(out, of_defect.PATTERNS)
        own_files.remove(out, of_defect.PATTERNS)
        for name, content in files.items():
            own_files.write(out, name, content)
        if SCRIPT in files:
            (out / SCRIPT).chmod(0o755)
    except OSError as error:
        raise UsageError(f"--out: cannot write to {out}: {error.strerror}") from None
    beside = [name for name in (SCRIPT, of_defect.REPLAY) if name in files]
    print(printable(f"Wrote {' and '.join(str(out / name) for name in (REPORT, *beside))}"))


def _print_sources(sources: Sequence[str]) -> None:
    for url in sources:
        print(f"Source: {url}")


def _conditions(case: Case) -> str:
    facts = [f"for kinds and stacks that claim {', '.join(sorted(case.features))}" if case.features else "core"]
    if case.variant.config or case.variant.args:
        facts.append(f"on the variant {case.variant.name}")
    if case.level != case.requirement.level:
        facts.append(f"a {case.level}")
    return "; ".join([*facts, *(["runs alone"] if case.exclusive else [])])
