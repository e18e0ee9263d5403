# The embedded Blackhole emulator. Its times are modelled.
kind: emu
chip: p150     # p150: 12x10 cores, eight DRAM banks. p100: 11x10, seven
workers: 1     # how many points run at once
unchecked: []  # checks to switch off, or all
