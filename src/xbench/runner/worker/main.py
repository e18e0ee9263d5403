"""A worker process's start. It loads what it will need before it is told where to work, since that takes a while."""

import ctypes
import faulthandler
import gc
import os
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle

PR_SET_PDEATHSIG = 1
STREAMS = range(3)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # so far there is nothing to put away, and no traceback is wanted
    parent = _connect_to_parent()
    gc.disable()
    from xbench.runner.worker.serving import serve

    gc.freeze()  # what the imports made lives to the end, so collections, the last included, need not visit it
    gc.enable()
    with suppress(KeyboardInterrupt, EOFError):
        _settle_in(parent)
        serve(parent)


def _connect_to_parent() -> Connection:
    """From now on this process dies with its parent."""
    descriptor, parent_pid = map(int, sys.argv[1:])
    faulthandler.enable()
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent_pid:
        sys.exit()
    os.set_inheritable(descriptor, False)
    return Connection(descriptor)


def _settle_in(parent: Connection) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    folder, environment = parent.recv()
    os.chdir(folder)
    sys.path[0] = os.getcwd()
    os.environ.clear()
    os.environ.update(environment)
    for stream in STREAMS:
        os.dup2(given := recv_handle(parent), stream)
        os.close(given)


if __name__ == "__main__":
    main()
