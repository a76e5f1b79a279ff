"""The results of one test: its own, and one for each law that its jobs broke."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from conformance import labels
from conformance.errors import split_step
from conformance.judging.blame import Parties, blame, blame_for_topic
from conformance.judging.failures import Failure
from conformance.judging.known_failures import KnownFailure
from conformance.judging.laws import LAWS, LawViolation
from conformance.judging.recording import Recording
from conformance.judging.results import Key, Outcome, Result, result_for
from conformance.kube.client import validator_in


@dataclass(frozen=True)
class Judge:
    """Judges the recordings of one test. It holds what is known before the test starts."""

    test: Key
    parties: Parties
    defects: Sequence[KnownFailure] = ()
    """The known failures that apply to the stack."""
    checks_integration: bool = False
    """The test is of a method of Kueue's job interface."""
    validators: Mapping[str, str] | None = None
    """The subjects' own admission webhooks and policies, if they are known."""

    @property
    def expected(self) -> list[KnownFailure]:
        """The defects that the test is about."""
        return [entry for entry in self.defects if entry.applies_to_test(self.test.id, self.test.case)]

    @property
    def to_work_around(self) -> list[KnownFailure]:
        return [entry for entry in self.defects if entry.workaround and entry not in self.expected]

    def defect_at(
        self, step: str, recording: Recording, without_workaround: Sequence[KnownFailure] = ()
    ) -> KnownFailure | None:
        """The defect that the record shows at this step: an expected one, or one whose workaround is not in place."""
        return next(
            (entry for entry in (*self.expected, *without_workaround) if entry.matches_failure(step, recording)), None
        )

    def passed(self, violations: Sequence[LawViolation], recording: Recording) -> list[Result]:
        """For a test whose own assertions held: its result, and then one for each law that its jobs broke."""
        result, laws = result_for(self.test, Outcome.PASSED), self._broken_laws(violations, recording)
        result.stale = [entry.id for entry in self.expected if all(law.known_failure != entry.id for law in laws)]
        return [result, *laws]

    def failed(
        self,
        failure: Failure,
        recording: Recording,
        without_workaround: Sequence[KnownFailure] = (),
        cut_short_by: KnownFailure | None = None,
    ) -> Result:
        """`cut_short_by` is the defect whose signature ended the wait. The record may have moved on since."""
        if failure.kind == "crash":
            entry = next((each for each in self.expected if each.matches_crash(failure, recording)), None)
        else:
            entry = cut_short_by or self.defect_at(failure.step, recording, without_workaround)
        if entry and entry not in self.expected:
            why = f"{entry.id} keeps it from reaching its assertions, and its workaround could not be applied here"
            return result_for(self.test, Outcome.SKIPPED, f"{why}: {entry.title}")
        if failure.kind == "timeout" and not entry:
            entry = next((each for each in self.defects if each.stall and each.stall.shows_in(recording)), None)
        result = self._result(self.test, failure, entry)
        if entry and entry.component:
            return result
        if failure.kind == "timeout" and not entry and (line := self._third_party_refusal(recording)):
            if "ValidatingAdmissionPolicy" not in line:
                why = f"{validator_in(line)}, which belongs to none of the subjects, refused a controller's request"
                return result_for(self.test, Outcome.ERROR, f"{why}: {line[:600]}\n{failure.message}")
            return result
        result.component = blame(failure, recording, self.parties, self.checks_integration)
        return result

    def _broken_laws(self, violations: Sequence[LawViolation], recording: Recording) -> list[Result]:
        """One for each law. If a known defect explains only some of its violations, the law is `failed`."""
        worst: dict[str, tuple[LawViolation, KnownFailure | None]] = {}
        for violation in violations:
            # A test's own signature may name the law too, as the step at which that test ends.
            as_step = f"{violation.law}: {LAWS[violation.law].text}"
            entry = defect_behind(violation, self.defects, recording) or self.defect_at(as_step, recording)
            if violation.law not in worst or (worst[violation.law][1] and not entry):
                worst[violation.law] = violation, entry
        return [self._broken_law(violation, entry, recording) for violation, entry in worst.values()]

    def _broken_law(self, violation: LawViolation, entry: KnownFailure | None, recording: Recording) -> Result:
        law, host = LAWS[violation.law], "/".join(filter(None, [self.test.id, self.test.case]))
        key = self.test.model_copy(update={"id": law.id, "case": host, "level": law.level})
        message = f"expected: {law.id}: {law.text}\nobserved: {violation.symptom}: {violation.facts}"
        result = self._result(key, Failure(violation.step, message), entry)
        if not result.component and not self._third_party_refusal(recording):
            result.component = blame_for_topic(law.topic, recording, self.parties, overdue=law.topic == "pods")
        return result

    @staticmethod
    def _result(key: Key, failure: Failure, entry: KnownFailure | None) -> Result:
        if entry:
            result = result_for(
                key, Outcome.KNOWN_FAILURE, f"known failure {entry.id}: {entry.title}\n{failure.message}"
            )
            result.known_failure, result.component = entry.id, entry.component
        else:
            result = result_for(key, Outcome.FAILED, failure.message)
        result.step, result.failure = split_step(failure.step)[0], failure.kind
        return result

    def _third_party_refusal(self, recording: Recording) -> str | None:
        """A log line that shows a controller held back by a webhook or policy of neither a subject nor ours."""
        if self.validators is None:
            return None
        for line in recording.log_lines():
            name = validator_in(line)
            if name and name not in self.validators and labels.DOMAIN.partition(".")[0] not in name:
                return line
        return None


def defect_behind(
    violation: LawViolation, defects: Sequence[KnownFailure], recording: Recording
) -> KnownFailure | None:
    return next((entry for entry in defects if entry.matches_law(violation.step, recording)), None)
