"""Who may use the stack now."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from conformance.stack.variant import Setting


@dataclass(eq=False)
class Lease:
    """One test's right to use the stack in a setting, beside other tests or alone."""

    setting: Setting
    exclusive: bool


class Leases:
    """Shared leases of one setting overlap. All of them end before another setting, or an exclusive lease, starts."""

    def __init__(self, switch: Callable[[Setting], None]) -> None:
        self._switch = switch
        self._changed = threading.Condition()
        self._current: Setting | None = None
        self._held: list[Lease] = []
        self._waiting: list[Lease] = []

    def acquire(self, setting: Setting, exclusive: bool, giving_up: Lease | None = None) -> Lease:
        """Giving up the last lease in the same step leaves no moment in which a later setting could jump the line."""
        lease = Lease(setting, exclusive)
        with self._changed:
            self._waiting.append(lease)
            if giving_up:
                self.release(giving_up)
            self._changed.wait_for(lambda: self._may_start(lease))
            self._waiting.remove(lease)
            self._held.append(lease)
            if setting == self._current:
                return lease
            self._current = None  # keeps everyone else out during the switch
        try:
            self._switch(setting)
        except BaseException:
            self.release(lease)
            raise
        with self._changed:
            self._current = setting
            self._changed.notify_all()
        return lease

    def release(self, lease: Lease) -> None:
        with self._changed:
            self._held.remove(lease)
            self._changed.notify_all()

    def _may_start(self, lease: Lease) -> bool:
        if lease.setting == self._current:
            if lease.exclusive:
                return not self._held
            return not any(each.exclusive and each.setting == lease.setting for each in (*self._held, *self._waiting))
        no_use_for_current = all(waiter.setting != self._current for waiter in self._waiting)
        return (
            not self._held
            and no_use_for_current
            and min(self._waiting, key=lambda waiter: (waiter.setting.rank, not waiter.exclusive)) is lease
        )
