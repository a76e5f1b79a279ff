"""Puts a test's results into what allure-pytest is about to write, in place of pytest's view of the test."""

import time
import uuid
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import allure_commons
import pytest
from allure_commons.model2 import TestResult, TestResultContainer

from conformance.judging.known_failures import KnownFailure, root_causes
from conformance.judging.laws import LAWS
from conformance.judging.results import Outcome, Result
from conformance.report.allure import AllureResults
from conformance.report.model import KnownFailureInfo, RequirementInfo
from conformance.report.scrub import publishable
from conformance.requirements import Requirement


class AllurePlugin:
    """It hooks into allure-pytest, and is there only under --alluredir."""

    def __init__(
        self, config: pytest.Config, known_failures: Sequence[KnownFailure], strict: bool, secrets: Sequence[str]
    ) -> None:
        self._known_failures = [KnownFailureInfo.of(entry) for entry in root_causes(known_failures)]
        self._strict = strict
        self._secrets = secrets
        self._results: list[Result] = []
        self._hook = allure_commons.plugin_manager.hook
        allure_commons.plugin_manager.register(self)
        config.add_cleanup(lambda: allure_commons.plugin_manager.unregister(self))

    def add(self, results: Sequence[Result], requirement: Requirement, out: Path, secrets: Sequence[str]) -> None:
        """Those of the running test. An error in its teardown replaces only a pass, as in the report."""
        if self._results and self._results[0].outcome != Outcome.PASSED:
            return
        cleaned = (publishable(result.model_dump(mode="json"), [*secrets, *self._secrets]) for result in results)
        self._results[:1] = map(Result.model_validate, cleaned)
        promises = [RequirementInfo.of(requirement), *map(RequirementInfo.of, LAWS.values())]
        self._filler = AllureResults(promises, self._known_failures, self._strict, out, self._hook.report_attached_data)

    @allure_commons.hookimpl(tryfirst=True)  # type: ignore[untyped-decorator]
    def report_result(self, result: TestResult) -> None:
        """A law that the test's jobs broke is a result of its own."""
        results, self._results = self._results, []
        if not results:
            return
        began = datetime.fromisoformat(results[0].started).timestamp() if results[0].started else time.time()
        self._filler.fill(result, results[0], began)
        for law in results[1:]:
            self._hook.report_result(result=self._filler.fill(TestResult(uuid=str(uuid.uuid4())), law, began))

    @allure_commons.hookimpl(tryfirst=True)  # type: ignore[untyped-decorator]
    def report_container(self, container: TestResultContainer) -> None:
        """A fixture's error is published too."""
        for fixture in (*container.befores, *container.afters):
            if details := fixture.statusDetails:
                details.message, details.trace = publishable([details.message, details.trace], self._secrets)
