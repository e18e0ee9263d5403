import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import rig
from tests.emu.kernel_api.harness import prepare
from tests.emu.toolchain.sources import CORES, build_text, kernel, write
from xbench.backends import backend
from xbench.devices.base import TimingRequest
from xbench.devices.settings import DeviceSettings
from xbench.emu.dprint import PrintKind, format_print
from xbench.hardware.program import WRITER, CircularBuffer, Compute, Program


def test_dprint_formats_each_kind_of_value(emu, capsys):
    emu.launch(prepare(emu, "debugging", WRITER)[1])
    lines = [line.partition("'debugging': ")[2] for line in capsys.readouterr().out.splitlines()]
    assert lines == ["core 1: 0x00ff -7 1099511627776", "0.1 2.50 1.5 true c 1", "on NoC 1"]


def printed(device, capsys, root, text, **fields):
    write(root, {"k/main.cpp": text})
    device.allocate([])
    device.launch(
        Program((kernel(root, digest=text, **fields),), (CircularBuffer("c", 0, 1, 2048, "bfloat16", CORES),))
    )
    return [line.partition("'k'")[2].partition(": ")[2] for line in capsys.readouterr().out.splitlines()]


def test_each_compute_thread_prints_for_itself(emu, capsys, tmp_path):
    text = r"""void kernel_main() {
        DPRINT_UNPACK("unpack\n"); DPRINT_MATH("math\n"); DPRINT_PACK("pack\n"); DPRINT("all\n");
    }"""
    assert sorted(printed(emu, capsys, tmp_path, text, config=Compute())) == ["all"] * 3 + ["math", "pack", "unpack"]


@pytest.mark.ttnn
def test_an_older_version_prints_streams(capsys, tmp_path):
    text = """void kernel_main() {
        DPRINT << "a " << -3 << ' ' << HEX() << 255u << DEC() << SETW(4) << 10 << ' ' << BF16(0x3FC0);
        DPRINT << ' ' << FIXED() << SETPRECISION(2) << F32(0.125f + 2) << ' ' << true << ENDL();
        DPRINT_DATA1(DPRINT << "on NoC 1" << ENDL());
    }"""
    settings = DeviceSettings(kind="emu", tt_metal=str(rig.older_packages(rig.OLDEST)))
    device, _ = backend(settings).open_device(settings, tmp_path, False)
    assert printed(device, capsys, tmp_path, text) == ["a -3 ff  10 1.5 2.12 1"]
    device.close()


def test_only_the_kernels_own_assertions_are_compiled_in(tmp_path):
    text = """#include "api/dataflow/circular_buffer.h"
        void kernel_main() { CircularBuffer(0).push_back(my_x[0]); ASSERT(my_y[0] == 77); }"""
    code = build_text(tmp_path, text).code
    assert b"my_y[0] == 77" in code and b"fifo_limit" not in code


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
