"""Matching, statistics and verdicts. Nothing here reads or writes a file."""
