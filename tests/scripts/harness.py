"""What the tests' scripts import: one inline kernel, which adds to a tensor in place. It needs no torch."""

import numpy as np
import ttnn

STUCK, WILD = 1000, 1001
KERNEL = """\
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    const auto values = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(0), 64);
    const uint32_t step = get_arg_val<uint32_t>(1), counter = get_arg_val<uint32_t>(2);
    auto* words = reinterpret_cast<volatile uint32_t*>(get_write_ptr(0));
    noc_async_read(values.get_noc_addr(0), get_write_ptr(0), 64);
    noc_async_read_barrier();
    for (uint32_t i = 0; i < 16; ++i) words[i] = words[i] + step;
    if (step == 1000) noc_semaphore_wait(reinterpret_cast<volatile uint32_t*>(get_semaphore(0)), 1);
    noc_async_write(get_write_ptr(0), values.get_noc_addr(step == 1001 ? 5000 : 0), 64);  // the wild write
    noc_async_write_barrier();
    if (counter) *reinterpret_cast<volatile uint32_t*>(counter) += 1;
}
"""
CORE = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(0, 0))])


def zeros(device, *config):
    return ttnn.Tensor(np.zeros((1, 16), np.uint32), ttnn.uint32).to(device, *config)


def first(tensor):
    return int(tensor.cpu().to_numpy().flat[0])


def bump(tensor, step=1, counter=0, source=KERNEL):
    """`counter` is an address in L1, where the kernel counts its launches."""
    args = ttnn.RuntimeArgs()
    args[0][0] = [tensor.buffer_address(), step, counter]
    kernel = ttnn.KernelDescriptor(
        kernel_source=source,
        source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
        core_ranges=CORE,
        compile_time_args=ttnn.TensorAccessorArgs(tensor).get_compile_time_args(),
        runtime_args=args,
        config=ttnn.ReaderConfigDescriptor(),
    )
    page = ttnn.CBFormatDescriptor(buffer_index=0, data_format=ttnn.uint32, page_size=64)
    program = ttnn.ProgramDescriptor(
        kernels=[kernel],
        semaphores=[ttnn.SemaphoreDescriptor(id=0, core_ranges=CORE, initial_value=0)],
        cbs=[ttnn.CBDescriptor(total_size=64, core_ranges=CORE, format_descriptors=[page])],
    )
    return first_or_none(ttnn.generic_op([tensor, tensor], program))


def first_or_none(tensor):
    is_capturing = getattr(ttnn, "is_trace_capture_active", lambda device: False)
    return None if is_capturing(tensor.device()) else first(tensor)
