"""Timing launches by the chip's own clock, which each kernel reads at its start and its end."""
