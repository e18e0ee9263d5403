"""ttnn's device profiler, with modelled times: each launch's durations, and the log of its zones."""

import os
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from xbench.emu.device import Emulator
from xbench.emu.diagnostics import decode
from xbench.emu.timeline import Kind
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import Program

_COLUMNS = (
    "PCIe slot, core_x, core_y, RISC processor type, timer_id, time[cycles since reset], data, run host ID, "
    "trace id, trace id counter, zone name, type, source line, source file, meta data"
)


NOTE = "The durations that the script read from ttnn's profiler are modelled, not measured on a card."
ZONES = (b"DeviceZoneScoped", b"DeviceTimestampedData")


class Marker(NamedTuple):
    core: int
    risc: str
    cycle: int
    zone: str
    kind: str
    data: int = 0


class Profiled(NamedTuple):
    """One launch."""

    cycles: int
    lengths: dict[str, int]  # for each kind of processor, the cycles from the first one's start to the last one's end
    cores: int
    markers: list[Marker]


def is_on() -> bool:
    return os.environ.get("TT_METAL_DEVICE_PROFILER") == "1"


def profiled(emulator: Emulator, program: Program, cycles: int) -> Profiled:
    """Of the launch that the emulator has just run."""
    processors, spans, names = emulator.recording()

    def risc_at(site: Any) -> str:
        kind = program.kernels[site.kernel].config.processor.upper()
        return f"{kind}_{site.thread}" if kind == "TRISC" else kind

    lives: dict[str, list[int]] = {}
    zones = []
    for site, began, end, *_ in processors:
        risc = risc_at(site)
        lives.setdefault(risc, []).extend((began, end))
        zones.append((site, f"{risc.partition('_')[0]}-KERNEL", began, end))
    markers = []
    for site, kind, name, detail, begin, end in spans:
        if kind == Kind.ZONE:
            zones.append((site, decode(names[name]), begin, end))
        elif kind == Kind.MARK:
            markers.append(Marker(site.core, risc_at(site), begin, decode(names[name]), "TS_DATA", detail))
    for site, name, begin, end in zones:
        edges = (begin, "ZONE_START"), (end, "ZONE_END")
        markers += [Marker(site.core, risc_at(site), cycle, name, edge) for cycle, edge in edges]
    markers.sort(key=lambda marker: (marker.core, marker.risc, marker.cycle))
    lengths = {risc: max(edges) - min(edges) for risc, edges in lives.items()}
    return Profiled(cycles, lengths, len({site.core for site, *_ in processors}), markers)


class Profiler:
    def __init__(self, info: DeviceInfo) -> None:
        self._info = info
        self.unread: list[Profiled] = []
        self.reads: list[list[SimpleNamespace]] = []
        self._launches = self._cycle = 0

    def read(self) -> None:
        launches, self.unread = self.unread, []
        log = _log_path()
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a" if self.reads else "w", encoding="utf-8") as file:
            if file.tell() == 0:
                chip = f"ARCH: {self._info.arch.name}, CHIP_FREQ[MHz]: {self._info.clock_mhz:g}"
                file.write(f"{chip}, TIMES: modelled by xbench and not measured\n{_COLUMNS}\n")
            self.reads.append([])
            for launch in launches:
                self._launches += 1
                file.writelines(map(self._line, launch.markers))
                self.reads[-1].append(self._analysis(launch))
                self._cycle += launch.cycles + 1

    def _line(self, marker: Marker) -> str:
        y, x = divmod(marker.core, self._info.cols)
        place = f"0,{self._info.noc_x[x]},{self._info.noc_y[y]},{marker.risc}"
        return (
            f"{place},0,{self._cycle + marker.cycle},{marker.data},{self._launches},,,{marker.zone},{marker.kind},0,,\n"
        )

    def _analysis(self, launch: Profiled) -> SimpleNamespace:
        lengths = {"": launch.cycles} | {f"{risc.replace('_', '')} ": each for risc, each in launch.lengths.items()}
        results = {
            f"DEVICE {who}KERNEL DURATION [ns]": SimpleNamespace(
                start_timestamp=self._cycle,
                end_timestamp=self._cycle + cycles,
                duration=round(cycles * 1e3 / self._info.clock_mhz),
            )
            for who, cycles in lengths.items()
        }
        return SimpleNamespace(
            program_execution_uid=SimpleNamespace(runtime_id=self._launches, trace_id=None, trace_id_counter=None),
            program_analyses_results=results,
            core_count=launch.cores,
            num_available_cores=self._info.cols * self._info.rows,
        )


def perf_data(reads: Sequence[Sequence[Any]]) -> dict[int, list[Any]]:
    return {0: [program for read in reads for program in read]} if reads else {}


def _log_path() -> Path:
    home = Path(os.environ.get("TT_METAL_HOME", ""))
    return Path(os.environ.get("TT_METAL_PROFILER_DIR") or home / "generated/profiler", ".logs/profile_log_device.csv")
