# The embedded emulator. Its times are modelled.
kind: emu
chip: p150     # Blackhole: p150 (12x10 cores) or p100 (11x10). Wormhole: n150 (8x8) or n300 (8x7)
grid: null     # [columns, rows], if your card's differ from that chip's
model: null    # a file from `xbench calibrate`, in place of `chip`
tt_metal: null # whose headers kernels get: a tt-metal tree, an unpacked ttnn wheel, or pinned. Null takes the installed ttnn's, or else the pinned
# workers: 1 would run one point at a time. By default a sweep runs as many as the machine has room for.
threads: null  # of the host, for one point. Null takes a thread for each core, up to 8. No result depends on it
unchecked: []  # checks to switch off, or all
