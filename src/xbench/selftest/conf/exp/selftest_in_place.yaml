# @package _global_
# The kernel waits for as long as a tensor says, and then halves that. A launch on another's output is shorter.
size: [1, 1]  # it takes one core, whatever the size
cycles: 200000

grid: [1, 1]
tensors:
  wait: {shape: [1, 4], dtype: uint32, init: "=np.full((1, 4), cycles)", shard: {strategy: height, shape: [1, 4]}}
kernels:
  halve: {source: selftest/halve.cpp, config: reader, common_args: [=wait.address]}
checks:
  halved: {actual: "=wait.data[0, :1]", expect: "=np.array([cycles // 2])"}
metrics:
  length: {value: =cycles, unit: cycles}
  mhz: {value: =device.clock_mhz, unit: MHz}
