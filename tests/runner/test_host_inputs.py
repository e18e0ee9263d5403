"""What a host file depends on, and what a report may show of the environment."""

import xbench
from xbench.results.snapshots import read_snapshot

HOST = """\
import functools, os
from pathlib import Path
SKIPPED = [".env", "unused.txt"]
@functools.cache
def bias(name):
    return int(Path(__file__).with_name(name).read_text())
def expected(value, trouble):
    return bias("shared.txt") + bias(f"bias_{value}.txt") + len(os.environ.get("EXTRA", ""))
"""


def test_each_point_has_the_data_that_it_read_even_if_the_host_keeps_it(user, monkeypatch):
    for name, text in {"host.py": HOST, "shared.txt": "1", "bias_7.txt": "6", "bias_8.txt": "7", ".env": ""}.items():
        user.write(f"kernels/fill/{name}", text)
    words = ("+exp=fill", "-m", "value=7,8", "resume=1")
    rows = user.xbench(*words).rows
    data = [{name for name in read_snapshot(user.outputs, row["source_digest"]) if ".txt" in name} for row in rows]
    assert data == [{"kernels/fill/shared.txt", f"kernels/fill/bias_{n}.txt"} for n in (7, 8)]
    assert user.xbench(*words).rows == []

    user.write("kernels/fill/bias_8.txt", "0")
    assert [(row["round"], row["status"]) for row in user.xbench(*words).rows] == [("2", "ok"), ("2", "mismatch")]
    again = user.xbench("rerun", "fill", "1", "--passes", "1").rows
    assert [(row["status"], row["xb_build"]) for row in again] == [("ok", row["xb_build"]) for row in rows]

    user.write("kernels/fill/bias_7.txt", "5")
    monkeypatch.setenv("EXTRA", "x")
    user.xbench("+exp=fill")
    pair = xbench.compare("fill", "1").iloc[0]
    assert pair.isna().verdict and "$EXTRA" in pair.message


def test_a_report_holds_no_value_from_the_environment(user, monkeypatch):
    defines = {"fill": {"defines": {"KEY": "${oc.env:SECRET}"}}}
    user.derive("keyed", token="${oc.env:SECRET}", copy="${token}", note="${token}", kernels=defines)
    for secret in ("made_up_1", "made_up_2"):
        monkeypatch.setenv("SECRET", secret)
        assert user.xbench("+exp=keyed").statuses == ["ok"]
    page = (user.folder / user.xbench("report").out.strip()).read_text()
    assert "made_up" not in page and "from the environment" in page
