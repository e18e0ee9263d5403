# Multiplies, divides, branches and L1 accesses on one processor.
grid: [1, 1]
cbs:
  words: {index: 0, pages: 1, page_bytes: 256, dtype: uint32}
kernels:
  scalar: {source: scalar.cpp, config: writer, common_args: [500, 7]}
