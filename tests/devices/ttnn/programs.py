"""Small hand-built programs. Each core has a row of the `report` tensor."""

import hashlib
from pathlib import Path

import numpy as np

from xbench.hardware.program import READER, CircularBuffer, Kernel, Program
from xbench.hardware.tensors import Core, TensorSpec

WORKSPACE = Path(__file__).with_name("workspace")
KERNELS = WORKSPACE / "kernels"
ORIGIN = (Core(0, 0),)
REPORT_WORDS = 16
SCRATCH_CB = 31  # as in report.h


def start(device, rows=1, others=()):
    memory = device.allocate([TensorSpec("report", (rows, REPORT_WORDS), "uint32"), *others])
    memory.write("report", np.zeros((rows, REPORT_WORDS), np.uint32))
    return memory


def reporting(memory, source, cores=ORIGIN, args=(), cbs=(), digest=None, **fields):
    report = memory.placements["report"]
    kernel = Kernel(
        name="probe",
        source=KERNELS / source,
        digest=digest or content_digest(KERNELS / source, KERNELS / "report.h"),
        config=READER,
        cores=cores,
        compile_args=report.accessor,
        common_args=(report.address,),
        runtime_args={core: (row, *args) for row, core in enumerate(cores)},
        **{"include_paths": (KERNELS,), **fields},
    )
    return Program((kernel,), (*cbs, CircularBuffer("scratch", SCRATCH_CB, 1, 4 * REPORT_WORDS, "uint32", cores)))


def content_digest(*files):
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
