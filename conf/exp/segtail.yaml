# @package _global_
# Two fused 3x3 convolutions, with the map between them kept in L1.
# 128 channels go to 64 with bias and ReLU, then to 32 with bias. Each core owns one to three rows of the image.
height: 160
width: 64
phase_one_only: false  # stop after the first convolution and the exchange of edge rows
max_cores: =device.cols * device.rows

host: segtail/host.py
let:
  most_rows: =cores[0].share(height).count
  band_rows: =most_rows + 2  # with a halo row above and below
  mine: =core.share(height)
  above: =cores[max(core.index - 1, 0)]
  below: =cores[min(core.index + 1, len(cores) - 1)]
  layers: =host.random_layers(rng)
  hidden: =host.first_layer(src.initial, layers)
require:
  the image has rows: =height > 0
  width is a positive multiple of 32: =width > 0 and width % 32 == 0
  each core owns one to three rows: =len(cores) <= height and most_rows <= 3

grid: {first: "=min(max_cores, height)"}
tensors:
  src: {shape: [=height, =width, 128], dtype: bfloat16, layout: tile, init: random}
  weights: {shape: [94, 32, 32], dtype: bfloat16, layout: tile, init: =host.weight_tiles(layers)}
  mid:  # on each core, four strips of 16 channels for each row of its band; see kernels/segtail/layout.h
    shape: [=len(cores) * band_rows * 4, =(width + 2) * 16]
    dtype: bfloat16
    memory: l1
    shard: {strategy: height, shape: [=band_rows * 4, =(width + 2) * 16]}
    guard: 16
  dst: {shape: [=height, =width, 32], dtype: bfloat16, layout: tile, guard: 16}
cbs:
  shifted: {index: 0, pages: =2 * band_rows * 3 * 4, dtype: bfloat16}
  weight_tiles: {index: 1, pages: 94, dtype: bfloat16}
  bands: {index: 2, pages: =2 * band_rows * 8, page_bytes: 1152, dtype: bfloat16}
  zeros: {index: 3, pages: 1, page_bytes: 512, dtype: bfloat16}
  mid_ready: {index: 4, pages: 1, page_bytes: 16, dtype: uint32}
  results: {index: 16, pages: 4, dtype: bfloat16}
semaphores: 1
kernels:
  reader:
    source: segtail/reader.cpp
    config: reader
    defines: &defines {PHASE_ONE_ONLY: =bool(phase_one_only)}
    named_args: &sizes {height: =height, width: =width, band_rows: =band_rows}
    compile_args: [=src.accessor, =weights.accessor]
    common_args: [=src.address, =weights.address, =mid.address]
    runtime_args: {first_row: =mine.start, rows: =mine.count}
  compute:
    source: segtail/compute.cpp
    config: {fidelity: HiFi4, fp32_accumulation: true}
    defines: *defines
    named_args: *sizes
    runtime_args: {rows: =mine.count}
  writer:
    source: segtail/writer.cpp
    config: writer
    defines: *defines
    named_args: *sizes
    compile_args: [=dst.accessor]
    common_args: [=dst.address, =mid.address]
    runtime_args:
      first_row: =mine.start
      rows: =mine.count
      above: =coord(above)
      rows_above: =above.share(height).count
      below: =coord(below)

checks:
  first_layer:
    actual: =host.owned_rows(mid.data, [c.share(height).count for c in cores])
    expect: =hidden
    atol: 0.01
    rtol: 0.01
  second_layer:
    when: =not phase_one_only
    actual: =dst.data
    expect: =host.second_layer(hidden, layers)
    atol: 0.01
    rtol: 0.01
metrics:
  tflops:
    value: =2 * 9 * 64 * (128 if phase_one_only else 128 + 32) * height * width / time_us / 1e6
    unit: TFLOP/s
    better: higher
  dram_read_bytes: {value: =counters.dram_read_bytes, unit: B, better: lower}
sweep:
  phase_one_only: [false, true]
