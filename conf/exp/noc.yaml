# @package _global_
# NoC microbenchmark: a rectangle of cores reads or writes another, or DRAM, and times itself.
# These are the patterns that the timing model is fitted to. The timed zone is the loop of calls and one closing barrier.
# For L1, the time is the median issuer's. For DRAM, issuers meet at a barrier, and it is from the first start to the last end.
# Repeated calls use the same addresses, so the check shows that one arrived, and cannot count them.
op: write  # or read
memory: l1  # or dram_sharded (each core keeps to one bank), dram_interleaved (it steps through them)
mechanism: unicast  # or multicast, multicast_linked
bytes: 2048  # in a call
transactions: 16  # calls to each peer for L1 unicast; else calls in all
noc: 0
stateful: false  # use the set_state and with_state calls
loopback: false  # a multicast also reaches its sender
runtime_size: false  # the size is a runtime arg, not compiled in, which makes a call dearer
banks: =device.dram_banks  # how many DRAM banks take part
# The cores that issue the calls, and those at the far end. DRAM ignores the peers.
# Unicast takes the peers column by column. A lone issuer leaves itself out, and several include themselves.
issuer_x: 0
issuer_y: 0
issuer_w: 1
issuer_h: 1
peer_x: 0
peer_y: 0
peer_w: 4
peer_h: 4

host: noc/host.py
let:
  reads: =op == "read"
  in_dram: =memory != "l1"
  multicast: =mechanism != "unicast"
  words: =bytes // 4
  issuer_box: =[issuer_x, issuer_y, issuer_x + issuer_w - 1, issuer_y + issuer_h - 1]
  peer_box: =issuer_box if in_dram else [peer_x, peer_y, peer_x + peer_w - 1, peer_y + peer_h - 1]
  plan: =host.Plan(op, memory, mechanism, loopback, issuer_box, peer_box, bytes, transactions, banks)
  source: =dram_source if in_dram and reads else l1_source
  destination: =dram_destination if in_dram and not reads else l1_destination
  local: =destination if reads else source
  remote: =source if reads else destination
require:
  op is read or write: =op in ("read", "write")
  memory is l1, dram_sharded or dram_interleaved: =memory in ("l1", "dram_sharded", "dram_interleaved")
  mechanism is unicast, multicast or multicast_linked: =mechanism in ("unicast", "multicast", "multicast_linked")
  noc is 0 or 1: =noc in (0, 1)
  there is at least one transaction: =transactions >= 1
  bytes is a positive multiple of 16, or for DRAM of its alignment: =bytes > 0 and bytes % (device.dram_alignment if in_dram else 16) == 0
  rectangles start at 0 or beyond, and hold a core: =min(issuer_x, issuer_y, peer_x, peer_y) >= 0 and min(issuer_w, issuer_h, peer_w, peer_h) > 0
  banks is from 1 to the device's DRAM banks: =1 <= banks <= device.dram_banks
  only writes to L1 can be multicast: =not (multicast and (reads or in_dram))
  loopback is for multicasts: =multicast or not loopback
  stateful is for L1 unicast: =not (stateful and (multicast or in_dram))
  a stateful write is one packet, or whole packets: =not stateful or reads or bytes <= device.packet_bytes or bytes % device.packet_bytes == 0

grid: ["=max(issuer_box[2], peer_box[2]) + 1", "=max(issuer_box[3], peer_box[3]) + 1"]
tensors:
  l1_source:
    when: =not (in_dram and reads)
    shape: [=len(plan.senders) * plan.source_rows, =words]
    dtype: uint32
    shard: {strategy: height, shape: [=plan.source_rows, =words], cores: {rect: =peer_box if reads else issuer_box}}
    init: =plan.source(rng)
  l1_destination:
    when: =reads or not in_dram
    shape: [=len(plan.receivers) * plan.slots, =words]
    dtype: uint32
    shard: {strategy: height, shape: [=plan.slots, =words], cores: {rect: =issuer_box if reads else peer_box}}
  dram_source: {when: =in_dram and reads, shape: [=plan.slots, =words], dtype: uint32, init: random}
  dram_destination: {when: =in_dram and not reads, shape: [=plan.slots, =words], dtype: uint32}
  report:
    shape: [=len(plan.issuers), 4]
    dtype: uint32
    shard: {strategy: height, shape: [1, 4], cores: {rect: =issuer_box}}
cbs:
  scratch: {index: 0, pages: 1, page_bytes: 64, dtype: uint32}
semaphores: 1
kernels:
  issue:
    source: ="noc/dram.cpp" if in_dram else "noc/multicast.cpp" if multicast else "noc/unicast.cpp"
    cores: {rect: =issuer_box}
    config: {processor: ="ncrisc" if reads else "brisc", noc: =noc}
    named_args:
      reads: =reads
      stateful: =stateful
      loopback: =loopback
      linked: =mechanism == "multicast_linked"
      interleaved: =memory == "dram_interleaved"
      banks: =banks
      constant_bytes: =0 if runtime_size else bytes
    compile_args: =remote.accessor if in_dram else []
    common_args:
      report: =report.address
      local: =local.address
      remote: =remote.address
      bytes: =bytes
      transactions: =transactions
      issuers: =len(plan.issuers)
      targets: =len(plan.targets)
      each_target: =[[*coord(x, y), offset] for x, y, offset in plan.targets]
    runtime_args:
      number: =plan.number(core)
      slot_offset: =plan.slot_offset(core)
      rectangle: =[*rect(*peer_box), plan.multicast_count(core)]

checks:
  arrived:
    actual: =destination.data
    expect: =plan.expected(source.initial, destination.initial)
  all_reported:
    actual: =report.data[:, host.NUMBER]
    expect: =np.arange(len(plan.issuers))
timer:
  cycles: =host.span(report.data, device.clock_offsets(plan.issuers)) if in_dram else host.typical(report.data)
metrics:
  cycles: {value: "=round(time_us * device.clock_mhz, 1)", unit: cycles, better: lower}
  bytes_per_cycle: {value: =plan.issued_bytes / cycles, unit: B/cycle, better: higher}  # of one issuer
sweep:
  mechanism: [unicast, multicast, multicast_linked]
  bytes: [64, 2048, 16384]
