import numpy as np
import pytest

from tests import rig
from tests.kernels.shipped import assert_verified, edit_copy, failure, run, shipped_host

pytestmark = pytest.mark.slow

CHECKS = ("arrived", "all_reported")
SMALL = ("peer_w=2", "peer_h=2", "transactions=3")
TWO_ISSUERS = (*SMALL, "issuer_w=2", "bytes=128")


def test_l1_unicast_arrives(tmp_path):
    # At the larger size senders share slots, and a call is two packets.
    rows = run(
        tmp_path,
        "noc",
        *SMALL,
        "op=read,write",
        "stateful=0,1",
        "issuer_w=1,3",
        "bytes=48,32768",
        mechanism="unicast",
        runtime_size=True,
    )
    assert len(rows) == 16
    assert_verified(rows, *CHECKS)
    assert set(rows["timing"]) == {"model"}


def test_multicasts_arrive_and_linking_pays(tmp_path):
    sweep = ("mechanism=multicast,multicast_linked", "noc=0,1", "loopback=0,1", "issuer_h=1,2")
    rows = run(tmp_path, "noc", *sweep, peer_w=9, peer_h=2, bytes=4096)
    assert_verified(rows, *CHECKS)
    cycles = rows.pivot(index=["noc", "loopback", "issuer_h"], columns="mechanism", values="cycles")
    assert (cycles["multicast_linked"] < cycles["multicast"] / 2).all()


@pytest.mark.parametrize("chip", ["p100", "n300"])
def test_dram_arrives_and_all_banks_beat_one(tmp_path, chip):
    sweep = (
        "op=read,write",
        "memory=dram_sharded,dram_interleaved",
        "issuer_w=1,7",
        "issuer_h=1,2",
        f"device.chip={chip}",
    )
    rows = run(tmp_path, "noc", *sweep, mechanism="unicast", bytes=8192, transactions=64)
    assert_verified(rows, *CHECKS)
    rate = rows[rows["issuer_w"] * rows["issuer_h"] == 1].groupby("memory")["bytes_per_cycle"]
    assert 1.15 * rate.max()["dram_sharded"] < rate.min()["dram_interleaved"]


@pytest.mark.parametrize(
    ("file", "old", "new", "values"),
    [
        ("unicast.cpp", "left = args.targets;", "left = args.targets - 1;", {}),
        ("unicast.cpp", "(kReads ? 0 : args.slot_offset)", "0", {"issuer_w": 2}),
        ("unicast.cpp", "read(peer, local, args.bytes)", "read(peer, local, args.bytes - 16)", {"op": "read"}),
        ("multicast.cpp", "(args.local, remote, args.bytes,", "(args.local, remote, 16,", {"mechanism": "multicast"}),
        ("dram.cpp", "kInterleaved &&", "false &&", {"memory": "dram_interleaved"}),
    ],
    ids=["a peer left out", "a sender's slot", "a short read", "a short multicast", "one bank"],
)
def test_a_broken_kernel_fails_its_check(tmp_path, file, old, new, values):
    edit_copy(tmp_path, f"noc/{file}", old, new)
    status, message = failure(
        run(tmp_path, "noc", *SMALL, "device.unchecked=[race]", **{"mechanism": "unicast", "bytes": 64, **values})
    )
    assert status == "mismatch"
    assert "arrived" in message


@pytest.mark.parametrize(
    ("values", "status", "reason"),
    [
        ({"op": "read", "mechanism": "multicast"}, "skipped", "only writes to L1"),
        ({"peer_w": 1, "peer_h": 1}, "skipped", "no peer but itself"),
        ({"mechanism": "multicast", "loopback": True, "peer_x": 1}, "skipped", "from inside the rectangle"),
        ({"memory": "dram_sharded", "bytes": 32}, "skipped", "DRAM of its alignment"),
        ({"memory": "dram_sharded", "banks": 9}, "skipped", "the device's DRAM banks"),
        ({"peer_w": 100_000, "peer_h": 100_000}, "invalid", "12x10"),
    ],
)
def test_a_pattern_that_cannot_run_says_why(tmp_path, values, status, reason):
    got, message = failure(run(tmp_path, "noc", **{"mechanism": "unicast", "bytes": 64, **values}))
    assert got == status
    assert reason in message


def test_the_clock_may_wrap():
    report = np.array([[10, 500], [2**32 - 100, 50], [30, 330]], np.uint32)
    assert shipped_host("noc").span(report, np.zeros(len(report), int)) == 600
    assert shipped_host("noc").typical(report) == 300


def on_ttnn(tmp_path, overrides, chip="p150"):
    return rig.run("+exp=noc", "-m", *overrides, outputs=tmp_path / "ttnn", chip=chip)


@pytest.mark.rig
def test_every_kernel_passes_on_real_ttnn(tmp_path):
    points = (
        "{op:write,memory:l1,mechanism:unicast,stateful:true,loopback:false}",
        "{op:read,memory:l1,mechanism:unicast,stateful:false,loopback:false}",
        "{op:write,memory:l1,mechanism:multicast_linked,stateful:false,loopback:true}",
        "{op:read,memory:dram_interleaved,mechanism:unicast,stateful:false,loopback:false}",
    )
    rows = on_ttnn(tmp_path, (*TWO_ISSUERS, "sweep.mechanism=null", f"+sweep.case=[{','.join(points)}]"))
    assert [(row["status"], set(row["verified"])) for row in rows] == [("ok", set(CHECKS))] * len(points)


@pytest.mark.parametrize("chip", ["p150", "n150"])
def test_every_pattern_ends_as_it_does_on_ttsim(tmp_path, on_ttsim, chip):
    axes = ("op=read,write", "memory=l1,dram_sharded,dram_interleaved", "stateful=0,1", "loopback=0,1")
    sweep = (*TWO_ISSUERS, *axes, "noc=1")

    def passed(rows):
        names = ("op", "memory", "mechanism", "stateful", "loopback", "status")
        return sorted(" ".join(str(row[name]) for name in names) for row in rows if row["status"] != "skipped")

    ours = passed(run(tmp_path, "noc", "-m", *sweep, f"device.chip={chip}").to_dict("records"))
    assert ours == on_ttsim(lambda: passed(on_ttnn(tmp_path, sweep, chip)), chip)
    assert sum(point.endswith(" ok") for point in ours) == 12
