"""A plain ttnn script: races relu(a + b) as two stock ops against the fused kernel in kernels/add_relu.

xbench script race.py
xbench compare race stock fused --by region
"""

from pathlib import Path

import numpy as np
import tracy
import ttnn

KERNELS = Path(__file__).parent / "kernels/add_relu"
SIDE = 1024
TILE_BYTES = 2048


def add_relu(a: ttnn.Tensor, b: ttnn.Tensor) -> ttnn.Tensor:
    out = ttnn.allocate_tensor_on_device(a.spec, a.device())
    grid = a.device().compute_with_storage_grid_size()
    _, cores, busier, _, more, fewer = ttnn.split_work_to_cores(grid, (SIDE // ttnn.TILE_SIZE) ** 2)
    shares, first = ttnn.RuntimeArgs(), 0
    for core in ttnn.corerange_to_cores(cores):
        count = more if busier.contains(core) else fewer
        shares[core.x][core.y] = [first, count]
        first += count

    def kernel(name: str, tensors: list[ttnn.Tensor], config: object) -> ttnn.KernelDescriptor:
        return ttnn.KernelDescriptor(
            kernel_source=str(KERNELS / name),
            core_ranges=cores,
            compile_time_args=[
                word for each in tensors for word in ttnn.TensorAccessorArgs(each).get_compile_time_args()
            ],
            runtime_args=shares,
            common_runtime_args=[each.buffer_address() for each in tensors],
            config=config,
        )

    def buffer(index: int) -> ttnn.CBDescriptor:
        tiles = ttnn.CBFormatDescriptor(buffer_index=index, data_format=ttnn.bfloat16, page_size=TILE_BYTES)
        return ttnn.CBDescriptor(total_size=2 * TILE_BYTES, core_ranges=cores, format_descriptors=[tiles])

    kernels = [
        kernel("reader.cpp", [a, b], ttnn.ReaderConfigDescriptor()),
        kernel("add_relu.cpp", [], ttnn.ComputeConfigDescriptor()),
        kernel("writer.cpp", [out], ttnn.WriterConfigDescriptor()),
    ]
    return ttnn.generic_op([a, b, out], ttnn.ProgramDescriptor(kernels=kernels, cbs=[buffer(n) for n in (0, 1, 16)]))


def values(tensor: ttnn.Tensor) -> np.ndarray:
    return np.array(ttnn.to_dtype(tensor.cpu(), ttnn.float32).to_numpy())


def main() -> None:
    device = ttnn.open_device(device_id=0)
    # Small integers, whose sums are exact in bfloat16.
    inputs = np.random.randint(-99, 100, (2, SIDE, SIDE)).astype(np.float32)
    a, b = (ttnn.Tensor(each, ttnn.bfloat16, layout=ttnn.TILE_LAYOUT).to(device) for each in inputs)

    tracy.signpost("stock")
    stock = ttnn.relu(ttnn.add(a, b))
    tracy.signpost("fused")
    fused = add_relu(a, b)

    assert np.array_equal(values(fused), values(stock))
    assert np.array_equal(values(fused), np.maximum(inputs.sum(axis=0), 0))
    ttnn.close_device(device)


if __name__ == "__main__":
    main()
