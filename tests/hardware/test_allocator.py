import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.hardware.tensor_specs import device_info, rectangle, specs
from xbench.errors import Invalid
from xbench.hardware.allocator import empty_heaps, place
from xbench.hardware.banks import spread
from xbench.hardware.tensors import Sharding, TensorSpec

INFO = device_info(l1_small_bytes=32768)


@given(st.tuples(specs("a"), specs("b"), specs("c")))
def test_tensors_are_aligned_neighbours_in_order(tensors):
    placements = place(tensors, INFO)
    dram, l1 = INFO.arch.dram_base, INFO.l1_bytes - 32768
    for spec in tensors:
        placement = placements[spec.name]
        assert placement.address % 64 == 0
        assert 0 <= placement.bank_bytes - spread(spec, INFO).bank_bytes < 64
        if spec.memory == "dram":
            assert placement.address == dram
            dram += placement.bank_bytes
        else:
            l1 -= placement.bank_bytes
            assert placement.address == l1


def tiles_in_shards(shape, *sharding):
    return TensorSpec("t", shape, "uint32", "tile", "l1", Sharding(*sharding))


# The words are those that ttnn 0.81.1 gives.
@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (TensorSpec("t", (3, 5), "uint32"), (2, 64)),
        (TensorSpec("t", (3, 5), "uint32", memory="l1"), (0, 32)),
        (TensorSpec("t", (33, 33), "bfloat8_b", "tile"), (2, 1088)),
        (
            tiles_in_shards((128, 64), "height", (32, 64), rectangle(0, 0, 2, 2), "col_major"),
            (1, 4096, 1, 4, 8, 2, 0x1030102, 0x2030202),
        ),
        (
            tiles_in_shards((32, 160), "width", (32, 64), rectangle(0, 0, 2, 2)),
            (1, 4096, 1, 4, 5, 2, 0x2020102, 0x2030103),
        ),
        (
            tiles_in_shards((128, 160), "block", (64, 64), rectangle(1, 1, 4, 3), "col_major"),
            (1, 4096, 2, 6, 4, 5, 2, 2, 0x2040203, 0x3030205, 0x3050304),
        ),
        (
            TensorSpec("t", (32, 128), "bfloat16", "tile", "dram", Sharding("width", (32, 32), rectangle(0, 0, 4, 1))),
            (3, 2048, 1, 4, 4, 1, 0x1000000, 0x3000200),
        ),
    ],
)
def test_accessor_words(spec, words):
    assert place([spec], INFO)["t"].accessor == words


def test_what_does_not_fit_is_refused_with_the_sizes():
    first, second = (TensorSpec(name, (1, 1_000_000), "uint8", memory="l1") for name in "ab")
    with pytest.raises(Invalid, match=r"'b' does not fit.*1,000,000 bytes.*L1.*1,428,352.*take 1,000,000"):
        place([first, second], INFO)
    with pytest.raises(Invalid, match=r"'huge' does not fit.*DRAM bank"):
        place([TensorSpec("huge", (2**20, 2**20), "uint8")], INFO)


def test_a_shard_off_the_grid_is_refused():
    with pytest.raises(Invalid, match=r"core \(12, 0\), outside the 12x10 grid"):
        place([tiles_in_shards((64, 32), "height", (32, 32), rectangle(11, 0, 2, 1))], INFO)


def test_a_shard_beyond_the_dram_banks_is_refused():
    spec = TensorSpec("t", (2, 16), "uint32", sharding=Sharding("height", (1, 16), rectangle(7, 0, 2, 1)))
    with pytest.raises(Invalid, match=r"DRAM bank \(8, 0\); the banks are"):
        place([spec], INFO)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 4000)), max_size=40), st.sampled_from(["dram", "l1"]))
def test_live_tensors_never_overlap_and_freed_room_comes_back(steps, memory):
    heap, live = empty_heaps(INFO)[memory], {}
    for slot, size in steps:
        if slot in live:
            heap.free(live.pop(slot))
        else:
            live[slot] = heap.allocate(TensorSpec("t", (1, size), "uint8", memory=memory), INFO)
        spans = [range(each.address, each.address + each.bank_bytes) for each in live.values()]
        pieces = sorted(filter(None, [*spans, *heap.gaps()]), key=lambda span: span.start)
        assert [piece.start for piece in pieces] == [heap.addresses.start, *(piece.stop for piece in pieces[:-1])]
        assert pieces[-1].stop == heap.addresses.stop
