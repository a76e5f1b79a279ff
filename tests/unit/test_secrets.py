"""What counts as secret in a user's sample, flags and configuration."""

import pytest

from conformance.report.scrub import publishable
from conformance.report.secrets import secrets_of, without_variables
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile

SECRET = "hunter2"


def plan_with(container=None, **stack):
    plan = resolve(StackFile(jobs=["job"], **stack))
    sample = [{"kind": "Job", "spec": {"containers": [container or {}]}}]
    plan.adapters["job"] = plan.adapters["job"].model_copy(update={"sample": sample})
    return plan


@pytest.mark.parametrize(
    "given",
    [
        {"container": {"env": [{"name": "HF_TOKEN", "value": SECRET}]}},
        {"container": {"args": ["--password", SECRET]}},
        {"container": {"command": ["sh", "-c", f"train --api-key '{SECRET}' --epochs 3"]}},
        {"container": {"command": ["sh", "-c", f"WANDB_API_KEY={SECRET} train"]}},
        {"args": {"kueue": [f"--access-key={SECRET}"]}},
        {"args": {"kueue": ["--token", SECRET]}},
        {"config": {"kueue": {"a": {"password": SECRET}}}},
    ],
)
def test_secret_is_taken_out_wherever_it_is_quoted(given):
    quoted = {"message": f"refused {SECRET} for 3 epochs"}
    assert publishable(quoted, secrets_of(plan_with(**given))) == {"message": "refused <redacted> for 3 epochs"}


def test_no_value_of_a_samples_variable_is_recorded():
    plan = plan_with({"env": [{"name": "PIN", "value": "42"}]})
    recorded = {"env": [{"name": "PIN", "value": "42"}, {"name": "RANK", "value": "42"}]}
    assert [item["value"] for item in without_variables(recorded, plan)["env"]] == ["<redacted>", "42"]


def test_secret_that_is_also_a_word_of_the_report_alters_no_outcome():
    assert publishable({"outcome": "failed", "message": "failed"}, ["failed"]) == {
        "outcome": "failed",
        "message": "<redacted>",
    }


@pytest.mark.parametrize(
    ("cut", "shown"), [("a: abcdefghijkl", "a: <redacted>"), ("[a...fghijklmnop]", "[a...<redacted>]")]
)
def test_secret_that_is_cut_is_taken_out_too(cut, shown):
    assert publishable(cut, ["abcdefghijklmnop"]) == shown
