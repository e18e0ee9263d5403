"""The report: one HTML file that holds its data, its scripts and its charting library."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from warnings import WarningMessage

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from xbench.analysis.statistics import Thresholds
from xbench.report.tracks import tracks
from xbench.results.history import Catalog
from xbench.results.reading import STORED

ASSETS = Path(__file__).with_name("assets")
SCRIPTS = ("elements.js", "charts.js", "sweep.js", "chip.js", "step.js", "track.js")


def render(
    outputs: Path, exp: str | None, thresholds: Thresholds, ignore: Sequence[str], caught: Sequence[WarningMessage]
) -> str:
    """`caught` fills with the store's warnings while this runs. The page repeats them."""
    catalog = Catalog(outputs)
    described = [
        track
        for name in (catalog.experiments if exp is None else [exp])
        for track in tracks(catalog.history(name, STORED), outputs, thresholds, ignore)
    ]
    environment = Environment(loader=FileSystemLoader(ASSETS), autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template("report.html").render(
        exp=exp,
        tracks=described,
        thresholds=asdict(thresholds),
        warnings=list(dict.fromkeys(str(warning.message).replace(f"{outputs}/", "") for warning in caught)),
        style=(ASSETS / "report.css").read_text(encoding="utf-8"),
        library=get_plotlyjs(),
        script="\n".join((ASSETS / name).read_text(encoding="utf-8") for name in SCRIPTS),
    )
