"""Running an emulated launch again in the other ways that it could have gone, unseen by the script."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from xbench.devices.base import Variations
from xbench.errors import Fault, Hang, Mismatch

MOST_READS_NAMED = 3


class Reruns:
    """Made before the launch. `names` are the buffers that it can reach, and `results` reads what it gave."""

    def __init__(self, memory: Any, names: Iterable[str], results: Callable[[], dict[str, np.ndarray]]) -> None:
        self._memory, self._results = memory, results
        self._before = {name: memory.read_image(name) for name in names}

    def examine(self, variations: Variations | None, shake_seeds: Sequence[int]) -> str | None:
        """Says where bytes that nothing wrote reach the results. Only the script knows whether it looks there."""
        if variations is None or not (variations.unwritten_reads or shake_seeds):
            return None
        after, usual = {name: self._memory.read_image(name) for name in self._before}, self._results()
        try:
            for seed in shake_seeds:
                self._shake(variations, seed, usual)
            return self._refill(variations, usual) if variations.unwritten_reads else None
        finally:
            self._restore(after)

    def _shake(self, variations: Variations, seed: int, usual: dict[str, np.ndarray]) -> None:
        self._restore(self._before)
        try:
            variations.shake(seed)
            if changed := self._changed(usual):
                raise Mismatch(f"{changed} come out otherwise")
        except (Fault, Hang, Mismatch) as failure:
            failure.args = (f"with random delays, which run.shake_seed={seed} replays: {failure}",)
            raise

    def _refill(self, variations: Variations, usual: dict[str, np.ndarray]) -> str | None:
        reads = range(variations.unwritten_reads)
        places = "\n".join(map(variations.describe, reads[:MOST_READS_NAMED]))
        self._restore(self._before)
        try:
            variations.refill(reads)
        except (Fault, Hang) as failure:
            ending = f"other values there end in a {failure.status}"
            raise Fault(f"bytes that nothing wrote steer a kernel, and {ending}: {places}") from None
        changed = self._changed(usual)
        return changed and f"Bytes that nothing wrote reach {changed}: {places}"

    def _changed(self, usual: dict[str, np.ndarray]) -> str | None:
        for name, values in self._results().items():
            bits = f"u{values.dtype.itemsize}"
            if count := np.count_nonzero(values.view(bits) != usual[name].view(bits)):
                return f"{count:,} of the {values.size:,} values of the tensor '{name}'"
        return None

    def _restore(self, images: dict[str, np.ndarray]) -> None:
        for name, image in images.items():
            self._memory.write_image(name, image)
