"""The files that a point is built from."""
