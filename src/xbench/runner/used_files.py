"""The files that each point of a sweep is built from, found without visiting every point."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from xbench import backends
from xbench.config.point import Point, Script
from xbench.config.stored import stored_files
from xbench.config.sweep import Sweep
from xbench.digests import content_hash, digest_of
from xbench.emu.toolchain import includes
from xbench.errors import ExperimentError, PointFailure
from xbench.experiment.host import load_host
from xbench.experiment.names import SCRIPT
from xbench.experiment.planning.kernels import kernel_source
from xbench.experiment.planning.plan import Plan
from xbench.experiment.schema import values as readers
from xbench.inputs.ignored import Ignored
from xbench.inputs.names import is_code, name_of, original, snapshot_name
from xbench.inputs.tree import SourceTree, quoted_names
from xbench.results.ledger import VARIANT
from xbench.runner.precheck import described
from xbench.runner.today import tree_of


@dataclass
class UsedFiles:
    files: dict[str, bytes]
    # Which files each kernel's includes came to. A new header that shadows another changes no file, but changes this.
    lists: dict[str, str] = field(default_factory=dict)


class Headers(NamedTuple):
    """What a point takes from tt-metal. No snapshot holds that, but it is part of what was built."""

    tree: str  # its name
    hashes: dict[str, str]

    @classmethod
    def of(cls, point: Point, files: Mapping[str, bytes]) -> "Headers":
        """A script's are learnt as it runs."""
        tree, texts = tree_of(point), (text for name, text in files.items() if is_code(name))
        arch = described(point).arch.name
        if backends.is_emulated(backends.resolve(point.device)[0]):
            includes.require_usable(tree, arch)
        found = {} if point.is_script else tree.headers(texts, arch)
        return cls(tree.name, {key: hashed for key, hashed in found.items() if hashed})

    @property
    def digest(self) -> str:
        return digest_of(sorted(self.hashes.items())) if self.hashes else ""


def keys_that_choose_files(sweep: Sweep) -> tuple[str, ...]:
    kernels = sweep.first().definition.sections.kernels
    paths = [f"kernels.{name}.{key}" for name in kernels for key in ("source", "code", "include_paths", "when")]
    naming_headers = [
        key
        for axis in sweep.axes
        for key, values in axis.columns.items()
        if not isinstance(values, range) and quoted_names(dict(enumerate(values)))
    ]
    behind = sweep.keys_behind("host", "script.path", "device.tt_metal", "device.chip", "device.kind", *paths)
    return (*behind, *naming_headers)


def used_files(sweep: Sweep, values: Mapping[str, Any], sources: SourceTree) -> UsedFiles:
    point = sweep.at(values)
    if isinstance(point.work, Script):
        return UsedFiles({name_of(point.work.path, sources.roots): point.work.path.read_bytes()})
    if point.work:
        return UsedFiles({})
    used, sections = UsedFiles(stored_files(sweep.exp, sweep.config)), point.definition.sections
    if host := sections.host:
        own = sources.host_files(host)
        modules = {original(name, sources.roots): name for name in own if name != snapshot_name(host)}
        used.files |= {name: own[name] for name in own.keys() - map(modules.get, Ignored().among(modules))}
    if sections.script:
        written = live_plan(point, sources).scope.read(sections.script.path, f"{SCRIPT}.path", readers.text)
        used.files[snapshot_name(written)] = sources.path(written, f"{SCRIPT}.path").read_bytes()
    for plan in _with_baseline(live_plan(point, sources)):
        for name in plan.sections.kernels:
            try:
                _add_kernel(used, plan, name, sources)
            except PointFailure:
                continue  # the worker comes to the same end
            except ExperimentError:
                if _would_build(plan, name):
                    raise
    return used


def live_plan(point: Point, sources: SourceTree) -> Plan:
    """With the host file of the workspace, and not of a snapshot."""
    host = point.definition.sections.host or ""
    return point.plan(described(point), lambda: load_host(sources.path(host, "host")))


def _with_baseline(plan: Plan) -> Iterator[Plan]:
    yield plan
    kernels = plan.sections.kernels.values()
    chosen_by = plan.definition.reached_by([[k.source, k.code, k.include_paths] for k in kernels])
    if not chosen_by.isdisjoint(plan.sections.baseline) and plan.baseline:
        yield plan.baseline


def _add_kernel(used: UsedFiles, plan: Plan, name: str, sources: SourceTree) -> None:
    kernel = plan.sections.kernels[name]
    if kernel.op is not None:
        return
    source = kernel_source(plan, name)
    for folder in source.include_paths:
        if not sources.has_folder(folder):
            warnings.warn(f"kernels.{name}.include_paths: there is no folder {folder}.", stacklevel=1)
    named = (*quoted_names(kernel.defines if isinstance(kernel.defines, dict) else {}), *quoted_names(plan.parameters))
    own = sources.kernel_files(source, named, f"kernels.{name}.source")
    used.files |= own
    key = f"{snapshot_name(source.path)}{VARIANT}{', '.join([*source.include_paths, *named])}"
    used.lists[key] = content_hash(repr(sorted(own)).encode())


def _would_build(plan: Plan, name: str) -> bool:
    try:
        plan.check_requirements()
    except PointFailure:
        return False
    return name in plan.present(plan.sections.kernels, "kernels")
