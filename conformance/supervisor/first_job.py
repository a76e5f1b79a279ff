"""The first job of each kind on a new stack.

A stack is ready only once one has run, because the first admission is much slower than the rest. It also shows
whether a user's sample can run at all, before every test is failed for that.
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

from conformance import locations
from conformance.errors import Crashed, HarnessError, NotRunnable, Violation
from conformance.execution.lease import Lease
from conformance.execution.scenario_run import RunContext, ScenarioRun
from conformance.judging.first_job import why_sample_cannot_run
from conformance.kube.client import ApiError
from conformance.kube.objects import Kind
from conformance.scenario import cleanup
from conformance.stack.adapter import AdapterFile
from conformance.stack.plan import Plan, load_adapter
from conformance.stack.variant import Setting

RUN = "canary"
_LEAST_SECONDS = 10


def run_first_jobs(plan: Plan, lease: Lease, setting: Setting, run: str = RUN) -> list[str]:
    """Returns a note for each job that did not run: the tests will say which subject is at fault.

    Raises if it is the sample that keeps one from running.
    """
    with closing(RunContext(plan, run)) as context, ThreadPoolExecutor() as pool:
        return [note for note in pool.map(lambda job: _first_job(context, lease, setting, job), plan.adapters) if note]


def _first_job(context: RunContext, lease: Lease, setting: Setting, job: str) -> str | None:
    if not (ending := _try(context, lease, setting, job)):
        return None
    error, cause = ending
    said = " ".join(str(error).split())[:400]
    adapter = context.plan.adapters[job]
    if is_users_own(adapter) and not isinstance(error, Crashed):
        if not cause and (shipped := _shipped_adapter_like(adapter)):
            control = replace(context, plan=replace(context.plan, adapters={job: shipped}))
            if not _try(control, lease, setting, job):
                cause = f"the shipped sample of its kind runs on this stack, and yours does not: {said}"
        if cause:
            raise HarnessError(f"no test was run, because the sample of {job} cannot run: {cause}")
    return f"the first {job} did not run: {said}"


def _try(context: RunContext, lease: Lease, setting: Setting, job: str) -> tuple[Exception, str | None] | None:
    """What kept the job from running, and why that is its sample's doing if the record shows so."""
    run = ScenarioRun(context, lease, job, setting)
    scenario, ending = run.scenario, None
    scenario.history.timeout = max(scenario.history.timeout, _LEAST_SECONDS)
    try:
        scenario.open()
        with suppress(NotRunnable):
            first = scenario.submit(queue=scenario.queue())
            first.wait_admitted()
            first.wait_running()
    except (Violation, HarnessError) as error:
        if not isinstance(error, Violation | ApiError) and not lease.crashes(context.plan.parts.keys()):
            raise
        if isinstance(error, Violation) and error.timed_out:
            run.read_warnings()
        ending = error, why_sample_cannot_run(error, run.recording())
    with run.cleaning_up(), suppress(ApiError):
        cleanup.stop_jobs(scenario)
    return ending


def is_users_own(adapter: AdapterFile) -> bool:
    return adapter != _shipped_adapter_like(adapter)


def _shipped_adapter_like(adapter: AdapterFile) -> AdapterFile | None:
    shipped = (load_adapter(path.stem) for path in sorted(locations.ADAPTERS.glob("*.yaml")))
    kind = Kind.of(adapter.job_sample)
    alike = (each for each in shipped if Kind.of(each.job_sample) == kind and each.workloads == adapter.workloads)
    return next((each for each in alike if each.components == adapter.components), None)
