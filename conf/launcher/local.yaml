# Run on this machine.
kind: local
