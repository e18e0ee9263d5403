"""Timings of ttnn's own ops on cards, run as the same programs on the emulator."""
