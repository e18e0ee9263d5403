"""From a command line to points."""
