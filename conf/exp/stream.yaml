# @package _global_
# Streaming microbenchmark: each core takes a run of tiles from DRAM, through compute, and back to DRAM.
# A stage that is switched off still waits for its neighbours, and the output is then not checked.
tiles: 1024
cores: =device.cols * device.rows  # at most
block: 8  # tiles between barriers, at most
reads: true
writes: true
compute: copy  # or clamped_square, or none
nops: 0  # instructions that one kernel runs once, before its work
nops_in: reader  # or compute, or writer

let:
  mine: =core.share(tiles)
  used: =min(cores, tiles)
  step: =min(block, -(-tiles // used))
  x: =source.initial.astype(np.float64)
require:
  there is at least one tile and one core: =min(tiles, cores) >= 1
  the registers hold a block of 1 to 8 tiles: =1 <= block <= 8
  compute is copy, clamped_square or none: =compute in ("copy", "clamped_square", "none")
  nops_in is reader, compute or writer: =nops_in in ("reader", "compute", "writer")
  nops is from 0 to 2000: =0 <= nops <= 2000

grid: {first: =used}
tensors:
  source: {shape: [=32 * tiles, 32], dtype: bfloat16, layout: tile, init: random}
  out: {shape: [=32 * tiles, 32], dtype: bfloat16, layout: tile}
cbs:
  inputs: {index: 0, pages: =2 * step, dtype: bfloat16}
  results: {index: 1, pages: =2 * step, dtype: bfloat16}
kernels:
  reader:
    source: stream/reader.cpp
    config: reader
    named_args: {block: =step, nops: =nops * (nops_in == "reader"), works: =reads}
    compile_args: [=source.accessor]
    runtime_args: {tiles: =mine.count, first: =mine.start, address: =source.address}
  compute:
    source: stream/compute.cpp
    config: {fidelity: HiFi4}
    named_args:
      block: =step
      nops: =nops * (nops_in == "compute")
      works: =compute != "none"
      squares: =compute == "clamped_square"
    runtime_args: {tiles: =mine.count}
  writer:
    source: stream/writer.cpp
    config: writer
    named_args: {block: =step, nops: =nops * (nops_in == "writer"), works: =writes}
    compile_args: [=out.accessor]
    runtime_args: {tiles: =mine.count, first: =mine.start, address: =out.address}

checks:
  out:
    when: =reads and writes and compute != "none"
    actual: =out.data
    expect: =np.clip(x, -0.5, 0.5) ** 2 if compute == "clamped_square" else x
    ulp: =1 if compute == "clamped_square" else 0
  source_kept: {actual: =source.data, expect: =source.initial}
metrics:
  cycles: {value: "=round(time_us * device.clock_mhz, 1)", unit: cycles, better: lower}
sweep:
  reads: [true, false]
  writes: [true, false]
