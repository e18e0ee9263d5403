# @package _global_
# Two kernels, on core sets that overlap, report all that a launch tells them.
first: reader
second: writer

let:
  last_cb: =31 if device.arch == "wormhole_b0" else 40
  configs: '={"reader": ("ncrisc", 0), "writer": ("brisc", 1), "ncrisc1": ("ncrisc", 1), "brisc0": ("brisc", 0)}'

grid: [8, 2]
tensors:
  shard: {shape: [4, 16], dtype: uint32, init: random, shard: {strategy: height, shape: [1, 16], cores: [0, 1, 7, 15]}}
  seen: {shape: [36, 16], dtype: uint32}
cbs:
  odd: {index: 0, pages: 3, page_bytes: 48, dtype: uint32, cores: [1]}
  first_row: {index: 1, pages: 1, page_bytes: 64, dtype: uint32, cores: [0, 1, 7]}
  second_row: {index: =last_cb, pages: 1, page_bytes: 64, dtype: uint32, cores: [1, 15]}
  backed: {index: 2, pages: 1, page_bytes: 64, dtype: uint32, tensor: shard, cores: [0, 1, 7, 15]}
semaphores:
  - {initial: 7, cores: [0, 1, 7]}
  - {initial: 0xFFFFFFF0, cores: [1, 15]}
kernels:
  one:
    source: facts.cpp
    config: {processor: "=configs[first][0]", noc: "=configs[first][1]"}
    cores: [0, 1, 7]
    include_paths: [extra]
    defines: {ROW_CB: 1, TERM: 3 + 4, LEFT_OUT: false}
    compile_args: [0, =seen.accessor]
    named_args: {answer: 42}
    common_args: [=seen.address, -1]
    runtime_args: [=core.index, =coord(core)]
  two:
    source: facts.cpp
    config: {processor: "=configs[second][0]", noc: "=configs[second][1]"}
    cores: [1, 15]
    include_paths: [extra]
    defines: {ROW_CB: =last_cb, TERM: 0}
    flags: [LEFT_OUT]
    compile_args: [1, =seen.accessor]
    named_args: {answer: 43}
    common_args: [=seen.address, =bits(1.5)]
    runtime_args: [=18 + core.index, =coord(core)]
checks:
  constants:
    actual: =seen.data[[0, 1, 7, 19, 33], :6]
    expect: =[[42, 7, 0, 2**32 - 1, 7, 99]] * 3 + [[43, 0, 1, 0x3FC00000, 2**32 - 16, 99]] * 2
  coordinates: {actual: "=seen.data[[0, 1, 7, 19, 33], 6]", expect: "=[1] * 5"}
  processors:
    actual: =seen.data[[0, 33], 7:9]
    expect: =[[int(configs[name][0] == "brisc"), configs[name][1]] for name in (first, second)]
  backed: {actual: "=seen.data[[0, 1, 7, 33], 9]", expect: "=shard.initial[:, 0]"}

sweep:
  pair:
    - {first: reader, second: writer}
    - {first: brisc0, second: ncrisc1}
