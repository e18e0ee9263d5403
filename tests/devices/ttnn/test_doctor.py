import pytest

from tests import rig
from xbench.cli.main import main
from xbench.devices.cards import find_cards
from xbench.devices.ttnn import health, installation

TOPICS = ["cards", "ttnn", "compiler", "patch", "profiler", "tt-smi", "emulator"]

pytestmark = pytest.mark.skipif(bool(find_cards()), reason="describes a machine without a card")
without_ttnn = pytest.mark.skipif(installation.package_folder() is not None, reason="ttnn is installed")


def verdicts(output):
    lines = output.splitlines()
    found = {line.split()[1]: line.split()[0] for line in lines if line.startswith(("ok ", "gap "))}
    assert sum(line.startswith("   ") for line in lines) == list(found.values()).count("gap"), "each gap has advice"
    return found


@without_ttnn
def test_without_a_card_the_emulator_is_enough(environ, capsys):
    assert main(["doctor"]) == 0
    output = capsys.readouterr().out
    assert list(verdicts(output)) == TOPICS
    assert verdicts(output)["emulator"] == "ok" and "device=emu has what it needs" in output


@without_ttnn
def test_asking_about_a_card_that_cannot_be_used_is_exit_status_3(environ, capsys):
    assert main(["doctor", "device=ttnn"]) == 3
    assert "cards: none; ttnn: not installed" in capsys.readouterr().err


@pytest.mark.rig
def test_the_wheel_is_found_with_its_gaps(tmp_path):
    done = rig.xbench("doctor", cwd=tmp_path)
    found = verdicts(done.stdout)
    assert [found[topic] for topic in ("ttnn", "numpy", "compiler", "emulator")] == ["ok"] * 4
    assert [found[topic] for topic in ("cards", "patch", "profiler")] == ["gap"] * 3
    assert "0.81.1" in done.stdout and done.stderr == ""
    assert not list(tmp_path.iterdir())


def test_a_ttnn_that_does_not_import_and_has_no_compiler(environ, tmp_path, monkeypatch):
    (tmp_path / "ttnn/tt_metal").mkdir(parents=True)
    (tmp_path / "ttnn/tt_metal/sfpi-version").write_text("sfpi_version='1.2.3'\n")
    (tmp_path / "ttnn/__init__.py").write_text("raise ImportError('libhwloc.so.15 is missing')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(installation, "SYSTEM_SFPI", tmp_path / "absent")
    environ["PYTHONPATH"] = str(tmp_path)
    findings = {finding.topic: finding for finding in health.examine_software()}
    assert findings["ttnn"].blocks and "libhwloc.so.15 is missing" in findings["ttnn"].found
    assert findings["compiler"].blocks and "SFPI 1.2.3" in findings["compiler"].advice


@pytest.mark.parametrize(
    ("numpy", "pyarrow", "is_gap"), [("1.26.4", "25.0.1", False), ("2.1.0", "25.0.1", True), ("1.26.4", "26.0.0", True)]
)
def test_versions_that_do_not_work_beside_ttnn_are_noticed(numpy, pyarrow, is_gap):
    assert bool(health.examine_numpy(numpy, pyarrow).advice) == is_gap


def test_a_card_without_a_driver_is_found_on_the_bus(tmp_path):
    (vendor := tmp_path / "sys/bus/pci/devices/0000:01:00.0/vendor").parent.mkdir(parents=True)
    vendor.write_text("0x1e52\n")
    finding = health.examine_cards(find_cards(tmp_path))
    assert finding.blocks and "tt-kmd" in finding.advice

    (node := tmp_path / "dev/tenstorrent/0").parent.mkdir(parents=True)
    node.touch()
    assert health.examine_cards(find_cards(tmp_path)) == health.Finding("cards", str(node))
