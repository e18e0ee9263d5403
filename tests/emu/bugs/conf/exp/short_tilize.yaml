# A tilize waits for eight rows and reads 32, while the reader fills the next eight. The check looks at `used` of them.
used: 8

grid: [1, 1]
tensors:
  src: {shape: [16, 32], dtype: bfloat16, init: random}
  dst: {shape: [32, 32], dtype: bfloat16, layout: tile}
cbs:
  input: {index: 0, pages: 16, page_bytes: 64, dtype: bfloat16}
  output: {index: 16, pages: 1, dtype: bfloat16}
kernels:
  reader:
    source: accumulate_onto_nothing/reader.cpp
    config: reader
    defines: {LAG: 0, PAGES: 16, PAGE_BYTES: 64}
    common_args: [=src.address, =dst.address]
  compute:
    source: short_tilize/compute.cpp
    config: compute
  writer:
    source: accumulate_onto_nothing/writer.cpp
    config: writer
    defines: {LAG: 0, PAGE_BYTES: 2048}
    common_args: [=src.address, =dst.address]
checks:
  data: {actual: "=dst.data[:used]", expect: "=src.initial[:used]"}
