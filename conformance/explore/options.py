"""The options of `conformance explore`."""

from dataclasses import dataclass
from typing import Literal, get_args

from conformance.errors import UsageError
from conformance.inputs.options import Options, Pair, Share, at_least, one_of, option, pairs, repeated, switch
from conformance.providers.proxy.rules import FaultKind
from conformance.stack.coverage import CoverageOptions
from conformance.stack.options import StackOptions
from conformance.stack.variant import Role

Life = Literal["admit", "evict", "preempt", "resize", "finish", "delete"]
Area = Literal["quota", "values", "topology", "jobs", "config", "multikueue", "provisioning", "devices"]


@dataclass(frozen=True)
class OtherBuildOptions(Options):
    against: list[Pair] = pairs("COMPONENT=VERSION|PATH", "compare with this build, and fail only on what is new")
    baseline_ref: str | None = option("GITREF", "compare with the checkout's base commit")


@dataclass(frozen=True)
class ExploreOptions(OtherBuildOptions, CoverageOptions, StackOptions):
    seed: int | None = option("N", "decides the scripts that are drawn (default: a random one)", at_least(0))
    budget: int = option("SECONDS", "how long to search (default: 600)", at_least(1), default=600)
    fail_fast: bool = switch("stop at the first finding or difference that makes the search exit 1")
    queues: bool = switch("check Kueue's decisions against a model, on trees of queues")
    area: list[Area] = repeated(
        "NAME", f"queues: draw only {', '.join(get_args(Area))} (default: all)", one_of("area", Area)
    )
    shard: Share | None = option("I/N", "queues: play the I-th of N shares of the seed's scripts", Share.parse)
    races: bool = switch("search for races: crash, delay and fail the controllers' own requests")
    life: list[Life] = repeated(
        "NAME", "races: only in admit, evict, preempt, resize, finish or delete", one_of("life", Life)
    )
    fault: list[FaultKind] = repeated(
        "NAME",
        "races: only failed-write, lost-reply, crash, late-write, lag or missed-state",
        one_of("fault", FaultKind),
    )
    role: list[Role] = repeated(
        "NAME", "races: of kueue, operator or gang-scheduler (default: the first two)", one_of("role", Role)
    )
    replay: list[str] = repeated("FILE", "play this script in place of a search")
    repeat: int | None = option("N", "play each --replay N times", at_least(1))
    accept: list[str] = repeated("FILE", "differences from the other build that are intended")
    strict: bool = switch("exit 1 for known failures too or, with a second build, for differences")
    out: str | None = option("DIR", "where explore.json, explore.html and the findings go (default: reports/latest)")

    @property
    def has_other_build(self) -> bool:
        return bool(self.against or self.baseline_ref)

    def __post_init__(self) -> None:
        if self.repeat and not self.replay:
            raise UsageError("--repeat is for --replay")
        if self.races and self.replay:
            raise UsageError("--replay takes no --races: a replay file names its own fault")
        if self.against and self.baseline_ref:
            raise UsageError("--against and --baseline-ref each name the other build; choose one")
        if self.races and self.has_other_build:
            raise UsageError("--races compares no builds; replay its findings on the other with --use")
        if self.accept and not self.has_other_build:
            raise UsageError("--accept is for --against or --baseline-ref")
        if self.queues and self.races:
            raise UsageError("--queues and --races are two searches; choose one")
        if (self.area or self.shard) and (self.replay or not self.queues):
            raise UsageError(f"{'--area' if self.area else '--shard'} is for a search with --queues")
        if self.shard and self.seed is None:
            raise UsageError("--shard needs --seed, so that all shards divide the same scripts")
        for flag, given in (("--life", self.life), ("--fault", self.fault), ("--role", self.role)):
            if given and not self.races:
                raise UsageError(f"{flag} is for --races")
