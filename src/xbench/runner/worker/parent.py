"""How a process that the runner has started takes up its connection. It imports little, for scripts' sake."""

import ctypes
import faulthandler
import os
import signal
import sys
from multiprocessing.connection import Connection
from typing import Any

PR_SET_PDEATHSIG = 1


def connect_to_parent() -> Connection:
    """From now on this process dies with its parent."""
    descriptor, parent_pid = map(int, sys.argv[1:])
    faulthandler.enable()
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent_pid:
        sys.exit()
    on_interrupt(signal.default_int_handler)
    os.set_inheritable(descriptor, False)
    return Connection(descriptor)


def on_interrupt(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)
