"""`make sanitize` means something only if each process has loaded the sanitized core."""

import os

import pytest

from xbench.emu import _core

FOLDER = os.environ.get("XBENCH_CORE")
pytestmark = pytest.mark.skipif(not FOLDER, reason="is for `make sanitize`")


def test_the_tests_and_their_workers_have_the_sanitized_core(user):
    with open(_core.__file__, "rb") as file:
        code = file.read()
    assert all(name in code for name in (b"__asan_report_store", b"__ubsan_handle", b"__glibcxx_assert_fail"))
    skip = 'raise xbench.Skip(__import__("sys").modules["xbench.emu._core"].__file__)'
    user.edit("kernels/fill/host.py", 'raise xbench.Skip("not today")', skip)
    assert user.xbench("+exp=fill", "trouble=skip").rows[0]["message"] == _core.__file__
