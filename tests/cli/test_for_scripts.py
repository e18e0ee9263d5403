"""What scripts, CI and editors rely on."""

import json
import os
import shlex

import jsonschema
import numpy as np
import pytest
import yaml

from tests.user import FILL
from xbench.paths import BUNDLED


def test_a_run_prints_only_its_rows_and_each_has_the_command_that_repeats_it(user):
    user.edit("kernels/fill/host.py", '    if trouble == "skip"', "    print('chatter')\n    if trouble == \"skip\"")
    done = user.xbench("--format", "json", "+exp=fill", "-m", "trouble=none,mismatch", "+kernels.fill.opt_level=O2")
    good, bad = json.loads(done.out)
    assert (good["status"], good["time_us"], bad["time_us"]) == ("ok", done.rows[0]["time_us"], None)
    arrays = np.load(user.outputs / bad["xb_mismatch_file"])
    assert (arrays["actual"].tolist(), arrays["expect"].tolist()) == ([[7] * 16], [[8] * 16])
    (again,) = user.xbench(*shlex.split(bad["xb_command"])[1:]).rows
    assert (again["xb_build"], again["message"]) == (bad["xb_build"], bad["message"])


def test_show_and_list_as_json_and_no_argument_list_is_cut(user):
    user.edit("kernels/fill/host.py", "import time", "print('chatter')")
    user.derive("long", kernels={"fill": {"common_args": ["=out.address", "=list(range(wanted * 10))"]}})
    (shown,) = json.loads(user.xbench("show", "+exp=long", "--format", "json").out)
    assert list(range(70)) in [arg["words"] for arg in shown["detail"]["steps"][0]["kernels"][0]["args"]]
    assert " ".join(map(str, range(70))) in user.xbench("show", "+exp=long").out
    listed = {entry["name"]: entry for entry in json.loads(user.xbench("list", "--format", "json").out)}
    assert (listed["fill"]["origin"], listed["fill"]["description"]) == ("yours", "Each core fills a page.")


def test_a_new_experiment_runs_as_it_is_and_overwrites_nothing(user):
    assert user.xbench("new", "mine").status == 0
    done = user.xbench("+exp=mine", "-m")
    assert done.statuses == ["ok", "ok"] and "warning" not in done.err
    file = user.folder / "conf/exp/mine.yaml"
    schema = json.loads((file.parent / file.read_text().splitlines()[0].partition("$schema=")[2]).read_text())
    jsonschema.validate(yaml.safe_load(file.read_text()), schema)
    user.write("kernels/mine/kernel.cpp", "edited")
    assert "exists already" in user.xbench("new", "mine").err
    assert (user.folder / "kernels/mine/kernel.cpp").read_text() == "edited"
    assert user.xbench("new", "../up").status == 2


def test_the_schema_takes_real_files_and_refuses_slips(user):
    schema = json.loads(user.xbench("schema").out)
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for file in (*BUNDLED.glob("conf/exp/*.yaml"), *BUNDLED.glob("example/conf/exp/*.yaml")):
        validator.validate(yaml.safe_load(file.read_text()))
    for slip in (("dtype: uint32}", "dtype: uint33}"), ("config:", "confg:"), ("pages: 1", "pages: one")):
        assert not validator.is_valid(yaml.safe_load(FILL.replace(*slip)))
    models = [schema, *schema["$defs"].values()]
    assert all(key["description"] for model in models for key in model["properties"].values())


def test_version(user, capsys):
    with pytest.raises(SystemExit):
        user.xbench("--version")
    assert capsys.readouterr().out.startswith("xbench 0.")


def test_a_narrow_encoding_and_a_full_disk_end_in_no_traceback(user):
    user.edit("conf/exp/fill.yaml", "Each core", "\N{GREEK SMALL LETTER ALPHA} core")
    narrow = user.start("list", env=os.environ | {"PYTHONIOENCODING": "latin-1"})
    assert "core fills" in narrow.communicate()[0]
    with open("/dev/full", "w") as full:
        failed = user.start("list", stdout=full)
        assert failed.communicate()[1] == "error: Cannot write the output: No space left on device.\n"
    assert failed.returncode == 2
