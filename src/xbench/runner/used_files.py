"""The files that each point of a variant is built from, found without visiting every point."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from xbench.config.variant import Variant
from xbench.errors import ExperimentError, PointFailure
from xbench.experiment.host import load_host
from xbench.experiment.planning.plan import kernel_paths
from xbench.experiment.sources import SourceTree, quoted_names
from xbench.runner.precheck import described, point_at


@dataclass(frozen=True)
class UsedFiles:
    keys: tuple[str, ...]  # the swept keys that choose files
    files: Mapping[str, Mapping[str, bytes]]  # by `choice`


def choice(keys: tuple[str, ...], point: Mapping[str, Any]) -> str:
    return repr([point[key] for key in keys])


def stored_yaml_name(exp: str) -> str:
    return f"experiments/{exp}.yaml"


def find_used_files(variant: Variant, sources: SourceTree) -> UsedFiles:
    keys = _keys_that_choose_files(variant)
    return UsedFiles(
        keys, {choice(keys, point): _files(variant, point, sources) for point in variant.points_over(keys)}
    )


def _files(variant: Variant, values: Mapping[str, Any], sources: SourceTree) -> dict[str, bytes]:
    config = variant.at(values)
    sections = config.definition.sections
    files = {stored_yaml_name(variant.exp): variant.stored_yaml()}
    files |= sources.host_files(sections.host) if sections.host else {}
    point = point_at(config, described(config), partial(load_live_host, sources, sections.host or ""))
    for name, kernel in sections.kernels.items():
        try:
            source, include_paths = kernel_paths(point.scope, name, kernel)
            defines = kernel.defines if isinstance(kernel.defines, dict) else {}
            named = (*quoted_names(defines), *quoted_names(config.parameters))
            files |= sources.kernel_files(source, include_paths, named, f"kernels.{name}.source")
        except PointFailure:
            continue  # the worker comes to the same end
        except ExperimentError:
            try:
                point.check_requirements()
            except PointFailure:
                continue
            if name in point.present(sections.kernels, "kernels"):
                raise
    return files


def load_live_host(sources: SourceTree, host: str) -> Any:
    load_host.cache_clear()  # the workspace's file, unlike a snapshot's, may have changed
    return load_host(sources.path(host, "host"))


def _keys_that_choose_files(variant: Variant) -> tuple[str, ...]:
    kernels = variant.at(variant.first_point()).definition.sections.kernels
    paths = [f"kernels.{name}.{key}" for name in kernels for key in ("source", "include_paths", "when")]
    naming_headers = [
        key
        for axis in variant.axes
        for key, values in axis.columns.items()
        if not isinstance(values, range) and quoted_names(dict(enumerate(values)))
    ]
    return (*variant.keys_behind("host", *paths), *naming_headers)
