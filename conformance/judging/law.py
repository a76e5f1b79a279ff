"""What a law is: a function from a recording to its violations."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from conformance.judging.job_state import JobState, Symptoms, job_states, living_jobs
from conformance.judging.recording import Party, Recording
from conformance.requirements import MUST, Level
from conformance.steps import Step


@dataclass(frozen=True)
class LawViolation:
    """One way in which a recording breaks a law."""

    law: str
    symptom: str
    facts: str
    symptom_id: str | None = None
    pod_sets: frozenset[str] = frozenset()
    """Those whose Pods show it. Empty for one that is about a whole job, or about no job."""
    party: Party | None = None
    is_safety: bool = False
    """It is about what has happened, so nothing later undoes it."""
    is_final: bool = False
    """It is of safety, or about a Pod as it was made, which no later write puts right."""
    moments: tuple[int, ...] = ()
    """For one about a Pod that has gone: lengths of the history at which that Pod lived."""
    job: str | None = None
    """The UID of the job that shows it."""

    @property
    def title(self) -> str:
        return f"{self.law}: {self.symptom}"

    @property
    def step(self) -> Step:
        """What a known failure's signature is matched with."""
        return Step(f"{self.law}/{self.symptom_id}" if self.symptom_id else None, self.title)


@dataclass(frozen=True)
class Check:
    """One way in which a law looks at a recording.

    A check of safety looks at every version, of deleted objects too. Any other is of liveness: it looks at how things
    stand, and counts only once the controllers have settled.
    """

    symptoms: Callable[[Recording], Symptoms]
    has_evidence: Callable[[Recording], object]
    """Whether the recording gives it anything to look at."""
    is_safety: bool = False
    is_final: bool = False


def of_each_job(
    symptoms: Callable[[JobState], Symptoms],
    has_evidence: Callable[[JobState], object],
    *,
    is_safety: bool = False,
    is_final: bool = False,
    of_deleted_too: bool = False,
) -> Check:
    """Applies a check of one job to each: to deleted jobs too if it is of safety."""
    states = job_states if is_safety or of_deleted_too else living_jobs

    def of_recording(recording: Recording) -> Symptoms:
        for state in states(recording):
            for symptom in symptoms(state):
                names = {symptom.pod_set, *map(state.job.pod_set_of, symptom.pods)}
                yield replace(symptom, pod_sets=frozenset(filter(None, names)), job=state.job.stored.uid)

    return Check(of_recording, lambda recording: any(map(has_evidence, states(recording))), is_safety, is_final)


@dataclass(frozen=True)
class Law:
    """A broken one is a result of its own, with this level and in this profile."""

    id: str
    text: str
    sources: tuple[str, ...]
    profile: str
    topic: str | None
    """What it looks at, in the terms of the blame rules."""
    checks: Sequence[Check]
    level: Level = MUST

    def violations(self, recording: Recording) -> Iterator[LawViolation]:
        for check in self.checks:
            for symptom in check.symptoms(recording):
                step = Step.parse(symptom.wording)
                yield LawViolation(
                    self.id,
                    step.wording,
                    symptom.facts,
                    step.id,
                    symptom.pod_sets,
                    symptom.party,
                    is_safety=check.is_safety,
                    is_final=check.is_safety or check.is_final,
                    moments=symptom.moments,
                    job=symptom.job,
                )

    def has_evidence(self, recording: Recording) -> bool:
        return any(check.has_evidence(recording) for check in self.checks)
