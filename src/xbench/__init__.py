"""Sweep, verify and time Tenstorrent kernels. What this module exports is the Python API; the rest is internal."""

from xbench.api import run
from xbench.comparing import compare
from xbench.errors import Skip
from xbench.results.store import load

__all__ = ["Skip", "compare", "load", "run"]
