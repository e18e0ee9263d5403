"""The process that has the device, and measures points on it."""
