"""ASSERT and DPRINT, which a card compiles out, take no modelled time."""

import pytest

from tests.emu.snippets import Snippets
from xbench.errors import Fault

# Each is about 100 turns of a loop, with CHECK(...) around what a card would not run.
LOOPS = {
    "reader": r"""
        for (uint32_t page = 0; page < 100 + me; ++page) {
            noc_async_read(src.get_noc_addr(page % 10), buf, kPage);
            CHECK(ASSERT(page / (me + 3) < 1000 && *sem(0) == 0));
            noc_async_read_barrier();
            CHECK(ASSERT(at(buf)[1] % 64 == 41 && ncrisc_noc_reads_flushed(noc_index)));
            CHECK(DPRINT("{} {}\n", page * buf, 0.5f * at(buf)[2]));
        }""",
    "compute": r"""
        volatile uint32_t turns = 100, sum = 0;
        for (uint32_t turn = 0; turn < turns; ++turn) {
            sum = sum + turn;
            CHECK(ASSERT(sum / turns < 100));
            CHECK(DPRINT_MATH("{}\n", sum % turns));
        }""",
}


def run(folder, name, with_checks, text=None):
    folder.mkdir()
    macro = "#define CHECK(...) " + "__VA_ARGS__" * with_checks
    return Snippets(folder, **{name: f"{macro}\n{text or LOOPS[name]}"})


@pytest.mark.parametrize("name", LOOPS)
def test_cycles_are_the_same_with_and_without_them(tmp_path, name, capsys):
    without, checked = (run(tmp_path / str(each), name, each).cycles() for each in (False, True))
    assert capsys.readouterr().out.count("\n") == 100
    # The values that they need can take registers, which the kernel saves once. No turn takes longer.
    assert abs(checked - without) <= 30, (without, checked)


def test_a_wait_with_an_assertion_in_it_still_ends_and_a_false_one_is_found(tmp_path):
    reader = """while (*sem(0) == 0) { invalidate_l1_cache(); ASSERT(me == 0); }
        ASSERT(*sem(0) == 2);  // false"""
    writer = "for (volatile uint32_t i = 0; i < 500; i = i + 1);\n noc_semaphore_set(sem(0), 1);"
    snippets = Snippets(tmp_path, reader=reader, writer=writer)
    with pytest.raises(Fault, match=rf"(?s){snippets.place('// false')}.*\*sem\(0\) == 2"):
        snippets.launch()
