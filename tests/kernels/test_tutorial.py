"""Follows docs/tutorial.md: runs its shell blocks in order, and merges each YAML block into the experiment's file."""

import json
import os
import re
import shlex
import subprocess
import sys

from omegaconf import OmegaConf

import xbench
from xbench.paths import BUNDLED

# The same commands, for this interpreter and on the emulator even where there is a card.
PRELUDE = f"""
python() {{ {shlex.quote(sys.executable)} "$@"; }}
xbench() {{
    case $1 in +*|show|script) python -m xbench "$1" device=emu "${{@:2}}";; *) python -m xbench "$@";; esac
}}
"""


def shell(commands, folder):
    done = subprocess.run(
        ["bash", "-ec", PRELUDE + commands],
        cwd=folder,
        env={**os.environ, "XBENCH": str(BUNDLED)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, commands + done.stdout + done.stderr
    return done.stdout


def test_the_tutorial_ends_with_a_faster_identical_round_and_a_report(tmp_path):
    workspace = tmp_path / "resize"
    experiment = workspace / "conf/exp/resize.yaml"
    page = (BUNDLED / "docs/tutorial.md").read_text()
    printed, folder = {}, tmp_path
    for language, block in re.findall(r"^```(sh|yaml)\n(.*?)^```", page, re.M | re.S):
        if language == "sh":
            printed[block.strip()], _, folder = shell(f"{block}echo; echo -n $PWD", folder).rpartition("\n")
        elif experiment.exists():
            OmegaConf.save(OmegaConf.merge(OmegaConf.load(experiment), OmegaConf.create(block)), experiment)
        else:
            experiment.write_text(block)

    scripted = json.loads(shell("xbench compare bench --format json", tmp_path / "mine"))
    assert [point["bit_identical"] for point in scripted] == [True] * 3 and scripted[0]["verdict"] == "faster"
    assert xbench.load(workspace / "outputs")["round"].tolist() == ["1", "1", "2", "2"]
    compared = json.loads(shell("xbench compare resize --format json", workspace))
    assert [(point["verdict"], point["bit_identical"]) for point in compared] == [("faster", True)] * 2
    report = (workspace / printed["xbench report resize"].strip()).read_text()
    assert "cache tiles in L1" in report
    assert "weight_cache.fetch" in report
