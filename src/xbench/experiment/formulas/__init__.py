"""Strings that start with `=`: parsing them, and working them out."""
