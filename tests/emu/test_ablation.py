"""A profile's times with stages or zones free, against kernels in which that work is really left out."""

import json

import pytest

from tests.emu.snippets import Snippets

pytestmark = pytest.mark.slow

STREAM = ("+exp=stream", "tiles=256", "cores=8")
STUBBED = {
    "reads free": ["reads=false", "compute=clamped_square"],
    "writes free": ["writes=false", "compute=clamped_square"],
    "compute free": ["compute=none"],
    "reads alone": ["writes=false", "compute=none"],
    "writes alone": ["reads=false", "compute=none"],
    "compute alone": ["reads=false", "writes=false", "compute=clamped_square"],
}
SPIN = "for (volatile uint32_t i = 0; i < 500; i = i + 1) {}"
FETCH = "noc_async_read(src.get_noc_addr(3), buf, kPage); noc_async_read_barrier();"


def path_of(user, row):
    return json.loads((user.outputs / row["xb_path_file"]).read_text())


def what_if(snippets):
    path = json.loads(snippets.time(profile=True).observations.files["path"].read_text())
    return {"whole": path["cycles"]} | {each["change"]: each["cycles"] for each in path["what_if"]}


def test_each_stage_comes_near_the_kernel_with_stubs(user):
    done = user.xbench(*STREAM, "compute=clamped_square", "prof=1")
    path = path_of(user, done.rows[0])
    times = {each["change"]: each["cycles"] / path["clock_mhz"] for each in path["what_if"]}
    for name, words in STUBBED.items():
        assert times[name] == pytest.approx(user.xbench(*STREAM, *words).rows[0]["total_us"], rel=0.12), name
    assert 0 < times["synchronisation only"] < min(times[name] for name in STUBBED) / 2
    assert all(f"us with {name}" in done.out for name in STUBBED) and done.rows[0]["verified"]


def test_a_free_read_still_brings_its_data(tmp_path):
    times = what_if(Snippets(tmp_path, reader=f"*at(buf) = 0; {FETCH} if (*at(buf)) {{ {SPIN} }}"))
    assert times["whole"] - 1000 < times["reads free"] < times["whole"] - 200 and "writes free" not in times


def test_a_flag_stays_synchronisation_where_writes_are_free(tmp_path):
    flags = "for (int i = 0; i < 20; ++i) { noc_async_write(buf, get_noc_addr(5, 5, 0x80000), 4); "
    data = "noc_async_write(buf, dst.get_noc_addr(0), kPage); noc_async_write_barrier();"
    times = what_if(Snippets(tmp_path, reader=f"{FETCH} {flags} noc_async_write_barrier(); }} {data}"))
    assert times["whole"] / 2 < times["synchronisation only"] < times["writes free"] < times["whole"]


def test_a_zone_is_free_with_those_within_it_and_no_more(tmp_path):
    zoned = f'{{ DeviceZoneScopedN("outer"); {FETCH} {{ DeviceZoneScopedN("inner"); {SPIN} }} {SPIN} }} {SPIN}'
    times = what_if(Snippets(tmp_path, reader=zoned))
    for zone, rest in (("outer", SPIN), ("inner", FETCH + SPIN * 2)):
        (tmp_path / zone).mkdir()
        left = what_if(Snippets(tmp_path / zone, reader=rest))["whole"]
        assert times[f"zone '{zone}' free"] == pytest.approx(left, rel=0.03)


def test_a_zone_of_a_compute_kernel_frees_its_tile_operations(user):
    user.write("conf/exp/zoned.yaml", "defaults: [stream, _self_]\nkernels: {compute: {source: zoned.cpp}}\n")
    user.write(
        "kernels/zoned.cpp",
        """#include "api/compute/tile_move_copy.h"
#include "api/compute/eltwise_unary/eltwise_unary.h"
#include "api/compute/eltwise_unary/exp.h"
void kernel_main() {
    init_sfpu(0, 1);
    exp_tile_init();
    for (uint32_t tile = 0; tile < get_arg_val<uint32_t>(0); ++tile) {
        cb_wait_front(0, 1), cb_reserve_back(1, 1), tile_regs_acquire();
        copy_tile(0, 0, 0), copy_tile(0, 0, 1);
        { DeviceZoneScopedN("exp"); for (int i = 0; i < TIMES; ++i) exp_tile(1); }
        tile_regs_commit(), tile_regs_wait(), pack_tile(0, 1), tile_regs_release();
        cb_pop_front(0, 1), cb_push_back(1, 1);
    }
}""",
    )
    words = ("+exp=zoned", "tiles=32", "cores=1", "+kernels.compute.defines.TIMES=")
    (whole,), (without,) = (user.xbench(*words[:-1], words[-1] + times, "prof=1").rows for times in "40")
    assert whole["status"] == "ok", whole["message"]
    (free,) = (each["cycles"] for each in path_of(user, whole)["what_if"] if each["kind"] == "zone")
    assert (
        free == pytest.approx(path_of(user, without)["cycles"], rel=0.15) and free < path_of(user, whole)["cycles"] / 2
    )


def test_spans_are_by_core_and_end_with_the_launch(user):
    user.edit("conf/exp/fill.yaml", "spin: =spin", "spin: =1000 * (core.index == 1)")
    done = user.xbench("+exp=fill", "cols=3", "prof=1")
    spans = json.loads((user.outputs / done.rows[0]["xb_spans_file"]).read_text())
    ends = {(x, y): end for x, y, _, end in spans["cores"]}
    assert ends[1, 0] == path_of(user, done.rows[0])["cycles"] > ends[0, 0] + 3000 and spans["timing"] == "modelled"
    grid = done.out.partition("Each core's end, in modelled cycles")[2].splitlines()
    assert grid[1].split() == ["x=0", "x=1", "x=2"] and grid[2].split() == ["y=0", *(f"{n:,}" for n in ends.values())]


@pytest.mark.parametrize(
    ("chip", "fidelity", "gbps", "tflops"),
    [("p150", "LoFi", 512, 663.552), ("p100", "HiFi3", 448, None), ("n150", "HiFi4", 288, None)],
)
def test_shares_of_the_peaks_are_what_a_metric_works_out(user, chip, fidelity, gbps, tflops):
    user.write(
        "conf/exp/peaks.yaml",
        """defaults: [matmul, _self_]
metrics:
  of_matrix: {value: "=2 * m * k * n / time_us / 1e6 / device.peak_tflops[fidelity]"}
  moved: {value: =(counters.dram_read_bytes + counters.dram_write_bytes) / time_us / 1e3}
  gbps: {value: =device.peak_dram_gbps}
  lofi: {value: "=device.peak_tflops['LoFi']"}
""",
    )
    (row,) = user.xbench("+exp=peaks", f"device.chip={chip}", f"fidelity={fidelity}", "prof=1").rows
    assert row["xb_matrix_peak_share"] == pytest.approx(row["of_matrix"]) and row["gbps"] == gbps
    assert row["xb_dram_peak_share"] == pytest.approx(row["moved"] / gbps)
    assert tflops is None or row["lofi"] == pytest.approx(tflops)
