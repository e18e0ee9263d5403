"""Asks ttnn for what a card refuses, and prints each exception as a line of JSON. Then it launches what fits."""

import gc
import json

import numpy as np
import ttnn

EMPTY = "void kernel_main() {}"
device = ttnn.open_device(device_id=0)


def cores(x=0, y=0):
    return ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(x, y), ttnn.CoreCoord(x, y))])


def tensor(rows, config=ttnn.DRAM_MEMORY_CONFIG):
    return ttnn.allocate_tensor_on_device(ttnn.Shape([rows, 1024]), ttnn.uint32, ttnn.ROW_MAJOR_LAYOUT, device, config)


def sharded(rows, on):
    shard = ttnn.ShardSpec(on, [rows, 1024], ttnn.ShardOrientation.ROW_MAJOR)
    return tensor(rows, ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shard))


def kernel(source=EMPTY, on=None, config=None, args=0, kind="SOURCE_CODE"):
    runtime_args = ttnn.RuntimeArgs()
    if args:
        runtime_args[0][0] = [0] * args
    return ttnn.KernelDescriptor(
        kernel_source=source,
        source_type=getattr(ttnn.KernelDescriptor.SourceType, kind),
        core_ranges=on or cores(),
        compile_time_args=[],
        runtime_args=runtime_args,
        config=config or ttnn.ReaderConfigDescriptor(),
    )


def cb(size=4096, index=0, page=4096, on=None):
    pages = ttnn.CBFormatDescriptor(buffer_index=index, data_format=ttnn.uint32, page_size=page)
    return ttnn.CBDescriptor(total_size=size, core_ranges=on or cores(), format_descriptors=[pages])


def semaphores(ids):
    return [ttnn.SemaphoreDescriptor(id=each, core_ranges=cores(), initial_value=0) for each in ids]


def launch(*kernels, cbs=(), semaphores=(), beside=None):
    program = ttnn.ProgramDescriptor(kernels=list(kernels or [kernel()]), semaphores=list(semaphores), cbs=list(cbs))
    ttnn.generic_op([beside or small, small], program)


def past_its_shard():
    shard = sharded(1, cores())
    backed = ttnn.cb_descriptor_from_sharded_tensor(0, shard)
    backed.total_size = 8192
    launch(cbs=[backed], beside=shard)


small = ttnn.Tensor(np.zeros((1, 16), np.uint32), ttnn.uint32).to(device)
CASES = {
    "CBs beyond L1": lambda: launch(cbs=[cb(2**20), cb(2**20, 1)]),
    "CBs beyond L1, beside a tensor": lambda: launch(cbs=[cb(2**20), cb(2**20, 1)], beside=sharded(200, cores())),
    "CBs that clash": lambda: launch(cbs=[cb(2**20)], beside=sharded(200, cores())),
    "a CB past its shard": past_its_shard,
    "no DRAM": lambda: tensor(2**24),
    "no L1": lambda: tensor(2**16, ttnn.L1_MEMORY_CONFIG),
    "a shard too large": lambda: sharded(512, cores()),
    "a shard outside the grid": lambda: sharded(1, cores(20, 20)),
    "runtime args": lambda: launch(kernel(args=5000)),
    "semaphores": lambda: launch(semaphores=semaphores(range(17))),
    "a semaphore twice": lambda: launch(semaphores=semaphores([0, 0])),
    "a CB's index": lambda: launch(cbs=[cb(index=64)]),
    "an index twice": lambda: launch(cbs=[cb(), cb()]),
    "part of a page": lambda: launch(cbs=[cb(6000)]),
    "a kernel outside the grid": lambda: launch(kernel(on=cores(20, 20))),
    "a CB outside the grid": lambda: launch(cbs=[cb(on=cores(20, 20))]),
    "two readers": lambda: launch(kernel(), kernel()),
    "two compute kernels": lambda: launch(*(kernel(config=ttnn.ComputeConfigDescriptor()) for _ in range(2))),
    "a failed build": lambda: launch(kernel("void kernel_main() { static_assert(false); }")),
    "no file": lambda: launch(kernel("absent.cpp", kind="FILE_PATH")),
}
gc.disable()  # a case's tensors must go as its exception does
for name, case in CASES.items():
    try:
        case()
        print(json.dumps([name, None, ""]), flush=True)
    except Exception as error:
        kind = next(each for each in type(error).__mro__ if each.__module__ == "builtins")
        print(json.dumps([name, kind.__name__, str(error).partition("\nbacktrace:")[0]]), flush=True)
launch(cbs=[cb()])
ttnn.close_device(device)
