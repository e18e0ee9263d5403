import pytest

from xbench.emu.model.chip import CHIPS, Chip
from xbench.hardware.arch import BLACKHOLE


@pytest.mark.parametrize("cols", range(1, 15))
def test_any_grid_keeps_its_columns_in_order_and_can_be_mirrored(cols):
    made = Chip(BLACKHOLE, cols, 10, 7, fused=(7, 10))
    routers = [made.router(x, 0) for x in range(cols)]
    assert routers == sorted(set(routers))
    assert {made.kind_at(*router) for router in routers} == {"tensix"}
    assert sorted(made.router_x) == list(range(17))
    assert Chip.like(made.info()) == made


def test_the_named_chips():
    assert {name: (c.info().cols, c.info().rows, c.info().dram_banks) for name, c in CHIPS.items()} == {
        "p150": (12, 10, 8),
        "p100": (11, 10, 7),
        "n150": (8, 8, 12),
        "n300": (8, 7, 12),
    }
    assert [CHIPS["p150"].router(x, 0)[0] for x in range(12)] == [*range(1, 7), *range(11, 17)]


@pytest.mark.parametrize("size", [(15, 10, 8), (12, 11, 8), (12, 10, 9), (0, 10, 8)])
def test_a_chip_that_cannot_exist_is_refused(size):
    with pytest.raises(ValueError, match="at most 14x10 cores and 8 DRAM banks"):
        Chip(BLACKHOLE, *size)
