"""A launch's stamps as a Chrome trace, which Perfetto opens. A core is a process, and a processor a thread in it."""

import json
from pathlib import Path
from typing import Any

from xbench.devices.spans import How
from xbench.devices.stamps.pad import PROCESSORS
from xbench.devices.stamps.reading import Reading


def write_timeline(reading: Reading, stem: Path, clock_mhz: float, how: How) -> Path:
    events: list[dict[str, Any]] = []
    cores = sorted({span.core for span in reading.spans}, key=lambda core: (core.y, core.x))
    # Perfetto keeps 0 for itself, and wants a thread's id to differ from those in other processes.
    pids = {core: number for number, core in enumerate(cores, 1)}
    for core, pid in pids.items():
        events.append({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": f"{how} core {core}"}})
        events.append({"ph": "M", "name": "process_sort_index", "pid": pid, "args": {"sort_index": pid}})
    for core, processor, kernel, start, end in reading.spans:
        ids = {"pid": pids[core], "tid": len(cores) + pids[core] * len(PROCESSORS) + PROCESSORS.index(processor)}
        times = {"ts": start / clock_mhz, "dur": (end - start) / clock_mhz}
        events.append({"ph": "M", "name": "thread_name", **ids, "args": {"name": processor}})
        events.append({"ph": "X", "name": kernel, **ids, **times, "args": {"cycles": end - start}})
    path = stem.with_name(f"{stem.name}.timeline.json")
    path.write_text(json.dumps({"displayTimeUnit": "ns", "otherData": {"timing": how}, "traceEvents": events}))
    return path
