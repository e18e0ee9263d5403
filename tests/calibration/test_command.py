import pytest


@pytest.mark.parametrize(
    ("words", "status", "reason"),
    [
        ((), 3, "no Tenstorrent card"),
        (("device=sim",), 2, "gives no times"),
        (("device=ttnn", "device.id=[0,1]"), 2, "one chip"),
        (("device=emu", "bytes=64"), 2, "no parameter or option 'bytes'"),
        (("device=emu", "-o", "conf"), 2, "cannot be written"),
        (("device=emu", "-o", "absent/model.yaml"), 2, "cannot be written"),
        (("device=emu", "-o", "conf/exp/fill.yaml"), 2, "--force"),
        (("device=emu", "time=0"), 2, "without a time"),
    ],
)
def test_a_bad_request_is_refused_and_writes_nothing(user, words, status, reason):
    done = user.xbench("calibrate", *words)
    assert (done.status, reason in done.err) == (status, True), done.err
    assert not (user.folder / "model.yaml").exists()


def test_a_workspace_s_own_noc_experiment_is_not_measured_in_place_of_the_shipped_one(user):
    user.derive("noc")
    assert "hides the shipped noc experiment" in user.xbench("calibrate", "device=emu").err
