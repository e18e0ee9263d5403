"""Who sends what to whom in the noc experiment, and what must have arrived."""

from typing import Any

import numpy as np

from xbench import Skip

# Each sender's data has a slot of its own at the receivers, so that a lost transfer shows. Past this, they share.
SLOTS_BYTES = 32 * 1024
START, END, NUMBER = range(3)  # the words of a core's report


def _cores(box: list[int]) -> list[tuple[int, int]]:
    x0, y0, x1, y1 = box
    return [(x, y) for y in range(y0, y1 + 1) for x in range(x0, x1 + 1)]


class Plan:
    def __init__(
        self,
        op: str,
        memory: str,
        mechanism: str,
        loopback: bool,
        issuer_box: list[int],
        peer_box: list[int],
        size: int,
        calls: int,
        banks: int,
    ) -> None:
        self.reads = op == "read"
        self.memory = memory
        self.size = size
        self.calls = calls
        self.issuers = _cores(issuer_box)
        self.peers = _cores(peer_box)
        self.senders, self.receivers = (self.peers, self.issuers) if self.reads else (self.issuers, self.peers)
        # Many unicast issuers all run one list of peers, themselves included. A lone one leaves itself out.
        self.to_self = len(self.issuers) > 1 if mechanism == "unicast" else loopback

        if memory != "l1":
            self.source_rows = self.slots = banks  # a slot is a page, and each page has a bank
            self.targets = [(*self.issuers[0], 0)]  # where the issuers meet
            self.issued_bytes = size * calls
            return
        if loopback and not set(self.issuers) <= set(self.peers):
            raise Skip("loopback is for multicasts from inside the rectangle")
        if not self.to_self and len(self.peers) == 1 and self.peers[0] in self.issuers:
            raise Skip("an issuer has no peer but itself")
        self.slots = min(len(self.senders), max(SLOTS_BYTES // size, 1))
        self.source_rows = 1
        # Column by column, as Tenstorrent's measurements went. The order changes how many issuers collide.
        self.targets = sorted(
            (*peer, number % self.slots * size)
            for number, peer in enumerate(self.peers)
            if mechanism == "unicast" and (self.to_self or peer not in self.issuers)
        )
        self.issued_bytes = size * calls * max(len(self.targets), 1)

    def number(self, core: Any) -> int:
        return self.issuers.index((core.x, core.y))

    def slot_offset(self, core: Any) -> int:
        return self.number(core) % self.slots * self.size

    def multicast_count(self, core: Any) -> int:
        return len(self.peers) - (not self.to_self and (core.x, core.y) in self.peers)

    def source(self, rng: np.random.Generator) -> np.ndarray:
        """Senders that share a slot send the same words, since they may land in any order."""
        words = rng.integers(2**32, size=(self.slots, self.size // 4), dtype=np.uint32)
        return words[np.arange(len(self.senders) * self.source_rows) % self.slots]

    def expected(self, source: np.ndarray, destination: np.ndarray) -> np.ndarray:
        """The destination after a launch, from both tensors as they were before."""
        filled = self._slots_filled() if self.memory == "l1" else self._pages_moved()
        before = destination.reshape(len(filled), self.slots, -1)
        return np.where(filled[..., None], source[: self.slots], before).reshape(destination.shape)

    def _slots_filled(self) -> np.ndarray:
        reaches = np.array([[self.to_self or one != other for other in self.senders] for one in self.receivers])
        return np.stack([reaches[:, slot :: self.slots].any(axis=1) for slot in range(self.slots)], axis=1)

    def _pages_moved(self) -> np.ndarray:
        steps = np.arange(min(self.calls, self.slots) if self.memory == "dram_interleaved" else 1)
        pages = (np.arange(len(self.issuers))[:, None] + steps) % self.slots
        moved = (pages[..., None] == np.arange(self.slots)).any(axis=1)
        return moved if self.reads else moved.any(axis=0, keepdims=True)


def typical(report: np.ndarray) -> float:
    """The cycles of the median issuer. The 32-bit clock may wrap."""
    return float(np.median(report[:, END] - report[:, START]))


def span(report: np.ndarray, offsets: np.ndarray) -> float:
    """Cycles from the first start to the last end. Each issuer's clock is ahead of the first one's by its offset."""
    start, end = (report[:, word] - offsets.astype(np.uint32) for word in (START, END))
    return float(np.max(end - start[[np.argmin((start - start[0]).view(np.int32))]]))
