# @package _global_
# One multicast reaches every core at nearly the same moment, and each reports what its clock then read.
size: [=device.cols, =device.rows]

let:
  count: =size[0] * size[1]
  read: "=seen.data[:, 0]"
  corrected: =read - device.clock_offsets(cores).astype(np.uint32)
grid: =size
tensors:
  seen: {shape: [=count, 4], dtype: uint32, shard: {strategy: height, shape: [1, 4]}}
semaphores: 2
kernels:
  watch:
    source: selftest/clocks.cpp
    config: reader
    common_args: [=seen.address, =count, "=rect(0, 0, size[0] - 1, size[1] - 1)"]
    runtime_args: [=core.index]
checks:
  reported: {actual: "=seen.data[:, 1]", expect: =np.arange(count)}
metrics:
  apart: {value: "=int(np.ptp(device.clock_offsets(cores)))", unit: cycles}
  left: {value: "=int(np.ptp((corrected - corrected[0]).view(np.int32).astype(np.int64)))", unit: cycles}
