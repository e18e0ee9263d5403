# @package _global_
# Each core copies a page from DRAM to DRAM.
size: [=device.cols, =device.rows]

grid: =size
tensors:
  src: {shape: ["=size[0] * size[1]", 256], dtype: uint32, init: random}
  dst: {shape: ["=size[0] * size[1]", 256], dtype: uint32}
cbs:
  page: {index: 0, pages: 1, page_bytes: 1024, dtype: uint32}
kernels:
  copy:
    source: selftest/copy.cpp
    config: reader
    compile_args: [=src.accessor]
    common_args: [=src.address, =dst.address, 1024]
    runtime_args: [=core.index]
checks:
  copied: {actual: =dst.data, expect: =src.initial}
