# @package _global_
# One tile times another, on the matrix unit.
size: [1, 1]  # it takes one core, whatever the size

grid: [1, 1]
tensors:
  a: &tile
    shape: [32, 32]
    dtype: bfloat16
    layout: tile
    shard: {strategy: height, shape: [32, 32], cores: [0]}
    init: random
  b: *tile
  out: {<<: *tile, init: null}
cbs:
  left: {index: 0, pages: 1, page_bytes: 2048, dtype: bfloat16, tensor: a}
  right: {index: 1, pages: 1, page_bytes: 2048, dtype: bfloat16, tensor: b}
  product: {index: 16, pages: 1, page_bytes: 2048, dtype: bfloat16, tensor: out}
kernels:
  announce: {source: selftest/announce.cpp, config: reader}
  multiply: {source: selftest/matmul.cpp, config: compute}
checks:
  product:
    actual: =out.data
    expect: =a.initial.astype(np.float32) @ b.initial.astype(np.float32)
    rtol: 0.03
    atol: 0.25
    pcc: 0.999
