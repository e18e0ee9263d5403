# @package _global_
# The programs behind Tenstorrent's further NoC timings. Only their times are of interest, so nothing is checked.
program: increments
bytes: 64
calls: 16
noc: 0
memory: dram  # of the pages
peer_x: 1
cols: 1
rows: 1

host: noc/host.py
let:
  programs: [increments, inline, posted_inline, stateful_inline, posted_stateful_inline, read_pages, write_pages, reads, writes, both]
  apart: =program == "writes"  # a second processor reads meanwhile
  own_pages: 16
grid: ["=max(cols, 2)", "=max(rows, 2)"]
tensors:
  pages: {shape: [=own_pages * cols * rows, =bytes // 4], dtype: uint32, memory: =memory, init: zeros}
  report:
    shape: [=cols * rows, 4]
    dtype: uint32
    shard: {strategy: height, shape: [1, 4], cores: &issuers {rect: [0, 0, =cols - 1, =rows - 1]}}
cbs:
  buffer: {index: 0, pages: =own_pages + 1, page_bytes: =bytes, dtype: uint32}
semaphores: 1
kernels:
  timed: &kernel
    source: more.cpp
    cores: *issuers
    config: {processor: brisc, noc: =noc}
    named_args: {program: =programs.index(program), bytes: =bytes, own_pages: =own_pages, reports: 1, alone: =cols * rows == 1}
    compile_args: =pages.accessor
    common_args: [=pages.address, =report.address, =calls, =cols * rows, "=coord(0, 0)", "=coord(peer_x, 1)"]
    runtime_args: {first_page: =(core.x * rows + core.y) * own_pages}
  reader:
    <<: *kernel
    when: =apart
    config: {processor: ncrisc, noc: =1 - noc}
    named_args: {program: =programs.index("reads"), bytes: =bytes, own_pages: =own_pages, reports: 0, alone: true}
timer:
  cycles: =host.span(report.data, np.zeros(cols * rows, int))  # the emulator's clocks agree
metrics:
  cycles: {value: =time_us * device.clock_mhz, unit: cycles, better: lower}
