"""Rows as the runner and the emulator really write them."""

import json
import re
import shutil
from pathlib import Path

import xbench
from xbench.cli.main import main


def test_an_edit_shows_as_a_slower_round_with_its_diff_and_its_profile(tmp_path):
    workspace = shutil.copytree(Path(__file__).parents[2] / "example", tmp_path / "workspace")
    outputs, reader = tmp_path / "outputs", workspace / "kernels/copy/reader.cpp"
    delay = 'for (int i = 0; i < 5000; ++i) asm volatile("nop"); noc_async_read_barrier();'
    xbench.run("copy", device="emu", pages=16, workspace=workspace, outputs=outputs)
    reader.write_text(reader.read_text().replace("noc_async_read_barrier();", delay))
    rows = xbench.run("copy", device="emu", pages=16, prof=1, note="wait", workspace=workspace, outputs=outputs)

    (point,) = xbench.compare("copy", outputs=outputs).itertuples()
    assert (point.pages, point.verdict, point.bit_identical, point.verified_b) == (16, "slower", True, True)
    assert point.total_us_b == rows.total_us[0]

    assert main(["report", "--outputs", str(outputs)]) == 0
    data = re.search(r'id="data">(.*?)</script>', (outputs / "report.html").read_text())[1]
    (track,) = json.loads(data)["tracks"]
    last = track["rounds"][-1]
    (file,) = last["step"]["diff"]["files"]
    assert (track["modelled"], last["note"], file["name"], file["added"]) == (
        True,
        "wait",
        "kernels/copy/reader.cpp",
        1,
    )
    ((_, bound, drawing),) = last["profiles"]
    assert track["texts"][bound] == rows.xb_bound[0] and drawing["links"] and len(drawing["active"]) >= 8
