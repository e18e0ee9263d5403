# @package _global_
# Passes one page through a CB. `fault` leaves a part of that out, or never ends.
fault: none

grid: [1, 1]
tensors:
  src: {shape: [1, 16], dtype: uint32, init: "=np.arange(16).reshape(1, 16)"}
  dst: {shape: [1, 16], dtype: uint32}
cbs:
  page: {index: 0, pages: 1, page_bytes: 64, dtype: uint32}
kernels:
  relay:
    source: relay.cpp
    config: reader
    compile_args: [=src.accessor]
    runtime_args:
      src: =src.address
      dst: =dst.address
      reads: =fault != "no_read"
      writes: =fault != "no_write"
      spins: =fault == "spin"
checks:
  relayed: {actual: =dst.data, expect: =src.initial}
