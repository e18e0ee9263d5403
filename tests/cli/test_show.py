import subprocess
import sys


def test_a_chosen_cores_args_and_l1_use(user):
    done = user.xbench("show", "+exp=fill", "-m", "cols=3,99", "value=41", "--core", "2,0")
    lines = [line.split() for line in done.out.splitlines()]
    assert ["runtime", "0", "page", "2"] in lines
    assert ["runtime", "1", "value", "41"] in lines
    assert "invalid: see [1]" in done.out and "a grid of 99x1 is larger than the device's 12x10" in done.out
    assert "L1: 64 of" in done.out
    assert done.status == 1
    assert not user.outputs.exists()


def test_list_puts_the_users_experiment_over_a_bundled_one(user):
    user.write("conf/exp/bcast2.yaml", "# Mine.\n")
    lines = [line.split() for line in user.xbench("list").out.splitlines()]
    assert ["+exp=bcast2", "yours", "Mine."] in lines
    assert ["+campaign=nightly", "bundled"] in [line[:2] for line in lines]


def test_help_and_list_import_nothing_heavy():
    script = (
        "import sys, contextlib, xbench.cli.main as cli\n"
        "cli.main(['list'])\n"
        "with contextlib.suppress(SystemExit): cli.main(['--help'])\n"
        "sys.exit(', '.join({'hydra', 'numpy', 'pandas', 'pyarrow', 'pydantic'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.DEVNULL)
