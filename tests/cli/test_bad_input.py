"""Each mistake gets one message that names the place and the fix, exit status 2, and no row."""

import pytest

YAML = "conf/exp/fill.yaml"


def assert_refused(done, *phrases):
    assert done.status == 2, done.err
    assert not done.rows
    assert done.err.startswith("error: ") and done.err.count("\n") == 1, done.err
    for phrase in phrases:
        assert phrase in done.err


@pytest.mark.parametrize(
    ("words", "phrases"),
    [
        ("+exp=fil", ["no experiment 'fil'", "Did you mean 'fill'?"]),
        ("+campaign=nighty", ["Did you mean 'nightly'?"]),
        ("+exp=fill device=emo", ["Did you mean 'emu'?"]),
        ("+exp=fill valeu=1", ["'valeu'", "Did you mean 'value'?"]),
        ("+exp=fill timout=1", ["Did you mean 'timeout'?"]),
        ("+exp=fill device.chipp=p100", ["device", "Did you mean 'chip'?"]),
        ("+exp=fill run.failfast=1", ["Did you mean 'fail_fast'?"]),
        ("+exp=fill kernels.fil.config=reader", ["Did you mean 'fill'?"]),
        ("+exp=fill kernels.fill.defines.X=1", ["+kernels.fill.defines.X=1"]),
        ("+exp=fill value=abc", ["value must be a whole number"]),
        ("+exp=fill value=1.5", ["value must be a whole number"]),
        ("+exp=fill stuck=2", ["true or false"]),
        ("+exp=fill seed=-1", ["seed", "-1"]),
        ("+exp=fill -m reps=1,0", ["reps"]),
        ("+exp=fill timeout=soon", ["on the command line: timeout", "'soon'"]),
        ("+exp=fill tensors.out.dtype=int7", ["on the command line: tensors.out.dtype", "'int7'"]),
        ("+exp=bcast2 cols=wide", ["cols", "whole number"]),
        ("+exp=fill grid=12,10", ["'grid=[12,10]'"]),
        ("+exp=fill -m grid=12,10", ["'grid=[12,10]'"]),
        ("+exp=fill -m defs=A,B", ["'defs=[A,B]'"]),
        ("+exp=fill defs=A", ["'defs=[A]'"]),
        ("+exp=fill defs=[A,", ["defs=[A,"]),
        ("+exp=fill value=1,2", ["Add -m"]),
        ("+exp=fill,bcast2", ["Add -m"]),
        ("+exp=fill -m value=range(1001) spin=range(1000)", ["1,001,000 points", "search="]),
        ("+exp=fill -m value=range(1000000000000)", ["1,000,000,000,000 points"]),
        ("+exp=fill -m scale=range(0,1e15,0.5)", ["the limit is 1,000,000"]),
        ("+exp=fill -m value=range(5,1)", ["no values"]),
        ("+exp=fill -m value=range(1,5,0)", ["step"]),
        ("+exp=fill -m scale=interval(0,1)", ["search="]),
        ("+exp=fill -m resume=0,1", ["only one"]),
        ("+exp=fill hydra/launcher=submitit_slurm", ["launcher=slurm"]),
        ("+exp=fill search=rat value=1,2", ["Did you mean 'rate'?"]),
        ("+exp=fill search=rate", ["nothing to choose"]),
        ("+exp=fill search=rate value=1,2 time=0", ["needs times"]),
        ("+exp=fill device=ttnn device.workers=2", ["device.id=[0,1]"]),
        ("+exp=fill device.unchecked=a,b", ["'device.unchecked=[a,b]'"]),
        ("+exp=fill device.unchecked=everything", ["no check 'everything'"]),
        ("+exp=fill value", ["not key=value"]),
        ("+exp=fill --multi", ["--multi", "--help"]),
        ("+exp=fill --config-dir nowhere", ["no folder"]),
        ("value=1", ["Name an experiment"]),
        ("lsit", ["Did you mean 'list'?"]),
        ("show +exp=fill --core 9,9", ["outside the 1x1 grid"]),
        ("rerun fill", ["no points of 'fill'"]),
    ],
)
def test_on_the_command_line(user, words, phrases):
    assert_refused(user.xbench(*words.split()), *phrases)


@pytest.mark.parametrize(
    ("old", "new", "phrases"),
    [
        ("checks:", "check:", ["check:", "Did you mean 'checks'?"]),
        ("kernels:", "kernel:", ["Did you mean 'kernels'?"]),
        ("semaphores: 1", "semaphore: 1", ["Did you mean 'semaphores'?"]),
        ("runtime_args", "runtime_arg", ["kernels.fill", "Did you mean 'runtime_args'?"]),
        ("16], dtype: uint32", "16], dtype: uint33", ["tensors.out.dtype", "Did you mean 'uint32'?"]),
        ("16], dtype: uint32", "16]", ["tensors.out.dtype", "missing"]),
        ("pages: 1,", "pages: many,", ["cbs.page.pages", "whole number"]),
        ("pages: 1,", "pages: =3 / 2,", ["cbs.page.pages", "Use //"]),
        ("config: writer", "config: {processor: brisc}", ["kernels.fill.config", "both processor and noc"]),
        ("value: =value,", "value: =scale,", ["kernels.fill.runtime_args", "bits(x)"]),
        ("value: =value,", "value: =valu,", ["runtime_args.value", "Did you mean 'value'?"]),
        ("value: =value,", "value: =1 // spin,", ["runtime_args.value", "ZeroDivisionError"]),
        ("value: =value,", "value: =max(value, 1),", ["unbalanced", "quotes"]),
        ("value: =value,", "value: =1 +,", ["not a Python expression"]),
        ("value: =value,", "value: =checking,", ["'checking' has a value only in defines"]),
        ("[=out.address]", "[=core.x]", ["common_args", "only in runtime_args"]),
        ("[=cols, 16]", "[=out.address, 16]", ["not known yet"]),
        ("[=cols, 16]", "=out.shape", ["tensors.out", "itself"]),
        ("grid: [=cols, 1]", "grid: [=len(cores), 1]", ["grid", "itself"]),
        ("let:", "let:\n  a: =b\n  b: =a + 1", ["let.a", "a -> b -> a"]),
        ("spin: 0", "spin: =spin", ["spin -> spin"]),
        ("let:", "let:\n  out: 1", ["'out' is both a `let` entry and a tensor"]),
        ("spin: 0", "spin: 0\nspin: 1", [f"{YAML}:5", "duplicate key"]),
        ("spin: 0", "spin: 0\nstatus: 1", ["'status' is reserved"]),
        ("spin: 0", "spin: ${spun}", ["spin", "spun"]),
        ("spin: 0", "spin: ???\nx: ${spin}", ["spin"]),
        ("spin: 0", "spin:\xa00\nx: 1", ["no-break"]),
        ("cols: 1", "cols: '1'\nrequire: {few: =cols < 9}", ["cols is text"]),
        ("spin: 0", "\tspin: 0", [f"{YAML}:4"]),
        ("spin: 0", "spin: 0\ndefaults: [bcast]", ["Did you mean 'bcast2'?"]),
        ("spin: 0", "spin: 0\nround: 1.10", ["quotes"]),
        ("spin: 0", "spin: 0\nsweep: {spn: [1]}", ["sweep.spn", "Did you mean 'spin'?"]),
        ("spin: 0", "spin: 0\nsweep: {spin: 1}", ["sweep.spin", "[1, 2, 4]"]),
        ("spin: 0", "spin: 0\nsweep: {z: {spin: [1], cols: [1, 2]}}", ["equally many"]),
        ("spin: 0", "spin: 0\nbaseline: {spn: 0}", ["baseline", "Did you mean 'spin'?"]),
        ("spin: 0", "spin: 0\nrequire: {small: value < 9}", ["require.small", "starts with `=`"]),
        ("fill/fill.cpp", "fill/fil.cpp", ["kernels.fill.source", "Did you mean 'fill/fill.cpp'?"]),
        ("fill/host.py", "fill/hots.py", ["host", "Did you mean 'fill/host.py'?"]),
        ("host.expected", "host.expect", ["let.wanted", "Did you mean 'expected'?"]),
        ("actual: =out.data", "actual: out.data", ["checks.filled.actual", "starts with `=`"]),
        ("better: higher", "better: more", ["metrics.rate.better", "'higher'"]),
    ],
)
def test_in_the_file(user, old, new, phrases):
    user.edit(YAML, old, new)
    assert_refused(user.xbench("+exp=fill"), YAML, *phrases)


def test_a_file_that_is_not_utf8(user):
    user.write(YAML, "value: 1".encode("utf-16"))
    assert_refused(user.xbench("+exp=fill"), YAML, "UTF-8")


def test_a_host_file_with_a_syntax_error(user):
    user.edit("kernels/fill/host.py", "import os", "import")
    assert_refused(user.xbench("+exp=fill"), "host.py:1")


def test_a_formula_that_fails_at_some_points_loses_none_of_the_others(user):
    user.edit(YAML, "spin: =spin", "spin: =8 // spin")
    done = user.xbench("+exp=fill", "-m", "spin=0,1,0")
    assert (done.status, done.statuses) == (2, ["invalid", "ok", "invalid"])
    assert done.err.count("ZeroDivisionError") == 1
    assert YAML in done.rows[0]["message"]


def test_a_host_function_that_fails_is_named_with_its_line(user):
    user.edit("kernels/fill/host.py", "return value +", "return missing +")
    done = user.xbench("+exp=fill")
    assert done.status == 2
    assert "NameError" in done.err and "host.py:19" in done.err and "Traceback" not in done.err


def test_a_key_that_is_also_on_an_inherited_axis(user):
    user.edit(YAML, "host:", "sweep: {value: [1, 2]}\nhost:")
    user.derive("cases", sweep={"cases": [{"value": 3}]})
    assert_refused(user.xbench("+exp=cases", "-m"), "'value' is on two axes", "set it to null")
    user.derive("cases", sweep={"value": None, "cases": [{"value": 3}]})
    assert [row["value"] for row in user.xbench("+exp=cases", "-m").rows] == [3]
