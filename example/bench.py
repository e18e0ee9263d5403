"""A plain ttnn script: reverses the pages of a tensor with the kernels in kernels/copy, and checks the result.

It needs numpy and no torch. Nothing in it knows of xbench.
"""

import argparse
from pathlib import Path

import numpy as np
import ttnn

KERNELS = Path(__file__).parent / "kernels/copy"
PAGE_BYTES = 2048


def reverse(src: ttnn.Tensor, depth: int) -> ttnn.Tensor:
    """`depth` is how many pages the circular buffer between the reader and the writer holds."""
    dst = ttnn.allocate_tensor_on_device(src.spec, src.device())
    pages = src.buffer_num_pages()
    _, cores, busier, _, more, fewer = ttnn.split_work_to_cores(ttnn.CoreCoord(4, 2), pages)
    shares, first = ttnn.RuntimeArgs(), 0
    for core in ttnn.corerange_to_cores(cores):
        count = more if busier.contains(core) else fewer
        shares[core.x][core.y] = [first, count]
        first += count

    def kernel(name: str, tensor: ttnn.Tensor, config: object) -> ttnn.KernelDescriptor:
        return ttnn.KernelDescriptor(
            kernel_source=str(KERNELS / name),
            core_ranges=cores,
            compile_time_args=[PAGE_BYTES, *ttnn.TensorAccessorArgs(tensor).get_compile_time_args()],
            defines=[("LAST_PAGE", str(pages - 1))],
            runtime_args=shares,
            common_runtime_args=[tensor.buffer_address()],
            config=config,
        )

    stage = ttnn.CBFormatDescriptor(buffer_index=0, data_format=ttnn.uint32, page_size=PAGE_BYTES)
    program = ttnn.ProgramDescriptor(
        kernels=[
            kernel("reader.cpp", src, ttnn.ReaderConfigDescriptor()),
            kernel("writer.cpp", dst, ttnn.WriterConfigDescriptor()),
        ],
        cbs=[ttnn.CBDescriptor(total_size=depth * PAGE_BYTES, core_ranges=cores, format_descriptors=[stage])],
    )
    return ttnn.generic_op([src, dst], program)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=240)
    pages = parser.parse_args().pages
    values = np.random.randint(0, 2**32, (pages, PAGE_BYTES // 4), np.uint32)

    device = ttnn.open_device(device_id=0)
    src = ttnn.Tensor(values, ttnn.uint32, device)
    for depth in (1, 2, 4):
        assert np.array_equal(reverse(src, depth).cpu().to_numpy(), values[::-1])
        print(f"depth {depth}: {pages} pages reversed")
    ttnn.close_device(device)


if __name__ == "__main__":
    main()
