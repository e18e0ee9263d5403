"""The link loads and critical paths that `prof=1` stores, made small enough for the page."""

import base64
import gzip
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from xbench.analysis.rows import StoredRow
from xbench.errors import UserError
from xbench.report.vocabulary import Vocabulary
from xbench.results.files import warn
from xbench.results.sources import shown_files

# For each experiment and device, latest first. One takes about 10 kB.
MAX_PROFILES = 300
MAX_PATH_LINES = 40
# A page cannot save a file that it only links to, so it holds timelines: this much JSON, which packs to about a 15th.
MAX_TIMELINE_BYTES = 64 << 20


class Profiles:
    def __init__(self, outputs: Path, page_folder: Path, words: Vocabulary) -> None:
        self._words = words
        self._outputs = outputs.resolve()
        self._page_folder = page_folder.resolve()
        self._layouts: dict[tuple[Any, ...], int] = {}
        self._drawn = 0
        self._timeline_room = MAX_TIMELINE_BYTES

    @property
    def layouts(self) -> list[tuple[Any, ...]]:
        """Width, height and nodes. Drawings refer to these by number."""
        return list(self._layouts)

    def describe(self, row: StoredRow) -> dict[str, Any]:
        """`chip`, `path` and `spans` are each what its file holds, or a sentence on why it cannot be shown."""
        described: dict[str, Any] = {"bound": row.xb_bound, "timeline": self._timeline(row.xb_timeline_file)}
        self._drawn += 1
        if self._drawn > MAX_PROFILES:
            return described | {"chip": f"Only the latest {MAX_PROFILES} profiles are drawn."}
        return described | {
            "chip": row.xb_chip_file and self._read(row.xb_chip_file, self._drawing),
            "path": row.xb_path_file and self._read(row.xb_path_file, _critical_path),
            "spans": row.xb_spans_file and self._read(row.xb_spans_file, _spans),
            "sources": self._sources(row.source_digest) if row.xb_path_file else {},
        }

    def _sources(self, digest: str | None) -> dict[str, int]:
        try:
            return self._words.sources(shown_files(self._outputs, digest or ""))
        except UserError:  # the page says so where it shows the round's diff
            return {}

    def link(self, name: str | None) -> str | None:
        """From the page to a file in the outputs folder, if it is still there."""
        path = self._stored(name)
        return "./" + quote(os.fsencode(os.path.relpath(path, self._page_folder))) if path else None

    def _stored(self, name: str | None) -> Path | None:
        path = (self._outputs / (name or "")).resolve()
        return path if path.is_relative_to(self._outputs) and path.is_file() and os.access(path, os.R_OK) else None

    def _timeline(self, name: str | None) -> dict[str, str | None] | None:
        if not (path := self._stored(name)):
            return None
        if (size := path.stat().st_size) > self._timeline_room:
            return {"name": name, "packed": None}
        self._timeline_room -= size
        return {"name": name, "packed": base64.b64encode(gzip.compress(path.read_bytes(), 6, mtime=0)).decode()}

    def _read(self, name: str, convert: Callable[[Any], dict[str, Any]]) -> dict[str, Any] | str:
        try:
            path = (self._outputs / name).resolve()
            if not path.is_relative_to(self._outputs):
                raise ValueError("it is outside the outputs folder")
            return convert(json.loads(path.read_bytes()))
        except (OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
            problem = f"The profile {name} cannot be read: {getattr(error, 'strerror', None) or error}."
            if not isinstance(error, FileNotFoundError):  # people delete profiles to save space
                warn(problem)
            return problem

    def _drawing(self, chip: Any) -> dict[str, Any]:
        nodes = tuple(
            (int(n["x"]), int(n["y"]), str(n["kind"]), str(n.get("label") or ""), *map(int, n.get("core") or ()))
            for n in chip["nodes"]
        )
        layout = (int(chip["width"]), int(chip["height"]), nodes)
        named = chip.get("named")
        return {
            "layout": self._layouts.setdefault(layout, len(self._layouts)),
            "active": [index for index, node in enumerate(chip["nodes"]) if node["active"]],
            "links": [(*_place(link), round(link["share"] * 1e4)) for link in chip["links"] if link["share"] > 0],
            "named": named
            and {
                "name": str(named["name"]),
                "nodes": [(int(x), int(y)) for x, y in named["nodes"]],
                "links": list(map(_place, named["links"])),
            },
        }


def _place(link: Any) -> tuple[int, ...]:
    return int(link["noc"]), int(link["x"]), int(link["y"]), int(link["axis"] == "y")


def _spans(spans: Any) -> dict[str, Any]:
    return {
        "timing": str(spans["timing"]),
        "cores": [(int(x), int(y), int(a), int(b)) for x, y, a, b in spans["cores"]],
    }


def _critical_path(path: Any) -> dict[str, Any]:
    texts = ("file", "kernel", "doing", "cores", "for")
    numbers = ("line", "cycles", "waited")
    return {
        "cycles": int(path["cycles"]),
        "clock": int(path["clock_mhz"]),
        "lines": [
            {key: str(line.get(key) or "") for key in texts} | {key: int(line.get(key) or 0) for key in numbers}
            for line in sorted(path["lines"], key=lambda line: -line["cycles"])[:MAX_PATH_LINES]
        ],
        "peaks": str(path.get("peaks") or ""),
        "whatIf": [
            {
                "change": str(one["change"]),
                "cycles": int(one["cycles"]),
                "isStage": one.get("kind") in ("stage", "zone"),
            }
            for one in path["what_if"]
        ],
    }
