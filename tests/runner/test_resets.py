"""Resetting after a hang, with a stand-in for tt-smi."""

import shlex

import pytest

from tests import rig


@pytest.fixture
def reset(user):
    """Gives the override for a reset program that notes its arguments, then does as told."""

    def stand_in(then=""):
        script = user.write("reset it.sh", f'echo "$@" >> {shlex.quote(str(user.folder / "resets"))}\n{then}\n')
        return f"device.reset=sh {shlex.quote(str(script))} -r {{id}}"

    return stand_in


def resets(user):
    return (user.folder / "resets").read_text().splitlines() if (user.folder / "resets").exists() else []


@pytest.mark.rig
def test_a_hanging_kernel_on_real_ttnn(user, reset):
    """The first point builds the kernel, so that the short limit need not cover that."""
    user.derive("cases", sweep={"cases": [{"value": 1}, {"stuck": True, "timeout": 3}, {"value": 2}]})
    rows = rig.run("+exp=cases", "-m", reset(), outputs=user.outputs, workspace=user.folder)
    assert [row["status"] for row in rows] == ["ok", "hang", "ok"]
    assert resets(user) == ["-r 0"]


@pytest.mark.rig
def test_preflight_keeps_a_hanging_point_from_the_device(user, reset):
    only_on_ttnn = "void kernel_main() {\n#ifdef NATIVE\nNOC_STATUS_READ_REG(0, NIU_MST_RD_REQ_SENT);\n#endif\n"
    user.edit("kernels/fill/fill.cpp", "void kernel_main() {", only_on_ttnn)
    user.derive("cases", sweep={"cases": [{"stuck": True}, {"value": 1}, {"defs": ["NATIVE"]}]})
    hung, fine, native = rig.run(
        "+exp=cases", "-m", "preflight=1", reset(), outputs=user.outputs, workspace=user.folder
    )
    assert (hung["status"], fine["status"], native["status"]) == ("hang", "ok", "ok")
    assert "preflight" in hung["message"] and "semaphore" in hung["message"] and not resets(user)
    assert "No preflight" in native["xb_notes"] and not fine["xb_notes"]


@pytest.mark.parametrize("then", ["exit 9", "sleep 600"])
def test_a_probe_says_whether_a_reset_worked_whatever_the_command_did(user, reset, then):
    options = ("timeout=0.5", reset(then), "device.reset_timeout=0.5", "device.workers=1")
    done = user.xbench("+exp=fill", "-m", "trouble=stuck,skip", *options)
    assert done.statuses == ["hang", "skipped"] and resets(user) == ["-r 0"]


def test_a_crash_or_a_reported_deadlock_needs_no_reset(user, reset):
    user.derive("cases", sweep={"cases": [{"trouble": "crash"}, {"stuck": True}, {"value": 1}]})
    assert user.xbench("+exp=cases", "-m", reset()).statuses == ["crash", "hang", "ok"]
    assert not resets(user)
