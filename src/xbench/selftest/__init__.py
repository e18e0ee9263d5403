"""`xbench selftest`. This folder is also the workspace that holds its experiments."""
