"""What ttnn refuses is raised with its type and its words, and a script that catches it goes on."""

import json
from pathlib import Path

import pytest

from tests import rig

SCRIPT = Path(__file__).with_name("refused.py").read_text()
BEYOND = "B which is beyond max L1 size of 1572864 B"
# What ttnn 0.81.1 says, and a part of xbench's reason.
WORDS = {
    "CBs beyond L1": (BEYOND, "Give the CBs fewer pages"),
    "CBs beyond L1, beside a tensor": (BEYOND, "keep less in L1 tensors"),
    "CBs that clash": ("clash with L1 buffers on core range", "L1 overflow: with CB 'c_0'"),
    "a CB past its shard": ("Cannot set circular buffer size to 8192. This is larger than", ""),
    "no DRAM": ("Out of Memory: Not enough space to allocate 68719476736 B DRAM buffer across 8 banks", ""),
    "no L1": ("allocate 268435456 B L1 buffer across 120 banks, where each bank needs to store 2240512 B", ""),
    "a shard too large": ("Out of Memory: Not enough space to allocate 2097152 B L1 buffer across 1 banks", ""),
    "a shard outside the grid": ("Invalid shard grid: shard core (20, 20) has no L1 bank", ""),
    "runtime args": ("5000 unique+common runtime args targeting kernel", "the limit is 4094"),
    "semaphores": ("Semaphore id 16 exceeds max value 15", "a core has 16 semaphores"),
    "a semaphore twice": ("Semaphore id 0 already in use on core", "both use id 0"),
    "a CB's index": ("Buffer index (64) exceeds max number of circular buffers per core (64)", "from 0 to 63"),
    "an index twice": ("Cannot add circular buffer at index 0, another circular buffer already", "both use index 0"),
    "part of a page": ("Total circular buffer size 6000 B must be divisible by page size 4096 B", "CB 'c_0'"),
    "a kernel outside the grid": ("No core coordinate found at location: (20, 20, TENSIX, LOGICAL)", "12x10 grid"),
    "a CB outside the grid": ("Persistent L1 core 20-20 is outside the worker grid", "12x10 grid"),
    "two readers": ("Core Overlap Between (", "both use ncrisc"),
    "two compute kernels": ("Core Overlap Between (", "both use trisc"),
    "a failed build": ("ncrisc build failed", "| void kernel_main() { static_assert(false); }"),
    "no file": ("Kernel file absent.cpp doesn't exist in any of the searched paths!", ""),
}
OF_THE_OLDEST = {
    "a shard outside the grid": ("No L1 bank exists for core", ""),
    "a CB outside the grid": ("exceeds device compute grid (12x10)", "12x10 grid"),
}


def assert_says(done, words):
    assert done.statuses == ["ok"], done.err
    raised = {name: rest for name, *rest in (json.loads(line) for line in done.out.splitlines() if line[:2] == '["')}
    assert raised.keys() == words.keys()
    for name, (theirs, ours) in words.items():
        kind, text = raised[name]
        assert kind == "RuntimeError" and theirs in text and ours in text.partition(theirs)[2], (name, text)


def test_the_look_alike_refuses_in_ttnns_words(user):
    user.write("refused.py", SCRIPT)
    assert_says(user.xbench("script", "refused.py", "device=emu"), WORDS)


@pytest.mark.ttnn
def test_real_ttnn_says_the_same(user, version):
    user.write("refused.py", SCRIPT)
    done = rig.as_a_user(user, "script", "refused.py", version=version)
    assert_says(done, WORDS | (OF_THE_OLDEST if version == rig.OLDEST else {}))


def test_an_experiment_is_refused_in_ttnns_words(user):
    done = user.xbench("+exp=fill", "cbs.page.pages=100000")
    theirs, ours = done.rows[0]["message"].splitlines()
    assert done.statuses == ["invalid"] and theirs.endswith(BEYOND) and "with CB 'page'" in ours
