"""What prof=1 gives on the emulator."""

import itertools
import json
from collections import Counter, defaultdict

import pytest

from tests.emu.snippets import Snippets

READER = """for (uint32_t page = 0; page < 10; ++page) {
        DeviceZoneScopedN("page \\"in\\"");
        cb_reserve_back(0, 1);
        noc_async_read(src.get_noc_addr(page), get_write_ptr(0), kPage);
        noc_async_read_barrier();
        cb_push_back(0, 1);
    }
    noc_semaphore_wait(sem(1), 1);"""
WRITER = """for (uint32_t page = 0; page < 10; ++page) {
        cb_wait_front(0, 1);
        noc_async_write(get_read_ptr(0), get_noc_addr(5, 5, 0x80000), 128);
        noc_async_write_multicast(get_read_ptr(0), get_noc_multicast_addr(4, 4, 3, 3, 0x80000), 32, 4);
        noc_async_write_barrier();
        cb_pop_front(0, 1);
    }
    noc_semaphore_set(sem(1), 1);"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Snippets(tmp_path_factory.mktemp("profile"), reader=READER, writer=WRITER)


@pytest.fixture(scope="module")
def profiled(run):
    return run.time(profile=True)


def tracks(profiled):
    events = json.loads(profiled.observations.files["timeline"].read_text())["traceEvents"]
    names = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    by_name = defaultdict(list)
    for event in events:
        if event["ph"] == "X":
            by_name[names[event["tid"]]].append(event)
    return by_name


def test_profiling_does_not_change_the_time(run, profiled):
    run.launch()
    assert run.time().samples_us == profiled.samples_us


def test_bytes_are_counted_by_kind(profiled):
    counters = profiled.observations.counters
    kinds = {"dram_read": 2560, "dram_write": 0, "l1_read": 0, "l1_write": 1280, "multicast": 320}
    assert {kind: counters[f"{kind}_bytes"] for kind in kinds} == kinds
    assert counters["busiest_bank"] in (0, 1)  # which hold two pages each


def test_the_timeline_accounts_for_each_processors_whole_life(profiled):
    by_name = tracks(profiled)
    for processor in ("ncrisc 'reader'", "brisc 'writer'"):
        assert by_name[processor][0]["ts"] == 0
        for earlier, later in itertools.pairwise(by_name[processor]):
            assert earlier["ts"] + earlier["dur"] == pytest.approx(later["ts"], abs=1e-9)
    last = by_name["ncrisc 'reader'"][-1]
    assert last["ts"] + last["dur"] == pytest.approx(profiled.samples_us[0], abs=0.001)
    assert {"running", "waiting at a read barrier", "waiting on semaphore 1"} < {
        e["name"] for e in by_name["ncrisc 'reader'"]
    }
    assert "waiting for data in CB 0" in {event["name"] for event in by_name["brisc 'writer'"]}
    assert [event["name"] for event in by_name["ncrisc 'reader' zones"]] == ['page "in"'] * 10


def test_waiting_shares_agree_with_the_timeline(profiled):
    events = [event for name, track in tracks(profiled).items() if "zones" not in name for event in track]
    at_barrier = sum(event["dur"] for event in events if event["name"] == "waiting at a read barrier")
    share = profiled.observations.counters["waiting_read_barrier_share"]
    assert share == pytest.approx(at_barrier / sum(event["dur"] for event in events), abs=0.005) and share > 0.2


def test_the_chip_file_marks_what_took_part(profiled):
    chip = json.loads(profiled.observations.files["chip"].read_text())
    assert len(chip["nodes"]) == chip["width"] * chip["height"]
    active = {node["label"] for node in chip["nodes"] if node["active"]}
    assert active == {"core (0, 0)", *(f"DRAM bank {bank}" for bank in range(8))}
    assert {link["noc"] for link in chip["links"]} == {0, 1}
    assert 0 < max(link["share"] for link in chip["links"]) <= profiled.observations.counters["busiest_link_share"]


@pytest.mark.parametrize(
    ("body", "cols", "bound"),
    [
        ("for (volatile int i = 0; i < 1000; i = i + 1) {}", 1, "the instructions of ncrisc 'reader' on core (0, 0)"),
        ("REPEAT noc_async_write(0x80000, get_noc_addr(5, 5, 0x80000), 16384);", 4, "NoC 0's "),
        ("REPEAT noc_async_read(src.get_noc_addr(1), buf, 2 * kPage);", 8, "DRAM bank 1"),
        ("REPEAT noc_async_write(buf, get_noc_addr(5, 5, buf), 16);", 1, "how fast ncrisc 'reader' on core (0, 0) can"),
        ("REPEAT { noc_async_read(src.get_noc_addr(3), buf, 64); noc_async_read_barrier(); }", 1, "latency: "),
    ],
    ids=["instructions", "link", "bank", "issue", "latency"],
)
def test_one_sentence_names_the_bound(body, cols, bound, tmp_path):
    reader = body.replace("REPEAT", "for (int i = 0; i < 300; ++i)") + "noc_async_full_barrier();"
    sentence = Snippets(tmp_path, cols=cols, reader=reader).time(profile=True).observations.counters["bound"]
    assert sentence.startswith(f"Bound by {bound}") and " times that limit of " in sentence
    assert ". " not in sentence


COMPUTE = """compute_kernel_hw_startup(0, 0, 1);
        add_init(0, 0);
        cb_wait_front(0, 1);
        tile_regs_acquire();
        for (int i = 0; i < 200; ++i) add_tiles(0, 0, 0, 0, 0);
        mul_init(0, 0);
        for (int i = 0; i < 100; ++i) mul_tiles(0, 0, 0, 0, 1);
        tile_regs_commit(); tile_regs_wait(); tile_regs_release();"""


@pytest.fixture(scope="module")
def computed(tmp_path_factory):
    reader = "for (volatile int i = 0; i < 200; i = i + 1) {}\ncb_push_back(0, 1);"
    run = Snippets(tmp_path_factory.mktemp("compute"), cb_page=(2048, "bfloat16"), reader=reader, compute=COMPUTE)
    run.launch()
    plain, profiled = run.time(), run.time(profile=True)
    assert plain.samples_us == profiled.samples_us
    return profiled


def test_a_compute_kernel_shows_its_threads_and_engines(computed):
    counters, by_name = computed.observations.counters, tracks(computed)
    assert counters["bound"].startswith("Bound by how fast trisc 'compute' on core (0, 0) can get through its calls")
    assert counters["waiting_compute_share"] > 0.5 and counters["busiest_link"] is None
    assert by_name["trisc 'compute' unpacker"] and by_name["trisc 'compute' math unit"]
    doing = {name: {event["name"] for event in by_name[f"trisc 'compute' ({name})"]} for name in ("unpack", "pack")}
    assert doing["unpack"] == doing["pack"] | {"waiting for data in CB 0"}
    assert doing["pack"] == {"running", "waiting for the Tensix or another thread"}


def test_the_path_passes_from_the_reader_through_the_threads_at_the_kernels_own_lines(computed):
    path = json.loads(computed.observations.files["path"].read_text())
    assert sum(line["cycles"] for line in path["lines"]) == pytest.approx(path["cycles"], abs=len(path["lines"]))
    spent = Counter()
    for line in path["lines"]:
        if line["line"]:
            text = (
                (computed.observations.files["path"].parent / line["file"]).read_text().splitlines()[line["line"] - 1]
            )
            spent[text.partition("i) ")[2][:9] or text.strip()[:13], line["doing"]] += line["cycles"]
    # Adding is bound by unpacking, and multiplying in four phases by the matrix unit.
    assert spent["add_tiles", "in the unpacker"] + spent["add_tiles", "running"] > 200 * 16
    assert spent["add_tiles", "in the math unit"] < 200 * 8
    assert spent["mul_tiles", "in the math unit"] == pytest.approx(100 * 84, rel=0.2)
    assert spent["for (volatile", "running"] > 1000
    (wait,) = (line for line in path["lines"] if line["doing"].startswith("waiting for data"))
    assert wait["for"].startswith("'reader' at reader.cpp:") and wait["waited"] > 500


def test_with_compute_free_only_the_reader_is_left(computed):
    path = json.loads(computed.observations.files["path"].read_text())
    (free,) = (each["cycles"] for each in path["what_if"] if each["change"] == "compute free")
    assert free == pytest.approx(sum(line["cycles"] for line in path["lines"] if line["kernel"] == "reader"), rel=0.1)
