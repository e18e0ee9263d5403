import pytest

from xbench.emu.model.chip import CHIPS, Chip
from xbench.hardware.arch import BLACKHOLE, WORMHOLE

GRIDS = [(BLACKHOLE, cols, 10) for cols in range(1, 15)] + [(WORMHOLE, 8, rows) for rows in range(1, 11)]


@pytest.mark.parametrize(("arch", "cols", "rows"), GRIDS)
def test_any_grid_has_its_cores_in_order_on_tensix_routers(arch, cols, rows):
    chip = Chip.usual(arch, cols, rows, 7)
    routers = [chip.router(x, y) for x in range(cols) for y in range(rows)]
    assert routers == sorted(set(routers))
    assert {chip.kind_at(*router) for router in routers} == {"tensix"}
    assert {chip.kind_at(*router) for routers in chip.bank_routers for router in routers} == {"dram"}


@pytest.mark.parametrize("chip", CHIPS.values(), ids=CHIPS)
def test_a_card_of_a_named_size_is_stood_in_for_by_that_chip(chip):
    assert Chip.usual(chip.arch, chip.cols, chip.rows, chip.banks) == chip


def test_a_p150_has_the_columns_that_a_real_one_kept():
    assert [CHIPS["p150"].router(x, 0)[0] for x in range(12)] == [*range(1, 7), *range(11, 17)]


def test_an_n300_translates_coordinates_as_tenstorrent_documents():
    # The tables in tt-isa-documentation's WormholeB0/NoC/Coordinates.md, from coordinate 18 on.
    assert CHIPS["n300"].router_x[18:] == (1, 2, 3, 4, 6, 7, 8, 9)
    assert CHIPS["n300"].router_y[18:] == (1, 2, 3, 4, 5, 8, 9, 11, 7, 10)


@pytest.mark.parametrize("size", [(15, 10, 8), (12, 11, 8), (12, 10, 9), (0, 10, 8)])
def test_a_chip_that_cannot_exist_is_refused(size):
    with pytest.raises(ValueError, match="at most 14x10 cores and 8 DRAM banks"):
        Chip(BLACKHOLE, *size)


def test_a_grid_is_cut_from_the_chip_or_refused(user):
    [row] = user.xbench("+exp=fill", "cols=13", "device.grid=[13,10]").rows
    assert (row["status"], row["device_grid"]) == ("ok", "13x10")
    refused = user.xbench("+exp=fill", "device.grid=[15,10]")
    assert refused.status == 2 and "at most 14x10" in refused.err
