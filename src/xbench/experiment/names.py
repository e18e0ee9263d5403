"""The top-level keys that xbench owns. The lists are closed: anything new nests under `run.` or starts with `xb_`."""

SCRIPT = "script"
SECTIONS = (
    *("host", "let", "require", "grid", "tensors", "cbs", "semaphores", "kernels"),
    *("checks", "repeats", "metrics", "baseline", "timer", SCRIPT),
)
SWEEP = "sweep"
RUN_OPTIONS = (
    *("exp", "campaign", "device", "round", "note", "outputs", "seed", "verify", "time", "reps", "prof"),
    *("timeout", "resume", "preflight", "launcher", "search", "run"),
)
RESERVED_PREFIX = "xb_"

# Where each name that xbench gives to formulas has a value, if not everywhere.
FORMULA_NAMES = {
    **dict.fromkeys(("np", "rng", "bits", "coord", "rect", "device", "grid", "cores", "repeat")),
    "host": "an experiment that names a `host` file",
    "core": "runtime_args and `cores`",
    "checking": "defines",
    "time_us": "metrics",
    "counters": "metrics",
    "program": "the metrics of a script",
    **dict.fromkeys(("actual", "expect", "wrong"), "a check's `explain`"),
}


def is_parameter(key: str) -> bool:
    return key not in SECTIONS and key not in RUN_OPTIONS and key != SWEEP
