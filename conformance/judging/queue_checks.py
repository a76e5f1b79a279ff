"""How the model's objections become the checks of a law."""

from collections.abc import Callable, Iterable, Iterator

from conformance.judging.job_state import Symptom, Symptoms
from conformance.judging.law import Check
from conformance.judging.queue_views import decisions, moments, present
from conformance.judging.recording import Party, Recording
from conformance.model import admission
from conformance.model.state import INT64, Objection
from conformance.model.workload import Workload

Objections = Iterable[Objection | None]


def check_of(
    objections: Callable[[Recording], Objections],
    has_evidence: Callable[[Recording], object],
    is_safety: bool = False,
    needs_sums: bool = True,
) -> Check:
    def symptoms(recording: Recording) -> Symptoms:
        for objection in filter(None, objections(recording)):
            if needs_sums and present(recording).is_beyond_counting:
                return
            if needs_sums and present(recording).has_negative_charge and objection.symptom != admission.WRONG_CHARGE:
                continue  # that charge is the breach, and no sum means anything beside it
            yield Symptom(objection.symptom, "; ".join([objection.facts, *_oddities(recording)]), party=Party.KUEUE)

    return Check(symptoms, has_evidence, is_safety)


def _oddities(recording: Recording) -> Iterator[str]:
    yield from present(recording).oddities
    if any(count >= INT64 for moment in moments(recording) for count in moment.after.usage.values()):
        yield "a Workload has been charged all that 64 bits hold"


def of_each_decision(
    is_one: Callable[[Workload, Workload], object],
    judge: Callable[[Recording, int], Objection | None],
    applies: Callable[[Recording], bool] = lambda recording: True,
) -> Check:
    def positions(recording: Recording) -> list[int]:
        return list(decisions(recording, is_one)) if applies(recording) else []

    return check_of(
        lambda recording: [judge(recording, each) for each in positions(recording)], positions, is_safety=True
    )
