"""Options that were typed, and that this run has no use for."""

from collections.abc import Iterator

from xbench import backends
from xbench.config.sweep import Sweep

_TTNN = ("ttnn", "sim")
_DEVICES_THAT_READ = {
    "device.chip": ("emu",),
    "device.grid": ("emu",),
    "run.ttnn": ("emu",),
    "device.model": ("emu",),
    "device.dispatch": _TTNN,
    "device.timing": _TTNN,
    "device.l1_small_size": _TTNN,
    "device.trace_region_size": _TTNN,
    "device.path": ("sim",),
    "device.unchecked": ("emu",),
    "run.shake": ("emu",),
    "run.shake_seed": ("emu",),
    "run.budget": ("ttnn",),
    "reps": ("ttnn",),
    "preflight": _TTNN,
}
# Under preflight=1 every run has an emulator.
_READ_BY_PREFLIGHT = ("device.unchecked", "run.shake", "run.shake_seed")
_UP_TO_A_SCRIPT = {
    "verify": "runs its own assertions",
    **dict.fromkeys(("device.l1_small_size", "device.trace_region_size"), "opens the device itself"),
}


def idle_options(sweep: Sweep) -> Iterator[str]:
    point = sweep.first()
    options, kind = point.options, backends.resolve(point.device)[0].kind
    for key in sweep.typed:
        if kind not in _DEVICES_THAT_READ.get(key, (kind,)) and not (options.preflight and key in _READ_BY_PREFLIGHT):
            yield f"{key} has no effect on device={kind}."
        elif key in _UP_TO_A_SCRIPT and point.is_script:
            yield f"{key} has no effect on a script, which {_UP_TO_A_SCRIPT[key]}."
        elif key == "run.expect" and not point.is_script:
            yield f"{key} has no effect on an experiment with no script, which prints nothing."
        elif key.startswith("search.") and not options.search.metric:
            yield f"{key} has no effect without search=METRIC."
        elif key.startswith("launcher.") and options.launcher.kind == "local" and key != "launcher.kind":
            yield f"{key} has no effect without launcher=slurm."
        elif key in ("prof", "reps") and getattr(options, key) and not options.time and not sweep.keys_behind("time"):
            yield f"{key} has no effect with time=0."
