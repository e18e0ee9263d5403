"""What a sweep would do, as plain data: its points, and what one core of one of them would get."""

from itertools import islice
from typing import Any

from xbench.config import tree
from xbench.config.axes import count_points
from xbench.config.sweep import REMOVED, Sweep
from xbench.errors import PointFailure, UserError
from xbench.experiment.planning.buffers import semaphores
from xbench.experiment.planning.dry_run import dry_run
from xbench.experiment.planning.launch import Launch
from xbench.experiment.planning.plan import Plan
from xbench.experiment.planning.steps import Steps
from xbench.experiment.schema import values
from xbench.hardware.l1 import cb_addresses, l1_floor
from xbench.hardware.program import DataMovement, Kernel, Program
from xbench.hardware.tensors import Core
from xbench.inputs.tree import SourceTree
from xbench.runner.precheck import checked, described
from xbench.runner.used_files import keys_that_choose_files, live_plan, used_files

LISTED_POINTS = 50


def preview(sweep: Sweep, sources: SourceTree, chosen: int | None, core: str) -> dict[str, Any]:
    sweep = checked(sweep, sources)
    for given in sweep.values_over(keys_that_choose_files(sweep)):
        used_files(sweep, given, sources)
    count = count_points(sweep.axes)
    if chosen is not None and not 0 <= chosen < count:
        raise UserError(f"--point {chosen}: {sweep.exp} has points 0 to {count - 1}.")
    points, detail = [], None
    for index in dict.fromkeys([*range(min(count, LISTED_POINTS)), chosen or 0]):
        given = next(islice(sweep.all_values(), index, None))
        plan = live_plan(sweep.at(sweep.first_values() | given), sources)
        shown = {key: REMOVED if value is tree.MISSING else value for key, value in given.items()}
        point = {"index": index, "values": shown, "status": "would run", "message": ""}
        try:
            plan.check_requirements()
            planned = None if plan.sections.script else dry_run(plan)
        except PointFailure as failure:
            point |= {"status": failure.status, "message": str(failure)}
        else:
            if detail is None and chosen in (None, index):
                detail = {
                    "index": index,
                    "parameters": {name: values.plain(plan.scope[name]) for name in plan.parameters},
                }
                detail |= _on_one_core(*planned, core) if planned else _script(plan)
        points.append(point)
    device = described(sweep.first())
    about = {"exp": sweep.exp, "file": sweep.file, "device": device.kind, "device_grid": f"{device.cols}x{device.rows}"}
    return about | {"count": count, "points": points, "detail": detail}


def _script(plan: Plan) -> dict[str, Any]:
    assert plan.sections.script
    path, args = plan.scope.evaluate([plan.sections.script.path, plan.sections.script.args], "script")
    return {"script": [path, *map(str, args if isinstance(args, list) else [args])]}


def _on_one_core(launch: Launch, steps: Steps, wanted_core: str) -> dict[str, Any]:
    grid, core = launch.plan.grid, _chosen_core(launch.plan, wanted_core)
    described_steps = [
        {"step": number, "kernels": [_kernel(launch, k, core) for k in step.kernels], "l1": _l1(launch, step, core)}
        if isinstance(step, Program)
        else {"step": number, "op": step.name}
        for number, step in steps.items()
    ]
    return {
        "cores": len(grid.cores),
        "grid": f"{grid.size.cols}x{grid.size.rows}",
        "semaphores": len(semaphores(launch.plan)),
        "core": list(core),
        "steps": described_steps,
    }


def _chosen_core(plan: Plan, text: str) -> Core:
    try:
        numbers = [int(part) for part in text.strip("[]() ").split(",")]
        return plan.grid.select([numbers[0] if len(numbers) == 1 else numbers])[0]
    except ValueError:
        raise UserError(f"--core {text}: give X,Y or the core's number.") from None
    except PointFailure as failure:
        raise UserError(f"--core {text}: {failure}.") from None


def _kernel(launch: Launch, kernel: Kernel, core: Core) -> dict[str, Any]:
    config = kernel.config
    return {
        "name": kernel.name,
        "source": str(kernel.source),
        "runs_on": f"{config.processor}, NoC {config.noc}"
        if isinstance(config, DataMovement)
        else f"compute, {config.fidelity}",
        "is_on_the_core": core in kernel.cores,
        "defines": dict(kernel.defines),
        "named_args": dict(kernel.named_args),
        "args": _args(launch, kernel.name, core) if core in kernel.cores else [],
    }


def _args(launch: Launch, kernel: str, core: Core) -> list[dict[str, Any]]:
    args = []
    for kind in ("compile", "common", "runtime"):
        written = getattr(launch.plan.sections.kernels[kernel], f"{kind}_args")
        scope = launch.plan.on_core(launch.scope, core) if kind == "runtime" else launch.scope
        slot = 0
        for label, value in _labelled(written, scope.evaluate(written, f"kernels.{kernel}.{kind}_args")):
            if words := values.words(value):
                args.append({"kind": kind, "slot": slot, "name": label, "words": list(words)})
                slot += len(words)
    return args


def _labelled(written: Any, result: Any) -> list[tuple[str, Any]]:
    """A mapping's keys name its args; in a list, the formula does."""
    if isinstance(result, dict):
        return [(str(key), value) for key, value in result.items()]
    pairs = zip(written, result, strict=True) if isinstance(written, list) else [(written, result)]
    return [(text.removeprefix("=") if isinstance(text, str) else "", value) for text, value in pairs]


def _l1(launch: Launch, program: Program, core: Core) -> dict[str, Any]:
    device = launch.plan.device
    addresses = cb_addresses(program, device, launch.specs, launch.placements)
    cbs = [cb for cb in program.cbs if core in cb.cores]
    end = max((addresses[cb.name] + cb.total_bytes for cb in cbs if cb.tensor is None), default=device.cb_base)
    room = l1_floor(device, (), {}) - device.cb_base
    return {
        "used": room - (l1_floor(device, launch.specs, launch.placements) - end),
        "room": room,
        "cbs": [
            {
                "index": cb.index,
                "name": cb.name,
                "pages": cb.pages,
                "page_bytes": cb.page_bytes,
                "inside": cb.shares or cb.tensor,
            }
            for cb in cbs
        ],
        "tensors": {spec.name: launch.placements[spec.name].bank_bytes for spec in launch.specs if spec.memory == "l1"},
    }
