"""Checking and timing a Program on a device, whether an experiment file, a script or a test gave it."""
