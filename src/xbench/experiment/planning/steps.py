"""A launch's steps, in order: each is a Program, or a function of the host file that calls ttnn."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from xbench.devices.base import Op
from xbench.errors import ExperimentError, Invalid, PointFailure, suggest
from xbench.experiment.planning.buffers import circular_buffers, semaphores
from xbench.experiment.planning.kernels import bound_kernel, rebound_kernel
from xbench.experiment.planning.launch import Launch
from xbench.experiment.planning.plan import Plan
from xbench.experiment.schema import values
from xbench.experiment.scope import explained
from xbench.hardware.l1 import cb_addresses
from xbench.hardware.program import Program

Steps = dict[int, Program | Op]


def bind(launch: Launch, checking: bool) -> Steps:
    plan = launch.plan
    names: dict[int, list[str]] = {}
    for name, kernel in plan.present(plan.sections.kernels, "kernels").items():
        names.setdefault(plan.scope.read(kernel.step, f"kernels.{name}.step", values.natural), []).append(name)
    if not names:
        raise Invalid("the program has no kernel")
    return {number: _step(launch, number, names[number], checking) for number in sorted(names)}


def rebind(launch: Launch, steps: Steps, checking: bool) -> Steps:
    """The same steps with `checking` changed; the same object if that changes nothing."""
    rebound = dict(steps)
    for number, step in steps.items():
        if isinstance(step, Program):
            kernels = tuple(rebound_kernel(launch.plan, kernel, launch.scope, checking) for kernel in step.kernels)
            if any(new is not old for new, old in zip(kernels, step.kernels, strict=True)):
                rebound[number] = replace(step, kernels=kernels)
    return steps if all(rebound[number] is step for number, step in steps.items()) else rebound


def _step(launch: Launch, number: int, names: list[str], checking: bool) -> Program | Op:
    plan = launch.plan
    if ops := [name for name in names if plan.sections.kernels[name].op is not None]:
        if len(names) > 1:
            other = next(name for name in names if name != ops[0])
            raise ExperimentError(
                f"kernels.{ops[0]}", f"an op is a step by itself, but '{other}' is in it too. Use `when` or `step`."
            )
        where = f"kernels.{ops[0]}.op"
        function = plan.scope.read(plan.sections.kernels[ops[0]].op, where, values.identifier)
        return Op(ops[0], partial(_call_op, plan, function, where))
    cbs = circular_buffers(plan, number)
    kernels = tuple(bound_kernel(plan, name, launch.scope, cbs, checking) for name in names)
    program = Program(kernels, cbs, semaphores(plan))
    program.check()
    cb_addresses(program, plan.device, launch.specs, launch.placements)
    return program


class _Tensors(dict[str, Any]):
    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no tensor '{name}'.{suggest(name, self)}")
        return self[name]


def _call_op(plan: Plan, name: str, where: str, ttnn: Any, on_device: Mapping[str, Any]) -> dict[str, Any] | None:
    """Gives the results by the device's names of their tensors."""
    host = plan.load_host()
    function: Callable[..., Any] | None = getattr(host, name, None)
    if function is None:
        raise ExperimentError(where, f"{plan.sections.host} has no '{name}'.{suggest(name, vars(host))}")
    tensors = _Tensors({own: on_device[plan.device_name(own)] for own in plan.tensors})
    wanted = list(inspect.signature(function).parameters.values())[1:]
    try:
        if any(parameter.kind is parameter.VAR_KEYWORD for parameter in wanted):
            result = function(ttnn, **tensors)
        elif all(parameter.name in tensors for parameter in wanted):
            result = function(ttnn, *(tensors[parameter.name] for parameter in wanted))
        else:
            result = function(ttnn, tensors)
    except PointFailure:
        raise
    except Exception as error:
        raise ExperimentError(where, f"{name} failed: {explained(error)}") from None
    if result is None or any(result is tensor for tensor in tensors.values()):
        return None
    outputs = [own for own in plan.tensors if plan.sections.tensors[own].init is None]
    if not isinstance(result, Mapping) and len(outputs) == 1:
        result = {outputs[0]: result}
    if not isinstance(result, Mapping) or not result.keys() <= tensors.keys():
        raise ExperimentError(where, f"{name} must return None, or its results by their names: {', '.join(tensors)}.")
    return {plan.device_name(own): tensor for own, tensor in result.items()}
