"""A build is everything that went into it, and resume keeps only what would come out the same."""

HOST, KERNEL = "kernels/fill/host.py", "kernels/fill/fill.cpp"


def test_the_environment_is_part_of_a_build_and_rerun_restores_it(user, monkeypatch):
    user.derive("env", kernels={"fill": {"runtime_args": {"spin": "=${oc.env:SPIN,0}"}}})
    (quick,) = user.xbench("+exp=env").rows
    monkeypatch.setenv("SPIN", "1000")
    (slow,) = user.xbench("+exp=env", "resume=1").rows
    assert (quick["round"], slow["round"]) == ("1", "2") and quick["xb_build"] != slow["xb_build"]
    monkeypatch.setenv("SPIN", "5")
    again = user.xbench("rerun", "env", "--passes", "1").rows
    assert [(r["xb_build"], r["time_us"]) for r in again] == [(r["xb_build"], r["time_us"]) for r in (quick, slow)]


def test_what_a_host_function_takes_from_outside_tells_programs_apart(user, monkeypatch):
    user.write(HOST, "import os\ndef expected(*_): return 7\ndef spin(): return int(os.environ['SPIN'])")
    user.derive("outside", kernels={"fill": {"runtime_args": {"spin": "=host.spin()"}}})
    digests = []
    for spin in ("1", "2"):
        monkeypatch.setenv("SPIN", spin)
        digests.append({row["xb_program"] for row in user.xbench("+exp=outside", "-m", "seed=1,2").rows})
    assert len(digests[0]) == len(digests[1]) == 1 and digests[0] != digests[1]


def test_a_header_that_shadows_another_opens_a_round(user):
    user.write("kernels/tune.h", "")
    user.edit(KERNEL, "void kernel_main", '#include "tune.h"\nvoid kernel_main')
    user.xbench("+exp=fill")
    user.write("kernels/fill/tune.h", "")
    done = user.xbench("+exp=fill")
    assert done.rows[0]["round"] == "2" and "that kernels/fill/fill.cpp includes" in done.err


def test_resume_runs_again_what_a_module_outside_the_snapshot_may_change(user, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(user.folder / "lib"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    user.write(HOST, "from mylib import expected")
    assert user.xbench("+exp=fill").statuses == ["invalid"]
    user.write("lib/mylib.py", "def expected(*_): return 7")
    assert user.xbench("+exp=fill", "resume=1").statuses == ["ok"]
    assert user.xbench("+exp=fill", "resume=1").statuses == []
    user.write("lib/mylib.py", "def expected(*_): return 8")
    done = user.xbench("+exp=fill", "resume=1")
    assert done.statuses == ["mismatch"] and "mylib.py" in done.err


def test_a_failure_of_the_machine_is_not_the_points(user, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("XBENCH_CACHE", str(user.write("a file", "")))
        assert user.xbench("+exp=fill").statuses == ["not_run"]
    assert user.xbench("+exp=fill", "resume=1").statuses == ["ok"]


def test_a_search_with_one_more_trial_runs_one_more_point(user):
    user.derive("bowl", metrics={"miss": {"value": "=abs(value - 701)", "better": "lower"}})
    words = ("+exp=bowl", "search=miss", "value=range(1000)", "resume=1")
    user.xbench(*words, "search.trials=14")
    done = user.xbench(*words, "search.trials=15")
    assert len(done.rows) == 1
    assert f"Best miss: {min(row['miss'] for row in user.rows()):g}," in done.out


def test_a_host_file_finds_its_data_and_modules_or_is_told_why_not(user):
    for name in ("fill/data/one.txt", "fill/two_7.txt", "shared/three.txt", "fill/hidden.txt"):
        user.write(f"kernels/{name}", "1")
    user.write("kernels/fill/tables/__init__.py", "from .inner import FOUR")
    user.write("kernels/fill/tables/inner.py", "FOUR = 4")
    user.write(
        HOST,
        """\
import os
from pathlib import Path
HERE = Path(__file__).parent
def expected(value, trouble):
    import tables
    if trouble == "lost":
        open("kernels/fill/hidden.txt")
    paths = [os.path.join(HERE, "data", "one.txt"), HERE / f"two_{value}.txt"]
    paths.append(Path(__file__).parent.parent / "shared" / "three.txt")
    return tables.FOUR + sum(int(Path(path).read_text()) for path in paths)
""",
    )
    found, lost = user.xbench("+exp=fill", "-m", "trouble=none,lost").rows
    assert found["status"] == "ok", found["message"]
    assert "Path(__file__).parent" in lost["message"]


def test_all_sources_may_be_absolute(user):
    source = user.write("../elsewhere/k.cpp", "void kernel_main() {}").resolve()
    user.write("conf/exp/bare.yaml", f"grid: [1, 1]\nkernels:\n  k: {{source: {source}, config: reader}}")
    assert user.xbench("+exp=bare").statuses == ["ok"]
