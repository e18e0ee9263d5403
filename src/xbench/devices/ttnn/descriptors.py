"""A Program in ttnn's terms."""

import itertools
from collections.abc import Iterable, Mapping

import ttnn

from xbench.devices.ttnn.plain_paths import plain_folder, plain_source
from xbench.hardware.program import READER, WRITER, CircularBuffer, Compute, DataMovement, Kernel, Program
from xbench.hardware.tensors import Core, Sharding

# ttnn's JIT builds a path once per process for each set of defines, whatever the file holds by then.
DIGEST_DEFINE = "XBENCH_SOURCE_DIGEST"
# ttnn's own key for its program cache leaves out much, such as the length of each core's args.
_cache_keys = itertools.count(1)


def core_ranges(cores: Iterable[Core]) -> ttnn.CoreRangeSet:
    """As few rectangles as ttnn can make of them: dispatch sends a launch once for each."""
    return ttnn.CoreRangeSet([]).merge(_one_range_each(cores))


def shard_grid(sharding: Sharding) -> ttnn.CoreRangeSet:
    """ttnn deals out shards range by range, so only a single rectangle may be merged without changing their order."""
    merged = core_ranges(sharding.cores)
    if len(merged.ranges()) == 1:
        return merged
    return _one_range_each(sharding.cores if sharding.orientation == "row_major" else sorted(sharding.cores))


def _one_range_each(cores: Iterable[Core]) -> ttnn.CoreRangeSet:
    return ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(*core), ttnn.CoreCoord(*core)) for core in cores])


def describe_program(program: Program, tensors: Mapping[str, ttnn.Tensor]) -> ttnn.ProgramDescriptor:
    """Each descriptor has a cache entry of its own, so it is never taken for another."""
    descriptor = ttnn.ProgramDescriptor(
        kernels=[_kernel(kernel) for kernel in program.kernels],
        cbs=[_circular_buffer(cb, tensors) for cb in program.cbs],
        semaphores=[
            ttnn.SemaphoreDescriptor(id=s.id, core_ranges=core_ranges(s.cores), initial_value=s.initial)
            for s in program.semaphores
        ],
    )
    descriptor.custom_program_hash = next(_cache_keys)
    return descriptor


def _kernel(kernel: Kernel) -> ttnn.KernelDescriptor:
    return ttnn.KernelDescriptor(
        kernel_source=str(plain_source(kernel.source)),
        source_type=ttnn.KernelDescriptor.SourceType.FILE_PATH,
        core_ranges=core_ranges(kernel.cores),
        compile_time_args=list(kernel.compile_args),
        named_compile_time_args=list(kernel.named_args.items()),
        defines=[*kernel.defines.items(), (DIGEST_DEFINE, kernel.digest)],
        runtime_args=[(ttnn.CoreCoord(*core), list(args)) for core, args in kernel.runtime_args.items() if args],
        common_runtime_args=list(kernel.common_args),
        config=_config(kernel.config),
        compiler_include_paths=[str(plain_folder(path)) for path in kernel.include_paths],
    )


def _config(config: DataMovement | Compute) -> object:
    if isinstance(config, Compute):
        return ttnn.ComputeConfigDescriptor(
            math_fidelity=getattr(ttnn.MathFidelity, config.fidelity),
            math_approx_mode=config.approximate,
            fp32_dest_acc_en=config.fp32_accumulation,
            dst_full_sync_en=config.full_sync,
        )
    if config == READER:
        return ttnn.ReaderConfigDescriptor()
    if config == WRITER:
        return ttnn.WriterConfigDescriptor()
    processors = ttnn.DataMovementProcessor
    return ttnn.DataMovementConfigDescriptor(
        processor=processors.RISCV_0 if config.processor == "brisc" else processors.RISCV_1,
        noc=ttnn.NOC.NOC_1 if config.noc else ttnn.NOC.NOC_0,
    )


def _circular_buffer(cb: CircularBuffer, tensors: Mapping[str, ttnn.Tensor]) -> ttnn.CBDescriptor:
    pages = ttnn.CBFormatDescriptor(buffer_index=cb.index, data_format=getattr(ttnn, cb.dtype), page_size=cb.page_bytes)
    descriptor = ttnn.CBDescriptor(
        total_size=cb.total_bytes, core_ranges=core_ranges(cb.cores), format_descriptors=[pages]
    )
    if cb.tensor is not None:
        descriptor.set_buffer_from_cb(ttnn.cb_descriptor_from_sharded_tensor(cb.index, tensors[cb.tensor]))
    return descriptor
