"""A read outside its tensor is a fault if a result depends on it, and otherwise a note."""

import pytest

from tests.emu.snippets import SOURCE, Snippets, open_emulator
from xbench.errors import Fault, Hang
from xbench.measuring.bench import Bench
from xbench.measuring.measure import Method, measure
from xbench.measuring.outcome import Outcome
from xbench.measuring.time_limit import TimeLimit

# The reader fetches a good page and one that is not `src`'s, and reports one of their words.
READER = """const uint32_t use = get_arg_val<uint32_t>(1), page = get_arg_val<uint32_t>(2);
    noc_async_read(src.get_noc_addr(0), buf, kPage);
    noc_async_read(src.get_noc_addr(page), buf + kPage, get_arg_val<uint32_t>(3));  // here
    noc_async_read_barrier();
    if (use == 1000) noc_semaphore_wait(sem(0), 1);
    report(at(buf)[use]);"""
GOOD_WORD, STRAY_WORD, HANGS = 0, 64, 1000


class Run(Bench):
    def __init__(self, folder, device, *args, has_checks=True):
        self.snippets, self.device, self.has_checks = Snippets(folder, device, reader=READER), device, has_checks
        [kernel] = self.snippets.program.kernels
        kernel.runtime_args[kernel.cores[0]] += args
        self.steps = self.timed = {0: self.snippets.program}

    def restore(self):
        self.snippets.memory.write("dst", 0 * SOURCE)

    def outputs(self):
        return [self.snippets.memory.read("dst")]

    def compared(self):
        return {"the report": self.outputs()[0][0, :1]} if self.has_checks else {}

    def changed_input(self):
        return None

    def notes(self):
        limit = TimeLimit(100, lambda _: None)
        try:
            measure([self], None, Method(True, (), None, limit), outcome := Outcome())
        finally:
            limit.stop()  # or its alarm would end a later test
        return outcome.notes


@pytest.fixture(scope="module")
def device():
    return open_emulator()


@pytest.mark.parametrize("has_checks", [True, False])
@pytest.mark.parametrize("page", [10, 16, 5000], ids=["padding", "the output's page", "no tensor's"])
def test_a_page_past_the_end_is_a_fault_only_if_it_is_used(page, has_checks, device, tmp_path):
    unused = Run(tmp_path, device, GOOD_WORD, page, 256, has_checks=has_checks)
    [note] = unused.notes()
    assert unused.snippets.place("// here") in note and "harmless only while no result depends" in note
    with pytest.raises(Fault, match=f"reach 1 of .*{unused.snippets.place('// here')}.*tensor 'src' has only"):
        Run(tmp_path, device, STRAY_WORD, page, 256, has_checks=has_checks).notes()
    assert Run(tmp_path, device, STRAY_WORD, 9, 256, has_checks=has_checks).notes() == []


def test_only_the_bytes_past_the_end_are_in_doubt(device, tmp_path):
    assert len(Run(tmp_path, device, STRAY_WORD + 63, 9, 320).notes()) == 1
    with pytest.raises(Fault, match="check: tensor_bounds"):
        Run(tmp_path, device, STRAY_WORD + 64, 9, 320).notes()


def test_a_launch_that_fails_names_the_read(device, tmp_path):
    run = Run(tmp_path, device, HANGS, 10, 256)
    with pytest.raises(Hang, match=f"may follow from this read: .*{run.snippets.place('// here')}"):
        run.notes()
