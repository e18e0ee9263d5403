"""Planning a point against a described device, with the addresses that an empty one would give."""

from xbench.experiment.planning.launch import Launch
from xbench.experiment.planning.plan import Plan, in_the_baseline
from xbench.experiment.planning.steps import Steps, bind
from xbench.hardware.allocator import place


def dry_run(plan: Plan) -> tuple[Launch, Steps]:
    """Raises what running the point would raise before its first launch."""
    plan.check_requirements()
    specs = plan.specs(with_baseline=True)
    placements = place(specs, plan.device)
    launch = Launch(plan, specs, placements)
    steps = bind(launch, checking=True)
    if plan.baseline:
        with in_the_baseline():
            bind(Launch(plan.baseline, specs, placements), checking=False)
    return launch, steps
