"""How often the model picks a card's winner. `benchmarks/model_verdicts.py --write` makes this file."""

from math import inf

from xbench.analysis.trust import Band, Trust

TRUST = Trust(
    "model-3",
    [
        Band(0.01, 0.6),
        Band(0.02, 0.76),
        Band(0.1, 0.83),
        Band(0.2, 0.98),
        Band(0.5, 0.99),
        Band(inf, 0.99),
    ],
)
