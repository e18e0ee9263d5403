"""Measuring points: the worker process that has the device, and the parent that feeds it and stores the rows."""
