"""One kernel that sorts a row in place, as an experiment and as a script. Sorted data takes a fraction of the time."""

KERNEL = """\
#include "api/dataflow/dataflow_api.h"
void kernel_main() {
    const auto x = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(0), 256);
    const uint32_t l1 = get_write_ptr(0), n = get_arg_val<uint32_t>(1);
    noc_async_read(x.get_noc_addr(0), l1, 256 - LAZY);
    noc_async_read_barrier();
    auto* v = reinterpret_cast<volatile uint32_t*>(l1);
    for (uint32_t i = 1; i < n; ++i) {
        uint32_t a = v[i], j = i;
        for (; j && v[j - 1] > a; --j) v[j] = v[j - 1];
        v[j] = a;
    }
    noc_async_write(l1, x.get_noc_addr(0), 256);
    noc_async_write_barrier();
}
"""
EXPERIMENT = """\
n: 48
lazy: 0
grid: [1, 1]
tensors:
  x: {shape: [1, 64], dtype: uint32, init: "=np.arange(64)[::-1]"}
cbs:
  c: {index: 0, pages: 1, page_bytes: 256, dtype: uint32}
kernels:
  k: &k
    source: sort.cpp
    config: reader
    defines: {LAZY: =lazy}
    compile_args: [=x.accessor]
    runtime_args: [=x.address, =n]
checks:
  sorted: {actual: =x.data, expect: "=np.r_[16:64, 15:-1:-1]", atol: =2**32 * (lazy > 0)}
"""
SCRIPT = """\
import sys
import numpy as np
import ttnn

lazy = int(sys.argv[1])
device = ttnn.open_device(device_id=0)
x = ttnn.Tensor(np.arange(64, dtype=np.uint32)[None, ::-1].copy(), ttnn.uint32, device)
core = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(0, 0))])
kernel = ttnn.KernelDescriptor(
    kernel_source=open("kernels/sort.cpp").read(), source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
    core_ranges=core, defines=[("LAZY", str(lazy))],
    compile_time_args=ttnn.TensorAccessorArgs(x).get_compile_time_args(),
    runtime_args=[(ttnn.CoreCoord(0, 0), [x.buffer_address(), 48])], config=ttnn.ReaderConfigDescriptor())
page = ttnn.CBFormatDescriptor(buffer_index=0, data_format=ttnn.uint32, page_size=256)
cb = ttnn.CBDescriptor(total_size=256, core_ranges=core, format_descriptors=[page])
ttnn.generic_op([x, x], ttnn.ProgramDescriptor(kernels=[kernel], cbs=[cb]))
np.testing.assert_array_equal(x.cpu().to_numpy()[0, :48], np.arange(16, 64))
ttnn.close_device(device)
"""


def write(user):
    for name, text in (("kernels/sort.cpp", KERNEL), ("conf/exp/sort.yaml", EXPERIMENT), ("sort.py", SCRIPT)):
        user.write(name, text)
