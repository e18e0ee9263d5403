"""`xbench show`: a dry run, with no device."""

from __future__ import annotations

from functools import partial
from itertools import islice
from typing import Any

from xbench.cli.arguments import Parser, requested
from xbench.cli.table import print_table
from xbench.config.overrides import as_override_text
from xbench.config.request import in_file
from xbench.config.sweep import count_points
from xbench.config.variant import Variant
from xbench.errors import PointFailure, Skip, UserError
from xbench.experiment import values
from xbench.experiment.planning.dry_run import DryRun, dry_run
from xbench.experiment.planning.point import Point
from xbench.experiment.sources import SourceTree
from xbench.hardware.program import DataMovement, Kernel
from xbench.hardware.tensors import Core
from xbench.runner.precheck import check_variant, described, point_at
from xbench.runner.used_files import find_used_files, load_live_host
from xbench.terminal import counted, printable

LISTED_POINTS = 50
SHOWN_WORDS = 16


def main(argv: list[str]) -> int:
    parser = Parser("xbench show", "Plan an experiment without running it: its points, one core's args, and L1 use.")
    parser.take_experiment()
    parser.add_argument("--core", default="0", metavar="X,Y", help="whose args to show: X,Y or a number (default: 0)")
    parser.add_argument(
        "--point", type=int, metavar="N", help="which point to detail (default: the first that would run)"
    )
    args = parser.parse_intermixed_args(argv)
    workspace, variants = requested(args)
    sources = SourceTree([conf.parent for conf in workspace.conf_dirs])
    all_fine = True
    for variant in variants:
        with in_file(variant.file, variant.typed):
            check_variant(variant, sources)
            find_used_files(variant, sources)
            all_fine &= _show(variant, sources, args.point, args.core)
    return 0 if all_fine else 1


def _show(variant: Variant, sources: SourceTree, chosen: int | None, core: str) -> bool:
    def point(index: int) -> Point:
        config = variant.at(variant.first_point() | next(islice(variant.points(), index, None)))
        return point_at(
            config, described(config), partial(load_live_host, sources, config.definition.sections.host or "")
        )

    count = count_points(variant.axes)
    if chosen is not None and not 0 <= chosen < count:
        raise UserError(f"--point {chosen}: {variant.exp} has points 0 to {count - 1}.")
    plans: dict[int, DryRun | PointFailure] = {}
    for index in dict.fromkeys([*range(min(count, LISTED_POINTS)), chosen or 0]):
        try:
            plans[index] = dry_run(point(index))
        except PointFailure as failure:
            plans[index] = failure

    device = point(0).device
    target = f"{device.kind} {device.cols}x{device.rows}"
    print(printable(f"{variant.exp} ({variant.file}): {counted(count, 'point')}, planned for {target}\n"))
    keys = [key for axis in variant.axes for key in axis.columns]
    rows = []
    for index, plan in plans.items():
        given = next(islice(variant.points(), index, None))
        state = f"{plan.status}: {plan}" if isinstance(plan, PointFailure) else "would run"
        rows.append([str(index), *(as_override_text(given[key]) for key in keys), state])
    print_table(["point", *keys, "plan"], rows, left=["plan"])
    if count > len(plans):
        print(f"... and {count - len(plans):,} more; --point N shows any one.")

    runnable = [index for index, plan in plans.items() if isinstance(plan, DryRun)]
    index = chosen if chosen is not None else next(iter(runnable), 0)
    if isinstance(plan := plans[index], DryRun):
        _detail(index, plan, core)
    return all(isinstance(plan, DryRun | Skip) for plan in plans.values())


def _detail(index: int, plan: DryRun, wanted_core: str) -> None:
    point = plan.launch.point
    core = _chosen_core(point, wanted_core)
    parameters = " ".join(f"{name}={as_override_text(values.plain(point.scope[name]))}" for name in point.parameters)
    size = point.grid.size
    print(printable(f"\nPoint {index}: {parameters}"))
    print(
        f"{counted(len(point.grid.cores), 'core')} in {size.cols}x{size.rows}, "
        f"{counted(len(plan.program.semaphores), 'semaphore')}. "
        f"Core {core} follows; addresses are placeholders."
    )
    for kernel in plan.program.kernels:
        _print_kernel(plan, kernel, core)
    _print_l1(plan, core)


def _chosen_core(point: Point, text: str) -> Core:
    try:
        numbers = [int(part) for part in text.strip("[]() ").split(",")]
        return point.grid.select([numbers[0] if len(numbers) == 1 else numbers])[0]
    except ValueError:
        raise UserError(f"--core {text}: give X,Y or the core's number.") from None
    except PointFailure as failure:
        raise UserError(f"--core {text}: {failure}.") from None


def _print_kernel(plan: DryRun, kernel: Kernel, core: Core) -> None:
    point, config = plan.launch.point, kernel.config
    runs_on = (
        f"{config.processor}, NoC {config.noc}" if isinstance(config, DataMovement) else f"compute, {config.fidelity}"
    )
    print(printable(f"\nKernel {kernel.name}: {kernel.source} ({runs_on})"))
    if core not in kernel.cores:
        print("It does not run on this core.")
        return
    rows = [["define", "", name, value] for name, value in kernel.defines.items()]
    rows += [["named", "", name, str(value)] for name, value in kernel.named_args.items()]
    for kind in ("compile", "common", "runtime"):
        where = f"kernels.{kernel.name}.{kind}_args"
        written = getattr(point.sections.kernels[kernel.name], f"{kind}_args")
        scope = point.on_core(plan.launch.scope, core) if kind == "runtime" else plan.launch.scope
        slot = 0
        for label, value in _labelled(written, scope.evaluate(written, where)):
            if words := values.words(value):
                slots = str(slot) if len(words) == 1 else f"{slot}-{slot + len(words) - 1}"
                rows.append(
                    [kind, slots, label, " ".join(map(str, words[:SHOWN_WORDS])) + " ..." * (len(words) > SHOWN_WORDS)]
                )
                slot += len(words)
    print_table(["arg", "slot", "name", "value"], rows, left=["arg", "name", "value"])


def _labelled(written: Any, result: Any) -> list[tuple[str, Any]]:
    """A mapping's keys name its args; in a list, the formula does."""
    if isinstance(result, dict):
        return [(str(key), value) for key, value in result.items()]
    pairs = zip(written, result, strict=True) if isinstance(written, list) else [(written, result)]
    return [(text.removeprefix("=") if isinstance(text, str) else "", value) for text, value in pairs]


def _print_l1(plan: DryRun, core: Core) -> None:
    device = plan.launch.point.device
    spans = plan.program.cb_spans(device.cb_base, device.arch.dram_alignment)
    cbs = [cb for cb in plan.program.cbs if core in cb.cores]
    rows = [
        [
            f"CB {cb.index} {cb.name}",
            f"{cb.pages} x {cb.page_bytes:,}",
            f"in {cb.tensor}" if cb.tensor else f"{cb.total_bytes:,}",
        ]
        for cb in cbs
    ]
    rows += [
        [f"tensor {spec.name}", "", f"{plan.placements[spec.name].bank_bytes:,}"]
        for spec in plan.allocation.specs
        if spec.memory == "l1"
    ]
    top = device.l1_bytes - device.l1_small_bytes
    cb_end = max((spans[cb.name].stop for cb in cbs if cb.name in spans), default=device.cb_base)
    used, room = cb_end - device.cb_base + top - plan.allocation.l1_floor(plan.placements), top - device.cb_base
    print(f"\nL1: {used:,} of {room:,} bytes ({used / room:.0%})")
    if rows:
        print_table(["what", "pages", "bytes"], rows, left=["what"])
