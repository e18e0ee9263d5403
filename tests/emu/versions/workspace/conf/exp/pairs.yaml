# @package _global_
# Each of three cores takes a tile of `a`, and all take the one of `b`. Their results are exp(a @ b) and a + b.
matmul_init: matmul_init
add_init: add_init

let:
  x: =a.initial.astype(np.float64)
  y: =b.initial.astype(np.float64)
grid: [3, 1]
tensors:
  a: {shape: [96, 32], dtype: bfloat16, layout: tile, init: "=rng.uniform(-1, 1, (96, 32))"}
  b: {shape: [32, 32], dtype: bfloat16, layout: tile, init: "=rng.uniform(-0.25, 0.25, (32, 32))"}
  out: {shape: [96, 64], dtype: bfloat16, layout: tile}
cbs:
  left: {index: 0, pages: 1, dtype: bfloat16}
  right: {index: 1, pages: 1, dtype: bfloat16}
  results: {index: 16, pages: 2, dtype: bfloat16}
semaphores: 2
kernels:
  reader:
    source: reader.cpp
    config: reader
    compile_args: [=a.accessor, =b.accessor]
    common_args: [=a.address, =b.address, "=coord(0, 0)", "=coord(1, 0)", "=coord(2, 0)"]
    runtime_args: [=core.index]
  compute:
    source: compute.cpp
    config: {fidelity: HiFi4}
    defines: {MATMUL_INIT: =matmul_init, ADD_INIT: =add_init}
  writer:
    source: writer.cpp
    config: writer
    compile_args: [=out.accessor]
    common_args: [=out.address]
    runtime_args: [=core.index]
checks:
  product: {actual: "=out.data[:, :32]", expect: =np.exp(x @ y), rtol: 0.03}
  sum: {actual: "=out.data[:, 32:]", expect: "=x + np.tile(y, (3, 1))", atol: 0.01}
