import contextlib
import re

import pytest

from tests.emu.snippets import Snippets, open_emulator, prose
from tests.emu.twins import TWINS
from xbench.devices.settings import DeviceSettings
from xbench.emu.backend import describe
from xbench.errors import CompileError, Fault, Hang, UserError


@pytest.fixture(scope="module")
def device():
    """Shared, so that each right kernel also shows that a fault leaves nothing behind."""
    return open_emulator()


@pytest.mark.parametrize("name", TWINS)
def test_only_the_wrong_twin_faults(name, device, tmp_path):
    twins = TWINS[name]
    wrong = Snippets(tmp_path, device, **twins.options, **twins.kernels(right=False))
    with pytest.raises(Fault) as caught:
        wrong.launch()
    message = str(caught.value)
    assert message.startswith("core (0, 0) ") and message.endswith(f"[check: {twins.check}]")
    assert twins.says in prose(message) and "\n  Fix: " in message
    kernel = wrong.place("// here").partition(".")[0]
    processor = {"reader": "ncrisc", "writer": "brisc", "compute": "trisc"}[kernel]
    assert re.search(rf" {processor} '{kernel}'( \(\w+\))? at {wrong.place('// here')}\b", message)

    unchecked = open_emulator(unchecked=twins.check)
    try:
        with contextlib.suppress(Hang):  # as on a card
            Snippets(tmp_path, unchecked, **twins.options, **twins.kernels(right=False)).launch()
    except Fault as another:
        assert "[check: " in str(another) and f"[check: {twins.check}]" not in str(another)
    with contextlib.suppress(Hang):
        Snippets(tmp_path, open_emulator(unchecked="all"), **twins.options, **twins.kernels(right=False)).launch()

    assert Snippets(tmp_path, device, **twins.options, **twins.kernels(right=True)).launch().notes == ()


@pytest.mark.parametrize("name", ["operation without its init", "tile not waited for", "pop without a wait"])
def test_a_comment_waives_a_check_on_its_line(name, device, tmp_path):
    twins = TWINS[name]
    waiver = f"// xbench: unchecked {twins.check}"
    bodies = {kernel: body.replace("// here", waiver) for kernel, body in twins.kernels(right=False).items()}
    with contextlib.suppress(Hang):  # as on a card
        Snippets(tmp_path, device, **twins.options, **bodies).launch()


def test_an_unknown_check_is_refused_with_the_nearest():
    with pytest.raises(UserError, match=r"no check 'read_barier'\. Did you mean 'read_barrier'"):
        describe(DeviceSettings(kind="emu", unchecked=["stack", "read_barier"]))


def test_an_unchecked_early_load_sees_stale_data(tmp_path):
    early = """noc_async_read(src.get_noc_addr(0), buf, kPage);
        const uint32_t value = *at(buf);
        noc_async_read_barrier();
        report(value);"""
    assert Snippets(tmp_path, open_emulator(unchecked="read_barrier"), reader=early).reported() == [0xFFDEFFAD]


def test_an_unchecked_num_dests_hangs_at_the_barrier(tmp_path):
    twins = TWINS["num_dests counts the sender"]
    wrong = Snippets(tmp_path, open_emulator(unchecked="num_dests"), cols=3, **twins.kernels(right=False))
    with pytest.raises(Hang, match=r"write barrier on NoC 0 for 1 acknowledgement more .* num_dests is too large"):
        wrong.launch()


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("if (me == 0) __builtin_trap();  // here", "illegal instruction"),
        ("reinterpret_cast<void (*)()>(buf)();  // here\nreport(1);", "jumps to 0x1b480, which is not code"),
        ("__builtin_memset((void*)0x17ff00, 1, 4096 + me);  // here\nreport(1);", "outside L1"),
    ],
)
def test_wild_code_is_a_fault_at_its_line(body, says, device, tmp_path):
    run = Snippets(tmp_path, device, reader=body)
    with pytest.raises(Fault, match=f"{run.place('// here')}: .*{says}"):
        run.launch()


def test_a_hardware_register_is_the_emulators_lack(device, tmp_path):
    with pytest.raises(CompileError, match="does not support loading the hardware register at 0xffb20108"):
        Snippets(tmp_path, device, reader="report(*at(0xFFB20108));").launch()
