"""The main stack, and those beside it on which tests of other settings need not wait for their turn."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from conformance.execution.protocol import StackRequest, Status
from conformance.supervisor.stack_manager import StackManager


class RunStacks:
    """Each starts when it is first leased. To the report they are one."""

    def __init__(self, request: StackRequest, directory: Path) -> None:
        self._directory = directory
        self._beside = [directory / str(number) for number in range(2, request.stacks + 1)]
        for folder in self._beside:
            (folder / "logs").mkdir(parents=True)
        self.managers = [StackManager(request, folder) for folder in (directory, *self._beside)]

    def status(self) -> Status:
        statuses = [manager.status() for manager in self.managers]
        return Status(
            list(dict.fromkeys(deviation for status in statuses for deviation in status.deviations)),
            list(dict.fromkeys(note for status in statuses for note in status.notes)),
            list(dict.fromkeys(error for status in statuses for error in status.errors)),
            [secret for status in statuses for secret in status.secrets],
            statuses[0].ready_seconds,
        )

    def stop(self) -> None:
        """Leaves all the logs in the main stack's folder."""
        with ThreadPoolExecutor() as pool:
            list(pool.map(StackManager.stop, self.managers))
        for folder in self._beside:
            for log in folder.glob("logs/*.log"):
                log.rename(self._directory / "logs" / f"stack-{folder.name}-{log.name}")
