from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from tests.kernels.shipped import run
from xbench.emu.model.chip import CHIPS
from xbench.emu.model.file import model_text, read_model
from xbench.emu.model.version import MODEL_VERSION
from xbench.errors import UserError

CARD = replace(CHIPS["n300"], fused=(2, 8), calibrated={"noc_load": 29})
TEXT = model_text(CARD, {"device": "ttnn"})


def read(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "my card.yaml"
    path.write_bytes(text.encode(encoding))
    return read_model(path)


def test_a_run_takes_its_chip_costs_and_version_from_the_file(tmp_path):
    version = read(tmp_path, TEXT).version
    point = {"bytes": 64, "transactions": 64}
    (own,) = run(tmp_path, "noc", **point, **{"device.model": tmp_path / "my card.yaml"}).itertuples()
    (usual,) = run(tmp_path, "noc", "device.chip=n300", **point).itertuples()
    assert (own.arch, own.device_grid, own.device_version) == ("wormhole_b0", "8x7", version)
    assert usual.device_version == MODEL_VERSION != version
    assert own.cycles == pytest.approx(2 * usual.cycles, rel=0.05)


def test_another_chip_beside_the_file_is_refused(tmp_path):
    read(tmp_path, TEXT)
    with pytest.raises(UserError, match=r"device.chip=p100 is not the chip of device.model, a Wormhole with 8x7"):
        run(tmp_path, "noc", "device.chip=p100", **{"device.model": tmp_path / "my card.yaml"})


def test_the_version_follows_only_what_changes_times(tmp_path):
    version = read(tmp_path, TEXT).version
    resaved = ("# mine\n" + TEXT.replace("ttnn", "emu").replace("load: 29", "load: 29.0")).replace("\n", "\r\n")
    assert read(tmp_path, resaved, "utf-8-sig").version == read(tmp_path, resaved, "utf-16").version == version
    others = [read(tmp_path, TEXT.replace(*change)).version for change in (("load: 29", "load: 30"), ("- 8", "- 9"))]
    assert len({version, *others}) == 3


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (MODEL_VERSION, "model-1", "Run `xbench calibrate` again"),
        ("wormhole_b0", "grayskull", "arch must be blackhole or wormhole_b0"),
        ("rows: 7", "rows: 11", "at most 8x10 cores"),
        ("rows: 7", "row: 7", "rows: Field required"),
        ("- 8", "- 6", "fused must be at most 3 different rows"),
        ("- 8", "- 2", "fused must be at most 3 different rows"),
        ("fused_bank: null", "fused_bank: 3", "fused_bank cannot be 3"),
        (" noc_load:", " noc_lod:", "Did you mean 'noc_load'"),
        ("load: 29", "load: -1", "costs.noc_load must be from 0 to"),
        ("load: 29", "load: .nan", "costs.noc_load: .*finite"),
        ("load: 29", "load: slow", "costs.noc_load: .*number"),
        ("load: 29", "load: [", "it is not YAML"),
        (TEXT, "", "not a file that `xbench calibrate` wrote"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, old, new, reason):
    with pytest.raises(UserError, match=f"device.model: .*my card.yaml: .*{reason}"):
        read(tmp_path, TEXT.replace(old, new))


def test_a_file_of_the_last_release_keeps_its_chip_and_network_and_says_what_is_lost(user):
    old = Path(__file__).with_name("model-2.yaml")
    chip = read_model(old)
    assert (chip.fused, chip.costs["reserve_hop"]) == ((2, 8), 21)
    # The file's card was 26 cycles slower than the usual one here, and its other costs hold as they stand.
    usual = CHIPS["n300"].costs | {"backoff": 128, "dram_read_service": 4, "dram_write_backlog": 50}
    assert chip.costs == usual | {"l1_latency": usual["l1_latency"] + 26, "reserve_hop": 21}

    done = user.xbench("+exp=noc", "-m", "mechanism=unicast", "bytes=64,2048", f"device.model={old}")
    assert done.statuses == ["ok", "ok"]
    told = " ".join((done.out + done.err).split())
    assert told.count("device.model was written for model-2") == 1
    assert "no longer apply" in told and "write_issue" in told and "Run `xbench calibrate` again" in told


@pytest.mark.parametrize(
    ("name", "cycles"), [("dram_read_latency", 145), ("dram_write_latency", 46), ("l1_latency", 47), ("dram_access", 4)]
)
def test_the_last_releases_usual_latencies_become_todays(tmp_path, name, cycles):
    contents = yaml.safe_load(model_text(CHIPS["p150"], {})) | {"model": "model-2", "costs": {name: cycles}}
    assert read(tmp_path, yaml.safe_dump(contents)).costs == CHIPS["p150"].costs


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(UserError, match="No such file"):
        read_model(tmp_path / "absent.yaml")
