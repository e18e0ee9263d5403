"""The files that each point of a sweep is built from, found without visiting every point."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from xbench.config.point import Point
from xbench.config.stored import stored_files
from xbench.config.sweep import Sweep
from xbench.errors import ExperimentError, PointFailure
from xbench.experiment.planning.kernels import kernel_source
from xbench.experiment.planning.plan import Plan
from xbench.experiment.sources.host import load_host
from xbench.experiment.sources.tree import SourceTree, quoted_names
from xbench.runner.precheck import described
from xbench.runner.scripts.sources import files_beforehand

_LIST_PREFIX = "the list of files"


@dataclass
class UsedFiles:
    files: dict[str, bytes]
    # Which files each kernel's includes came to. A new header that shadows another changes no file, but changes this.
    lists: dict[str, bytes] = field(default_factory=dict)


def is_a_list_of_files(name: str) -> bool:
    return name.startswith(_LIST_PREFIX)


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
    used = UsedFiles(stored_files(sweep.exp, sweep.config))
    if host := point.definition.sections.host:
        own = sources.host_files(host)
        used.files |= own
        used.lists[f"{_LIST_PREFIX} that {host} reads"] = _listed(own)
    if point.definition.sections.script:
        script, known = files_beforehand(point, live_plan(point, sources), sources)
        used.files |= script
        used.lists |= known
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
    given = f" with {', '.join([*source.include_paths, *named])}" if source.include_paths or named else ""
    used.lists[f"{_LIST_PREFIX} that {source.path} includes{given}"] = _listed(own)


def _would_build(plan: Plan, name: str) -> bool:
    try:
        plan.check_requirements()
    except PointFailure:
        return False
    return name in plan.present(plan.sections.kernels, "kernels")


def _listed(files: Mapping[str, bytes]) -> bytes:
    return repr(sorted(files)).encode()
