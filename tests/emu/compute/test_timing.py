"""Modelled cycles: the documented rates, and what overlaps."""

import pytest

from tests.emu.compute.programs import KERNELS, backed_cb, kernel, tiles
from xbench.devices.base import TimingRequest
from xbench.hardware.program import WRITER, Compute, Program


@pytest.fixture
def cycles_per_block(emu, tmp_path):
    def measure(config, depth, side=1, packs=0, dtype="bfloat16", writer_cycles=0):
        specs = {0: tiles("in", 2, dtype), 16: tiles("out", 1, "bfloat16")}
        emu.allocate(list(specs.values()))
        cbs = tuple(backed_cb(index, spec) for index, spec in specs.items())

        def cycles(blocks):
            kernels = [kernel(KERNELS / "stream.cpp", config, blocks, depth, side, packs, int(writer_cycles > 0))]
            if writer_cycles:
                kernels.append(kernel(KERNELS / "slow_writer.cpp", WRITER, blocks, writer_cycles))
            timing = emu.time(Program(tuple(kernels), cbs), None, TimingRequest(1, 1, False, tmp_path / "timing"))
            return timing.samples_us[0] * emu.info.clock_mhz

        return (cycles(30) - cycles(10)) / 20

    return measure


@pytest.mark.parametrize(("fidelity", "phases"), [("HiFi3", 3), ("HiFi4", 4)])
def test_a_matmul_takes_16_cycles_a_phase_while_unpacking_hides_behind_it(cycles_per_block, fidelity, phases):
    assert cycles_per_block(Compute(fidelity), depth=10, side=2, dtype="bfloat8_b") == pytest.approx(
        10 * 4 * 16 * phases, rel=0.01
    )


def test_a_fast_matmul_is_bound_by_unpacking_and_blocks_unpack_less(cycles_per_block):
    single, block = (cycles_per_block(Compute("LoFi"), depth=10, side=side) / (10 * side**2) for side in (1, 2))
    assert single == pytest.approx(2 * 2048 / 80, rel=0.01)
    assert block == pytest.approx((2 * 2048 / 80 + 2048 / 64) / 2, rel=0.01)


def test_packing_overlaps_math_with_half_sync_only(cycles_per_block):
    math, packing = 4 * 64, 6 * 2048 / 64
    assert cycles_per_block(Compute(), depth=4, packs=6) == pytest.approx(math, rel=0.01)
    assert cycles_per_block(Compute(), depth=4, packs=12) == pytest.approx(2 * packing, rel=0.01)
    assert cycles_per_block(Compute(full_sync=True), depth=4, packs=6) == pytest.approx(math + packing, rel=0.02)


def test_only_the_packer_waits_for_room_in_a_cb(cycles_per_block):
    """The CB has one page, so the packer and the writer take turns, while math goes on."""
    packing = 8 * 2048 / 64
    calls = 80  # what the CB calls on both sides may add
    assert 0 <= cycles_per_block(Compute(), depth=10, packs=8, writer_cycles=1000) - (packing + 1000) < calls
    assert cycles_per_block(Compute(), depth=30, packs=8, writer_cycles=1000) == pytest.approx(30 * 64, rel=0.01)
