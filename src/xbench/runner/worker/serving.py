"""What a worker does. It opens one device and serves points until told to stop, or else runs one script."""

import signal
from multiprocessing.connection import Connection
from pathlib import Path

import elftools.elf.elffile  # noqa: F401  Every launch needs it, and a worker has time to spare as it starts.

from xbench import backends
from xbench.emu import long_launches
from xbench.errors import ExperimentError, UserError
from xbench.runner.worker.messages import Open, Opened, Probe, Running
from xbench.runner.worker.ops import Ops
from xbench.runner.worker.server import Server


def serve(parent: Connection) -> None:
    long_launches.listen(lambda text: parent.send(Running(text)))
    try:
        if isinstance(request := parent.recv(), Open):
            _serve_points(request, parent)
        elif request:
            from xbench.runner.worker.scripted import Scripted

            Scripted(request, parent.send).run()
    except UserError as error:
        parent.send(UserError(str(error)) if isinstance(error, ExperimentError) else error)


def _serve_points(opening: Open, parent: Connection) -> None:
    ops = Ops(opening.settings)
    device, warnings = backends.open_device(opening.settings, Path.cwd(), opening.profile, ops)
    try:
        parent.send(Opened(device.info, tuple(warnings)))
        server = Server(device, opening.settings, ops, parent.send)
        while (request := parent.recv()) is not None:
            parent.send(server.probe(request) if isinstance(request, Probe) else server.measure(request.job))
    finally:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        device.close()
