# Real ttnn on a simulator. It verifies and counts cycles, and stores no time.
kind: sim
path: null
