"""The build step that takes the pinned headers from ttnn's wheel. The wheel here is a stand-in."""

import hashlib
import zipfile

import pytest

from tools import fetch_headers

INFO = fetch_headers.INFO
KEPT = {"ttnn/tt_metal/hw/inc/a.h", "ttnn/ttnn/cpp/kernel.cpp", f"{INFO}/RECORD", f"{INFO}/licenses/LICENSE"}
LEFT = {"ttnn/_ttnn.so", "ttnn/tt_metal/tt-llk/tests/b.h", "ttnn/tt_metal/tools/c.py", f"{INFO}/METADATA"}


@pytest.fixture
def wheel(tmp_path):
    with zipfile.ZipFile(tmp_path / "ttnn.whl", "w") as archive:
        for name in KEPT | LEFT:
            archive.writestr(name, name)
    return tmp_path / "ttnn.whl"


def test_a_wheel_with_another_hash_is_refused(wheel, tmp_path):
    with pytest.raises(SystemExit, match="not the wheel that xbench pins"):
        fetch_headers.unpack(wheel, tmp_path / "pinned")
    assert not (tmp_path / "pinned").exists()


def test_sources_and_licence_are_kept_and_fetched_once(wheel, tmp_path, monkeypatch):
    folder, wheels = tmp_path / "pinned", [wheel]
    monkeypatch.setattr(fetch_headers, "SHA256", hashlib.sha256(wheel.read_bytes()).hexdigest())
    monkeypatch.setattr(fetch_headers, "download", lambda _: wheels.pop())
    fetch_headers.main(folder)
    fetch_headers.main(folder)
    files = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
    assert files == {*(name.replace(INFO, fetch_headers.KEPT_INFO) for name in KEPT), fetch_headers.STAMP}
