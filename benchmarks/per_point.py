"""What each further point of a sweep costs, storing included, beside a stock Hydra multirun job."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from trivial import cost_of, make_workspace, sweep

RUNS = 3
HYDRA_APP = """\
import hydra

@hydra.main(config_path="conf/exp", config_name="trivial", version_base=None)
def main(config):
    pass

main()
"""


def further_point(command: Callable[[int], list[str]], points: int, folder: Path) -> tuple[float, float]:
    """Milliseconds, as the difference from a sweep of one point, and the peak memory of the long sweep."""
    pairs = [(cost_of(command(1), folder), cost_of(command(points), folder)) for _ in range(RUNS)]
    # The quickest of each, since a difference of two noisy times is noisier than either.
    short, long = (min(cost.seconds for cost in costs) for costs in zip(*pairs, strict=True))
    each = (long - short) / (points - 1)
    return each * 1e3, max(cost.peak_mb for _, cost in pairs)


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    make_workspace(folder)
    (folder / "app.py").write_text(HYDRA_APP)
    cost_of(sweep(1), folder)
    hydra_ms, _ = further_point(lambda points: [sys.executable, "app.py", "-m", f"n=range({points})"], 200, folder)
    print(f"a Hydra job that does nothing, of 200: {hydra_ms:.1f} ms")
    for points in (200, 1000, 10_000):
        each_ms, peak_mb = further_point(sweep, points, folder)
        print(f"of {points:6,}: {each_ms:.2f} ms, 1/{hydra_ms / each_ms:.0f} (target: 1/40); peak {peak_mb:.0f} MB")
