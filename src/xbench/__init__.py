"""Sweep, verify and time Tenstorrent kernels. What this module exports is the Python API; the rest is internal.

PYTEST_DONT_REWRITE: it is a plugin of pytest, and may have been imported before pytest starts.
"""

from xbench.api import run
from xbench.comparing.api import compare
from xbench.errors import Skip
from xbench.results.store import load

__all__ = ["Skip", "compare", "load", "run"]
