"""The worker process. It opens one device and serves points until told to stop, or else runs one script."""

import ctypes
import faulthandler
import gc
import os
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from xbench import backends
from xbench.errors import ExperimentError, UserError
from xbench.runner.worker.messages import Open, Opened, Probe
from xbench.runner.worker.ops import Ops
from xbench.runner.worker.server import Server

PR_SET_PDEATHSIG = 1


def main() -> None:
    parent = _connect_to_parent()
    try:
        with suppress(KeyboardInterrupt, EOFError):
            if isinstance(request := parent.recv(), Open):
                _serve(request, parent)
            elif request:
                from xbench.runner.worker.scripted import Scripted

                Scripted(request, parent.send).run()
    except UserError as error:
        parent.send(UserError(str(error)) if isinstance(error, ExperimentError) else error)


def _serve(opening: Open, parent: Connection) -> None:
    ops = Ops(opening.settings)
    device, warnings = backends.open_device(opening.settings, Path.cwd(), opening.profile, ops)
    try:
        parent.send(Opened(device.info, tuple(warnings)))
        server = Server(device, opening.settings, ops, parent.send)
        while (request := parent.recv()) is not None:
            parent.send(server.probe(request) if isinstance(request, Probe) else server.measure(request.job))
    finally:
        _on_interrupt(signal.SIG_IGN)
        device.close()


def _connect_to_parent() -> Connection:
    """From now on this process dies with its parent."""
    descriptor, parent_pid = map(int, sys.argv[1:])
    faulthandler.enable()
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent_pid:
        sys.exit()
    _on_interrupt(signal.default_int_handler)
    os.set_inheritable(descriptor, False)
    return Connection(descriptor)


def _on_interrupt(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


if __name__ == "__main__":
    gc.freeze()  # what the imports made lives to the end, so collections, the last included, need not visit it
    main()
