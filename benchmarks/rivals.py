"""The one form in which the accuracy benchmarks save their rows for model_verdicts.py."""

import json
from typing import NamedTuple

import pandas as pd

from xbench.emu.model.version import MODEL_VERSION

TRANSFERS, COMPUTE, OPS = "NoC transfers", "compute programs", "stock ops"
_OF_TENSORS = ("shape", "padded", "dtype", "layout")
_TUNING = (
    *("config", "program_config", "compute_kernel_config", "math_fidelity", "packer_l1_acc"),
    *("memory_config", "output_mem_config", "user_core_coord"),
)


class Timing(NamedTuple):
    """One program. Those that agree in the first four fields are rivals: they do the same work in different ways."""

    kind: str
    card: str
    family: str  # the model's errors within one are alike, so it counts as one piece of evidence
    job: str  # within the family, such as a size
    modelled: float
    measured: float  # in the same unit
    held_out: bool  # of the model's fit


def add_argument(parser):
    parser.add_argument("--rivals", metavar="CSV", help="save the times for model_verdicts.py")


def save(path, timings):
    pd.DataFrame(timings, columns=Timing._fields).assign(model=MODEL_VERSION).to_csv(path, index=False)


def load(paths):
    return pd.concat([pd.read_csv(path, dtype={"job": str}, keep_default_na=False) for path in paths])


def of_op(row, modelled_ns, held_out):
    """`row` maps the columns of ops.csv. Rivals differ only in their tuning, and in where their tensors lie."""
    call = json.loads(row["call"])
    tensors = [[each.get(fact) for fact in _OF_TENSORS] for each in (*call["inputs"], *call.get("outputs", ()))]
    work = {name: value for name, value in call.get("attributes", {}).items() if name not in _TUNING}
    family = json.dumps([row["op"], call.get("python"), tensors, work], sort_keys=True)
    card = " ".join(str(row[name]) for name in ("source", "card", "metal_version_or_date", "grid_cores", "cold"))
    return Timing(OPS, card, family, "", modelled_ns, float(row["kernel_ns"]), held_out)
