"""Run options: how points are run, as opposed to what they are."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveInt

from xbench.experiment.schema.validation import Strict


def _as_text(value: Any) -> Any:
    if isinstance(value, float):
        raise ValueError(f"YAML reads this as the number {value}. Put quotes around it.")
    return str(value) if isinstance(value, int) else value


def _as_pattern(text: str) -> str:
    try:
        if re.search(text, ""):
            raise ValueError("matches even a script that prints nothing, so it would check nothing.")
    except re.error as error:
        raise ValueError(f"is no regular expression: {error}.") from None
    return text


Text = Annotated[str, BeforeValidator(_as_text)]
# Up to about a year, which the system's timers can hold.
Seconds = Annotated[float, Field(gt=0, le=3e7)]


def _option(default: Any, description: str) -> Any:
    return Field(default, description=description)


class Extras(Strict):
    """The keys under `run.`."""

    budget: Seconds = _option(2.0, "The most seconds of sampling for each point, unless `reps` is set.")
    fail_fast: bool = _option(False, "Stop at the first point that fails.")
    shake: Annotated[NonNegativeInt, Field(le=100_000)] = _option(
        0, "How often the emulator repeats each checked launch with random delays."
    )
    shake_seed: Annotated[NonNegativeInt, Field(lt=2**63)] | None = _option(
        None, "Replays the shaken launch with this seed."
    )
    ttnn: Literal["auto", "real", "lookalike"] = _option(
        "auto", "Or `real` or `lookalike`: which ttnn runs scripts and ops on the emulator."
    )
    expect: Annotated[Text, AfterValidator(_as_pattern)] | None = _option(
        None, "A regular expression that a script's printed output must match."
    )

    @property
    def shake_seeds(self) -> range:
        """A seed alone replays one launch."""
        first = self.shake_seed
        return range(1, self.shake + 1) if first is None else range(first, first + max(self.shake, 1))


class Search(Strict):
    metric: str | None = _option(None, "Search for the best point by this metric, `time_us` or `total_us`.")
    trials: PositiveInt = _option(50, "How many points to try.")
    seconds: Seconds | None = _option(None, "Also stop after this long.")


class Launcher(Strict):
    kind: Literal["local", "slurm"] = _option("local", "Or `slurm`: where points run.")
    jobs: Annotated[PositiveInt, Field(le=1000)] = _option(4, "How many Slurm jobs share the points.")
    minutes: PositiveInt = _option(240, "Each job's time limit.")
    requeues: NonNegativeInt = _option(3, "How often a job that ends early is submitted again.")
    partition: Text | None = _option(None, "Slurm's partition.")
    sbatch: dict[str, Any] = _option({}, "Further options for `sbatch`.")


class RunOptions(Strict):
    round: Text | None = _option(None, "A name. By default a run joins the latest round, unless the sources changed.")
    note: Text = _option("", "What this round tries.")
    outputs: Annotated[Text, Field(min_length=1)] = _option("outputs", "The folder for results, snapshots and logs.")
    seed: Annotated[NonNegativeInt, Field(lt=2**63)] = _option(0, "For `init: random` and `rng`.")
    verify: bool = _option(True, "Run the checks.")
    time: bool = _option(True, "Time the points that pass.")
    reps: Annotated[PositiveInt, Field(le=100_000)] | None = _option(
        None, "Samples for each point. By default, as many as make the median steady."
    )
    prof: bool = _option(False, "Also make a timeline and, on the emulator, a profile.")
    timeout: Seconds = _option(300.0, "Seconds for each point, compiling included.")
    resume: bool = _option(False, "Run only the points that this round lacks.")
    preflight: bool = _option(False, "Try each point on the emulator before the card.")
    launcher: Launcher = Field(default_factory=Launcher, description="local or slurm, or a launcher's settings.")
    search: Search = Field(default_factory=Search, description="A metric to search for, or a search's settings.")
    run: Extras = Field(default_factory=Extras, description="Further run options.")
