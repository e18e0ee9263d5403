"""The same kernels on the emulator and under real ttnn, whose results on ttsim are kept beside this file."""

from contextlib import nullcontext

import numpy as np
import pytest

from tests import rig, ttsim
from tests.emu.compute.cases import CASES, SETTINGS, TILES, Bench, Case, Setting, corner, distance, held, works
from tests.emu.compute.programs import open_emulator, tiles
from xbench.errors import Fault
from xbench.hardware.program import Compute

pytestmark = pytest.mark.slow

BFLOAT16, WIDE = SETTINGS[:2]
SAME = 1e-8  # a sketch keeps eight digits


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Shared, because ttnn builds a kernel again for each new path."""
    return tmp_path_factory.mktemp("kernels")


@pytest.mark.parametrize("setting", SETTINGS, ids=str)
def test_every_operation_agrees_with_ttsim(emu, on_ttsim, folder, setting):
    def sketches(device):
        bench = Bench(device, folder, setting)
        return {name: ttsim.sketch(bench.run(name), 8) for name in CASES if works(setting, name)}

    ours, theirs = sketches(emu), on_ttsim(lambda: sketches(rig.shared_device()))
    distances = {name: ttsim.apart(ours[name], theirs[name]) for name in ours}
    assert {name: far for name, far in distances.items() if not far <= SAME} == {}


def test_every_operation_agrees_on_wormhole(on_ttsim, tmp_path):
    def digests(device):
        bench = Bench(device, tmp_path, BFLOAT16)
        return {name: ttsim.digest(bench.run(name)) for name in CASES}

    theirs = on_ttsim(lambda: digests(rig.shared_device("n150")), "n150")
    assert digests(open_emulator(tmp_path, chip="n150")) == theirs


@pytest.mark.rig
@pytest.mark.parametrize("name", ["copy", "add", "mul_bcast_rows", "matmul_block", "transpose"])
def test_the_main_operations_agree_on_any_simulator(emu, ttnn_device, folder, name):
    ours, theirs = (Bench(device, folder, BFLOAT16).run(name) for device in (emu, ttnn_device))
    assert distance(ours, theirs) <= (0 if CASES[name].exact or rig.TTSIM else 0.015)


@pytest.mark.parametrize(("dtype", "wide"), [("uint16", False), ("uint32", True), ("int32", True)])
def test_integers_move_alike(emu, on_ttsim, folder, dtype, wide):
    def digests(device):
        cases = {name: CASES[name] for name in ("copy", "transpose", "tilize", "pack_untilize")}
        bench = Bench(device, folder, Setting(dtype, dtype, Compute(fp32_accumulation=wide)), cases)
        return {name: ttsim.digest(bench.run(name)) for name in cases}

    assert digests(emu) == on_ttsim(lambda: digests(rig.shared_device()))


@pytest.mark.parametrize("setting", [BFLOAT16, WIDE], ids=str)
@pytest.mark.parametrize("name", ["copy", "relu", "add", "sub", "mul", "matmul_transposed", "reduce_max_row"])
def test_special_values_agree(emu, on_ttsim, folder, setting, name):
    def digest(device):
        special = [0, -0.0, 1, -1, 1e-40, 2, np.inf, -np.inf, np.nan]
        bench = Bench(device, folder, setting)
        bench.values["a"][:], bench.values["b"][:] = 0, 0
        if name.startswith("matmul"):
            bench.values["a"][:, :9, 0] = bench.values["b"][:, :9, 0] = special
        else:
            bench.values["a"][:, :9, :9] = np.reshape(special, (9, 1))
            bench.values["b"][:, :9, :9] = special
        return ttsim.digest(bench.run(name) + 0.0)

    assert digest(emu) == on_ttsim(lambda: digest(rig.shared_device()))


def mixed_format_cases():
    """B is float32 and the other CBs are bfloat16, so only one way of setting SrcA and SrcB is right."""
    kind = "<PoolType::SUM, ReduceDim::REDUCE_ROW>"
    operations = {
        "matmul": ("matmul_init(A, B);", "matmul_tiles(A, B, 1, 1, 0);", lambda a, b, _: [a[1] @ b[1]]),
        "row_sum": (
            f"reduce_init{kind}(B, S, OUT);",
            f"reduce_tile{kind}(B, S, 0, 1, 0);",
            lambda a, b, _: [corner(b[0].sum(1, keepdims=True))],
        ),
        "broadcast": (
            "unary_bcast_init<BroadcastType::COL>(A);",
            "unary_bcast<BroadcastType::COL>(A, 1, 0);",
            lambda a, b, _: [np.tile(a[1][:, :1], 32)],
        ),
    }
    for side in "AB":
        reuse = f"<EltwiseBinaryReuseDestType::DEST_TO_SRC{side}>"
        operations[f"reuse_{side}"] = (
            f"add_reuse_dest_init{reuse}(A);",
            f"add_reuse_dest_tiles{reuse}(A, 1, 0);",
            lambda a, b, _: a[1:2],
        )
    for name, (init, work, expect) in operations.items():
        for order in ("A, B", "B, A"):
            yield f"{name} with {order}", Case(held(f"reconfig_data_format({order}); {init}", work), expect)


def test_a_format_is_faulted_exactly_when_ttsim_goes_wrong(emu, on_ttsim, folder):
    cases = dict(mixed_format_cases())

    def mixed(device):
        bench = Bench(device, folder, BFLOAT16, cases)
        bench.specs[1] = tiles("b", TILES, "float32")
        bench.values["b"] = bench.values["b"].astype(np.float32)
        return bench

    def wrong_on(bench):
        return [name for name in cases if not distance(bench.run(name), bench.expect(name)) < 0.02]

    ours, wrong = mixed(emu), on_ttsim(lambda: wrong_on(mixed(rig.shared_device())))
    assert len(wrong) == len(cases) // 2
    for name in cases:
        with pytest.raises(Fault, match=r"but Src[AB] is set up for") if name in wrong else nullcontext():
            ours.run(name)
