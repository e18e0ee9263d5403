import pytest

from xbench.config.axes import Sweeping
from xbench.config.overrides import parse_override
from xbench.config.request import find_sweeps
from xbench.config.workspace import Workspace
from xbench.paths import BUNDLED

CAMPAIGN = """\
note: every night
experiments:
  - own
  - exp: own
    cols: 2
    sweep: {spin: [5, 6]}
  - {exp: fill, cbs.page.pages: 2}
"""


@pytest.fixture(autouse=True)
def _campaign(user):
    user.derive("own", sweep={"value": [1, 2]})
    user.write("conf/campaign/night.yaml", CAMPAIGN)


def test_each_entry_has_its_own_axes_and_all_share_a_round(user):
    done = user.xbench("+campaign=night", "scale=2")
    assert [(row["exp"], row["value"], row["cols"], row["spin"]) for row in done.rows] == [
        ("own", 1, 1, 0),
        ("own", 2, 1, 0),
        ("own", 7, 2, 5),
        ("own", 7, 2, 6),
        ("fill", 7, 1, 0),
    ]
    assert len({(row["round"], row["run_id"]) for row in done.rows}) == 1
    assert {(row["status"], row["note"], row["scale"]) for row in done.rows} == {("ok", "every night", 2.0)}
    assert not user.xbench("+campaign=night", "scale=2", "resume=1").rows


@pytest.mark.parametrize(
    ("entry", "phrase"),
    [
        ("fil", "experiments[3]: There is no experiment 'fil'"),
        ("{exp: fill, col: 2}", "Did you mean 'cols'?"),
        ("{exp: fill, cols: wide}", "whole number"),
        ("{exp: fill, sweep: {spn: [1]}}", "night.yaml: experiments[3]: sweep.spn"),
        ("{exp: fill, kernels.fill.source: gone.cpp}", "no file gone.cpp"),
        ("{cols: 2}", "exp: NAME"),
    ],
)
def test_a_mistake_in_the_last_entry_stops_all_before_the_first_launch(user, entry, phrase):
    user.write("conf/campaign/night.yaml", f"{CAMPAIGN}  - {entry}\n")
    done = user.xbench("+campaign=night")
    assert done.status == 2 and phrase in done.err and not user.outputs.exists()


def test_nightly_covers_every_shipped_experiment():
    bundled = Workspace((BUNDLED / "conf",))
    sweeps = find_sweeps(bundled, [parse_override("+campaign=nightly")], Sweeping.NONE)
    assert {sweep.exp for sweep in sweeps} == set(bundled.options("exp"))
