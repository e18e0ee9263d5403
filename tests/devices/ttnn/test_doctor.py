import json

import pytest

from tests import rig
from xbench.cli.main import main
from xbench.devices.ttnn import abilities, health, installation

TOPICS = ["cards", "ttnn", "compiler", "patch", "profiler", "tt-smi", "emulator", "headers"]

without_ttnn = pytest.mark.skipif(installation.package_folder() is not None, reason="ttnn is installed")


def verdicts(output):
    lines = output.splitlines()
    found = {line.split()[1]: line.split()[0] for line in lines if line.startswith(("ok ", "gap "))}
    assert sum(line.startswith("   ") for line in lines) == list(found.values()).count("gap"), "each gap has advice"
    return found


def findings():
    return {finding.topic: finding for finding in health.examine()}


@pytest.fixture
def ttnn(machine, environ, tmp_path, monkeypatch):
    """The folder of a package that passes for ttnn, and wants SFPI 1.2.3."""
    (tmp_path / "ttnn/tt_metal").mkdir(parents=True)
    (tmp_path / "ttnn/tt_metal/sfpi-version").write_text("sfpi_version='1.2.3'\n")
    (tmp_path / "ttnn/__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(installation, "SYSTEM_SFPI", tmp_path / "sfpi")
    environ["PYTHONPATH"] = str(tmp_path)
    return tmp_path / "ttnn"


@without_ttnn
def test_without_a_card_the_emulator_is_enough(machine, capsys):
    assert main(["doctor"]) == 0
    output = capsys.readouterr().out
    assert list(verdicts(output)) == TOPICS
    assert verdicts(output)["emulator"] == "ok" and "device=emu has what it needs" in output
    assert f"tt-metal {rig.PINNED} from" in output


@without_ttnn
def test_asking_about_a_card_that_cannot_be_used_is_exit_status_3_and_still_json(machine, capsys):
    assert main(["doctor", "device=ttnn", "--format", "json"]) == 3
    out, err = capsys.readouterr()
    report = json.loads(out)
    assert (report["device"], report["usable"]) == ("ttnn", False)
    assert [finding["topic"] for finding in report["findings"]] == TOPICS
    assert "cards: none; ttnn: not installed" in err


@pytest.mark.rig
def test_the_wheel_is_found_with_its_gaps(machine, tmp_path):
    (folder := tmp_path / "empty").mkdir()
    machine.add(1, 0)
    done = rig.xbench("doctor", cwd=folder, env=machine.environment())
    found = verdicts(done.stdout)
    assert [topic for topic, verdict in found.items() if verdict == "gap"] == ["compiler", "patch"]
    assert "0.81.1" in done.stdout and "timeline from stamps" in done.stdout and done.stderr == ""
    assert not list(folder.iterdir())


@pytest.mark.rig
def test_what_a_ttnn_can_and_cannot_do_is_listed(tmp_path, version):
    done = rig.xbench("doctor", "--format", "json", cwd=tmp_path, env=rig.on_version(version))
    found = json.loads(done.stdout)["findings"]
    [can], cannot = ([each["found"] for each in found if each["topic"] == topic] for topic in ("can", "cannot"))
    assert "stamps" in can and ("opt_level" in can) == (version == rig.PINNED)
    assert cannot == ([] if version == rig.PINNED else list(abilities.TESTS))


def test_a_ttnn_that_does_not_import_and_has_no_compiler(ttnn):
    (ttnn / "__init__.py").write_text("raise ImportError('libhwloc.so.15 is missing')")
    found = findings()
    assert found["ttnn"].blocks and "libhwloc.so.15 is missing" in found["ttnn"].found
    assert found["compiler"].blocks and "SFPI 1.2.3" in found["compiler"].advice


@pytest.mark.parametrize(("version", "blocks"), [("1.2.3", False), ("1.3.0", True)])
def test_an_old_ttnn_and_another_sfpi_are_noticed(ttnn, version, blocks):
    (compiler := installation.SYSTEM_SFPI / installation.COMPILER_IN_SFPI).parent.mkdir(parents=True)
    compiler.write_text(f"#!/bin/sh\necho 'riscv-tt-elf-g++ (tenstorrent/sfpi:{version}[822]) 15.1.0'\n")
    compiler.chmod(0o755)
    found = findings()
    assert found["ttnn"].blocks and "0.68.0 or later" in found["ttnn"].advice
    assert found["compiler"].blocks == blocks and f"SFPI {version}" in found["compiler"].found


@pytest.mark.parametrize(
    ("numpy", "pyarrow", "is_gap"), [("1.26.4", "25.0.1", False), ("2.1.0", "25.0.1", True), ("1.26.4", "26.0.0", True)]
)
def test_versions_that_do_not_work_beside_ttnn_are_noticed(numpy, pyarrow, is_gap):
    assert bool(health.examine_numpy(numpy, pyarrow).advice) == is_gap


def test_a_card_needs_a_recent_driver_and_an_iommu_or_hugepages(machine, environ):
    pci = f"sys/bus/pci/devices/{machine.add(1, 0, 'n150', node=False)}"
    assert findings()["cards"].blocks and "tt-kmd" in findings()["cards"].advice
    machine.write("dev/tenstorrent/0", "")
    assert not any(findings()[topic].advice for topic in ("cards", "driver", "memory"))
    assert "n150 (wormhole_b0) at 0000:01:00.0" in findings()["cards"].found

    machine.write("sys/module/tenstorrent/version", "1.34")
    machine.write(f"{pci}/iommu_group/type", "identity")
    assert findings()["driver"].blocks and findings()["memory"].blocks
    machine.write(health.HUGEPAGES, 1)
    assert "not mounted" in findings()["memory"].found
    machine.write("proc/mounts", "hugetlbfs /dev/hugepages-1G hugetlbfs rw,mode=777,pagesize=1024M 0 0")
    assert not findings()["memory"].advice

    environ["TT_VISIBLE_DEVICES"] = ""
    assert findings()["cards"].blocks and "is empty" in findings()["cards"].advice
