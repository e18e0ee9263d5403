"""Stock ops against numpy. This runs beside real ttnn, as `pytest --xbench survey.py`.

With SURVEY_EDITED=1, xbench takes every op's kernels for a user's edited copies, which have no excuse.
With SURVEY_REPEATS=1, each case runs on other values too, and then again on its own, which tapes may play.
SURVEY_CASES names the cases to run, or their families.
"""

import hashlib
import importlib
import json
import os

import numpy as np
import pytest
from host import Host, get

from xbench.emu.device import Emulator
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.errors import PointFailure

pytestmark = pytest.mark.use_module_device({"l1_small_size": 32768})
FAMILIES = ["basics", "matmuls", "images", "attentions", "reductions", "movement", "elementwise", "training"]
WANTED = set(os.environ.get("SURVEY_CASES", "").split() or FAMILIES)
CASES = {}
for family in FAMILIES:
    # An older ttnn lacks some of the later families' ops.
    if WANTED - set(CASES):
        CASES |= {name: case for name, case in importlib.import_module(family).CASES.items() if WANTED & {name, family}}


@pytest.fixture(autouse=True)
def edited(monkeypatch):
    if os.environ.get("SURVEY_EDITED"):
        is_stock = TtMetal.has_unchanged
        monkeypatch.setattr(TtMetal, "has_unchanged", lambda tree, file: file.suffix != ".cpp" and is_stock(tree, file))


@pytest.fixture(autouse=True)
def shaken(monkeypatch):
    """With SURVEY_SHAKE=SEED, the results are those of launches with random delays."""
    execute = Emulator._execute

    def shake(emulator, narrator, launch, prints, shelf=None):
        launch.shake = int(os.environ["SURVEY_SHAKE"])
        return execute(emulator, narrator, launch, prints)

    if os.environ.get("SURVEY_SHAKE"):
        monkeypatch.setattr(Emulator, "_execute", shake)


@pytest.fixture(autouse=True)
def launches(monkeypatch):
    """With SURVEY_LOG=FILE, each launch adds a line there: its case, its builds, their sources and what xbench said."""
    launch = Emulator.launch

    def log(program, **said):
        builds = [(k.preamble.parent.name, k.source, k.defines, k.compile_args, k.named_args) for k in program.kernels]
        line = {
            "case": os.environ["PYTEST_CURRENT_TEST"].partition("[")[2].partition("]")[0],
            "program": hashlib.sha256(repr(sorted(map(repr, builds))).encode()).hexdigest()[:16],
            "sources": [str(kernel.source) for kernel in program.kernels],
        }
        with open(os.environ["SURVEY_LOG"], "a") as file:
            print(json.dumps(line | said), file=file)

    def logged(emulator, program, *more):
        try:
            observed = launch(emulator, program, *more)
        except PointFailure as failure:
            log(program, failure=str(failure), notes=[])
            raise
        log(program, failure=None, notes=[str(note) for note in observed.notes if "[check: " in str(note)])
        return observed

    if os.environ.get("SURVEY_LOG"):
        monkeypatch.setattr(Emulator, "launch", logged)


@pytest.mark.parametrize("name", CASES)
def test_op(device, name, record_property, monkeypatch):
    def call(seed):
        result, expected = case(Host(device, seed))
        return (result if isinstance(result, np.ndarray) else get(result)).astype(np.float64).reshape(-1), expected

    case, most = CASES[name]
    actual, expected = call(0)
    if os.environ.get("SURVEY_REPEATS"):
        repeat, played = Emulator.repeat, []

        def counted(emulator, program):
            before, notes = emulator.plays, repeat(emulator, program)
            played.append(emulator.plays > before)
            return notes

        call(1), call(2)
        monkeypatch.setattr(Emulator, "repeat", counted)
        assert call(0)[0].tobytes() == actual.tobytes()
        print(f"{name}: {sum(played)} of {len(played)} launches were played")
    record_property("digest", hashlib.sha256(actual.tobytes()).hexdigest()[:16])
    assert np.linalg.norm(actual - expected.reshape(-1)) <= most * np.linalg.norm(expected)
