"""Fitting the emulator's NoC and DRAM to a card.

Timings are a DataFrame with the `noc` experiment's parameters as columns, and `cycles` and `held_out`.
"""
