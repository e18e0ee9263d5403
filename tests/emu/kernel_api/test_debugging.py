import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.emu.kernel_api.harness import prepare
from xbench.devices.base import TimingRequest
from xbench.emu.dprint import PrintKind, format_print
from xbench.hardware.program import WRITER


def test_dprint_formats_each_kind_of_value(emu, capsys):
    emu.launch(prepare(emu, "debugging", WRITER)[1])
    lines = [line.partition("'debugging': ")[2] for line in capsys.readouterr().out.splitlines()]
    assert lines == ["core 1: 0x00ff -7 1099511627776", "0.1 2.50 1.5 true c 1", "on NoC 1"]


def test_zones_and_marks_reach_the_timeline(emu, tmp_path):
    timing = emu.time(prepare(emu, "debugging", WRITER)[1], None, TimingRequest(None, 1, True, tmp_path / "point"))
    names = {event["name"] for event in json.loads(timing.observations.files["timeline"].read_text())["traceEvents"]}
    assert {"outer", "first", "second", "core", "event"} <= names
    assert "left out" not in names


@given(st.integers(-(2**63), 2**63 - 1))
def test_a_signed_value_comes_back_from_its_bits(value):
    assert format_print("{}", [(PrintKind.SIGNED, value % 2**64)]) == str(value)


@pytest.mark.parametrize("template", ["{} {}", "{:q}", "{", "{name}"])
def test_a_wrong_format_still_shows_the_values(template):
    assert format_print(template, [(PrintKind.UNSIGNED, 7)]) == f"{template} [7]\n"
