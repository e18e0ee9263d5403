# @package _global_
# Bilinear x2 resize as block matmuls, with two versions of the reader.
# An output block (32 pixels by block_tiles channel tiles) is a sum over a few entries, each a 32x32 weight tile times
# an input block.
reader: v2  # v1 reads every entry from DRAM; v2 keeps caches in L1
height: 120
width: 64
channels: 128
block_tiles: 4
split: false  # send a float32 map as high and low bf16 halves, and get float32 back
cache_kb: 256  # the most that each of v2's two caches may take
max_cores: =device.cols * device.rows

host: bres/host.py
let:
  block_channels: =32 * block_tiles
  halves: =2 if split else 1
  out_type: ="float32" if split else "bfloat16"
  image: =host.random_image(rng, height, width, channels, split)
  plan: =host.Plan(height, width, channels // block_channels, halves)
  mine: =core.share(plan.blocks)
  most_blocks: =cores[0].share(plan.blocks).count
  cached: =reader == "v2"
  input_slots: =host.slot_count(plan.inputs, cache_kb // (2 * block_tiles)) if cached else 0
  weight_slots: =host.slot_count(plan.weights, cache_kb // 2) if cached else 0
  cache_args: =dict(weight_slots=weight_slots, input_slots=input_slots) if cached else {}
require:
  reader is v1 or v2: =reader in ("v1", "v2")
  the map has pixels: =height > 0 and width > 0
  a block is 1 to 4 tiles, which the registers hold as float32: =1 <= block_tiles <= 4
  channels is a positive multiple of 32 x block_tiles: =channels > 0 and channels % block_channels == 0

grid: {first: "=min(max_cores, plan.blocks)"}
tensors:
  src:
    shape: [=halves, =height * width, =channels]
    dtype: bfloat16
    layout: tile
    init: =host.bf16_halves(image, halves)
  weights: {shape: =plan.tiles.shape, dtype: bfloat16, layout: tile, init: =plan.tiles}
  table: {shape: =plan.table.shape, dtype: uint32, init: =plan.table}
  dst: {shape: [=4 * height * width, =channels], dtype: =out_type, layout: tile, guard: 16}
cbs:
  weight: {index: 0, pages: 4, dtype: bfloat16}
  input: {index: 1, pages: =4 * block_tiles, dtype: bfloat16}
  table_rows: {index: 2, pages: =most_blocks, page_bytes: =plan.row_bytes, dtype: uint32}
  weight_cache: {when: =cached, index: 3, pages: =weight_slots, dtype: bfloat16}
  input_cache: {when: =cached, index: 4, pages: =input_slots * block_tiles, dtype: bfloat16}
  tags: {when: =cached, index: 5, pages: =weight_slots + input_slots, page_bytes: 16, dtype: uint32}
  output: {index: 16, pages: =2 * block_tiles, dtype: =out_type}
kernels:
  reader:
    source: =f"bres/reader_{reader}.cpp"
    config: reader
    named_args: =dict(block_tiles=block_tiles, row_bytes=plan.row_bytes) | cache_args
    compile_args: [=src.accessor, =weights.accessor, =table.accessor]
    common_args: [=src.address, =weights.address, =table.address]
    runtime_args: {first: =mine.start, count: =mine.count}
  compute:
    source: bres/compute.cpp
    config: {fidelity: HiFi4, fp32_accumulation: true}
    named_args: {block_tiles: =block_tiles}
    runtime_args:
      count: =mine.count
      entries: =plan.table[mine.start:mine.start + mine.count, 0]
  writer:
    source: bres/writer.cpp
    config: writer
    named_args: {block_tiles: =block_tiles}
    compile_args: [=dst.accessor]
    common_args: [=dst.address]
    runtime_args: {first: =mine.start, count: =mine.count}

checks:
  resized:
    actual: =dst.data
    expect: =host.resize(image).reshape(-1, channels)
    atol: =2**-11 if split else 2**-7  # values lie between -1 and 1
metrics:
  dram_read_bytes: {value: =counters.dram_read_bytes, unit: B, better: lower}
  gpixels: {value: =4 * height * width / time_us / 1e3, unit: Gpixel/s, better: higher}
sweep:
  reader: [v1, v2]
