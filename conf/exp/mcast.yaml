# @package _global_
# Guarded fan-out: one core sends the same words to any list of cores.
sender: [0, 0]
receivers: >-  # a block, a row, a column and a lone core, as far as the device has them
  =[[x, y] for x, y in [[1, 0], [2, 0], [3, 0], [1, 1], [2, 1], [3, 1], [6, 3], [7, 3], [8, 3], [2, 5], [2, 6], [10, 9]]
  if x < device.cols and y < device.rows]
count: 1024  # 32-bit words
offset: 20  # each checked launch starts this many words further into the source
plan: rectangles  # the fewest multicasts that reach exactly the receivers; or unicast
noc: 0
cols: =device.cols
rows: =device.rows

host: mcast/host.py
let:
  sends: =host.plan(plan, sender, receivers, grid.cols, grid.rows)  # skips the point if there is no plan
  start: =repeat * offset
  row_words: =(count + 3) // 4 * 4  # rows in L1 are whole 16-byte units
  source_words: =row_words + 2 * offset
  receiver_rows: =[y * grid.cols + x for x, y in receivers]
require:
  noc is 0 or 1: =noc in (0, 1)
  count is at least one word: =count >= 1
  offset is a positive multiple of 4 words, as the NoC needs addresses equal modulo 16: =offset > 0 and offset % 4 == 0
  there is a plan: =len(sends) > 0

grid: [=cols, =rows]
tensors:
  src:
    shape: [1, =source_words]
    dtype: uint32
    memory: l1
    shard: {strategy: height, shape: [1, =source_words], cores: [=sender]}
    init: random
    unchanged: true
  dst:  # a row on every core, receiver or not
    shape: [=len(cores), =row_words]
    dtype: uint32
    memory: l1
    shard: {strategy: height, shape: [1, =row_words]}
    guard: 16
kernels:
  send:
    source: mcast/send.cpp
    cores: [=sender]
    config: ="writer" if noc else "reader"
    runtime_args:
      source: =src.address + 4 * start
      destination: =dst.address
      bytes: =4 * count
      send_count: =len(sends)
      sends: =[[*rect(*send.corners), send.receivers, send.to_sender] for send in sends]
baseline: {sends: []}

repeats: 3
checks:
  values:
    actual: =dst.data[receiver_rows, :count]
    expect: =np.tile(src.initial[:, start:start + count], (len(receivers), 1))
    explain: =host.describe_failure(actual, expect, repeat + 1, receivers, [coord(x, y) for x, y in receivers])
  rest_untouched:
    actual: =dst.data
    expect: =dst.initial
    part: =host.outside(dst.initial.shape, receiver_rows, count)
metrics:
  gbps: {value: =4 * count * len(receivers) / time_us / 1e3, unit: GB/s, better: higher}  # to all receivers together
  transfers: {value: =len(sends), unit: sends, better: lower}
sweep:
  plan: [rectangles, unicast]
  count: [256, 4096]
