"""Opening each kind of card with real ttnn. A mock cluster answers for the chips, and nothing is compiled."""

from dataclasses import replace

import pytest
import yaml

from tests import rig
from tests.devices.ttnn import beside_ttnn
from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn.backend import describe
from xbench.errors import NoDevice

pytestmark = pytest.mark.rig

# Whatever it is asked for, it gives one of the wheel's own binaries, since ttnn reads what it has built.
COMPILER = """#!/bin/sh
echo version 1
while [ $# -gt 0 ]; do
    case $1 in -o) output=$2 ;; -MF) rule=$2 ;; esac
    shift
done
[ -z "$output" ] || cp "{binary}" "$output"
[ -z "$rule" ] || echo "$output: $0" > "$rule"
"""
# The driver's name, tt-umd's, the type in a board's id, and what is fused off: Tensix, DRAM and Ethernet.
CARDS = {
    "p100a": ("p100", 0x43, 0b11 << 5, 1 << 2, 0x3FFF),
    "p150a": ("p150", 0x40, 0b101 << 3, 0, 0x120),
    "p300a": ("p300", 0x45, 0b11 << 8, 0, 0x120),
    "galaxy-blackhole": ("ubb_blackhole", 0x47, 1 << 3, 0, 0x120),
    "n150": ("n150", 0x18, 1 << 4, 0, 0),
}


def cluster(card_type, addresses):
    """tt-umd's description of the chips that discovery finds, each on a board of its own."""
    board_type, code, tensix, dram, ethernet = CARDS[card_type]
    is_wormhole, numbers = card_type.startswith("n"), range(len(addresses))
    masks = {"harvest_mask": tensix, "dram_harvesting_mask": dram, "eth_harvesting_mask": ethernet}
    fused = {"noc_translation": True, **masks, "pcie_harvesting_mask": 0 if is_wormhole else 2}
    return {
        "arch": dict.fromkeys(numbers, "wormhole_b0" if is_wormhole else "blackhole"),
        "chips": {n: [0, 0, 0, 0] for n in numbers if is_wormhole},
        "chip_unique_ids": {n: 1000 + n for n in numbers},
        "ethernet_connections": [],
        "chips_with_mmio": [{n: n} for n in numbers],
        "harvesting": {n: dict(fused) for n in numbers},
        "chip_to_bus_id": {n: f"0x00{addresses[n][5:7]}" for n in numbers},
        "boards": [[{"board_id": code << 36 | n}, {"board_type": board_type}, {"chips": [n]}] for n in numbers],
        "asic_locations": dict.fromkeys(numbers, 0),
        "chip_pci_bdfs": dict(enumerate(addresses)),
    }


def n300(address):
    """Its second chip has no address, and is reached over Ethernet."""
    described = cluster("n150", [address, address])
    return described | {
        "chips": {0: [0, 0, 0, 0], 1: [1, 0, 0, 0]},
        "ethernet_connections": [[{"chip": 0, "chan": 8 + n}, {"chip": 1, "chan": n}] for n in range(2)],
        "chips_with_mmio": [{0: 0}],
        "harvesting": {n: described["harvesting"][n] | {"harvest_mask": 0b11 << 4} for n in range(2)},
        "boards": [[{"board_id": 0x14 << 36}, {"board_type": "n300"}, {"chips": [0, 1]}]],
        "asic_locations": {0: 0, 1: 1},
        "chip_pci_bdfs": {0: address},
    }


@pytest.fixture
def mocking(machine, environ, tmp_path):
    """Gives the environment in which ttnn finds that cluster."""
    wheel, root = next(rig.RIG.glob("lib/python3*/site-packages/ttnn")), tmp_path / "ttnn"
    (root / "runtime").mkdir(parents=True)
    for name in ("tt_metal", "ttnn", "runtime/hw"):
        (root / name).symlink_to(wheel / name)
    (compiler := root / "runtime/sfpi/compiler/bin/riscv-tt-elf-g++").parent.mkdir(parents=True)
    compiler.write_text(COMPILER.format(binary=min(wheel.glob("tt_metal/pre-compiled/*/ncrisc/ncrisc.elf"))))
    compiler.chmod(0o755)

    def environment(described):
        (descriptor := tmp_path / "cluster.yaml").write_text(yaml.safe_dump(described))
        return machine.environment(card="ttnn") | {
            "TT_METAL_MOCK_CLUSTER_DESC_PATH": str(descriptor),
            "TT_METAL_RUNTIME_ROOT": str(root),
            "TT_METAL_CACHE": str(tmp_path / "cache"),
        }

    return environment


@pytest.fixture
def open_card(machine, mocking, tmp_path):
    def opened(card_type, count=1, **settings):
        addresses = [machine.add(0x11 + 0x10 * n, count - 1 - n, card_type) for n in range(count)]
        env = mocking(cluster(card_type, addresses))
        with rig.open_device(tmp_path / "logs", env, kind="ttnn", **settings) as device:
            described = describe(DeviceSettings(kind="ttnn", **settings))
            assert replace(described, version=device.info.version) == device.info
            return device.info, device.call(beside_ttnn.chips_seen), addresses

    return opened


@pytest.mark.parametrize(
    ("card_type", "expected"),
    [
        ("p100a", (11, 10, 7, 1350)),
        ("p150a", (11, 10, 8, 1350)),
        ("p300a", (11, 10, 8, 1350)),
        ("galaxy-blackhole", (12, 10, 8, 1350)),
        ("n150", (8, 8, 12, 1000)),
    ],
)
def test_one_chip_of_each_card_opens_as_it_was_described(open_card, card_type, expected):
    info, _, _ = open_card(card_type)
    assert (info.cols, info.rows, info.dram_banks, info.clock_mhz) == expected


def test_a_worker_sees_only_its_own_of_four_cards(open_card):
    info, seen, addresses = open_card("p150a", count=4, id=2)
    assert (info.id, seen) == (2, [addresses[2]])


@pytest.mark.parametrize(("card_type", "cause"), [("p100a", "has no Ethernet cores"), ("p150a", "patched tt-metal")])
def test_ethernet_dispatch_that_cannot_open_says_why(open_card, card_type, cause):
    with pytest.raises(NoDevice, match=rf"(?s){cause}.*Try device\.dispatch=worker"):
        open_card(card_type, dispatch="eth")


ON_AN_N300 = """
import ttnn
def launch(opened):
    cores = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(0, 0))])
    inline, reader = ttnn.KernelDescriptor.SourceType.SOURCE_CODE, ttnn.ReaderConfigDescriptor()
    kernel = ttnn.KernelDescriptor("void kernel_main() {}", inline, cores, config=reader)
    x = ttnn.allocate_tensor_on_device(ttnn.Shape([1, 16]), ttnn.uint32, ttnn.ROW_MAJOR_LAYOUT, opened)
    ttnn.generic_op([x, x], ttnn.ProgramDescriptor(kernels=[kernel]))
worker = ttnn.DispatchCoreConfig(ttnn.DispatchCoreType.WORKER)
launch(OPEN)
"""


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("ttnn.open_device(device_id=0)", ("eth", "8x8")),
        ("ttnn.CreateDevice(1, dispatch_core_config=worker)", ("worker", "8x7")),
        ("ttnn.open_mesh_device(ttnn.MeshShape(1, 2))", ("worker", "8x7")),
    ],
)
def test_a_scripts_row_has_the_dispatch_that_it_chose_and_a_mesh_is_refused(machine, mocking, user, opening, expected):
    user.write("bench.py", ON_AN_N300.replace("OPEN", opening))
    env = mocking(n300(machine.add(1, 0, "n300")))
    done = rig.xbench("script", "bench.py", "device=ttnn", "time=0", cwd=user.folder, env=env)
    assert [(row["dispatch"], row["device_grid"]) for row in user.rows()] == [expected], done.stderr
    assert ("this mesh has 2" in done.stderr) == ("mesh" in opening)
