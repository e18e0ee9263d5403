"""Drives the network on its own, with no kernels."""

from collections import defaultdict

from hypothesis import strategies as st

from xbench.emu import _core
from xbench.emu.model.chip import Chip
from xbench.hardware.arch import BLACKHOLE

Op, Event = _core.NocOp, _core.NocEvent
# No column is fused off, so kernels' coordinates are the routers'.
WHOLE_CHIP = Chip(BLACKHOLE, 14, 10, 8)
COSTS = WHOLE_CHIP.costs

cores = st.tuples(st.sampled_from(BLACKHOLE.noc_x), st.sampled_from(BLACKHOLE.noc_y))
nocs = st.integers(0, 1)


class Run:
    """Issues each transfer at its `time` or 0, tagged with its place in the list, and runs until nothing moves."""

    def __init__(self, transfers, chip=WHOLE_CHIP, network=None):
        self.network = network or _core.Network(chip.to_core())
        for tag, transfer in enumerate(transfers):
            self.network.issue(**{"time": 0, "tag": tag, **transfer})
        self.events = list(iter(self.network.advance, None))
        self.by_tag = defaultdict(list)
        for time, kind, tag, core in self.events:
            self.by_tag[tag].append((time, kind, core))

    def time(self, tag, kind=Event.done):
        return max(time for time, its_kind, _ in self.by_tag[tag] if its_kind == kind)

    def reached(self, tag):
        return [core for _, kind, core in self.by_tag[tag] if kind == Event.delivered]

    @property
    def end(self):
        return self.events[-1][0]

    @property
    def flits(self):
        """By (noc, x, y, axis)."""
        return {link: round(cycles / COSTS["flit"]) for link, cycles in self.network.link_loads().items()}


def write(issuer, peer, size=64, **options):
    return {"op": Op.write, "issuer": issuer, "peer": peer, "size": size, **options}


def read(issuer, peer, size=64, **options):
    return {**write(issuer, peer, size, **options), "op": Op.read}


def multicast(issuer, start, end, size=64, **options):
    return write(issuer, start, size, end=end, **options)
