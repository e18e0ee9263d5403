# @package _global_
# Two-hop broadcast: every core of the grid ends up holding all shards, side by side in CB 0.
# In mode rc, shard s starts at (0, s) and goes along its row. In mode cr it starts at (s, 0) and goes down its column.
mode: rc  # rc: along rows, then columns. cr: down columns, then along rows
sb: 49152  # bytes in a shard
nsh: =min(10, device.cols)  # shards in mode cr; rc has one for each row
cols: =device.cols
rows: =device.rows
noc: 0  # 0 runs the kernel as a reader, 1 as a writer
nodata: false  # keep the signalling, and move no payload
defs: []  # names to define as 1. BC_UNLINKED unlinks each shard from its flag; BC_LOOPBACK includes the sender
source: bcast2/bcast2.cpp  # any kernel that takes the args below

host: bcast2/host.py
let:
  by_rows: =mode == "rc"
  shards: =grid.rows if by_rows else nsh
  sent: =shards  # 0 in the baseline
  # A line is a rectangle in NoC coordinates, min x, min y, max x, max y on both NoCs, then how many cores it holds.
  my_row: =[*rect(0, core.y, grid.cols - 1, core.y), grid.cols]
  my_column: =[*rect(core.x, 0, core.x, grid.rows - 1), grid.rows]
  line_a: =my_row if by_rows else my_column
  line_b: =my_column if by_rows else my_row
  place_a: =core.x if by_rows else core.y
  place_b: =core.y if by_rows else core.x
  has_shard: =place_b < sent
  marks: =report.data[:, 1] >> 16
require:
  mode is rc or cr: =mode in ("rc", "cr")
  noc is 0 or 1: =noc in (0, 1)
  a shard is a positive multiple of 16 bytes: =sb > 0 and sb % 16 == 0
  there are 1 to 14 shards, since each takes a semaphore: =1 <= shards <= 14
  mode cr needs nsh <= cols: =by_rows or nsh <= grid.cols

grid: [=cols, =rows]
tensors:
  report: {shape: [=len(cores), 8], dtype: uint32}
cbs:
  payload: {index: 0, pages: =sent or 1, page_bytes: =sb if sent else 2048, dtype: uint32}
  scratch: {index: 1, pages: 1, page_bytes: 256, dtype: uint32}
semaphores: =2 + shards
kernels:
  broadcast:
    source: =source
    config: ="writer" if noc else "reader"
    defines: {BC_VERIFY: =checking, BC_NO_DATA: =bool(nodata)}
    flags: =defs
    compile_args: [=report.accessor]
    runtime_args:
      shard: =place_b if has_shard else 0xFF  # slot 0: the one that this core has after hop A
      starts_here: =has_shard and place_a == 0  # 1
      hop_a: =line_a if has_shard else [0] * 5  # 2-6
      hop_b: =line_b if sent else [0] * 5  # 7-11
      turn: =place_b if has_shard else 0xFF  # 12: in hop B
      turn_before: =max(place_b - 1, 0) if has_shard else 0  # 13
      receives_a: =has_shard and place_a > 0  # 14
      sender_a: =line_a[:2] if has_shard else [0, 0]  # 15-16
      follows_in_b: =sent > 0 and place_b > 0  # 17: it is not the first of its line
      first_in_b: =line_b[:2] if sent else [0, 0]  # 18-19
      leads_b: =sent > 0 and place_b == 0  # 20
      shards: =sent  # 21
      shard_bytes: =sb  # 22
      report_address: =report.address  # 23
      core_number: =core.index  # 24
baseline: {sent: 0}  # the same kernel and semaphores, with no shards

checks:
  all_reported:
    actual: =marks
    expect: =np.full(len(cores), 0xC0DE)
    explain: =host.silent_cores(wrong, grid.cols)
  payload:
    when: =not nodata and all(marks == 0xC0DE)
    actual: =report.data[:, 0]
    expect: =np.zeros(len(cores), int)
    explain: =host.wrong_words(actual, grid.cols)
metrics:
  gbps: {value: =shards * sb / time_us / 1e3, unit: GB/s, better: higher, when: =not nodata}  # for each receiver
sweep:
  sb: [4096, 16384, 49152]
