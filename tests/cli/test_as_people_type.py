import pytest
import yaml

from tests.user import FILL
from xbench.config.composition import compose
from xbench.config.workspace import Workspace


def config(user, *words):
    done = user.xbench(*words, "--cfg", "job")
    assert done.status == 0, done.err
    return yaml.safe_load(done.out)


@pytest.mark.parametrize(
    ("word", "value"),
    [
        ("value=0x4000", 16384),
        ("value=-0x10", -16),
        ("value=1_000", 1000),
        ("value=1e3", 1000),
        ("value=true", 1),
        ("+value=3", 3),
        ("stuck=1", True),
        ("stuck=False", False),
        ("scale=2", 2.0),
        ("trouble=0x10", "0x10"),
        ("trouble=1.10", "1.10"),
        ("trouble=café/k (2).cpp", "café/k (2).cpp"),
        ("trouble='a,b'", "a,b"),
        ("defs=[A,B]", ["A", "B"]),
        ("cols==device.cols", "=device.cols"),
        ('cols="=device.cols"', "=device.cols"),
        ("note=fix barrier, retry (#2) ${x}", "fix barrier, retry (#2) ${x}"),
        ("note='it's done'", "'it's done'"),
        ('note="quoted"', "quoted"),
        ("round=1.10", "1.10"),
        ("outputs=my results, 2", "my results, 2"),
    ],
)
def test_values(user, word, value):
    found = config(user, "+exp=fill", word)[word.lstrip("+").partition("=")[0]]
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    "words",
    [
        "-m +exp=fill value=16,32",
        "+exp=fill -m value=0x10,0x20",
        "value=choice(16,32) exp=fill.yaml --multirun",
        "+exp=fill value=range(0x10,0x30,0x10) -m",
        "+exp=glob(fil*) -m sweep.value=[16,32]",
    ],
)
def test_sweeps(user, words):
    assert config(user, *words.split(), "device=emu")["sweep"] == {"value": [16, 32]}


@pytest.mark.parametrize(
    "saved",
    [
        FILL.replace("\n", "\r\n"),
        "\ufeff" + FILL,
        FILL.partition("\n")[2],
        "\ufeff" + FILL.partition("\n")[2].replace("\n", "\r\n"),
        "---\n" + FILL + "\n\n",
    ],
    ids=["crlf", "bom", "no package line", "all three", "document marker"],
)
def test_files(user, saved):
    clean = config(user, "+exp=fill")
    user.write("conf/exp/fill.yaml", saved)
    user.write("conf/exp/child.yaml", "defaults: [/exp/fill, _self_]")
    assert config(user, "+exp=fill") == clean
    assert config(user, "+exp=child") == clean | {"exp": "child"}
    assert "Each core fills a page." in user.xbench("list").out or saved.startswith("---")


@pytest.mark.parametrize("given", ["my work", "my work/conf"])
def test_a_workspace_elsewhere(user, monkeypatch, given):
    monkeypatch.chdir(user.folder.parent)
    assert user.xbench("--config-dir", given, "+exp=fill", f"outputs={user.outputs}").statuses == ["ok"]


def test_the_users_config_file_sets_defaults(user):
    user.write("conf/config.yaml", "seed: 5")
    assert user.xbench("+exp=fill").rows[0]["seed"] == 5


def test_the_options_alone(user):
    assert config(user, "device=ttnn", "seed=3")["device"]["l1_small_size"] == 32768


def test_a_file_may_name_its_device_and_the_command_line_wins(user):
    user.derive("pinned", device="sim")
    assert config(user, "+exp=pinned", "device=emu")["device"]["chip"] == "p150"
    assert compose(Workspace.find(), {"exp": "pinned"})["device"]["kind"] == "sim"
