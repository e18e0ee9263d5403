# Many bugs among a compute kernel's threads, in one program that copies tiles. `variant` picks one from variants.h.
variant: 0
bug: false
lag: 0
pages: 4

grid: [1, 1]
semaphores: 1
tensors:
  src: {shape: [=32 * pages, 32], dtype: bfloat16, layout: tile, init: random}
  dst: {shape: [=32 * pages, 32], dtype: bfloat16, layout: tile}
cbs:
  input: {index: 0, pages: 2, dtype: bfloat16}
  control: {index: 1, pages: 1, page_bytes: 64, dtype: uint32}
  between: {index: 2, pages: 2, dtype: bfloat16}
  output: {index: 16, pages: 2, dtype: bfloat16}
kernels:
  reader:
    source: thread_bugs/reader.cpp
    config: reader
    defines: {LAG: 0, PAGES: =pages, PAGE_BYTES: 2048}
    common_args: [=src.address, =dst.address]
    runtime_args: [=variant, =bug, =lag]
  compute:
    source: thread_bugs/compute.cpp
    config: compute
    defines: {PAGES: =pages}
    runtime_args: [=variant, =bug]
  writer:
    source: thread_bugs/writer.cpp
    config: writer
    defines: {LAG: 0, PAGES: =pages, PAGE_BYTES: 2048}
    common_args: [=src.address, =dst.address]
    runtime_args: [=variant, =bug, =lag]
checks:
  data: {actual: =dst.data, expect: =src.initial}
