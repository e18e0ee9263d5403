# A Tenstorrent card, through ttnn. Its times are measured.
kind: ttnn
dispatch: auto
timing: auto
l1_small_size: 32768
trace_region_size: 33554432
reset: null
reset_timeout: 120
max_resets: 3
