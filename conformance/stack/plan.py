"""A stack file resolved against the shipped components, adapters and gang schedulers."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from conformance import locations
from conformance.errors import UsageError, suggest, unknown
from conformance.inputs.documents import Location, read_documents
from conformance.inputs.fieldpaths import get, merge
from conformance.inputs.manifests import Manifest, read_manifests
from conformance.inputs.models import load
from conformance.stack import kueue_config, versions
from conformance.stack.adapter import AdapterFile
from conformance.stack.component import Component, StackComponent
from conformance.stack.gang import GangScheduler
from conformance.stack.spec import ProviderTraits, StackFile, is_folder, is_path
from conformance.stack.timeouts import Timeouts
from conformance.stack.variant import Setting
from conformance.stack.versions import is_release, is_version, normalised, within

ALWAYS = ("etcd", "kubernetes", "kwok", "kueue")
# Containers take seconds to start, and their images may have to be pulled first.
ON_REAL_NODES = Timeouts(step=60, pause=0.9, rest=6, stuck=30, test=900, request=30, barrier=30, start=300, cleanup=60)
# Two keep the cores busy. More only slow the API server down, and a slow one makes controllers collide and back off.
_WORKERS_PER_CORE, _MAX_WORKERS = 2, 12
Named = TypeVar("Named", AdapterFile, GangScheduler)


@dataclass
class Plan:
    """All that a provider needs to know to start a stack, checked and free of defaults."""

    stack: StackFile
    parts: dict[str, StackComponent]
    adapters: dict[str, AdapterFile]
    gang_schedulers: dict[str, GangScheduler]
    applied: dict[str, list[Manifest]]
    """The objects of each --apply file."""
    older: dict[str, StackComponent] = field(default_factory=dict)
    """The components of --upgrade-from, as they are before the upgrade."""
    counters: Path | None = None
    """Under `--coverage`: where the measured programs of every stack write, each in COMPONENT/PROGRAM."""

    def before_upgrade(self) -> "Plan":
        return replace(self, parts=self.parts | self.older)

    def without_jobs(self) -> "Plan":
        """For queues and bare Workloads, which need no operator, gang scheduler or kubelet."""
        none = {"none": GangScheduler(name="none")}
        brought = [name for adapter in self.adapters.values() for name in adapter.components]
        brought += [name for gang in self.gang_schedulers.values() for name in gang.components + gang.crds_of]
        unneeded = set(self._with_required(brought)) - set(ALWAYS) | {"kwok"}
        parts = {name: part for name, part in self.parts.items() if name not in unneeded}
        return replace(self, parts=parts, adapters={}, gang_schedulers=none)

    @property
    def provider(self) -> ProviderTraits:
        return self.stack.traits

    @property
    def timeouts(self) -> Timeouts:
        return (ON_REAL_NODES if self.provider.real_nodes else Timeouts()).scaled(self.stack.timeout_scale)

    @property
    def assembles_node(self) -> bool:
        """Whether kind's node image is put together from the programs."""
        wanted = self.stack.images == "local" or bool(self.parts["kubernetes"].binaries)
        return wanted and not self.stack.has_own_nodes

    def runs_from_file(self, part: StackComponent, program: str) -> bool:
        """Whether the program's executable is needed, and not just an image that somebody else has built."""
        if not self.provider.runs_images:
            return self.provider.runs_processes
        if not part.is_subject:
            return self.assembles_node or program in ("kubectl", "kwok")
        unpublished = program in part.binaries or bool(part.programs[program].package and not part.is_published)
        return program not in part.images and (self.stack.images == "local" or unpublished)

    def adapter(self, job: str, gang_scheduler: str) -> AdapterFile:
        return self.adapters[job].under(self.gang_schedulers[gang_scheduler])

    def claims(self, job: str, gang_scheduler: str) -> frozenset[str]:
        is_upgraded = self.older.keys() & self.involved(job, gang_scheduler) if self.older else False
        implied = {"real-containers": self.provider.real_nodes, "upgrade": is_upgraded}
        of_stack = {name for name, holds in implied.items() if holds}
        return self.adapter(job, gang_scheduler).claims | self.gang_schedulers[gang_scheduler].claims | of_stack

    @property
    def default_setting(self) -> Setting:
        """With no job kind there are no Pods to schedule."""
        return Setting(next(iter(self.gang_schedulers)), without=frozenset([] if self.adapters else ["kube-scheduler"]))

    def involved(self, job: str | None, gang_scheduler: str) -> set[str]:
        """The components whose faults can touch a test: all but those that only other choices bring in."""
        chosen = (self.adapters[job].components if job else []) + self.gang_schedulers[gang_scheduler].components
        brought = [name for adapter in self.adapters.values() for name in adapter.components]
        brought += [name for gang in self.gang_schedulers.values() for name in gang.components + gang.crds_of]
        always = [name for name in ALWAYS if name in self.parts]
        return set(self.parts) - set(self._with_required(brought)) | set(self._with_required([*always, *chosen]))

    def _with_required(self, components: list[str]) -> list[str]:
        return _closure(components, {name: part.component for name, part in self.parts.items()})

    def operator_components(self, job: str) -> list[str]:
        """The components that run a job kind, its own controller first. Empty if the stack does not say which."""
        adapter = self.adapters[job]
        if adapter.components:
            return [name for name in self._with_required(adapter.components) if name not in ALWAYS]
        if adapter.built_in_operator is not None:
            return adapter.built_in_operator
        taken = {name for each in self.adapters.values() for name in each.components}
        taken |= {name for gang in self.gang_schedulers.values() for name in gang.components}
        own = [each.name for each in self.stack.components if each.programs and each.name not in {*taken, *ALWAYS}]
        return own if len(own) == 1 else []

    def controllers(self, job: str | None, gang_scheduler: str) -> dict[str, list[str]]:
        """The programs that play each role for a test. A role has none if the stack does not say which."""
        gang = self.gang_schedulers[gang_scheduler]

        def programs(components: list[str]) -> list[str]:
            """Without an admission server: while that is down, others' writes are refused."""
            found = (self.parts[component].programs for component in components if component not in ALWAYS)
            return [name for each in found for name, program in each.items() if not program.starts_first]

        operator = self.operator_components(job) if job else []
        uses_default_scheduler = not gang.components and gang.scheduler_name in (None, "default-scheduler")
        operators = ["kube-controller-manager"] if operator == ["kubernetes"] else programs(operator)
        schedulers = ["kube-scheduler"] if uses_default_scheduler else programs(self._with_required(gang.components))
        return {"kueue": ["kueue"], "operator": operators, "gang-scheduler": schedulers}

    def proxied(self, setting: Setting) -> set[str]:
        """The programs that reach the API server through the proxy in a setting."""
        found = set(self.stack.proxy)
        for job in self.adapters or [None]:
            for role in setting.variant.proxied:
                found.update(self.controllers(job, setting.gang_scheduler)[role])
        return found

    def workers(self, cores: int) -> int:
        """How many tests at a time the stack bears on so many cores."""
        limits = []
        for part in self.parts.values():
            if is_release(part.version):
                limits += [n for wanted, n in part.component.max_workers.items() if within(part.version, wanted)]
        return min(cores * _WORKERS_PER_CORE, _MAX_WORKERS, *limits)

    def running(self, setting: Setting) -> list[StackComponent]:
        """The parts whose programs run in a setting: all but the other gang schedulers'."""
        others = {name for gang in self.gang_schedulers.values() for name in gang.components}
        others -= set(self.gang_schedulers[setting.gang_scheduler].components)
        return [part for part in self.parts.values() if part.name not in others]

    def only_for_gang_tests(self, gang_scheduler: str) -> frozenset[str]:
        """The programs that other tests go without. What the user has chosen or changed is there to be tested."""
        parts = self.running(Setting(gang_scheduler)) if self.provider.runs_processes else []
        if any(program.wakes_on_pod_groups for part in parts for program in part.programs.values()):
            return frozenset()
        usual = [part for part in parts if part.version == part.component.version and not part.has_users_programs]
        return frozenset(
            name
            for part in usual
            for name, program in part.programs.items()
            if program.only_for_gang_tests and name not in (*part.args, *self.stack.proxy) and not part.manifests
        )

    def args(self, part: StackComponent, program: str, setting: Setting) -> list[str]:
        """The flags that the job kinds, the gang scheduler, the user and the variant add, so that the later wins."""
        return self._flags(part, program, setting)[0]

    def _flags(self, part: StackComponent, program: str, setting: Setting) -> tuple[list[str], dict[str, Any]]:
        # The API server is not restarted for a setting, so it serves what any of the gang schedulers needs.
        restarts = part.programs[program].phase == "controller"
        gangs = [self.gang_schedulers[setting.gang_scheduler]] if restarts else self.gang_schedulers.values()
        of_kinds = dict.fromkeys(arg for adapter in self.adapters.values() for arg in adapter.args.get(program, []))
        args = [*of_kinds, *(arg for gang in gangs for arg in gang.args.get(program, [])), *part.args.get(program, [])]
        return part.programs[program].split_flags([*args, *setting.variant.args.get(program, [])])

    def config(self, part: StackComponent, program: str, base: Mapping[str, Any], setting: Setting) -> dict[str, Any]:
        """The program's configuration in a setting. `base` is the shipped one."""
        if part.name == "kueue":
            base = kueue_config.with_frameworks(base, [*kueue_config.frameworks(base), *self.kueue_frameworks])
        of_gang = self.gang_schedulers[setting.gang_scheduler].config.get(part.name, {})
        config = merge(merge(merge(base, of_gang), part.config), setting.variant.config.get(part.name, {}))
        if part.name == "kueue" and setting.variant.workers:
            served = [name for name in kueue_config.frameworks(config) if name in self.kueue_frameworks]
            config = kueue_config.with_frameworks(config, served)
        return merge(config, self._flags(part, program, setting)[1])

    @property
    def kueue_frameworks(self) -> list[str]:
        """The built-in integrations that the stack's job kinds need."""
        found = [name for part in self.parts.values() for name in part.component.kueue_frameworks]
        found += [name for adapter in self.adapters.values() for name in adapter.kueue_frameworks]
        return list(dict.fromkeys(found))

    def scheduler_acts(self, gang_scheduler: str) -> bool:
        """False where only the operator's side can be tested, because the scheduler's programs are not there."""
        return not any(self.parts[name].crds_only for name in self.gang_schedulers[gang_scheduler].components)


def shipped_components() -> dict[str, Component]:
    found = (load(Component, path) for path in sorted((locations.CLUSTERS / "components").glob("*.yaml")))
    return {component.name: component for component in found}


def shipped_adapters() -> list[str]:
    return [path.stem for path in locations.ADAPTERS.glob("*.yaml")]


def shipped_gang_schedulers() -> list[str]:
    return [path.stem for path in locations.GANG_SCHEDULERS.glob("*.yaml")]


def load_adapter(choice: str) -> AdapterFile:
    return _load_named(AdapterFile, "job kind", choice, locations.ADAPTERS)


def resolve(stack: StackFile, with_jobs: bool = True) -> Plan:
    """A plan without jobs is for queues and bare Workloads. It has no operator, gang scheduler or kubelet."""
    catalogue = shipped_components() | {component.name: component for component in stack.components}
    jobs = (stack.jobs or ["mpijob"]) if with_jobs else []
    adapters = _load_all(stack, "jobs", AdapterFile, "job kind", jobs, locations.ADAPTERS)
    choices = stack.gang_schedulers or ["coscheduling"]
    gangs = _load_all(stack, "gangSchedulers", GangScheduler, "gang scheduler", choices, locations.GANG_SCHEDULERS)
    gangs = gangs if with_jobs else {"none": GangScheduler(name="none")}
    wanted = [name for name in ALWAYS if name != "kwok" or with_jobs or not stack.traits.runs_processes]
    wanted += [name for adapter in adapters.values() for name in adapter.components]
    wanted += [name for gang in gangs.values() for name in gang.components]
    running = _closure([*wanted, *(component.name for component in stack.components)], catalogue)
    crds = _closure([name for gang in gangs.values() for name in gang.crds_of], catalogue)
    parts, prefers_images = {}, stack.programs == "images"
    for name in running + crds:
        component, crds_only = catalogue[name], name not in running
        parts[name] = StackComponent(component, component.version, crds_only=crds_only, prefers_images=prefers_images)
    for name, version in (choice for gang in gangs.values() for choice in gang.use.items()):
        if name in parts and stack.traits.owns_cluster:
            _choose_version(parts[name], version)
    _apply_choices(stack, parts, catalogue)
    _choose_published_nodes(stack, parts["kubernetes"])
    if stack.traits.owns_cluster:
        gangs = {name: gang.on({name: part.version for name, part in parts.items()}) for name, gang in gangs.items()}
    for adapter in adapters.values():
        if adapter.local_only and not stack.traits.runs_processes:
            raise UsageError(f"{adapter.name} can be tested only with --provider local: {adapter.local_only}")
    _apply_images(stack, parts)
    for part in parts.values():
        _decide_crds_only(part, stack)
    plan = Plan(stack, parts, adapters, gangs, {str(path): _read_applied(path) for path in stack.apply})
    for name, version in stack.upgrade_from.items():
        with _locating_errors(stack, ("upgradeFrom", name)):
            older = _older(name, version, parts, catalogue)
        plan.older[older.name] = older
    for part in list(parts.values()):
        if not part.is_subject and part.name != "kubernetes" and not plan.runs_from_file(part, part.name):
            del parts[part.name]  # the cluster brings its own, or has no use for it
        if stack.traits.runs_images and not part.is_subject and part.args:
            raise UsageError(
                f"on kind, {next(iter(part.args))} takes no --arg; the control plane's go in --cluster-config"
            )
    return plan


def _choose_published_nodes(stack: StackFile, kubernetes: StackComponent) -> None:
    """Where kind's nodes are pulled. A patch release that the user names stays, and so does the default."""
    is_pulled = stack.traits.runs_images and not (stack.images == "local" or stack.has_own_nodes or kubernetes.binaries)
    version = kubernetes.version
    if not is_pulled or not version or version == kubernetes.component.version:
        return
    if "kubernetes" not in stack.use or version.count(".") < 2:
        kubernetes.version = versions.node_image_for(version)


def _older(
    name: str, version: str, parts: Mapping[str, StackComponent], catalogue: Mapping[str, Component]
) -> StackComponent:
    """The release as it is shipped, with the user's configuration and flags."""
    subjects = {
        alias: part
        for part in parts.values()
        if part.is_subject and not part.crds_only and not part.component.brought_by_user and part.component.source.go
        for alias in (part.name, *part.component.aliases)
    }
    if name not in subjects:
        raise UsageError(f"--upgrade-from: this stack has no {name} to upgrade; {suggest(name, subjects)}")
    part, release = subjects[name], normalised(version)
    if not is_release(release):
        raise UsageError(f"--upgrade-from takes a release of {name}, like {part.component.version}, not {version!r}")
    if is_release(part.version) and not part.has_users_programs and within(part.version, f"<={release[1:]}"):
        raise UsageError(f"--upgrade-from: {name} {release} is not older than {part.version}; --use names the new one")
    return StackComponent(
        catalogue[part.name], release, config=part.config, args=part.args, prefers_images=part.prefers_images
    )


def _apply_images(stack: StackFile, parts: Mapping[str, StackComponent]) -> None:
    owners = {name: part for part in parts.values() if part.is_subject for name in part.component.programs}
    others = ["workload", "mpi", *(["node"] if stack.traits.runs_images else [])]
    if stack.traits.runs_processes:
        owners |= {name: part for part in parts.values() for name in part.from_images}
        others = []
    for name, image in stack.image.items():
        if name in others:
            continue
        with _locating_errors(stack, ("image", name)):
            if not stack.traits.owns_cluster:
                raise UsageError(f"--image: an existing cluster takes workload or mpi, not {name}")
            programs = [name] if name in owners else [program for program, part in owners.items() if part.name == name]
            if not programs:
                raise unknown("image", name, [*owners, *others])
            if len(programs) > 1:
                raise UsageError(f"--image: {name} has several programs; name {' or '.join(programs)}")
            owners[programs[0]].choose_image(programs[0], image)


def _decide_crds_only(part: StackComponent, stack: StackFile) -> None:
    """A shipped component whose programs only the user has is its CRDs alone until they give them."""
    wanted = part.component.brought_by_user
    if not wanted or part.crds_only or part.component in stack.components or not stack.traits.owns_cluster:
        return
    if part.prefers_images or (stack.traits.runs_images and not part.binaries):
        part.manifests = part.manifests or (part.release_manifests if stack.images != "local" else None)
        if part.prefers_images and not part.manifests and (part.binaries or part.images):
            raise UsageError(f"to run {part.name}, also give --manifests {part.name}=PATH")
        part.crds_only = not part.manifests
        return
    missing = [f"--binary {name}=PATH" for name in wanted if name not in part.binaries]
    if part.binaries and (missing or not part.manifests):
        if not part.manifests:
            missing.append(f"--manifests {part.name}=PATH")
        raise UsageError(f"to run {part.name}, also give {' and '.join(missing)}")
    part.crds_only = bool(missing)


def _read_applied(path: Path) -> list[Manifest]:
    manifests = read_manifests(path)
    for manifest in manifests:
        if not manifest["metadata"].get("name"):
            raise UsageError(f"{path}: a {manifest['kind']} has no metadata.name")
    return manifests


def _closure(names: list[str], catalogue: Mapping[str, Component]) -> list[str]:
    found = list(dict.fromkeys(names))
    for name in found:  # grows while it is walked
        if name not in catalogue:
            raise UsageError(f"{unknown('component', name, catalogue)} (your own needs a --stack file that has it)")
        found += [required for required in catalogue[name].requires if required not in found]
    return found


def _load_named(model: type[Named], what: str, choice: str, folder: Path) -> Named:
    if is_path(choice):
        if model is AdapterFile and any(get(each.data, "apiVersion") for each in read_documents(Path(choice))):
            raise UsageError(
                f"{choice} is a manifest, not an adapter; draft one with `conformance adapter init {choice}`"
            )
        return load(model, Path(choice))
    if not (folder / f"{choice}.yaml").is_file():
        raise unknown(what, choice, (path.stem for path in folder.glob("*.yaml")))
    return load(model, folder / f"{choice}.yaml")


def _load_all(
    stack: StackFile, key: str, model: type[Named], what: str, choices: list[str], folder: Path
) -> dict[str, Named]:
    found: dict[str, Named] = {}
    for index, choice in enumerate(choices):
        with _locating_errors(stack, () if is_path(choice) else (key, index)):
            item = _load_named(model, what, choice, folder)
        if found.setdefault(item.name, item) != item:
            raise UsageError(f"two different files describe the {what} {item.name!r}; rename one")
    return found


@contextmanager
def _locating_errors(stack: StackFile, location: Location) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise (stack.with_location(location, error) if location else error) from None


def _apply_choices(stack: StackFile, parts: dict[str, StackComponent], catalogue: Mapping[str, Component]) -> None:
    by_name = {name: c.name for c in catalogue.values() for name in (c.name, *c.aliases)}
    by_program = {program: c.name for c in catalogue.values() for program in c.programs}

    def part_of(what: str, name: str, owners: Mapping[str, str]) -> StackComponent:
        if name not in owners:
            raise unknown(what, name, owners)
        if owners[name] not in parts or (what == "program" and parts[owners[name]].crds_only):
            raise UsageError(f"{name} is not in this stack; choose a --job or --gang-scheduler that needs it")
        return parts[owners[name]]

    for name, version in stack.use.items():
        with _locating_errors(stack, ("use", name)):
            _choose_version(part_of("component", name, by_name), version)
    for name, source in stack.manifests.items():
        with _locating_errors(stack, ("manifests", name)):
            part_of("component", name, by_name).manifests = source
    for name, patch in stack.config.items():
        with _locating_errors(stack, ("config", name)):
            part = part_of("component", name, by_name)
            if not any(program.config for program in part.programs.values()):
                raise UsageError(f"{name} has no configuration file; give it flags with --arg")
            part.config = patch
    for name, path in stack.binaries.items():
        with _locating_errors(stack, ("binaries", name)):
            part_of("program", name, by_program).binaries[name] = path
            if not path.is_file() or not os.access(path, os.X_OK):
                raise UsageError(f"{path} is not an executable file")
    for name, args in stack.args.items():
        with _locating_errors(stack, ("args", name)):
            part = part_of("program", name, by_program)
            if name not in part.programs:
                raise UsageError(f"{name} is not in this stack; give it with --binary {name}=PATH")
            part.programs[name].split_flags(args)  # refuses malformed feature gates before anything is built
            part.args[name] = args
    for index, name in enumerate(stack.proxy):
        with _locating_errors(stack, ("proxy", index)):
            program = part_of("program", name, by_program).programs.get(name)
            if not program or not program.command or program.phase != "controller":
                raise UsageError(f"--proxy takes a controller that runs in this stack, and {name} is none")


def _choose_version(part: StackComponent, version: str) -> None:
    if not part.component.source.go and not part.component.source.conda:
        raise UsageError(f"{part.name} comes from a folder and has no versions")
    if is_folder(version):
        _choose_checkout(part, Path(version))
    elif is_version(version) or (part.component.source.go and re.fullmatch(r"[A-Za-z0-9][\w.-]*", version)):
        part.version = normalised(version)  # `latest` or a branch is looked up with the programs
    else:
        raise UsageError(f"{version!r} is not a version of {part.name}; write it like {part.component.version}")


def _choose_checkout(part: StackComponent, folder: Path) -> None:
    source = part.component.source
    module = source.go.module if source.go else None
    try:
        declared = re.search(r"(?m)^module\s+\"?([^\s\"]+)", (folder / "go.mod").read_text(errors="replace"))
    except OSError:
        raise UsageError(f"{folder} is not a checkout of {part.name}: it has no go.mod") from None
    if not declared or declared[1] != module:
        raise UsageError(f"{folder} is not a checkout of {part.name}: its module is not {module}")
    part.version, part.checkout = None, folder
    source = source.model_copy(update={"path": folder, "conda": []})
    part.component = part.component.model_copy(update={"source": source})
