"""The pytest plugin. Load it with `-p conformance.plugin`; it does nothing to tests that have no `@requirement`.

PYTEST_DONT_REWRITE: `conformance run` imports it before pytest starts.
"""

import gc
import pickle
from collections.abc import Iterator
from typing import Any

import pytest

from conformance.errors import HarnessError, UsageError
from conformance.plugin import options
from conformance.plugin.director import Director
from conformance.plugin.runner import Runner
from conformance.scenario.scenario import Scenario

_RUNNER = pytest.StashKey[Runner]()


def pytest_addoption(parser: pytest.Parser) -> None:
    options.add_to(parser)


def pytest_configure(config: pytest.Config) -> None:
    if (handed := getattr(config, "workerinput", None)) is not None:
        runner = Runner(pickle.loads(handed["conformance"]))
        gc.freeze()  # a history is many small objects, and each full collection would walk all the modules again
    else:
        # `conformance run` brings a director that has already checked its options and prepared its programs.
        director = next((plugin for plugin in config.pluginmanager.get_plugins() if isinstance(plugin, Director)), None)
        try:
            if director is None:
                director = Director(options.values_of(config), ["pytest", *config.invocation_params.args])
                config.pluginmanager.register(director)
        except (UsageError, HarnessError) as error:
            pytest.exit(str(error), returncode=2 if isinstance(error, UsageError) else 3)
        runner = Runner(director.briefing)
    config.stash[_RUNNER] = runner
    config.pluginmanager.register(runner)


@pytest.fixture
def scenario(request: pytest.FixtureRequest) -> Iterator[Scenario]:
    """The test's own namespace, history, nodes, queues and jobs."""
    yield from request.config.stash[_RUNNER].scenario_for(request.node)


@pytest.fixture
def case(conformance_check: Any) -> Any:
    """The value that the requirement's `cases` give for this test."""
    return conformance_check.case.value
