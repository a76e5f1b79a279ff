"""The expressions of an adapter's `status`, worked out from one job's status in each of its states."""

from collections.abc import Iterator, Mapping
from typing import Any

import jmespath

from conformance.inputs.fieldpaths import leaves, parse, spell

Jobs = Mapping[str, dict[str, Any]]
"""The job as it rested in each state that it reached: suspended, running, succeeded or failed."""


def status_expressions(jobs: Jobs, pods: int) -> dict[str, str]:
    """Each holds in its own state and in no other. `pods` is how many ran."""
    found = {}
    for state, job in jobs.items():
        others = [each for other, each in jobs.items() if other != state]
        telling = [fact for fact in _facts(job) if not any(jmespath.search(fact, each) for each in others)]
        if telling:
            found[state] = next((fact for fact in telling if state[:4] in fact.lower()), telling[0])
    if active := next((each for each in _counts(jobs["running"]) if _counts_pods(each, jobs, pods)), None):
        found["active"] = active
        found.setdefault("running", active)
    if jobs["running"].get("status", {}).get("startTime"):
        found["startTime"] = "status.startTime"
    return found


def _facts(job: dict[str, Any]) -> Iterator[str]:
    """Conditions that are true, and then words such as a phase."""
    status = job.get("status") or {}
    for condition in status.get("conditions") or []:
        if condition.get("status") == "True":
            yield f"status.conditions[?type == '{condition['type']}' && status == 'True']"
    for path, value in leaves({"status": status}).items():
        if isinstance(value, str) and value.isalpha():
            yield f"{path} == '{value}'"


def _counts(job: dict[str, Any]) -> list[str]:
    """Each number in the status, alone and summed over a map or list of pod sets. Those named `active` go first."""
    found = []
    for path, value in leaves({"status": job.get("status") or {}}).items():
        steps = parse(path)
        if type(value) is int:
            found += [path, *([f"sum({spell(steps[:-2])}.*.{steps[-1]} || `[]`)"] if len(steps) > 3 else [])]
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            found += [f"sum({path}[].{key} || `[]`)" for key, item in value[0].items() if type(item) is int]
    return sorted(found, key=lambda expression: "active" not in expression.lower())


def _counts_pods(expression: str, jobs: Jobs, pods: int) -> bool:
    return jmespath.search(expression, jobs["running"]) == pods and not jmespath.search(expression, jobs["suspended"])
