# A Tenstorrent card, through ttnn. Its times are measured.
kind: ttnn
id: 0                       # the chip, or a list for one worker each: [0,1]
dispatch: auto              # eth, worker, or auto: eth if tt-metal has the patch for it
l1_small_size: 32768
trace_region_size: 33554432
reset: null                 # the command to run after a hang; null is `tt-smi -r {id}`, and empty is none
reset_timeout: 120          # seconds
max_resets: 3               # for each chip in one run
