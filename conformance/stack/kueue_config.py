"""What the harness needs to know of Kueue's configuration."""

from collections.abc import Mapping
from typing import Any

from conformance.inputs.fieldpaths import get


def frameworks(config: Mapping[str, Any]) -> list[str]:
    """The built-in integrations that are on."""
    return list(get(config, "integrations.frameworks") or ["batch/job"])


def framework_of(job: Mapping[str, Any]) -> str:
    """Kueue's name for the integration of a job's kind, if it has one built in."""
    return f"{job['apiVersion'].partition('/')[0]}/{job['kind'].lower()}"
