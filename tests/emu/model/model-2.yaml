# Written by `xbench calibrate`, for device.model.
model: model-2
arch: wormhole_b0
cols: 8
rows: 7
dram_banks: 12
fused:
- 2
- 8
fused_bank: null
costs:
  write_issue: 29
  read_issue: 21
  dram_write_issue: 25
  inline_issue: 22
  stateful_inline_issue: 18
  runtime_size: 4
  overlap: 10
  set_state: 6
  stateful_write_saving: 2
  stateful_read_saving: 8
  posted_saving: 3
  flit: 1.02
  packet_gap: 0.875
  credit: 19
  pool_flits: 44
  l1_latency: 70
  atomic_latency: 22
  l1_read_flit: 1.115
  read_service: 8
  pending_responses: 5
  reserve: 5
  reserve_hop: 21
  reserved_hop: 7
  backoff: 128
  longest_backoff: 40000
  dram_read_latency: 140
  dram_write_latency: 150
  dram_bytes_per_cycle: 22.5
  dram_access: 3
  dram_short_write: 58
  dram_read_service: 4
  dram_pending_responses: 32
  dram_write_backlog: 50
fit:
  device: ttnn
