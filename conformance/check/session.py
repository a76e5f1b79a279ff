"""One `conformance check`, from its options to its exit status."""

import contextlib
import json
import re
import time
from pathlib import Path
from typing import Any

import jmespath

from conformance.check import baseline
from conformance.check.attempt import Attempt
from conformance.check.cluster.survey import Findings, Survey
from conformance.check.configuration import why_kueue_refused
from conformance.check.installation import reconcile_with_stack
from conformance.check.options import CheckOptions
from conformance.check.output import as_markdown, as_page, as_text
from conformance.check.report import PROGRAM, CheckReport, Defect, JobResult, ObjectResult, Retry, Standing
from conformance.check.request import read_request
from conformance.check.stand_ins import StandIns
from conformance.check.users_files import UsersJob
from conformance.errors import Crashed, HarnessError, UsageError, Violation
from conformance.execution import stacks
from conformance.execution.protocol import Lease
from conformance.execution.scenario_run import apply_workaround
from conformance.execution.stacks import Stack, open_stack
from conformance.judging import exit_status
from conformance.judging.failures import error_for
from conformance.judging.known_failures import KnownFailure, load_known_failures
from conformance.judging.results import Outcome
from conformance.programs import progress
from conformance.programs.prepare import PreparedStack
from conformance.providers.base import MAIN, provider_of
from conformance.registry import load_registry
from conformance.report import stack_info
from conformance.report.folder import Layout, ReportFolder
from conformance.report.own_files import is_free, write
from conformance.report.scrub import command_line, openable, printable, publishable, without_credentials
from conformance.report.secrets import secrets_of
from conformance.scenario import cleanup
from conformance.scenario.scenario import Scenario
from conformance.stack.variant import BEFORE_UPGRADE, Setting

REPORT, PAGE, SUMMARY, LOGS = "check.json", "check.html", "check.md", "logs"


class Session:
    """Starts a stack with the user's objects, and surveys it. A job that is alone is then taken through its life."""

    def __init__(self, options: CheckOptions) -> None:
        """Checks all that can be checked without a network."""
        self._began = time.monotonic()
        self._command = options.command
        self._folder = ReportFolder(options.out)
        self._request = read_request(options)
        has_jobs = bool(self._request.jobs)
        self._baseline = baseline.read_baseline(options.baseline, has_jobs) if options.baseline else None
        self._plan = plan = self._request.plan
        self._known = load_known_failures(plan, load_registry(plan.stack.suites))
        gang_scheduler = next(iter(plan.gang_schedulers))
        self._setting = Setting(gang_scheduler, BEFORE_UPGRADE) if plan.older else Setting(gang_scheduler)
        self._defects: dict[str, Defect] = {}
        self._retries: list[Retry] = []
        self._remedied: dict[str, KnownFailure] = {}
        """By ID, the defects whose remedies are in place. Each stays for every later attempt."""
        self._remedied_in_cluster: set[str] = set()

    def run(self) -> int:
        self._folder.claim()
        self._folder.remove_previous(Layout(REPORT, (PAGE, SUMMARY), (f"{LOGS}/*.log",)))
        stacks.clear_abandoned()
        prepared = provider_of(self._plan.stack).get_ready(self._plan)
        reconcile_with_stack(self._request, prepared)
        try:
            report = self._check(prepared)
        except (UsageError, HarnessError) as error:
            error.args = (self._request.redactor.quoted(str(error)),)
            raise
        data = publishable(report.model_dump(mode="json"), secrets_of(self._plan))
        report = CheckReport.model_validate(data)
        write(self._folder.path, PAGE, as_page(report))
        write(self._folder.path, SUMMARY, as_markdown(report))
        write(self._folder.path, REPORT, json.dumps(data, indent=1) + "\n")
        self._folder.release()
        print(printable(as_text(report)))
        if report.logs:
            print(f"The controllers' logs: {openable(self._folder.path / LOGS)}")
        print(f"Report: {openable(self._folder.path / PAGE)}")
        return report.exit_status

    def _check(self, prepared: PreparedStack) -> CheckReport:
        plan, request = self._plan, self._request
        with open_stack(plan, prepared, self._known, self._setting, pristine=True) as stack:
            supervisor = stack.supervisor
            try:
                lease = supervisor.lease(self._setting, exclusive=True)
            except HarnessError:
                why = why_kueue_refused(supervisor.directory / "logs/kueue.log")
                if why:
                    raise UsageError(f"Kueue refuses your configuration: {why}") from None
                raise
            found, stand_ins = self._survey(stack, lease)
            has_crashed = any(each.kind == PROGRAM for each in found.objects)
            stages = self._attempts(stack, stand_ins).stages if request.is_alone and not has_crashed else []
            status = supervisor.status()
            report = CheckReport(
                schema_version=1,
                command=command_line(self._command),
                job=", ".join(map(str, request.jobs)),
                exit_status=exit_status.UNPROVEN,
                seconds=round(time.monotonic() - self._began, 1),
                stages=stages,
                **vars(found),
                defects=list(self._defects.values()),
                retries=self._retries,
                supplied=request.supplied,
                components=stack_info.components(plan, prepared),
                deviations=[*status.deviations, *status.notes],
            )
            self._conclude(report)
            report.logs = self._keep_logs(supervisor.directory / LOGS) if report.exit_status else []
        return report

    def _survey(self, stack: Stack, lease: Lease) -> tuple[Findings, StandIns]:
        def guard() -> None:
            if error := error_for(lease.crashes(set(self._plan.parts))):
                raise error

        request, cluster = self._request, lease.clusters[MAIN]
        client = stack.client_for(cluster).for_scenario(guard, cluster.validators)
        stand_ins = StandIns(request, client, cluster)
        stand_ins.open()
        survey = Survey(request, client, cluster, stand_ins)
        found = survey.findings
        try:
            try:
                survey.run()
            except HarnessError:
                guard()  # a request fails once the webhook's program has ended
                raise
        except Violation as error:
            name, said = error.component if isinstance(error, Crashed) else "kueue", request.redactor.log(str(error))
            for entry in stack.defects(None, self._setting) if isinstance(error, Crashed) else ():
                traces = [each.observed for each in entry.patterns if error.expected.id in each.step_ids]
                if any(trace and re.search(trace, error.observed) for trace in traces):
                    said = f"its trace is that of {entry.id}: {entry.title}\n{entry.cure.advice or ''}\n{said}"
            found.objects.append(ObjectResult(name=name, kind=PROGRAM, outcome=Standing.FAILED, message=said))
        for each in (*found.queues, *found.objects, *found.jobs):
            each.message = request.redactor.in_message(each.message)
        return found, stand_ins

    def _conclude(self, report: CheckReport) -> None:
        """With jobs, only they decide the exit status. With a baseline, only what is worse off does."""
        of_stages = exit_status.of_check([stage.outcome for stage in report.stages])
        if report.stages:
            (job,) = self._request.jobs
            outcome = {exit_status.OK: Standing.PASSED, exit_status.UNPROVEN: Standing.ERROR}.get(
                of_stages, Standing.FAILED
            )
            kind = job.manifests[0]["kind"]
            report.jobs = [
                JobResult(name=job.name, kind=kind, namespace=job.namespace, outcome=outcome, message=report.answer)
            ]
        has_crashed = any(each.kind == PROGRAM for each in report.objects)
        if self._baseline:
            report.differences = baseline.differences(self._baseline, report)
            has_failed = any(each.effect == "worse" for each in report.differences)
        elif report.job:
            has_failed = any(
                each.outcome in (Standing.WAITING, Standing.FAILED) for each in report.jobs if not each.is_saved
            )
        else:
            has_failed = any(each.outcome == Standing.FAILED for each in (*report.queues, *report.objects))
        report.exit_status = exit_status.of_survey(has_failed or has_crashed, of_stages == exit_status.UNPROVEN)

    def _keep_logs(self, source: Path) -> list[str]:
        names, secrets = [], secrets_of(self._plan)
        for log in sorted(source.glob("*.log")):
            name = f"{LOGS}/{log.name}"
            if is_free(self._folder.path, name):
                text = self._request.redactor.log(log.read_text(encoding="utf-8", errors="replace"))
                names.append(write(self._folder.path, name, without_credentials(text, secrets)))
        return names

    def _attempts(self, stack: Stack, stand_ins: StandIns) -> Attempt:
        """Returns the first. A remedy can let the job go on to another defect, whose remedy is then tried too."""
        attempts: list[Attempt] = []
        on_trial: dict[str, KnownFailure] = {}
        while on_trial or not attempts:
            if on_trial:
                progress.say(f"Again, with the remedies for {', '.join(self._remedied)}:")
            upgrades = bool(self._plan.older) and not any(each.targets.has_upgraded for each in attempts)
            attempt = Attempt(self._request, stack, self._setting, stand_ins)
            with contextlib.closing(attempt.scenario):
                attempt.run(self._apply_remedies(attempt.scenario), upgrades)
                attempts.append(attempt)
                self._record(attempt)
                curable = [entry for entry, _ in attempt.met.values() if entry.cure.in_users_job]
                on_trial = {entry.id: entry for entry in curable if entry.id not in self._remedied}
                self._remedied |= on_trial
                if on_trial:
                    cleanup.stop_jobs(attempt.scenario, wait=True)
                    attempt.targets.release_queue()
        return attempts[0]

    def _apply_remedies(self, scenario: Scenario) -> UsersJob:
        """Creates their objects, and returns the job with their settings, under a name that no earlier one had."""
        (job,) = self._request.jobs
        fields: dict[str, Any] = {}
        for id, entry in self._remedied.items():
            remedy = entry.cure.in_users_job
            assert remedy
            if id not in self._remedied_in_cluster and apply_workaround(remedy, entry.component, scenario):
                self._remedied_in_cluster.add(id)
            fields |= remedy.set
            for path, expression in remedy.set_from.items():
                fields[path] = jmespath.search(expression, job.manifests[0])
        return job.renamed(f"remedy{len(self._remedied)}").with_fields(fields) if self._remedied else job

    def _record(self, attempt: Attempt) -> None:
        if self._remedied:
            self._retries.append(Retry(remedies=list(self._remedied), stages=attempt.stages))
        outcomes = {stage.name: stage.outcome for stage in attempt.stages}
        for defect in (self._defects[id] for id in self._remedied):
            if (outcome := outcomes.get(defect.stage)) in (Outcome.PASSED, Outcome.FAILED):
                defect.remedy_helped = outcome == Outcome.PASSED and defect.id not in attempt.met
        for entry, stage in attempt.met.values():
            upgrade = f"Upgrade {entry.component} to {entry.fixed_in} or later." if entry.fixed_in else None
            found = Defect(
                id=entry.id,
                title=entry.title,
                stage=stage,
                consequence=entry.consequence or entry.cause,
                remedy=" ".join(filter(None, [entry.cure.advice, upgrade])) or "None is known.",
                link=entry.link,
            )
            self._defects.setdefault(entry.id, found)
