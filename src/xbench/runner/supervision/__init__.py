"""Keeping workers and their devices at work, from the parent."""
