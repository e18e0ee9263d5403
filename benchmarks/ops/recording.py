"""A call's launches with the memory that each one found, so that they run again without ttnn."""

import math
import pickle
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.ops.results import Launched
from benchmarks.ops.rows import PROCESSORS
from xbench.devices.base import Observations, TimingRequest
from xbench.devices.settings import DeviceSettings
from xbench.emu import _core, backend
from xbench.emu.device import RANDOM_NOTE, Emulator
from xbench.emu.toolchain import cache
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.hardware.program import Program
from xbench.scripts.reading import Region

_ZSTD = pa.Codec("zstd", 1)
# Kernels take their addresses and counts from small buffers. The values of a large one do not change a time.
_MOST_KEPT_BYTES = 8 << 20


@dataclass
class Launch:
    program: Program
    regions: list[Region]
    identity: str
    images: dict[str, bytes] = field(default_factory=dict)  # compressed, by region

    def hold(self, emulator: Emulator) -> None:
        emulator.memory.hold([spec for spec, _ in self.regions], {spec.name: at for spec, at in self.regions})

    def restore(self, emulator: Emulator) -> None:
        self.hold(emulator)
        for name, packed in self.images.items():
            banks, size = emulator.memory.specs[name].shape
            image = np.frombuffer(_ZSTD.decompress(packed, banks * size), np.uint8)
            emulator.memory.write_image(name, image.reshape(banks, size))

    def run(self, emulator: Emulator) -> Launched:
        """From the memory as it is. It is timed as a script's launch would be."""
        started, kernels = time.process_time(), self.program.kernels
        observed = emulator.launch(self.program)
        firsts, lasts = dict[str | int, int](), dict[str | int, int]()  # by kind of processor, and by core
        for site, began, end, *_ in emulator.recording()[0]:
            kind = kernels[site.kernel].config.processor
            for key in (f"trisc{site.thread}" if kind == "trisc" else kind, site.core):
                firsts[key], lasts[key] = min(firsts.get(key, began), began), max(lasts.get(key, end), end)
        spans = {key: (lasts[key] - firsts[key]) * 1e3 / emulator.info.clock_mhz for key in firsts}
        request = TimingRequest(1, 0, False, Path(), restore=lambda: self.restore(emulator), checked=observed)
        ns = emulator.time(self.program, None, request).samples_us[0] * 1e3
        return Launched(
            ns=ns,
            core_ns=max(span for key, span in spans.items() if key not in PROCESSORS),
            spans_ns={name: spans[name] for name in PROCESSORS if name in spans},
            cores=len({core for kernel in kernels for core in kernel.cores}),
            kernels=sorted({kernel.source.name for kernel in kernels}),
            findings=[note for note in observed.notes if note != RANDOM_NOTE],
            cpu_s=time.process_time() - started,
            identity=self.identity,
        )

    def profile(self, emulator: Emulator, stem: Path) -> Observations:
        """What `prof=1` gives, but for the times after changes."""
        request = TimingRequest(1, 0, True, stem, what_if_s=0, restore=lambda: self.restore(emulator))
        return emulator.time(self.program, None, request).observations


@dataclass(frozen=True)
class Setting:
    """The chip as ttnn opened it."""

    chip: str
    grid: tuple[int, int]
    cb_base: int
    tree: Path

    def open(self, costs: Mapping[str, float], is_checked: bool = False) -> Emulator:
        chip = backend.chip_of(DeviceSettings.model_validate({"chip": self.chip, "grid": self.grid}))
        if unknown := costs.keys() - chip.costs.keys():
            raise SystemExit(f"There is no cost '{min(unknown)}'.")
        chip, unchecked = replace(chip, calibrated=dict(costs)), frozenset(() if is_checked else _core.CHECKS)
        return Emulator(chip, replace(chip.info(), cb_base=self.cb_base), unchecked, tt_metal=TtMetal(self.tree))


@dataclass
class Recording:
    setting: Setting
    launches: list[Launch] = field(default_factory=list)

    def add(self, launch: Launch, emulator: Emulator, reachable: list[Region]) -> None:
        """A region that is as it was last kept is left out, so that a replay has what its own launches put there."""
        kept = {name: image for each in self.launches for name, image in each.images.items()}
        for name in (spec.name for spec, _ in reachable if math.prod(spec.shape) <= _MOST_KEPT_BYTES):
            if (image := _ZSTD.compress(emulator.memory.read_image(name), asbytes=True)) != kept.get(name):
                launch.images[name] = image
        self.launches.append(launch)

    def replay(self, emulator: Emulator) -> list[Launched]:
        """`emulator` is one that `setting` opened."""
        done = []
        for launch in self.launches:
            launch.restore(emulator)
            done.append(launch.run(emulator))
        return done

    def save(self, folder: Path, key: str) -> None:
        """With the headers that ttnn generated, which the kernel cache may drop."""
        folders = {k.preamble.parent for launch in self.launches for k in launch.program.kernels if k.preamble}
        generated = {each: {file.name: file.read_bytes() for file in each.iterdir()} for each in folders}
        (folder / f"{key}.launches").write_bytes(pickle.dumps((self, generated)))


def load(folder: Path, key: str) -> Recording:
    """It unpickles, so the folder must be one's own."""
    recording, generated = pickle.loads((folder / f"{key}.launches").read_bytes())
    moved = {old: _in_cache(old, files) for old, files in generated.items()}

    def here(path: Path) -> Path:
        return moved.get(path.parent, path.parent) / path.name

    for launch in recording.launches:
        kernels = (replace(k, preamble=here(k.preamble), source=here(k.source)) for k in launch.program.kernels)
        launch.program = replace(launch.program, kernels=tuple(kernels))
    return recording


def _in_cache(old: Path, files: Mapping[str, bytes]) -> Path:
    def write(folder: Path) -> None:
        (folder / old.name).mkdir(parents=True)
        for name, content in files.items():
            (folder / old.name / name).write_bytes(content)

    return cache.shared(old.parent.name, write) / old.name
