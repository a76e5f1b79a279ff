"""The time limit of training-operator's job kinds. That of an MPIJob is in test_mpijob.py."""

from conformance import SHOULD, Scenario, requirement

# Long enough for the job to be running, and its operator to have nothing left to react to.
DEADLINE_SECONDS = 8


@requirement(
    "training.deadline",
    "A running job fails at its activeDeadlineSeconds, though nothing else happens to it.",
    level=SHOULD,
    profile="operator",
    sources=["https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L205-L208"],
    jobs=["tfjob", "pytorchjob", "xgboostjob", "jaxjob", "paddlejob"],
)
def test_quiet_job_fails_at_its_deadline(scenario: Scenario) -> None:
    job = scenario.submit(fields={"spec.runPolicy.activeDeadlineSeconds": DEADLINE_SECONDS})
    job.wait_until("[status.deadline] the job fails at its deadline", lambda now: now.has("Failed"), DEADLINE_SECONDS)
