"""Finding an experiment's mistakes before anything runs. No host code runs here: it could take the parent down."""

import ast
import warnings
from dataclasses import replace
from itertools import islice
from typing import Any, NoReturn

from xbench import backends
from xbench.config import tree
from xbench.config.axes import Axis
from xbench.config.parameters import typed_like
from xbench.config.point import Point
from xbench.config.sweep import Sweep
from xbench.config.unread import check_parameters_are_meant, unread_keys
from xbench.errors import ExperimentError, PointFailure, UserError, suggest
from xbench.experiment.formulas import is_formula
from xbench.experiment.names import SCRIPT, is_parameter
from xbench.experiment.planning.dry_run import dry_run
from xbench.experiment.planning.plan import Plan
from xbench.experiment.scope import Unavailable
from xbench.hardware.device_info import DeviceInfo
from xbench.inputs.names import snapshot_name
from xbench.inputs.tree import SourceTree, parse_python
from xbench.runner.idle_options import idle_options

# Enough to tell a formula that always fails from one that fails at some points, which get rows.
TRIED_POINTS = 20
# Values of one axis that are checked up front, so that checking is quick however long the axis.
TRIED_VALUES = 200
# Sections that describe a program or check it, as a script does itself.
_NOT_BESIDE_A_SCRIPT = ("tensors", "cbs", "semaphores", "checks", "repeats", "baseline", "timer")


def described(point: Point) -> DeviceInfo:
    settings, _ = backends.resolve(point.device)
    return backends.backend(settings).describe(settings)


def plan_without_host(point: Point) -> Plan:
    """Whatever needs the host file raises Unavailable."""
    return point.plan(described(point), _no_host)


def checked(sweep: Sweep, sources: SourceTree) -> Sweep:
    """The sweep with its values typed like those defaults that are formulas, now that a device can be described."""
    first = sweep.first_values()
    # Before the schema, to which `kernel:` for `kernels:` is only a missing section.
    check_parameters_are_meant(sweep.raw(first))
    _check_host_names(sweep.at(first), sources)
    sweep = replace(sweep, axes=[_typed_like_formulas(sweep, axis) for axis in sweep.axes])
    first = sweep.first_values()
    for axis in sweep.axes:
        if not all(
            is_parameter(key) and not any(map(is_formula, axis.columns[key][:TRIED_VALUES])) for key in axis.columns
        ):
            for index in range(min(len(axis), TRIED_VALUES)):
                plan_without_host(sweep.at(first | axis[index]))
    if sweep.first().is_script:
        _check_script(sweep.first())
    else:
        _check_some_point_can_be_planned(sweep)
    for warning in (*unread_keys(sweep), *idle_options(sweep)):
        warnings.warn(warning, stacklevel=1)
    return sweep


def _check_script(point: Point) -> None:
    for section in _NOT_BESIDE_A_SCRIPT:
        if section in point.sections:
            raise ExperimentError(section, f"has no use beside `{SCRIPT}`, which builds and checks its own programs.")
    if "program" in point.parameters:
        raise ExperimentError("program", "this is the parameter that numbers a script's programs. Rename yours.")
    if point.options.search.metric:
        raise ExperimentError("search", "a script has a row for each program, so no one value to search on. Use -m.")


def _check_some_point_can_be_planned(sweep: Sweep) -> None:
    first, errors = sweep.first_values(), []
    for values in islice(sweep.all_values(), TRIED_POINTS):
        try:
            dry_run(plan_without_host(sweep.at(first | values)))
        except ExperimentError as error:
            errors.append(error)
        except (PointFailure, Unavailable):
            return
        else:
            return
    raise errors[0]


def _no_host() -> NoReturn:
    raise Unavailable


def _check_host_names(point: Point, sources: SourceTree) -> None:
    definition = point.definition
    host = definition.sections.host
    if host is None or "host" in definition.kinds:
        return
    name = snapshot_name(host)
    nodes = list(ast.walk(parse_python(sources.host_files(host)[name], name)))
    defined = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    defined |= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    defined |= {node.asname or node.name.partition(".")[0] for node in nodes if isinstance(node, ast.alias)}
    used = [(where, formula.host_names) for where, formula in definition.formulas]
    kernels = definition.sections.kernels
    used += [(f"kernels.{key}.op", frozenset([k.op])) for key, k in kernels.items() if k.op and not is_formula(k.op)]
    if defined.isdisjoint(("*", "__getattr__")):
        for where, names in used:
            for missing in names - defined:
                raise ExperimentError(where, f"{host} has no '{missing}'.{suggest(missing, defined)}")


def _typed_like_formulas(sweep: Sweep, axis: Axis) -> Axis:
    columns = dict(axis.columns)
    for key, values in axis.columns.items():
        if is_parameter(key) and is_formula(default := sweep.config.get(key)) and not isinstance(values, range):
            try:
                usual = plan_without_host(sweep.at(sweep.first_values() | {key: default})).scope[key]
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
