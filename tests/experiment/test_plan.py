import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.experiment.planning import DEVICE, KERNEL, planned
from xbench.errors import Invalid, Skip
from xbench.experiment.planning.launch import Launch
from xbench.experiment.planning.steps import bind, rebind
from xbench.hardware.l1 import cb_addresses
from xbench.hardware.program import Compute, DataMovement

CB = {"index": 0, "pages": 1, "page_bytes": 64, "dtype": "uint32"}
SHARDED = {
    "shape": [128, 32],
    "dtype": "bfloat16",
    "layout": "tile",
    "shard": {"strategy": "height", "shape": [32, 32]},
}
WORDS = st.integers(-(2**31), 2**32 - 1) | st.booleans()


@given(st.recursive(WORDS, lambda inner: st.lists(inner, max_size=4), max_leaves=12))
def test_args_are_spliced_flat_as_unsigned_words(nested):
    def flat(value):
        return [word for item in value for word in flat(item)] if isinstance(value, list) else [value % 2**32]

    kernel = planned({"args": [nested]}, kernel={"common_args": {"a": "=args", "b": "=np.arange(2)"}}).program.kernels[
        0
    ]
    assert list(kernel.common_args) == [*flat([nested]), 0, 1]


def test_defines():
    defines = {"OFF": False, "NONE": None, "ON": "=np.True_", "ZERO": 0, "TEXT": "a + b", "CHECK": "=checking"}
    dry = planned({"defs": ["A"]}, kernel={"defines": defines, "flags": "=defs"})
    assert dry.program.kernels[0].defines == {"ON": "1", "ZERO": "0", "TEXT": "a + b", "CHECK": "1", "A": "1"}
    assert "CHECK" not in rebind(dry.launch, dry.steps, checking=False)[0].kernels[0].defines


@pytest.mark.parametrize(
    ("cores", "expected"),
    [
        ([[1, 1], [0, 0]], [(0, 0), (1, 1)]),
        ([1, 2], [(1, 0), (0, 1)]),
        ({"first": 3}, [(0, 0), (1, 0), (0, 1)]),
        ({"rect": [1, 0, "=grid.cols - 1", 1]}, [(1, 0), (1, 1)]),
        ("=core.y == 1", [(0, 1), (1, 1)]),
        ("=cores[-1:]", [(1, 1)]),
    ],
)
def test_core_sets(cores, expected):
    own = {"cores": cores}
    program = planned(kernel=own | {"runtime_args": ["=core.index"]}, cbs={"c": CB | own}, semaphores=[own]).program
    assert [list(part.cores) for part in (*program.kernels, *program.cbs, *program.semaphores)] == [expected] * 3
    assert program.kernels[0].runtime_args == {(x, y): (2 * y + x,) for x, y in expected}


@given(st.integers(1, 120))
def test_a_grid_of_the_first_cores(count):
    cores = planned(grid={"first": count}).program.kernels[0].cores
    assert list(cores) == [(x, y) for y in range(10) for x in range(12)][:count]


@pytest.mark.parametrize("semaphores", [[0, 5], {"ready": 0, "credit": {"initial": "=2 + 3"}}, "=[0, 5]"])
def test_initial_semaphore_values(semaphores):
    assert [(s.id, s.initial) for s in planned(semaphores=semaphores).program.semaphores] == [(0, 0), (1, 5)]


def test_configs():
    kernels = {
        "a": KERNEL | {"config": {"processor": "BRISC", "noc": 0}, "named_args": {"n": "=-1"}},
        "b": KERNEL | {"config": {"fidelity": "lofi", "fp32_accumulation": 1}},
        "c": KERNEL | {"when": "=False"},
        "inherited": None,
    }
    a, b = planned(kernels=kernels).program.kernels
    assert (a.config, a.named_args) == (DataMovement("brisc", 0), {"n": 2**32 - 1})
    assert b.config == Compute("LoFi", fp32_accumulation=True)


def test_a_cb_takes_its_type_and_pages_from_the_tensor_that_backs_it():
    (cb,) = planned(tensors={"t": SHARDED}, cbs={"c": {"index": 1, "pages": 1, "tensor": "t"}}).program.cbs
    assert (cb.dtype, cb.page_bytes, cb.tensor) == ("bfloat16", 2048, "t")


@given(st.lists(st.tuples(st.integers(1, 5000), st.sets(st.integers(0, 3), min_size=1)), min_size=1, max_size=8))
def test_cbs_that_share_a_core_never_overlap(sizes):
    cbs = {
        f"c{i}": CB | {"index": i, "page_bytes": size, "cores": sorted(cores)} for i, (size, cores) in enumerate(sizes)
    }
    program = planned(cbs=cbs).program
    spans = program.cb_spans(DEVICE.cb_base, 64)
    for index, a in enumerate(program.cbs):
        assert spans[a.name].start % 64 == 0 and len(spans[a.name]) == a.total_bytes
        for b in program.cbs[:index]:
            assert set(a.cores).isdisjoint(b.cores) or spans[b.name].stop <= spans[a.name].start


def test_l1_can_be_filled_to_its_last_byte():
    room = DEVICE.l1_bytes - DEVICE.cb_base - 2048
    assert planned(tensors={"t": SHARDED}, cbs={"c": CB | {"page_bytes": room}})
    with pytest.raises(Invalid, match="L1 overflow"):
        planned(tensors={"t": SHARDED}, cbs={"c": CB | {"page_bytes": room + 1}})


@pytest.mark.parametrize(
    ("sections", "reason"),
    [
        ({"grid": [13, 1]}, "larger than the device's 12x10"),
        ({"grid": [0, 1]}, "empty"),
        ({"grid": {"first": 121}}, "does not fit"),
        ({"cbs": {"c": CB | {"pages": 0}}}, "CB 'c' is empty"),
        ({"cbs": {"c": CB | {"index": 64}}}, "index 64"),
        ({"cbs": {"c": CB, "d": CB}}, "both use index 0"),
        ({"semaphores": 17}, "17 semaphores"),
        ({"semaphores": 10**12}, "semaphores"),
        ({"kernel": {"common_args": [2**32]}}, "common_args: the value 4294967296 does not fit"),
        ({"kernel": {"runtime_args": ["=-2**31 - 1"]}}, "does not fit in 32 bits"),
        ({"kernel": {"runtime_args": "=[0] * 4094", "common_args": [0]}}, "4095"),
        ({"kernel": {"cores": [[2, 0]]}}, "outside the 2x2 grid"),
        ({"kernel": {"cores": "=core.x > 5"}}, "no cores"),
        ({"kernels": {"a": KERNEL, "b": KERNEL}}, "both use ncrisc"),
        ({"kernels": {"a": KERNEL, "b": KERNEL | {"config": {"processor": "brisc", "noc": 0}}}}, "both use NoC 0"),
        ({"tensors": {"t": {"shape": [0, 4], "dtype": "uint32"}}}, "is empty"),
        ({"tensors": {"t": {"shape": [32, 32], "dtype": "bfloat8_b"}}}, "layout: tile"),
        ({"tensors": {"t": {"shape": [10**6, 10**6], "dtype": "uint32"}}}, "does not fit"),
        ({"tensors": {"t": SHARDED | {"shape": [160, 32]}}}, "5 shards, but only 4 cores"),
        ({"tensors": {"t": SHARDED}, "cbs": {"c": {"index": 0, "pages": 2, "tensor": "t"}}}, "a shard of tensor 't'"),
    ],
)
def test_points_that_cannot_be_built(sections, reason):
    with pytest.raises(Invalid, match=reason):
        planned(**sections)


def test_requirements_come_before_all_else_and_in_order():
    with pytest.raises(Skip, match="n is not 0"):
        planned({"n": 0}, require={"n is not 0": "=n", "n divides 8": "=8 % n == 0"}, grid=["=8 // n", 1])


@pytest.mark.parametrize(
    ("baseline", "args"),
    [({"n": 0}, [0, 0]), ({"n": "=n // 2"}, [2, 4]), ({"twice": "=core.index"}, [4, 3]), ({"n": "=twice"}, [8, 16])],
)
def test_a_baseline_replaces_values_and_what_follows_from_them(baseline, args):
    dry = planned(
        {"n": 4},
        let={"twice": "=2 * n", "both": "=[n, twice]"},
        require={"not for the baseline": "=n == 4"},
        tensors={"t": {"shape": ["=n", 16], "dtype": "uint32"}},
        kernel={"runtime_args": "=both"},
        baseline=baseline,
    )
    launch = Launch(dry.launch.plan.baseline, dry.launch.specs, dry.launch.placements)
    program = bind(launch, checking=False)[0]
    assert list(program.kernels[0].runtime_args[1, 1]) == args
    assert dry.program.kernels[0].runtime_args[1, 1] == (4, 8)
    assert (launch.tensors["t"].address == dry.launch.tensors["t"].address) == (args[0] in (0, 4))


def test_one_buffer_under_several_indices():
    cbs = {
        "out": {"index": 16, "pages": 4, "dtype": "bfloat16"},
        "partial": {"index": 24, "shares": "out", "dtype": "float32"},
        "next": CB,
    }
    dry = planned(cbs=cbs)
    assert [(cb.pages, cb.page_bytes) for cb in dry.program.cbs] == [(4, 2048), (2, 4096), (1, 64)]
    addresses = cb_addresses(dry.program, DEVICE, dry.launch.specs, dry.launch.placements)
    assert addresses["out"] == addresses["partial"] == addresses["next"] - 8192
    with pytest.raises(Invalid, match="do not divide"):
        planned(cbs=cbs | {"partial": cbs["partial"] | {"dtype": "bfloat8_b"}})


@pytest.mark.parametrize("mode", [["d"], [1], {"d": "UnpackToDestFp32"}])
def test_the_ways_to_write_unpack_to_dest_mode(mode):
    program = planned(cbs={"c": CB, "d": CB | {"index": 1}}, kernel={"config": {"unpack_to_dest_mode": mode}}).program
    assert program.kernels[0].config == Compute(unpack_to_dest=(1,))


def test_only_dynamic_kernels_may_share_a_noc():
    def kernels(*modes):
        configs = [{"processor": p, "noc": 0, "noc_mode": m} for p, m in zip(("brisc", "ncrisc"), modes, strict=True)]
        return {config["processor"]: KERNEL | {"config": config} for config in configs}

    assert planned(kernels=kernels("dynamic", "dynamic"))
    with pytest.raises(Invalid, match="differ in noc_mode"):
        planned(kernels=kernels("dynamic", "dedicated"))


def test_a_tensor_sharded_over_dram_banks():
    in_dram = SHARDED | {"memory": "dram", "tile": [16, 32], "shard": {"strategy": "height", "shape": [16, 32]}}
    spec = planned(tensors={"t": in_dram}).launch.plan.tensors["t"]
    assert (len(spec.sharding.cores), spec.page_bytes) == (8, 1024)
    with pytest.raises(Invalid, match="not among the DRAM banks"):
        planned(tensors={"t": in_dram | {"shard": in_dram["shard"] | {"cores": [0, 8]}}})
