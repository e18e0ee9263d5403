"""How often the model picks a card's winner. `benchmarks/model_verdicts.py --write` makes this file."""

from math import inf

from xbench.analysis.trust import Band, Trust

TRUST = Trust(
    "model-3",
    [
        Band(0.01, 0.57),
        Band(0.02, 0.82),
        Band(0.05, 0.84),
        Band(0.2, 0.9),
        Band(0.5, 0.97),
        Band(inf, 0.99),
    ],
)
