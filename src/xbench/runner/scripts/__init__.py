"""Points that are scripts: each gets a process of its own, and a row for each of its programs."""
