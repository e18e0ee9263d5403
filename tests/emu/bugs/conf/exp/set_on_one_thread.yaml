# The unpack thread sets a static, and the other two expect to find its value. Each has a copy of its own.
bug: false
lag: 0
pages: 4
page_bytes: 2048

grid: [1, 1]
tensors:
  src: {shape: [=32 * pages, 32], dtype: bfloat16, layout: tile, init: random}
  dst: {shape: [=32 * pages, 32], dtype: bfloat16, layout: tile}
cbs:
  input: {index: 0, pages: 2, dtype: bfloat16}
  output: {index: 16, pages: 2, dtype: bfloat16}
  control: {index: 1, pages: 1, page_bytes: 64, dtype: uint32}
kernels:
  reader:
    source: mailbox_on_one_thread/reader.cpp
    config: reader
    defines: {LAG: =lag, PAGES: =pages, PAGE_BYTES: =page_bytes}
    common_args: [=src.address, =dst.address]
    runtime_args: "=[coord(c) for c in cores]"
  compute:
    source: set_on_one_thread/compute.cpp
    config: compute
    defines: {WITH_BUG: =int(bug)}
  writer:
    source: mailbox_on_one_thread/writer.cpp
    config: writer
    defines: {LAG: =lag, PAGES: =pages, PAGE_BYTES: =page_bytes}
    common_args: [=src.address, =dst.address]
    runtime_args: "=[coord(c) for c in cores]"
checks:
  data: {actual: =dst.data, expect: =src.initial}
sweep:
  bug: [false, true]
