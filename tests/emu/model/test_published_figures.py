"""The model against figures that Tenstorrent measured on cards.

Those of the NoC sum up tt-low-level-documentation's data (CC-BY-4.0), to which the model was fitted. Those of
Wormhole's DRAM are from tt-isa-documentation's WormholeB0/DRAMTile/README.md, to which it was not.
"""

import random

import pytest
from pytest import approx

from tests.emu.model.traffic import Run, read, write
from tests.kernels.shipped import assert_verified, run
from xbench.emu.model.chip import CHIPS

MIB = 2**20


def cycles(tmp_path, chip, *overrides, **values):
    rows = run(tmp_path, "noc", f"device.chip={chip}", *overrides, **{"mechanism": "unicast", **values})
    assert_verified(rows, "arrived")
    return rows.sort_values("xb_index")["cycles"].tolist()


@pytest.mark.parametrize(("chip", "in_column_ns", "diagonal_ns"), [("p100", 153, 267), ("n150", 206, 294)])
def test_the_smallest_write_with_its_barrier(tmp_path, chip, in_column_ns, diagonal_ns):
    point = {"bytes": 64, "transactions": 1, "peer_y": 1, "peer_w": 1, "peer_h": 1}
    rows = run(tmp_path, "noc", f"device.chip={chip}", "peer_x=0,1", **point).sort_values("peer_x")
    assert (1000 * rows["time_us"]).tolist() == approx([in_column_ns, diagonal_ns], rel=0.12)


def test_a_small_read_in_a_tight_loop_costs_more_than_a_write(tmp_path):
    times = cycles(tmp_path, "p100", "op=write,read", bytes=64, transactions=256)
    assert [time / (15 * 256) for time in times] == approx([23, 35], rel=0.05)


def test_a_small_write_costs_more_when_its_size_is_a_runtime_arg(tmp_path):
    constant, given = cycles(tmp_path, "p100", "runtime_size=false,true", bytes=64, transactions=256)
    assert given > 1.05 * constant


def test_a_multicast_to_all_of_a_blackhole(tmp_path):
    point = {"bytes": 65536, "transactions": 16, "peer_w": 11, "peer_h": 10, "loopback": True}
    rows = run(tmp_path, "noc", "device.chip=p100", "mechanism=multicast,multicast_linked", **point)
    assert rows.sort_values("mechanism")["bytes_per_cycle"].tolist() == approx([25, 42], rel=0.1)


@pytest.mark.parametrize(("op", "bytes_a_cycle"), [("read", [244, 154]), ("write", [115, 187])])
def test_all_of_a_blackhole_s_cores_on_dram_on_each_noc(tmp_path, op, bytes_a_cycle):
    point = {"op": op, "memory": "dram_interleaved", "bytes": 8192, "transactions": 16, "issuer_w": 11, "issuer_h": 10}
    times = cycles(tmp_path, "p100", "noc=0,1", **point)
    assert [110 * 16 * 8192 / time for time in times] == approx(bytes_a_cycle, rel=0.15)


def wormhole_gb_per_s(kind, noc, banks):
    """Cores chosen at random, one for each of `banks`, all move 128 KiB."""
    cores = random.Random(0).sample([(x, y) for x in range(18, 26) for y in range(18, 26)], len(banks))
    transfers = [kind(core, (0, 0), MIB // 8, bank=bank, noc=noc) for core, bank in zip(cores, banks, strict=True)]
    return len(banks) * MIB / 8 / Run(transfers, CHIPS["n150"]).end


@pytest.mark.parametrize(("kind", "gb_per_s"), [(read, 22.3), (write, 22.0)])
@pytest.mark.parametrize("noc", [0, 1])
def test_twelve_of_a_wormhole_s_cores_on_one_bank(kind, noc, gb_per_s):
    assert wormhole_gb_per_s(kind, noc, [4] * 12) == approx(gb_per_s, rel=0.04)


@pytest.mark.parametrize(
    ("kind", "noc", "gb_per_s"), [(read, 0, 200.3), (read, 1, 78.2), (write, 0, 52.3), (write, 1, 133.7)]
)
def test_48_of_a_wormhole_s_cores_on_all_banks(kind, noc, gb_per_s):
    # Tenstorrent's random cores are not these.
    assert wormhole_gb_per_s(kind, noc, list(range(12)) * 4) == approx(gb_per_s, rel=0.3)
