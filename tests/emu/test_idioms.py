"""Correct kernels that a simple-minded check would reject."""

import numpy as np
import pytest

from tests.emu.snippets import SOURCE, Snippets

COPIES = {
    "double buffering with one barrier": """
        noc_async_read(src.get_noc_addr(0), buf, kPage);
        for (uint32_t page = 0; page < 10; ++page) {
            noc_async_full_barrier();
            if (page < 9) noc_async_read(src.get_noc_addr(page + 1), buf + (page + 1) % 2 * kPage, kPage);
            noc_async_write(buf + page % 2 * kPage, dst.get_noc_addr(page), kPage);
        }
        noc_async_write_barrier();""",
    "transaction ids": """
        for (uint32_t page = 0; page < 12; ++page) {
            if (page >= 2) {
                noc_async_read_barrier_with_trid(1 + page % 2);
                noc_async_write(buf + page % 2 * kPage, dst.get_noc_addr(page - 2), kPage);
                noc_async_writes_flushed();
            }
            noc_async_read_set_trid(1 + page % 2);
            if (page < 10) noc_async_read(src.get_noc_addr(page), buf + page % 2 * kPage, kPage);
        }
        noc_async_write_barrier();""",
    "polling each 16 bytes of a read": """
        for (uint32_t offset = 0; offset < 10 * kPage; offset += 16) {
            const uint32_t unit = buf + offset % kPage;
            *at(unit) = 0;
            noc_async_read(src.get_noc_addr(offset / kPage, offset % kPage), unit, 16);
            while (*at(unit) == 0) invalidate_l1_cache();
            noc_async_write(unit, dst.get_noc_addr(offset / kPage, offset % kPage), 16);
            noc_async_write_barrier();
        }""",
    "polling the barrier": """
        for (uint32_t page = 0; page < 10; ++page) {
            noc_async_read(src.get_noc_addr(page), buf, kPage);
            while (!ncrisc_noc_reads_flushed(noc_index)) {}
            noc_async_write(buf, dst.get_noc_addr(page), kPage);
            while (!ncrisc_noc_nonposted_writes_flushed(noc_index)) {}
        }""",
    "filling the next word while the last is being sent": """
        for (uint32_t page = 0; page < 10; ++page) {
            for (uint32_t word = 0; word < 64; ++word) {
                at(buf)[word] = 1000 + page * 64 + word;
                noc_async_write(buf + 4 * word, dst.get_noc_addr(page, 4 * word), 4);
            }
            noc_async_write_barrier();
        }""",
    "popping what it pushed itself": """
        for (uint32_t page = 0; page < 10; ++page) {
            noc_async_read(src.get_noc_addr(page), get_write_ptr(0), kPage);
            noc_async_read_barrier();
            cb_push_back(0, 1);
            noc_async_write(get_read_ptr(0), dst.get_noc_addr(page), kPage);
            noc_async_write_barrier();
            cb_pop_front(0, 1);
        }""",
    "an address past the end that is never used": """
        uint64_t next = src.get_noc_addr(0);
        for (uint32_t page = 0; page < 10; ++page) {
            noc_async_read(next, buf, kPage);
            next = src.get_noc_addr(page + 1);
            at(scratch)[0] = src.get_noc_addr(page + 16);
            noc_async_read_barrier();
            noc_async_write(buf, dst.get_noc_addr(page), kPage);
            noc_async_write_barrier();
        }""",
}


@pytest.mark.parametrize("name", COPIES)
def test_copy_with_a_cb_as_scratch(name, tmp_path):
    run = Snippets(tmp_path, reader=COPIES[name])
    assert run.launch().notes == ()
    np.testing.assert_array_equal(run.memory.read("dst"), SOURCE)


def test_polled_cbs_cumulative_waits_and_single_pops(tmp_path):
    run = Snippets(
        tmp_path,
        reader="""for (uint32_t page = 0; page < 10; ++page) {
            while (!cb_pages_reservable_at_back(0, 1)) {}
            noc_async_read(src.get_noc_addr(page), get_write_ptr(0), kPage);
            noc_async_read_barrier();
            cb_push_back(0, 1);
        }""",
        writer="""for (uint32_t page = 0; page < 10; page += 2) {
            cb_wait_front(0, 1);
            noc_async_write(get_read_ptr(0), dst.get_noc_addr(page), kPage);
            while (!cb_pages_available_at_front(0, 2)) {}
            noc_async_write(get_read_ptr(0) + kPage, dst.get_noc_addr(page + 1), kPage);
            noc_async_write_barrier();
            cb_pop_front(0, 1);
            cb_pop_front(0, 1);
        }""",
    )
    run.launch()
    np.testing.assert_array_equal(run.memory.read("dst"), SOURCE)


def test_the_receivers_answer_frees_a_source_without_a_barrier(tmp_path):
    body = """uint32_t sum = 0;
        for (uint32_t turn = 1; turn <= 5; ++turn) {
            if (me == 0) {
                *at(buf) = turn;
                noc_async_write(buf, get_noc_addr(2, 2, buf), 4);
                noc_semaphore_wait_min(sem(0), turn);
            } else {
                while (*at(buf) != turn) {}
                sum += *at(buf);
                noc_semaphore_inc(get_noc_addr(1, 2, get_semaphore(0)), 1);
            }
        }
        noc_async_atomic_barrier();
        report(sum);"""
    assert Snippets(tmp_path, cols=2, reader=body).reported() == [0, 15]


def test_a_semaphore_may_be_set_again_to_the_value_being_multicast(tmp_path):
    body = """if (me == 0) for (int turn = 0; turn < 3; ++turn) {
            noc_semaphore_set(sem(0), 9);
            noc_semaphore_set_multicast(get_semaphore(0), get_noc_multicast_addr(2, 2, 3, 2, get_semaphore(0)), 2);
        }
        noc_semaphore_wait(sem(0), 9);
        report(*sem(0));"""
    assert Snippets(tmp_path, cols=3, reader=body).reported() == [9, 9, 9]
