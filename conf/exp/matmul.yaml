# @package _global_
# A matrix product on a grid of cores, with both operands multicast and block sizes to tune.
# Each core owns a block of the output. The first column reads A and sends it along its row, and the first row reads B
# and sends it down its column, block_k tiles of the inner dimension at a time.
m: 256
k: 256
n: 512
block_k: 4  # tiles of the inner dimension in one step
sub_m: 2  # the tiles that the registers hold at once are sub_m high
sub_n: 2  # and sub_n wide
depth: 2  # steps that each input CB holds
dtype: bfloat16  # of A and B
fidelity: HiFi2
fp32_accumulation: false
max_cols: =device.cols
max_rows: =device.rows

let:
  m_tiles: =m // 32
  k_tiles: =k // 32
  n_tiles: =n // 32
  # A core's block is whole sub-blocks. Where it passes the edge of the output, the extra tiles are not written.
  block_m: =-(-m_tiles // (max_rows * sub_m)) * sub_m
  block_n: =-(-n_tiles // (max_cols * sub_n)) * sub_n
  cols: =-(-n_tiles // block_n)
  rows: =-(-m_tiles // block_m)
  out_type: ="float32" if fp32_accumulation else "bfloat16"
  sizes: "=dict(m_tiles=m_tiles, k_tiles=k_tiles, n_tiles=n_tiles, block_m=block_m, block_k=block_k, block_n=block_n, sub_m=sub_m, sub_n=sub_n)"
  # Errors grow with the results' spread, which is the root of k, and with each mantissa bit that is left out.
  tolerance: '=k**0.5 * ({"LoFi": 0.2, "HiFi2": 0.04}.get(fidelity, 0.01) + (0 if fp32_accumulation else 0.015 * k_tiles**0.5 + 0.02))'
require:
  m, k and n are positive multiples of 32: =all(size > 0 and size % 32 == 0 for size in (m, k, n))
  block sizes and depth are at least 1: =min(block_k, sub_m, sub_n, depth) >= 1
  block_k divides k / 32: =k_tiles % block_k == 0
  the registers hold 8 tiles, or 4 of float32: =sub_m * sub_n <= (4 if fp32_accumulation else 8)
  the device has max_cols x max_rows cores: =1 <= max_cols <= device.cols and 1 <= max_rows <= device.rows

grid: [=cols, =rows]
tensors:
  a: {shape: [=m, =k], dtype: =dtype, layout: tile, init: random}
  b: {shape: [=k, =n], dtype: =dtype, layout: tile, init: random}
  out: {shape: [=m, =n], dtype: =out_type, layout: tile, guard: 16}
cbs:
  a_steps: {index: 0, pages: =depth * block_m * block_k, dtype: =dtype}
  b_steps: {index: 1, pages: =depth * block_k * block_n, dtype: =dtype}
  sums: {index: 16, pages: =block_m * block_n, dtype: =out_type}
semaphores: 4
kernels:
  reader:
    source: matmul/reader.cpp
    config: reader
    named_args: =sizes
    compile_args: [=a.accessor]
    common_args: [=a.address]
    runtime_args:
      sender: =coord(0, core.y)
      receivers: =rect(min(1, cols - 1), core.y, cols - 1, core.y)
      receiver_count: =cols - 1
  writer:
    source: matmul/writer.cpp
    config: writer
    named_args: =sizes
    compile_args: [=b.accessor, =out.accessor]
    common_args: [=b.address, =out.address]
    runtime_args:
      sender: =coord(core.x, 0)
      receivers: =rect(core.x, min(1, rows - 1), core.x, rows - 1)
      receiver_count: =rows - 1
  compute:
    source: matmul/compute.cpp
    config: {fidelity: =fidelity, fp32_accumulation: =fp32_accumulation}
    named_args: =sizes

checks:
  product:
    actual: =out.data
    expect: =a.initial.astype(np.float32) @ b.initial.astype(np.float32)
    atol: =tolerance
    pcc: 0.999
metrics:
  tflops: {value: =2 * m * k * n / time_us / 1e6, unit: TFLOP/s, better: higher}
sweep:
  block_k: [1, 4]
  sub_block: [{sub_m: 1, sub_n: 1}, {sub_m: 2, sub_n: 2}]
