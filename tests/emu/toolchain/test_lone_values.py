import pytest

from xbench.emu.toolchain.lone_values import lone_values


def found(*lines):
    """A line that starts with a thread's number is in that thread alone."""
    threads = [
        [(f"k:{number}", line.lstrip("012")) for number, line in enumerate(lines, 1) if line[0] not in others]
        for others in ("12", "02", "01")
    ]
    return [(value.name, value.setter, value.set_at, value.user, value.used_at) for value in lone_values(threads)]


@pytest.mark.parametrize(
    ("declaration", "change"),
    [
        ("static uint32_t n;", "n = load();"),
        ("uint32_t n = 0;", "if (x) ++n;"),
        ("auto n = 0;", "else n += 2;"),
        ("uint32_t n[2];", "n[1] = 3;"),
        ("State n;", "n.count = 3;"),
        ("volatile uint32_t* n = nullptr;", "n = at(3);"),
    ],
)
def test_a_change_on_one_thread_is_found(declaration, change):
    assert found(declaration, f"2{change}", "use(n);") == [("n", 2, "k:2", 0, "k:3")]


@pytest.mark.parametrize(
    "lines",
    [
        ("uint32_t n;", "0n = a();", "1n = b();", "2n = c();", "use(n);"),
        ("uint32_t n;", "0n = a();", "0use(n);"),
        ("uint32_t* n = at(3);", "0n[1] = 3; *n = 4;", "use(n);"),
        ("uint32_t n;", "0if (n == 3) other.n = 1;", "use(n);"),
        ("0for (int i = 0; i < 4; ++i) f(i);", "for (int i = 0; i < 4; ++i) g(i);"),
    ],
)
def test_what_no_thread_misses_is_not(lines):
    assert found(*lines) == []
