"""Random protocols among six processors on three cores: correct ones, and ones with a slip."""

import hashlib
import random
from collections import Counter
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from xbench.hardware.program import READER, WRITER, CircularBuffer, Kernel, Program, Semaphore
from xbench.hardware.tensors import Core, TensorSpec

SOURCE = Path(__file__).with_name("protocol.cpp")
CORES = tuple(Core(x, 0) for x in range(3))
THREADS, SLOTS, SLOT_BYTES, DRAM = 6, 2, 64, 0xFF
TENSORS = [TensorSpec("slots", (SLOTS, 16), "uint32"), TensorSpec("reports", (THREADS, 16), "uint32")]
Do = IntEnum("Do", "FILL USE WRITE READ FLUSH WRITE_BARRIER READ_BARRIER INC SET WAIT_MIN WAIT POLL", start=0)
WAITS = (Do.WAIT_MIN, Do.POLL)


class Step(NamedTuple):
    do: Do
    a: int = 0
    b: int = 0
    c: int = 0
    channel: int = 1


class Author:
    """Takes actions in one order, and adds the barriers and signals that hold every run to it."""

    def __init__(self, seed, shares_semaphores=False):
        self.random = random.Random(seed)
        self.steps = [[] for _ in range(THREADS)]
        self._shares_semaphores = shares_semaphores
        self._last = {}  # for each slot: the thread that used it, and what shows that it is done
        self._counts = Counter()
        self._written = {(DRAM, slot) for slot in range(SLOTS)}
        for _ in range(self.random.randint(4, 12)):
            self._act(self.random.randrange(THREADS))
        for core, slot in sorted(self._written - {(DRAM, slot) for slot in range(SLOTS)}):
            self._add(2 * core, Step(Do.USE, slot), {(core, slot): None})

    def _act(self, thread):
        here = thread // 2, self.random.randrange(SLOTS)
        there = self.random.choice([core for core in (0, 1, 2, DRAM) if core != here[0]]), self.random.randrange(SLOTS)
        if there in self._written and self.random.random() < 0.3:
            self._add(thread, Step(Do.READ, here[1], *there), {here: Do.READ_BARRIER, there: Do.READ_BARRIER})
        elif here not in self._written or self.random.random() < 0.3:
            self._add(thread, Step(Do.FILL, here[1], self.random.getrandbits(32)), {here: None})
        else:
            self._add(thread, Step(Do.USE, here[1]), {here: None})
        self._written.add(here)
        if self.random.random() < 0.7:
            self._add(thread, Step(Do.WRITE, here[1], *there), {here: Do.FLUSH, there: Do.WRITE_BARRIER})
            self._written.add(there)

    def _add(self, thread, step, slots):
        for slot, barrier in slots.items():
            other, needed = self._last.get(slot, (thread, None))
            follows_data = needed == Do.WRITE_BARRIER and slot[0] == thread // 2
            if needed and not (follows_data and self.random.random() < 0.5):
                self.steps[other].append(Step(needed))
            if other != thread:
                self._signal(other, thread)
            self._last[slot] = thread, barrier
        self.steps[thread].append(step)

    def _signal(self, sender, receiver):
        semaphore = receiver % 2 if self._shares_semaphores else 2 * sender + receiver % 2
        self._counts[receiver, semaphore] += 1
        self.steps[sender].append(Step(Do.INC, semaphore, receiver // 2))
        self.steps[receiver].append(Step(self.random.choice(WAITS), semaphore, self._counts[receiver, semaphore]))


def correct(seed):
    return Author(seed).steps


def with_a_slip(seed):
    """It may still be correct."""
    author = Author(seed, shares_semaphores=seed % 4 == 0)
    options = [
        (thread, at, instead)
        for thread, steps in enumerate(author.steps)
        for at in range(len(steps))
        for instead in _slips(steps, at)
    ]
    if seed % 4 and options:
        thread, at, instead = author.random.choice(options)
        author.steps[thread][at:] = instead
    return author.steps


def _slips(steps, at):
    """Other endings for the steps from `at` on."""
    step, rest = steps[at], steps[at + 1 :]
    if step.do in (Do.FLUSH, Do.WRITE_BARRIER, Do.READ_BARRIER, *WAITS):
        yield rest
    if step.do == Do.WRITE_BARRIER:
        yield [Step(Do.FLUSH), *rest]
    if step.do in (Do.INC, Do.WRITE):
        yield [step._replace(channel=2), *rest]
    if step.do in WAITS:
        yield [step._replace(do=Do.WAIT), *rest]
        recounted = [it._replace(b=it.b - step.b) if it.do in WAITS and it.a == step.a else it for it in rest]
        yield [step, Step(Do.SET, step.a), *recounted]
    if rest and rest[0].do == Do.INC:
        yield [rest[0], step, *rest[1:]]


class Player:
    def __init__(self, device):
        self.device = device
        self.memory = device.allocate(TENSORS)

    def program(self, steps):
        words = [(me, len(own), *(word for step in own for word in step)) for me, own in enumerate(steps)]
        kernels = tuple(
            Kernel(
                config.processor,
                SOURCE,
                hashlib.sha256(SOURCE.read_bytes()).hexdigest(),
                config,
                CORES,
                common_args=tuple(place.address for place in self.memory.placements.values()),
                runtime_args={core: tuple(map(int, words[2 * core.x + n])) for core in CORES},
            )
            for n, config in enumerate((READER, WRITER))
        )
        cbs = tuple(CircularBuffer(f"cb{index}", index, 2, SLOT_BYTES, "uint32", CORES) for index in (0, 1))
        return Program(kernels, cbs, tuple(Semaphore(number, 0, CORES) for number in range(2 * THREADS)))

    def result(self, launch):
        """What `launch` returns, and all that it leaves in the tensors."""
        for spec in TENSORS:
            self.memory.write(spec.name, np.arange(np.prod(spec.shape), dtype=np.uint32).reshape(spec.shape))
        return launch(), [self.memory.read(spec.name).tolist() for spec in TENSORS]
