"""Telling a controller that sleeps in its back-off from one that has stopped, or that fails for good."""

import itertools
import re
from collections import defaultdict

from pydantic import Field, field_validator

from conformance.inputs.models import Model, Pattern
from conformance.judging.recording import Recording


class Stall(Model):
    """A controller's last attempt at a job met a passing error, and the next is overdue.

    It excuses a timeout in any test. On a build that may be newer than the default version it excuses nothing: there,
    a regression would look the same.
    """

    attempt: Pattern
    """Matches the log line that ends each attempt, good or bad. Its one group is the job."""
    passing_error: Pattern
    """Matches those of the lines that tell of an error that the next attempt would not meet."""
    max_errors: int = Field(ge=1)
    """More of them in a row would explain a long back-off by themselves."""
    quiet_seconds: float = Field(gt=0)
    """Nothing of the test's has changed for this long."""
    laws: list[str] = []
    """Those that it breaks."""

    @field_validator("attempt")
    @classmethod
    def _names_the_job(cls, pattern: str) -> str:
        if re.compile(pattern).groups != 1:
            raise ValueError("the pattern needs exactly one group, for the job")
        return pattern

    def shows_in(self, recording: Recording) -> bool:
        if recording.quiet_seconds < self.quiet_seconds:
            return False
        attempts = defaultdict(list)
        for line in recording.log_lines():
            if match := re.search(self.attempt, line):
                attempts[match[1]].append(line)
        is_passing_error = re.compile(self.passing_error).search
        last_errors = (list(itertools.takewhile(is_passing_error, reversed(lines))) for lines in attempts.values())
        return any(0 < len(errors) <= self.max_errors for errors in last_errors)
