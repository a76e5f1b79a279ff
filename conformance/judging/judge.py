"""The one judge. Tests, findings, stages and stored histories all get their known defects and their blame from it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from conformance.judging import blame
from conformance.judging.failures import Failure
from conformance.judging.job_state import JobState, living_jobs
from conformance.judging.known_failures import KnownFailure
from conformance.judging.law import LawViolation
from conformance.judging.laws import law_named, unchecked_laws, vacuous_laws, violations
from conformance.judging.patterns import FailurePattern, Occasion, Scope, Stall
from conformance.judging.recording import Party, Recording, by_job
from conformance.judging.refusals import Refusal, refusal_in
from conformance.judging.results import Key, Outcome, Result, result_for
from conformance.requirements import MUST
from conformance.steps import Step

_KUEUES_TOPICS = ("workload", "template", "webhook")
_OPERATORS_TOPICS = ("status", "job", "child", "podgroup")
Excuse = tuple[KnownFailure, FailurePattern]
# The symptoms of a program that is down.
CRASHED, UNANSWERED = "program.running", "webhook.answers"


@dataclass(frozen=True)
class Excuses:
    """The patterns that apply to one scenario, each with its defect. The first that fits is taken.

    A defect excuses its own symptom, in its own component and its own pod sets. A pattern shows that the defect is
    there, and these rules ask whether anything else is wrong besides.
    """

    patterns: Sequence[Excuse]

    def matching(self, occasion: Occasion, step: Step, recording: Recording, observed: str = "") -> Iterator[Excuse]:
        for entry, pattern in self.patterns:
            if pattern.matches(occasion, step, recording, observed):
                yield entry, pattern

    def for_step(self, failure: Failure, recording: Recording) -> tuple[KnownFailure | None, str]:
        """The defect that excuses a failed step. If a defect shows and does not, a line that says why not."""
        note = ""
        trace = failure.message if failure.kind == "crash" else ""
        for entry, pattern in self.matching("step", failure.step, recording, trace):
            if failure.kind == "crash":
                if pattern.step_ids and failure.component == entry.component:
                    return entry, ""
                continue
            unexplained = self._beyond(entry, failure, recording)
            if not unexplained:
                return entry, ""
            note = f"\nthe known defect {entry.id} shows too, and does not explain this: {unexplained}"
        return None, note

    def for_timeout(self, failure: Failure, recording: Recording) -> KnownFailure | None:
        """The defect that has put to sleep the very controller for which a wait has run out."""
        topic, then = blame.topic_of(failure, recording), blame.at_deadline(failure, recording)
        for entry, pattern in self.matching("timeout", failure.step, then):
            is_awaited = pattern.stall and _is_awaited(entry, pattern.stall, topic, then)
            if is_awaited and not self._beyond(entry, failure, recording):
                return entry
        return None

    def for_law(self, violation: LawViolation, recording: Recording) -> KnownFailure | None:
        """The defect that breaks this law in this way."""
        for entry in self._shown_by(violation, recording):
            if not _is_elsewhere(entry, violation, recording):
                return entry
        return None

    def for_law_as_step(self, violation: LawViolation, recording: Recording) -> KnownFailure | None:
        """A test's own signature may name the law, as the step at which that test ends."""
        step = Step(None, f"{violation.law}: {law_named(violation.law).text}")
        for entry, _ in self.matching("step", step, recording):
            if not _is_elsewhere(entry, violation, recording):
                return entry
        return None

    def _shown_by(self, violation: LawViolation, recording: Recording) -> Iterator[KnownFailure]:
        now = list(self.matching("law", violation.step, recording, violation.facts))
        yield from (entry for entry, pattern in now if not pattern.stall)
        # Evidence that describes one job may not hold beside another. That for a tree is written for many.
        is_beside_others = len(recording.jobs) > 1 and not recording.is_of_a_tree
        if violation.job and is_beside_others and any(each.is_at("law", violation.step) for _, each in self.patterns):
            alone = self.matching("law", violation.step, by_job(recording)[violation.job], violation.facts)
            yield from (entry for entry, pattern in alone if not pattern.stall)
        for mark in violation.moments:  # evidence describes a job whose Pods live
            then = self.matching("law", violation.step, recording.up_to(mark), violation.facts)
            yield from (entry for entry, pattern in then if not pattern.stall)
        # A job that ends otherwise than without a fault may differ in anything that the operator writes.
        topic = "child" if violation.law in ("always.gang-matches-job", "race.same-end-state") else None
        for entry, pattern in now:
            if pattern.stall and _is_awaited(entry, pattern.stall, topic, recording):
                yield entry

    def _beyond(self, entry: KnownFailure, failure: Failure, recording: Recording) -> str | None:
        """What is wrong in a failed test that the defect, whose pattern matches, does not explain."""
        recording = blame.at_deadline(failure, recording)
        # Whether Kueue has wronged a Workload depends on the job's status, which the record may have yet to show.
        is_unsure = failure.kind != "timeout" and blame.topic_of(failure, recording) == "workload"
        culprit = None if is_unsure else _other_culprit(entry, blame.suspects_of(failure, recording), recording)
        if culprit:
            return f"{culprit} has not done its part"
        for violation in violations(recording):
            # Until a wait has run out, a job may be on its way through any state.
            counts = violation.is_final or failure.kind == "timeout"
            if counts and _is_elsewhere(entry, violation, recording) and not self.for_law(violation, recording):
                return f"{violation.symptom}: {violation.facts}"
        return None


def _other_culprit(entry: KnownFailure, suspects: Iterable[Party], recording: Recording) -> str | None:
    parties = recording.parties
    others = [party for party in suspects if entry.component and parties.rules_out(entry.component, party)]
    return parties.component(others[0]) if others else None


def _is_elsewhere(entry: KnownFailure, violation: LawViolation, recording: Recording) -> bool:
    """Whether the violation is in a pod set that the defect does not harm, or is another component's fault."""
    if not entry.covers(violation.pod_sets):
        return True
    return bool(_other_culprit(entry, blame.suspects_of_law(violation, recording), recording))


def _is_awaited(entry: KnownFailure, stall: Stall, topic: str | None, recording: Recording) -> bool:
    """Whether the entry's component sleeps over a job for which it has yet to do what the step waits for."""
    if recording.has_worker_cluster:  # the log is the manager's, whose operator leaves a job alone
        return False
    build = recording.builds.get(entry.component or "")
    if not build or build.may_have_new_fixes:  # a regression would look the same
        return False
    asleep = {name.rpartition("/")[2] for name in stall.jobs_in(recording)}
    states = living_jobs(recording)
    overdue = {party for state in states for party in blame.has_not_acted(state)}
    if _other_culprit(entry, overdue, recording):
        return False
    for state in (state for state in states if state.job.name in asleep):
        if entry.component == recording.parties.operator:
            if _waits_for_operator(state, topic):
                return True
        elif entry.component in map(recording.parties.component, blame.has_not_acted(state)) or (
            entry.component == "kueue" and topic in _KUEUES_TOPICS
        ):
            return True
    return False


def _waits_for_operator(state: JobState, topic: str | None) -> bool:
    if topic not in _KUEUES_TOPICS:
        return topic in _OPERATORS_TOPICS or Party.OPERATOR in blame.has_not_acted(state)
    # Kueue waits for a job's status to say that its Pods are gone, or that they are ready.
    adapter, workloads = state.adapter, state.job.workload.all()
    if state.suspended:
        return bool(adapter.active(state.now)) and any(each.has("QuotaReserved") for each in workloads)
    awaits_pods = any(each.has("PodsReady", False) for each in workloads)
    return awaits_pods and Party.OPERATOR in blame.has_not_acted(state)


@dataclass(frozen=True)
class Ruling:
    """What the judge makes of one failed step, or of one violation of a law."""

    failure: Failure
    violation: LawViolation | None = None
    """None for a failed step."""
    known: KnownFailure | None = None
    component: str | None = None
    """The one at fault, if the recording tells."""
    refusal: Refusal | None = None
    """A policy of the cluster's own has held a controller back. Then no subject is at fault."""
    note: str = ""
    """Lines on why an entry that looks as if it should excuse this does not."""
    because: str | None = None
    """Why `component` is at fault, or why the recording does not tell."""

    @property
    def broken_law(self) -> LawViolation:
        """A failed step counts as a lack of progress."""
        return self.violation or _as_lack_of_progress(self.failure)


@dataclass(frozen=True)
class Judgement:
    """A recording, and all that is wrong in it. The ruling on a failed step comes first."""

    recording: Recording
    rulings: Sequence[Ruling]


@dataclass(frozen=True)
class Judge:
    """It waits for nothing and asks no cluster."""

    defects: Sequence[KnownFailure] = ()
    """The known failures that apply to the stack."""
    test: Key | None = None
    """None for a script or a user's job, in which any of the defects may show."""
    is_users_job: bool = False

    @property
    def expected(self) -> list[KnownFailure]:
        """The defects that the test is about."""
        test = self.test
        return [entry for entry in self.defects if not test or entry.applies_to_test(test.id, test.case)]

    @property
    def to_work_around(self) -> list[KnownFailure]:
        expected = self.expected
        return [entry for entry in self.defects if entry.cure.in_tests and entry not in expected]

    def judge(self, recording: Recording) -> Judgement:
        if not recording.failure:
            return Judgement(recording, self._on_laws(recording, recording.settled))
        then = recording if recording.failed_at is None else recording.up_to(recording.failed_at)
        own = self._on_failure(recording.failure, then)
        if not own.known and not own.refusal:
            return Judgement(recording, [own, *self._on_laws(recording, recording.settled)])
        # What is left undone, or done needlessly, follows from the defect or the refusal. A MUST that is broken for
        # good, and by no known defect, is a second matter.
        breaches = [each for each in self._on_laws(recording, with_liveness=False) if not each.known]
        return Judgement(recording, [own, *(each for each in breaches if law_named(each.broken_law.law).level == MUST)])

    def defect_in_wait(self, step: Step, recording: Recording) -> KnownFailure | None:
        """The defect that would excuse this step, were its wait to run out now."""
        return self._excuses(recording.missing_workarounds).for_step(Failure(step, "", "timeout"), recording)[0]

    def on_passed_step(self, step: Step, recording: Recording) -> list[Ruling]:
        """The defects that show at a step which has passed all the same."""
        shown = self._excuses(recording.missing_workarounds).matching("step", step, recording)
        return [Ruling(Failure(step, ""), None, entry, entry.component) for entry, _ in shown]

    def may_excuse(self, step: Step, missing_workarounds: Sequence[str]) -> bool:
        """Whether `defect_in_wait` is worth a recording."""
        return any(pattern.is_at("step", step) for _, pattern in self._excuses(missing_workarounds).patterns)

    def _excuses(self, missing_workarounds: Sequence[str]) -> Excuses:
        # A test that lacks a defect's workaround meets the defect as that defect's own tests do.
        own, patterns = {entry.id for entry in self.expected}.union(missing_workarounds), []
        for entry in self.defects:
            applies = {Scope.ANYWHERE: True, Scope.OWN_TESTS: entry.id in own, Scope.USERS_JOB: self.is_users_job}
            patterns += [(entry, pattern) for pattern in entry.patterns if applies[pattern.scope]]
        return Excuses(patterns)

    def _on_failure(self, failure: Failure, recording: Recording) -> Ruling:
        excuses = self._excuses(recording.missing_workarounds)
        known, note = excuses.for_step(replace(failure, kind="timeout") if failure.cut_short else failure, recording)
        if not known and not self.test:
            known = excuses.for_law(_as_lack_of_progress(failure), recording)
        if not known and failure.kind == "timeout":
            refusal = refusal_in(recording)
            if refusal:
                return Ruling(failure, refusal=refusal, note=note)
            known = excuses.for_timeout(failure, recording)
        blamed = _blame_for_defect(known) or blame.blame(failure, recording, recording.checks_integration)
        note = "" if known else note + self._too_broad_entries(failure)
        return Ruling(failure, None, known, blamed.component, note=note, because=blamed.because)

    def _too_broad_entries(self, failure: Failure) -> str:
        """A line on each entry whose author may have expected it to excuse this failure."""
        lines, expected = dict[str, str](), self.expected
        for entry in self.defects:
            for pattern in entry.patterns:
                is_for_it = failure.step.id in pattern.step_ids or (pattern.stall and failure.kind == "timeout")
                if pattern.why_too_broad and (is_for_it or entry in expected):
                    line = f"\nthe known failure {entry.id} is too broad to excuse this: {pattern.why_too_broad}"
                    lines.setdefault(entry.id, line)
        return "".join(lines.values())

    def _on_laws(self, recording: Recording, with_liveness: bool) -> list[Ruling]:
        counted = [violation for violation in violations(recording) if with_liveness or violation.is_final]
        return [self._on_violation(violation, recording) for violation in counted]

    def _on_violation(self, violation: LawViolation, recording: Recording) -> Ruling:
        law = law_named(violation.law)
        message = f"expected: {law.id}: {law.text}\nobserved: {violation.symptom}: {violation.facts}"
        excuses = self._excuses(recording.missing_workarounds)
        known = excuses.for_law(violation, recording)
        if not known and self.test:
            known = excuses.for_law_as_step(violation, recording)
        ruling = Ruling(Failure(violation.step, message), violation, known)
        blamed = _blame_for_defect(known)
        # A refused request can keep something from happening. It does not make a Pod wrong.
        refusal = None if blamed or violation.is_final else refusal_in(recording)
        if refusal:
            return replace(ruling, refusal=refusal)
        blamed = blamed or blame.blame_for_law(violation, recording)
        return replace(ruling, component=blamed.component, because=blamed.because)


def _blame_for_defect(known: KnownFailure | None) -> blame.Blame | None:
    if not known or not known.component:
        return None
    return blame.Blame(known.component, f"the failure matches its known defect {known.id}")


def _as_lack_of_progress(failure: Failure) -> LawViolation:
    facts = failure.message.partition("\nobserved: ")[2] or failure.message
    if failure.step.id == "request.accepted":
        return LawViolation("always.makes-progress", "a webhook does not answer", facts, UNANSWERED)
    symptom_id = CRASHED if failure.kind == "crash" else None
    return LawViolation("always.makes-progress", f"it is not so that {failure.step.wording}", facts, symptom_id)


def results_of(test: Key, judge: Judge, judgement: Judgement) -> list[Result]:
    """A test's own result, and then one for each law that was broken in it."""
    recording, laws = judgement.recording, _broken_laws(test, judgement)
    if recording.failure:
        return [_failed(test, judgement.rulings[0], recording.missing_workarounds), *laws]
    if not recording.settled:
        return [result_for(test, Outcome.ERROR, "the test broke off, so its history shows nothing about a subject")]
    result, met = result_for(test, Outcome.PASSED), {law.known_failure for law in laws}
    result.stale = [entry.id for entry in judge.expected if entry.id not in met and entry.always_shows]
    result.vacuous_laws, result.unchecked_laws = vacuous_laws(recording), unchecked_laws(recording)
    return [result, *laws]


def _failed(test: Key, ruling: Ruling, missing_workarounds: Sequence[str]) -> Result:
    known, refusal = ruling.known, ruling.refusal
    if known and known.id in missing_workarounds:
        why = f"{known.id} keeps it from reaching its assertions, and its workaround could not be applied here"
        return result_for(test, Outcome.SKIPPED, f"{why}: {known.title}")
    if refusal and refusal.webhook:
        why = f"{refusal.webhook}, which belongs to none of the subjects, refused a controller's request"
        return result_for(test, Outcome.ERROR, f"{why}: {refusal.line[:600]}\n{ruling.failure.message}")
    return _result(test, ruling)


def _broken_laws(test: Key, judgement: Judgement) -> list[Result]:
    """One for each law. If a known defect explains only some of its violations, the law is `failed`."""
    worst: dict[str, Ruling] = {}
    for ruling in judgement.rulings:
        if not ruling.violation:
            continue
        earlier = worst.get(ruling.violation.law)
        if not earlier or (earlier.known and not ruling.known):
            worst[ruling.violation.law] = ruling
    host = "/".join(filter(None, [test.id, test.case]))
    results = []
    for law, ruling in worst.items():
        key = test.model_copy(update={"id": law, "case": host, "level": law_named(law).level})
        results.append(_result(key, ruling))
    return results


def _result(key: Key, ruling: Ruling) -> Result:
    failure, known = ruling.failure, ruling.known
    if known:
        result = result_for(key, Outcome.KNOWN_FAILURE, f"known failure {known.id}: {known.title}\n{failure.message}")
        result.known_failure = known.id
    else:
        result = result_for(key, Outcome.FAILED, failure.message + ruling.note)
    result.step, result.failure, result.component = failure.step.id, failure.kind, ruling.component
    result.because = ruling.because
    result.refused_by = ruling.refusal.by if ruling.refusal else None
    return result
