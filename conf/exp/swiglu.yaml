# @package _global_
# SwiGLU, out = silu(gate) * up, as one hand-written SFPI function or as two calls of the compute API.
# Each core takes a run of tiles. The function is in kernels/swiglu/swiglu.h.
rows: 256
cols: 512
fused: true
block: 2  # tiles of the output in the registers at once
max_cores: 8

let:
  tiles: =rows * cols // 1024
  mine: =core.share(tiles // block)
  x: =gate.initial.astype(np.float64)
require:
  rows and cols are positive multiples of 32: =all(size > 0 and size % 32 == 0 for size in (rows, cols))
  the registers hold gate and up for 1 to 4 tiles: =1 <= block <= 4
  block divides the number of tiles: =tiles % block == 0

grid: {first: "=min(max_cores, tiles // block)"}
tensors:
  gate: {shape: [=rows, =cols], dtype: bfloat16, layout: tile, init: "=rng.uniform(-12, 12, (rows, cols))"}
  up: {shape: [=rows, =cols], dtype: bfloat16, layout: tile, init: random}
  out: {shape: [=rows, =cols], dtype: bfloat16, layout: tile, guard: 16}
cbs:
  gates: {index: 0, pages: =2 * block, dtype: bfloat16}
  ups: {index: 1, pages: =2 * block, dtype: bfloat16}
  results: {index: 16, pages: =2 * block, dtype: bfloat16}
kernels:
  reader:
    source: swiglu/reader.cpp
    config: reader
    named_args: &sizes {block: =block}
    compile_args: [=gate.accessor, =up.accessor]
    common_args: [=gate.address, =up.address]
    runtime_args: &run {first_block: =mine.start, blocks: =mine.count}
  compute:
    source: swiglu/compute.cpp
    config: {fidelity: HiFi4}
    named_args: {block: =block, fused: =int(fused)}
    runtime_args: {blocks: =mine.count}
  writer:
    source: swiglu/writer.cpp
    config: writer
    named_args: *sizes
    compile_args: [=out.accessor]
    common_args: [=out.address]
    runtime_args: *run

checks:
  swiglu:
    actual: =out.data
    expect: =x / (1 + np.exp(-x)) * up.initial.astype(np.float64)
    ulp: =1 if fused else 3  # the two calls round to bfloat16 in between
metrics:
  gvalues: {value: =rows * cols / time_us / 1e3, unit: Gvalue/s, better: higher}
sweep:
  fused: [false, true]
  block: [1, 4]
