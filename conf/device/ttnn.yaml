# A Tenstorrent card, through ttnn. Its times are measured.
# `id` names the chip, or a list for one worker each: [0,1]. Left out, it is the first visible chip.
kind: ttnn
dispatch: auto              # eth, worker, or auto: eth if ttnn has the patch for it
timing: auto                # stamps: the kernels' time, by the chip's clock. trace: the launch period.
                            # auto: stamps, but for a script the device profiler if ttnn has one
l1_small_size: 32768
trace_region_size: 33554432
reset: null                 # the command to run after a hang; null is `tt-smi -r {address}`, and empty is none
reset_timeout: 120          # seconds
max_resets: 3               # for each chip in one run
