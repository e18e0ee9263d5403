"""The link loads that `prof=1` stores, made small enough for the page."""

import json
from pathlib import Path
from typing import Any

from xbench.results.files import warn

# For each experiment and device, latest first. One takes about 5 kB.
MAX_DRAWINGS = 300


class Chips:
    def __init__(self, outputs: Path) -> None:
        self._outputs = outputs.resolve()
        self._layouts: dict[tuple[Any, ...], int] = {}
        self._drawings = 0

    @property
    def layouts(self) -> list[tuple[Any, ...]]:
        """Width, height and nodes. Drawings refer to these by number."""
        return list(self._layouts)

    def drawing(self, name: str) -> dict[str, Any] | str:
        """Of the file that a row names, or else why there is none."""
        if self._drawings >= MAX_DRAWINGS:
            return f"Only the latest {MAX_DRAWINGS} profiles are drawn."
        try:
            path = (self._outputs / name).resolve()
            if not path.is_relative_to(self._outputs):
                raise ValueError("it is outside the outputs folder")
            chip = json.loads(path.read_bytes())
            nodes = tuple((int(n["x"]), int(n["y"]), str(n["kind"]), str(n.get("label") or "")) for n in chip["nodes"])
            layout = (int(chip["width"]), int(chip["height"]), nodes)
            active = [index for index, node in enumerate(chip["nodes"]) if node["active"]]
            links = [
                (int(link["noc"]), int(link["x"]), int(link["y"]), int(link["axis"] == "y"), round(link["share"] * 1e4))
                for link in chip["links"]
                if link["share"] > 0
            ]
        except (OSError, ValueError, KeyError, TypeError, OverflowError) as error:
            problem = f"The profile {name} cannot be read: {getattr(error, 'strerror', None) or error}."
            if not isinstance(error, FileNotFoundError):  # people delete profiles to save space
                warn(problem)
            return problem
        self._drawings += 1
        return {"layout": self._layouts.setdefault(layout, len(self._layouts)), "active": active, "links": links}
