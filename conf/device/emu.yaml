# The embedded emulator. Its times are modelled.
kind: emu
chip: p150
grid: null
model: null
tt_metal: null
threads: null
unchecked: []
