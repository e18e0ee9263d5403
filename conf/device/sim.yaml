# Real ttnn on a simulator. It verifies, and stores no time. It takes ttnn's keys, but has no reset unless given one.
kind: sim
path: null  # ttsim's Blackhole library, or wolfpine's folder
