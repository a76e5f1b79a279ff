"""The feature gates of the Kueue under test, which it tells before it looks for a cluster."""

import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

from conformance.programs import commands

_LOADED = re.compile(r'Loaded feature gates.*"featureGates": ?(\{[^}]*\})')
# They are beta, and yet off by default in some release.
_WORTH_TURNING_ON = (
    "SchedulingEquivalenceHashing",
    "UnadmittedWorkloadsExplicitStatus",
)
# The search reads the first. Trees of bare Workloads without nodes or workers give the others nothing to do.
_LEFT_ALONE = re.compile(r"VisibilityOnDemand|TAS|Topology|MultiKueue|DRA|Ray|LWS|Pod|Job|AdmissionFairSharing")
_TRIES = 5
_START_SECONDS = 30


class Gates:
    def __init__(self, program: Path | None, users_own: Mapping[str, bool], other: "Gates | None" = None) -> None:
        """`users_own` are the gates that the user's configuration sets. No search changes those.

        Nor does it change one that the `other` build lacks, since Kueue does not start with an unknown gate.
        """
        self._program = program
        self._other = other
        self._users_own = users_own
        self.defaults = self._loaded({}) or {}
        """Empty if Kueue has not told them."""

    def _loaded(self, gates: Mapping[str, bool]) -> dict[str, bool] | None:
        """None if Kueue refuses these gates. Its kubeconfig does not exist, so it ends at once either way."""
        if not self._program:
            return None
        flags = ",".join(f"{name}={json.dumps(value)}" for name, value in gates.items())
        with tempfile.TemporaryDirectory() as empty:
            arguments = ["--zap-log-level=2", f"--kubeconfig={empty}/none", f"--feature-gates={flags}"]
            try:
                log = commands.run([self._program, *arguments], seconds=_START_SECONDS)
            except commands.CommandFailed as ended:
                log = ended.stderr
        found = _LOADED.search(log)
        return dict(json.loads(found[1])) if found else None

    def is_off(self, gate: str) -> bool:
        return {**self.defaults, **self._users_own}.get(gate) is False

    def to_turn_on(self, *gates: str) -> dict[str, bool]:
        """Those that this Kueue has, and that the user has not turned off."""
        found = {gate: True for gate in gates if gate in self.defaults and self._users_own.get(gate, True)}
        return self._other.to_turn_on(*found) if self._other else found

    def to_reach(self, gates: Sequence[str]) -> dict[str, bool]:
        """What turns on those that are off. A gate that extends another is named after it, and needs it."""
        needed = [name for name in sorted(self.defaults) if any(gate.startswith(name) for gate in gates)]
        found = self.to_turn_on(*filter(self.is_off, needed))
        return found if found and self._are_accepted(found) else {}

    def _are_accepted(self, gates: Mapping[str, bool]) -> bool:
        return bool(self._loaded(gates)) and (not self._other or self._other._are_accepted(gates))

    def draw(self, random: Random) -> dict[str, bool]:
        """A few, each the other way than by default. Kueue refuses one that is locked, or that another depends on."""
        usable = [name for name, is_on in sorted(self.defaults.items()) if is_on or name in _WORTH_TURNING_ON]
        usable = [name for name in usable if name not in self._users_own and not _LEFT_ALONE.search(name)]
        for _ in range(_TRIES):
            gates = {name: not self.defaults[name] for name in random.sample(usable, min(2, len(usable)))}
            if self._are_accepted(gates):
                return gates
        return {}
