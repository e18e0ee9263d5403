# yaml-language-server: $schema=SCHEMA
# Adds a number to every word of a tensor, a few pages at a time.
pages: 64
batch: 4  # pages that are read, and then written, together
addend: 7
cols: 2
rows: 2

host: NAME/host.py
let:
  mine: =core.share(pages)

grid: [=cols, =rows]
tensors:
  src: {shape: [=pages, 256], dtype: uint32, init: random}
  dst: {shape: [=pages, 256], dtype: uint32}
cbs:
  scratch: {index: 0, pages: =batch, page_bytes: =src.page_bytes, dtype: uint32}
kernels:
  add:
    source: NAME/kernel.cpp
    config: reader
    named_args: {batch: =batch, page_bytes: =src.page_bytes}
    compile_args: [=src.accessor, =dst.accessor]
    common_args: {src: =src.address, dst: =dst.address, addend: =addend}
    runtime_args: {first: =mine.start, count: =mine.count}

checks:
  added:
    actual: =dst.data
    expect: =host.reference(src.initial, addend)
metrics:
  gbps: {value: =2 * pages * src.page_bytes / time_us / 1e3, unit: GB/s, better: higher}
sweep:
  batch: [1, 4]
