import pytest

from tests.emu.races.cases import FAULTS, NOTES, PAIR
from tests.emu.snippets import Snippets, open_emulator, prose
from tests.emu.twins import ROW, TWINS
from xbench.emu._core import CHECKS
from xbench.errors import CompileError, Fault


def twin(twins, folder, right, unchecked=(), **settings):
    options = dict(twins.options)
    device = open_emulator(unchecked=[*unchecked, *options.pop("unchecked", "").split()], **settings)
    return Snippets(folder, device, **options, **twins.kernels(right))


def assert_names_the_marked_lines(message, run):
    for place in run.places("// here"):
        assert any(place + end in message for end in ":., ")


@pytest.mark.parametrize("name", FAULTS)
def test_only_the_bug_faults(name, tmp_path):
    twins = FAULTS[name]
    wrong = twin(twins, tmp_path, right=False)
    with pytest.raises(Fault) as caught:
        wrong.launch()
    message = str(caught.value)
    assert message.endswith(f"[check: {twins.check}]") and twins.says in prose(message) and "\n  Fix: " in message
    assert_names_the_marked_lines(message, wrong)
    twin(twins, tmp_path, right=False, unchecked=[twins.check, "cb_capacity"]).launch()

    observed = twin(twins, tmp_path, right=True).launch()
    assert observed.notes == ()
    for seed in range(5):
        observed.variations.shake(seed)


@pytest.mark.parametrize("name", NOTES)
def test_a_rule_broken_harmlessly_is_a_note(name, tmp_path):
    twins = NOTES[name]
    wrong = twin(twins, tmp_path, right=False)
    (note, *_) = notes = wrong.launch().notes
    assert note.endswith(f"[check: {twins.check}]") and twins.says in prose(note) and len(notes) == 1
    assert_names_the_marked_lines(note, wrong)
    assert twin(twins, tmp_path, right=False, unchecked=[twins.check]).launch().notes == ()
    assert twin(twins, tmp_path, right=True).launch().notes == ()


def test_no_shake_lets_a_read_overtake_a_linked_multicast(tmp_path):
    twins = FAULTS["a read into the source of a multicast that is not linked"]
    linked, unlinked = (twin(twins, tmp_path, right, unchecked=[twins.check]).launch() for right in (True, False))
    for seed in range(40):
        linked.variations.shake(seed)
    with pytest.raises(Fault):  # the receiver traps on the wrong data
        for seed in range(40):
            unlinked.variations.shake(seed)


def test_a_multicast_may_cover_idle_cores_among_the_programs(tmp_path):
    def notes(address):
        body = f"""if (me != 0) return;
            noc_async_write_multicast(buf, get_noc_multicast_addr(1, 2, 2, 3, {address}), kPage, 3);
            noc_async_write_barrier();"""
        return Snippets(tmp_path, cols=2, rows=2, count=3, reader=body).launch().notes

    assert notes("buf") == ()
    [note] = notes("0x80000")
    assert "covers core (1, 1). The program is not on that core" in prose(note)


def test_every_check_has_a_case():
    covered = {twins.check for twins in (TWINS | FAULTS | NOTES).values()}
    elsewhere = {"deadlock", "unwritten", "mailbox", "card_compiler", "program_size"}  # own files, or test_bugs.py
    assert covered == set(CHECKS) - elsewhere


def test_wormhole_has_true_inline_writes(tmp_path):
    body = """*at(buf) = 0x11111111;
        noc_inline_dw_write_set_state<false, true>(get_noc_addr(buf), 0xAAAABBBB, 0x3);
        noc_inline_dw_write_with_state(0);
        noc_async_write_barrier();
        report(*at(buf));"""
    assert Snippets(tmp_path, open_emulator(chip="n150"), reader=body).reported() == [0x1111BBBB]


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("noc_async_read(src.get_noc_addr(0, 32), buf, 32);\nnoc_async_read_barrier();", {"p150": "modulo 64"}),
        ("*at(1464 * 1024) = 1;", {"n150": "outside L1, which ends at 0x16e000"}),
        (
            "volatile uint32_t words[1000];\nwords[me] = 1;\nreport(words[0]);",
            {"n150": "leaves this processor 2352 bytes"},
        ),
    ],
)
@pytest.mark.parametrize("chip", ["p150", "n150"])
def test_limits_follow_the_chip(body, says, chip, tmp_path):
    run = Snippets(tmp_path, open_emulator(chip=chip), reader=body)
    if chip in says:
        with pytest.raises(Fault, match=says[chip]):
            run.launch()
    else:
        assert run.launch().notes == ()


def test_a_comment_waives_one_check_on_one_line(tmp_path):
    def launch(comment):
        reader = f"const auto mark = [&](int word) {{ at(buf)[word] = 1; }};\nmark(0);  {comment}\nmark(8);  // second"
        run = Snippets(tmp_path, reader=reader, writer="riscv_wait(999);\nat(buf)[0] = 2;\nat(buf)[8] = 2;")
        with pytest.raises(Fault) as caught:
            run.launch()
        return f"(called from {run.place('// second')})" in str(caught.value)

    assert launch("// it is a hint; xbench: unchecked stack, race")
    assert not launch("// xbench: unchecked stack")
    with pytest.raises(CompileError, match=r"waives 'rase', but there is no such check\. Did you mean 'race'"):
        launch("// xbench: unchecked rase")


PASSING = {
    "a barrier among all cores on a count that only grows": (
        """for (uint32_t round = 0; round < 3; ++round) {
            riscv_wait((me + round) % 3 * 3000);
            *at(scratch) = round;
            noc_async_write(scratch, on((me + 1) % 3, buf + 16 * round), 16);
            noc_async_write_barrier();
            for (uint32_t core = 0; core < 3; ++core) noc_semaphore_inc(on(core, get_semaphore(0)), 1);
            noc_semaphore_wait_min(sem(0), 3 * round + 3);
            report(at(buf)[4 * round]);
        }
        noc_async_atomic_barrier();""",
        [2, 2, 2],
    ),
    "a consumer that takes as many pages as the count shows": (
        """for (uint32_t page = 0; me == 0 && page < 4; ++page) {
            at(buf)[4 * page] = page + 1;
            noc_async_write(buf + 16 * page, on(1, buf + 16 * page), 16);
            noc_semaphore_inc(on(1, get_semaphore(0)), 1);
        }
        uint32_t sum = 0;
        for (uint32_t done = 0, ready; me == 1 && done < 4;) {
            do invalidate_l1_cache(); while ((ready = *sem(0)) == done);
            while (done < ready) sum += at(buf)[4 * done++];
        }
        noc_async_atomic_barrier();
        report(sum);""",
        [0, 10],
    ),
    "a flag that is polled over the NoC": (
        """if (me == 0) {
            *at(buf) = 5;
            at(buf)[16] = 1;
            noc_semaphore_wait(sem(0), 1);
            at(buf)[16] = 0;
            return report(0);
        }
        do { noc_async_read(on(0, buf + 64), buf + 64, 4); noc_async_read_barrier(); } while (at(buf)[16] != 1);
        noc_async_read(on(0, buf), buf, 4);
        noc_async_read_barrier();
        noc_semaphore_inc(on(0, get_semaphore(0)), 1);
        noc_async_atomic_barrier();
        report(*at(buf));""",
        [0, 5],
    ),
    "a posted write that is read back": (
        """*at(buf) = 6;
        noc_async_write_one_packet<true, true>(buf, dst.get_noc_addr(5 + me), 64);
        noc_async_read(dst.get_noc_addr(5 + me), buf + kPage, 64);
        noc_async_read_barrier();
        report(*at(buf + kPage));""",
        [6, 6],
    ),
}


@pytest.mark.parametrize("name", PASSING)
def test_correct_protocols_pass_in_any_order(name, tmp_path):
    body, expected = PASSING[name]
    run = Snippets(tmp_path, **(ROW if len(expected) == 3 else PAIR), reader=body)
    observed = run.launch()
    assert observed.notes == ()
    for seed in range(30):
        assert run.memory.read("dst")[: len(expected), 0].tolist() == expected
        observed.variations.shake(seed)


def test_a_launch_that_is_judged_twice_acts_once(tmp_path, capsys):
    body = """if (me == 0) {
            noc_semaphore_wait_min(sem(0), 1);
            noc_async_read(src.get_noc_addr(0), buf, 4);
            noc_async_read_barrier();
            *at(buf) = *at(buf) + 1;
            noc_async_write(buf, src.get_noc_addr(0), 4);
            DPRINT("once\\n");
        } else {
            *at(buf) = me;  // so that its increment tells of something
            riscv_wait(5000 * me);
            noc_semaphore_inc(on(0, get_semaphore(0)), 1);
        }
        noc_async_full_barrier();"""
    run = Snippets(tmp_path, **ROW, reader=body)
    run.launch()
    assert run.memory.read("src")[0, 0] == 1001 and capsys.readouterr().out.count("once") == 1
