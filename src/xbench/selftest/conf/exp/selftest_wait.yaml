# @package _global_
# Every core waits for a number of cycles, and reports how many it counted.
size: [=device.cols, =device.rows]
cycles: 200000

let:
  cores: =size[0] * size[1]
grid: =size
tensors:
  counted: {shape: [=cores, 4], dtype: uint32, shard: {strategy: height, shape: [1, 4]}}
kernels:
  wait:
    source: selftest/wait.cpp
    config: reader
    common_args: [=cycles, =counted.address]
checks:
  waited: {actual: "=counted.data[:, 0] // cycles", expect: "=np.ones(cores, int)"}
metrics:
  length: {value: =cycles, unit: cycles}
  mhz: {value: =device.clock_mhz, unit: MHz}
