"""What the emulator made of a call. No measured time is stored."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from benchmarks.ops.rows import Row


@dataclass
class Launched:
    """One program."""

    ns: float  # from the first core's start to the last one's end
    core_ns: float  # the longest span of any one core
    spans_ns: dict[str, float]  # by processor: its longest span on any core
    cores: int
    kernels: list[str]
    findings: list[str]
    cpu_s: float
    identity: str  # the same for launches that differ only in their buffers' addresses


@dataclass
class Result:
    key: str
    ttnn: str
    launches: list[Launched] = field(default_factory=list)
    status: str = "ok"
    message: str = ""  # why it did not run
    differences: list[str] = field(default_factory=list)  # from the program that the card ran
    is_checked: bool = False
    cpu_s: float = 0  # all of it: ttnn, the compiler and the emulator

    @property
    def is_comparable(self) -> bool:
        return self.status == "ok" and not self.differences

    @property
    def findings(self) -> list[str]:
        return list(dict.fromkeys(finding for each in self.launches for finding in each.findings))

    def modelled_ns(self, row: Row) -> float:
        return sum(each.core_ns if row.is_of_one_core else each.ns for each in self.launches)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (partial := folder / f"{self.key}.partial").write_text(json.dumps(asdict(self)))
        partial.replace(folder / f"{self.key}.json")


def load(folder: Path, key: str) -> Result | None:
    if not (path := folder / f"{key}.json").exists():
        return None
    fields = json.loads(path.read_text())
    return Result(**fields | {"launches": [Launched(**each) for each in fields["launches"]]})


def line(row: Row, result: Result) -> str:
    start = f"{result.key:44} {result.cpu_s:5.2f} s"
    if result.status != "ok":
        return f"{start}  {result.status}: {result.message}"
    if not result.launches:
        return f"{start}  recorded. {'; '.join(result.differences)}"
    modelled = result.modelled_ns(row)
    against = f"{row.measured_ns:9.0f} ns {modelled / row.measured_ns - 1:+7.1%}" if row.measured_ns else "not shown"
    remarks = (f"\n    {each}" for each in (*result.differences, *result.findings))
    return f"{start} {len(result.launches):3} programs {modelled:9.0f} ns, card {against}{''.join(remarks)}"
