# @package _global_
# The first core multicasts a page to all cores below the first row.
size: [=device.cols, =device.rows]

let:
  box: =[0, 1, size[0] - 1, size[1] - 1]
  receivers: =size[0] * (size[1] - 1)
grid: =size
tensors:
  src: {shape: [1, 256], dtype: uint32, init: random, shard: {strategy: height, shape: [1, 256], cores: [0]}}
  dst: {shape: [=receivers, 256], dtype: uint32, shard: {strategy: height, shape: [1, 256], cores: {rect: =box}}}
kernels:
  send:
    source: selftest/multicast.cpp
    config: reader
    cores: [0]
    runtime_args: [=src.address, =dst.address, 1024, =receivers, =rect(*box)]
checks:
  received: {actual: =dst.data, expect: "=np.repeat(src.initial, receivers, axis=0)"}
