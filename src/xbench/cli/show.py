"""`xbench show`: a dry run, with no device."""

import shlex
import sys
from contextlib import redirect_stdout
from typing import Any

from xbench.cli.arguments import Parser, requested
from xbench.cli.output import print_json
from xbench.config.overrides import as_override_text
from xbench.config.request import in_file
from xbench.experiment.host import forget_host
from xbench.findings import Findings
from xbench.inputs.tree import SourceTree
from xbench.runner.preview import preview
from xbench.tables import print_table
from xbench.terminal import counted, printable


def main(argv: list[str]) -> int:
    parser = Parser("xbench show", "Plan an experiment without running it: its points, one core's args, and L1 use.")
    parser.take_experiment()
    parser.take_format()
    parser.add_argument("--core", default="0", metavar="X,Y", help="whose args to show: X,Y or a number (default: 0)")
    parser.add_argument(
        "--point", type=int, metavar="N", help="which point to detail (default: the first that would run)"
    )
    args = parser.parse_intermixed_args(argv)
    workspace, sweeps = requested(args)
    sources = SourceTree(workspace.roots)
    previews = []
    try:
        for sweep in sweeps:
            # What host code prints must not land in the JSON.
            with in_file(sweep.file, sweep.typed), redirect_stdout(sys.stderr):
                previews.append(preview(sweep, sources, args.point, args.core))
    finally:
        forget_host()
    if args.format == "json":
        print_json(previews)
    else:
        for one in previews:
            _print_preview(one)
    return int(any(point["status"] not in ("would run", "skipped") for one in previews for point in one["points"]))


def _print_preview(one: dict[str, Any]) -> None:
    target = f"{one['device']} {one['device_grid']}"
    print(printable(f"{one['exp']} ({one['file']}): {counted(one['count'], 'point')}, planned for {target}\n"))
    points, findings = one["points"], Findings()
    rows = [
        [
            str(point["index"]),
            *map(as_override_text, point["values"].values()),
            ": ".join(filter(None, (point["status"], findings.cell(f"point {point['index']}", point["message"])))),
        ]
        for point in points
    ]
    print_table(["point", *points[0]["values"], "plan"], rows, left=["plan"])
    for finding in findings.take():
        print(printable(finding))
    if one["count"] > len(points):
        print(f"... and {one['count'] - len(points):,} more; --point N shows any one.")
    if detail := one["detail"]:
        _print_detail(detail)


def _print_detail(detail: dict[str, Any]) -> None:
    parameters = " ".join(f"{name}={as_override_text(value)}" for name, value in detail["parameters"].items())
    print(printable(f"\nPoint {detail['index']}: {parameters}"))
    if "script" in detail:
        print(printable(f"It runs {shlex.join(detail['script'])}, whose programs are known only then."))
        return
    print(
        f"{counted(detail['cores'], 'core')} in {detail['grid']}, {counted(detail['semaphores'], 'semaphore')}. "
        f"Core {tuple(detail['core'])} follows; addresses are placeholders."
    )
    for step in detail["steps"]:
        if len(detail["steps"]) > 1:
            print(f"\nStep {step['step']}")
        if "op" in step:
            print(printable(f"\nOp {step['op']}, from the host file."))
            continue
        for kernel in step["kernels"]:
            _print_kernel(kernel)
        _print_l1(step["l1"])


def _print_kernel(kernel: dict[str, Any]) -> None:
    print(printable(f"\nKernel {kernel['name']}: {kernel['source']} ({kernel['runs_on']})"))
    if not kernel["is_on_the_core"]:
        print("It does not run on this core.")
        return
    rows = [["define", "", name, value] for name, value in kernel["defines"].items()]
    rows += [["named", "", name, str(value)] for name, value in kernel["named_args"].items()]
    for arg in kernel["args"]:
        first, last = arg["slot"], arg["slot"] + len(arg["words"]) - 1
        slots = str(first) if first == last else f"{first}-{last}"
        rows.append([arg["kind"], slots, arg["name"], " ".join(map(str, arg["words"]))])
    print_table(["arg", "slot", "name", "value"], rows, left=["arg", "name", "value"])


def _print_l1(l1: dict[str, Any]) -> None:
    rows = [
        [
            f"CB {cb['index']} {cb['name']}",
            f"{cb['pages']} x {cb['page_bytes']:,}",
            f"in {cb['inside']}" if cb["inside"] else f"{cb['pages'] * cb['page_bytes']:,}",
        ]
        for cb in l1["cbs"]
    ]
    rows += [[f"tensor {name}", "", f"{size:,}"] for name, size in l1["tensors"].items()]
    print(f"\nL1: {l1['used']:,} of {l1['room']:,} bytes ({l1['used'] / l1['room']:.0%})")
    if rows:
        print_table(["what", "pages", "bytes"], rows, left=["what"])
