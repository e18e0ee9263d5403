# Real ttnn on a simulator. It verifies and counts cycles, and stores no time.
# It takes ttnn's keys, but has no reset unless given one.
kind: sim
path: null  # ttsim's library or wolfpine's folder, for Blackhole or Wormhole
