"""Hand-written ttnn scripts as experiments."""
