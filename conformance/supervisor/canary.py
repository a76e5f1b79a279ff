"""A stack is ready only once a job of each kind has run: the first admission is much slower than the rest."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from conformance.errors import NotRunnable, Violation
from conformance.kube.client import ApiError, Client
from conformance.providers.base import Cluster
from conformance.scenario import cleanup
from conformance.scenario.opening import new_scenario
from conformance.stack.plan import Plan
from conformance.stack.variant import Setting

RUN = "canary"


def run_canaries(plan: Plan, cluster: Cluster, setting: Setting, guard: Callable[[], None]) -> list[str]:
    """Returns a note for each job that did not run. That is no reason to stop: the tests will say what is wrong."""

    def canary(job: str) -> str | None:
        scenario = new_scenario(plan, client, cluster, RUN, job, setting.gang_scheduler)

        def check(step: str) -> None:
            guard()
            scenario.nodes.check()

        scenario.history.guard = check
        scenario.history.timeout = max(plan.timeouts.step, 10)
        try:
            scenario.open()
            first = scenario.submit(queue=scenario.queue())
            first.wait_admitted()
            with suppress(NotRunnable):
                first.wait_running()
        except (Violation, ApiError) as error:
            return f"the first {job} did not run: {' '.join(str(error).split())[:400]}"
        finally:
            scenario.close()
        cleanup.stop_jobs(scenario)
        return None

    with closing(Client(cluster.endpoint, plan.timeouts.request, guard)) as client, ThreadPoolExecutor() as pool:
        return [note for note in pool.map(canary, plan.adapters) if note]
