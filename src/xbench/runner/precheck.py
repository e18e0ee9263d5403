"""Finding an experiment's mistakes before anything runs. No host code runs here: it could take the parent down."""

import ast
from collections.abc import Callable
from itertools import islice
from typing import Any, NoReturn

from xbench import backends
from xbench.config import tree
from xbench.config.parameters import typed_like
from xbench.config.sweep import Axis
from xbench.config.variant import PointConfig, Variant
from xbench.errors import ExperimentError, PointFailure, UserError, suggest
from xbench.experiment.definition import check_parameters_are_meant
from xbench.experiment.formulas.parsing import is_formula
from xbench.experiment.formulas.scope import Unavailable
from xbench.experiment.names import is_parameter
from xbench.experiment.planning.dry_run import dry_run
from xbench.experiment.planning.point import Point
from xbench.experiment.sources import SourceTree, parse_python, snapshot_name
from xbench.hardware.device_info import DeviceInfo

# Enough to tell a formula that always fails from one that fails at some points, which get rows.
TRIED_POINTS = 20
# Values of one axis that are checked up front, so that checking is quick however long the axis.
TRIED_VALUES = 200


def described(config: PointConfig) -> DeviceInfo:
    settings, _ = backends.resolve(config.device)
    backends.reset_command(settings)
    return backends.backend(settings).describe(settings)


def point_at(config: PointConfig, device: DeviceInfo, host: Callable[[], Any]) -> Point:
    return Point(config.definition, config.parameters, device, config.options.seed, host)


def check_variant(variant: Variant, sources: SourceTree) -> None:
    """Also gives swept values the type of a default that is a formula, now that a device can be described."""
    first = variant.first_point()
    # Before the schema, to which `kernel:` for `kernels:` is only a missing section.
    check_parameters_are_meant(variant.raw(first))
    config = variant.at(first)
    _check_host_names(config, sources)
    device = described(config)
    variant.axes = [_typed_like_formulas(variant, axis, device) for axis in variant.axes]
    for axis in variant.axes:
        if not all(
            is_parameter(key) and not any(map(is_formula, axis.columns[key][:TRIED_VALUES])) for key in axis.columns
        ):
            for index in range(min(len(axis), TRIED_VALUES)):
                described(variant.at(first | axis[index]))

    errors = []
    for point in islice((first | some for some in variant.points()), TRIED_POINTS):
        try:
            dry_run(point_at(variant.at(point), device, _no_host))
        except ExperimentError as error:
            errors.append(error)
        except (PointFailure, Unavailable):
            return
        else:
            return
    raise errors[0]


def _no_host() -> NoReturn:
    raise Unavailable


def _check_host_names(config: PointConfig, sources: SourceTree) -> None:
    host = config.definition.sections.host
    if host is None or "host" in config.definition.kinds:
        return
    name = snapshot_name(host)
    module = parse_python(sources.host_files(host)[name], name)
    nodes = list(ast.walk(module))
    defined = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    defined |= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    defined |= {node.asname or node.name.partition(".")[0] for node in nodes if isinstance(node, ast.alias)}
    if defined.isdisjoint(("*", "__getattr__")):
        for where, formula in config.definition.formulas:
            for missing in formula.host_names - defined:
                raise ExperimentError(where, f"{host} has no '{missing}'.{suggest(missing, defined)}")


def _typed_like_formulas(variant: Variant, axis: Axis, device: DeviceInfo) -> Axis:
    columns = dict(axis.columns)
    for key, values in axis.columns.items():
        if is_parameter(key) and is_formula(default := variant.config.get(key)) and not isinstance(values, range):
            try:
                usual = point_at(variant.at(variant.first_point() | {key: default}), device, _no_host).scope[key]
            except (UserError, PointFailure, Unavailable):
                continue
            if type(usual) in (bool, int, float, str, list):
                columns[key] = [_typed(key, value, usual) for value in values]
    return Axis(columns)


def _typed(key: str, value: Any, usual: Any) -> Any:
    try:
        return value if value is tree.MISSING else typed_like(value, usual)
    except ValueError as wanted:
        raise ExperimentError(key, f"must be {wanted}, not {value!r}.") from None
