"""Runs in the rig's Python, and answers the calls of rig.RemoteDevice."""

import sys
import traceback
from multiprocessing.connection import Connection
from pathlib import Path

from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn.backend import open_device


class Server:
    def open(self, settings):
        self.device, warnings = open_device(DeviceSettings(**settings), Path.cwd(), profile=False)
        self.launch, self.time, self.close = self.device.launch, self.device.time, self.device.close
        return self.device.info, warnings

    def allocate(self, specs):
        memory = self.device.allocate(specs)
        self.write, self.read = memory.write, memory.read
        return dict(memory.placements)

    def call(self, function, *arguments):
        return function(self.device, *arguments)


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])  # so that functions from the tests can be sent here
    server, connection = Server(), Connection(int(sys.argv[1]))
    while True:
        method, *arguments = connection.recv()
        try:
            connection.send(getattr(server, method)(*arguments))
        except Exception as error:
            traceback.print_exc()
            connection.send(error)
