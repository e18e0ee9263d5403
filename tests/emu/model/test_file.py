from dataclasses import replace

import pytest

from tests.kernels.shipped import run
from xbench.emu.model.chip import CHIPS
from xbench.emu.model.file import model_text, read_model
from xbench.emu.model.version import MODEL_VERSION
from xbench.errors import UserError

CARD = replace(CHIPS["n300"], fused=(2, 8), calibrated={"write_issue": 44})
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
    resaved = ("# mine\n" + TEXT.replace("ttnn", "emu").replace("issue: 44", "issue: 44.0")).replace("\n", "\r\n")
    assert read(tmp_path, resaved, "utf-8-sig").version == read(tmp_path, resaved, "utf-16").version == version
    others = [read(tmp_path, TEXT.replace(*change)).version for change in (("issue: 44", "issue: 45"), ("- 8", "- 9"))]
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
        (" write_issue:", " write_isue:", "Did you mean 'write_issue'"),
        ("issue: 44", "issue: -1", "costs.write_issue must be from 0 to"),
        ("issue: 44", "issue: .nan", "costs.write_issue: .*finite"),
        ("issue: 44", "issue: slow", "costs.write_issue: .*number"),
        ("issue: 44", "issue: [", "it is not YAML"),
        (TEXT, "", "not a file that `xbench calibrate` wrote"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, old, new, reason):
    with pytest.raises(UserError, match=f"device.model: .*my card.yaml: .*{reason}"):
        read(tmp_path, TEXT.replace(old, new))


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(UserError, match="No such file"):
        read_model(tmp_path / "absent.yaml")
