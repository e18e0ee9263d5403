"""The report: one HTML file that holds its data, its scripts and its charting library."""

import base64
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from warnings import WarningMessage

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from xbench.analysis import comparison, failures, notes, rows, splitting, statistics
from xbench.comparing.shortlist import ON_A_CARD, naming
from xbench.emu.model.verdicts import TRUST
from xbench.report.tracks import describe_experiment
from xbench.results.catalog import Catalog
from xbench.results.history import History

ASSETS = Path(__file__).with_name("assets")
# The page compares rounds itself, by the same rules.
RULES = {
    "minNoiseInDrifts": statistics.MIN_NOISE_IN_DRIFTS,
    "surprise": statistics.SURPRISE,
    "outlierVariances": statistics.OUTLIER_VARIANCES,
    "sameWithinFloors": statistics.SAME_WITHIN_FLOORS,
    "notableDrifts": notes.NOTABLE_DRIFTS,
    "maxHalfWidth": comparison.MAX_HALF_WIDTH,
    "judged": comparison.JUDGED,
    "verdicts": comparison.VERDICTS,
    "failures": rows.FAILURES,
    "beforeLaunch": failures.BEFORE_LAUNCH,
    "notRetested": comparison.NOT_RETESTED,
    "commonSeeds": comparison.COMMON_SEEDS,
    "byOrder": comparison.BY_ORDER,
    "onTheLookAlike": comparison.ON_THE_LOOK_ALIKE,
    # Each gap that is too small to trust, by its end, with what is said of it. JSON has no infinity.
    "caveats": [[min(band.below, sys.float_info.max), TRUST.caveat(band)] for band in TRUST.doubtful],
    "tiesLegend": TRUST.legend,
    "onACard": ON_A_CARD,
    "deviceKeys": {name: key._asdict() for name, key in splitting.DEVICE_KEYS.items() if key.field != "device"},
}


def render(
    outputs: Path,
    exp: str | None,
    folder: Path,
    thresholds: statistics.Thresholds,
    ignore: Sequence[str],
    caught: Sequence[WarningMessage],
) -> str:
    """The page, to be saved in `folder`. `caught` fills with the store's warnings meanwhile; the page repeats them."""
    catalog = Catalog(outputs)
    experiments = [
        describe_experiment(History(catalog, name, (*rows.COMPARED, *rows.SHOWN)), folder, thresholds, ignore)
        for name in (catalog.experiments() if exp is None else [exp])
    ]
    environment = Environment(loader=FileSystemLoader(ASSETS), autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template("report.html").render(
        exp=exp,
        data={"experiments": experiments, "ignore": ignore, "outputs": naming(outputs), "rules": RULES},
        thresholds=thresholds,
        floor_cycles=statistics.MIN_CHANGE_CYCLES,
        warnings=list(dict.fromkeys(str(warning.message).replace(f"{outputs}/", "") for warning in caught)),
        style=(ASSETS / "report.css").read_text(encoding="utf-8"),
        library=get_plotlyjs(),
        modules={"imports": dict(_modules())},
    )


def _modules() -> Iterator[tuple[str, str]]:
    """An import map that holds each module's text, under the name that package.json gives it."""
    for path in sorted(ASSETS.glob("*/*.js")):
        name = path.stem if path.parent.name == "libraries" else f"#{path.parent.name}/{path.name}"
        text = path.read_bytes() + f"\n//# sourceURL={path.parent.name}/{path.name}".encode()
        yield name, f"data:text/javascript;base64,{base64.b64encode(text).decode()}"
