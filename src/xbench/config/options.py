"""Run options: how points are run, as opposed to what they are. conf/config.yaml says what each one means."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt

from xbench.experiment.validation import Strict


def _as_text(value: Any) -> Any:
    if isinstance(value, float):
        raise ValueError(f"YAML reads this as the number {value}. Put quotes around it.")
    return str(value) if isinstance(value, int) else value


Text = Annotated[str, BeforeValidator(_as_text)]
# Up to about a year, which the system's timers can hold.
Seconds = Annotated[float, Field(gt=0, le=3e7)]


class Extras(Strict):
    """The keys under `run.`."""

    budget: Seconds = 2.0
    fail_fast: bool = False
    shake: Annotated[NonNegativeInt, Field(le=100_000)] = 0
    shake_seed: Annotated[NonNegativeInt, Field(lt=2**63)] | None = None


class Search(Strict):
    metric: str | None = None
    trials: PositiveInt = 50
    seconds: Seconds | None = None


class Launcher(Strict):
    kind: Literal["local", "slurm"] = "local"
    jobs: Annotated[PositiveInt, Field(le=1000)] = 4
    minutes: PositiveInt = 240
    requeues: NonNegativeInt = 3
    partition: Text | None = None
    sbatch: dict[str, Any] = Field(default_factory=dict)


class RunOptions(Strict):
    round: Text | None = None
    note: Text = ""
    outputs: Annotated[Text, Field(min_length=1)] = "outputs"
    seed: Annotated[NonNegativeInt, Field(lt=2**63)] = 0
    verify: bool = True
    time: bool = True
    reps: Annotated[PositiveInt, Field(le=100_000)] | None = None
    prof: bool = False
    timeout: Seconds = 300.0
    resume: bool = False
    preflight: bool = False
    launcher: Launcher = Field(default_factory=Launcher)
    search: Search = Field(default_factory=Search)
    run: Extras = Field(default_factory=Extras)
