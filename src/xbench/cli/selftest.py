"""`xbench selftest`: whether a device gives right results and right times, and a file for a bug report."""

import argparse
import io
import json
import os
import platform
import tempfile
from contextlib import redirect_stderr
from importlib.metadata import version
from pathlib import Path
from typing import Any

import xbench
from xbench import selftest
from xbench.devices import cards
from xbench.devices.ttnn import health
from xbench.errors import NoDevice, UserError
from xbench.results.files import writing_to
from xbench.selftest.steps import self_test
from xbench.selftest.verdicts import Row, Verdict
from xbench.terminal import printable, say

LOG_TAIL_CHARS = 20_000
POINT_TIMEOUT_S = 120


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "xbench selftest", description="Check a device's results and times, and write one file for a bug report."
    )
    parser.add_argument(
        "device", nargs="*", help="as for a run, such as device=ttnn device.id=1 (default: device=auto)"
    )
    parser.add_argument("-o", "--output", type=Path, default="xbench-selftest.json", help="default: %(default)s")
    arguments = parser.parse_intermixed_args(argv)
    kind = _kind(arguments.device)
    say(f"Testing device={kind}. This takes about a minute.")

    with tempfile.TemporaryDirectory(prefix="xbench-selftest-") as folder:
        record = _Record(Path(folder))
        try:
            for verdict in self_test(record.run, arguments.device, kind):
                record.verdicts.append(verdict)
                print(
                    printable(f"{'pass' if verdict.passed else 'FAIL'}  {verdict.check:17}  {verdict.found}"),
                    flush=True,
                )
        except NoDevice as error:
            record.write(arguments.output, argv, str(error))
            raise NoDevice(f"{error}\nFor a bug report, attach {arguments.output}.") from None
        record.write(arguments.output, argv, None)
    passed = sum(verdict.passed for verdict in record.verdicts)
    print(f"\n{passed} of {len(record.verdicts)} passed. For a bug report, attach {arguments.output}.")
    return 0 if passed == len(record.verdicts) else 1


def _kind(words: list[str]) -> str:
    given = dict(word.partition("=")[::2] for word in words)
    for key, value in given.items():
        if key.partition(".")[0] != "device" or key == "device.timing" or "," in value:
            raise UserError(f"selftest takes one device and its keys, but for device.timing. It got '{key}={value}'.")
    kind = given.get("device", "auto")
    return kind if kind != "auto" else "ttnn" if cards.find_cards() else "emu"


class _Record:
    def __init__(self, outputs: Path) -> None:
        self._outputs, self._said = outputs, io.StringIO()
        self._rows: list[Row] = []
        self.verdicts: list[Verdict] = []

    def run(self, *words: str) -> list[Row]:
        with redirect_stderr(self._said):
            frame = xbench.run(
                *words, workspace=Path(selftest.__file__).parent, outputs=self._outputs, timeout=POINT_TIMEOUT_S
            )
        rows: list[Row] = json.loads(frame.to_json(orient="records", date_format="iso"))
        self._rows += rows
        return rows

    def write(self, path: Path, argv: list[str], error: str | None) -> None:
        logs = sorted(self._outputs.glob("logs/*/*.log"))
        content: dict[str, Any] = {
            "command": ["xbench", "selftest", *argv],
            "xbench": version("xbench"),
            "python": platform.python_version(),
            "system": platform.platform(),
            "environment": {
                k: v
                for k, v in os.environ.items()
                if k.startswith(("TT_METAL_", "TT_VISIBLE", "TT_MESH", "SP_DISPATCH"))
            },
            "doctor": [finding.record() for finding in health.examine()],
            "error": error,
            "checks": [verdict._asdict() for verdict in self.verdicts],
            "rows": self._rows,
            "messages": self._said.getvalue().splitlines(),
            "logs": {
                f"{log.parent.name}/{log.name}": log.read_text(errors="replace")[-LOG_TAIL_CHARS:].splitlines()
                for log in logs
            },
        }
        with writing_to(path):
            path.write_text(json.dumps(content, indent=1))
