"""Python runs this as it starts. It shows xbench's processes the machine of tests/devices/machine.py."""

import os
import sys
from pathlib import Path

if any(word.startswith("xbench") or word.endswith("rig_server.py") for word in sys.orig_argv[1:]):
    from xbench.devices import cards
    from xbench.devices.ttnn import backend
    from xbench.runner.supervision import locks

    sys.path.append(str(Path(__file__).parents[3]))
    cards.ROOT = Path(os.environ["STAND_IN_ROOT"])
    locks.LOCKS = cards.ROOT / "locks"
    if os.environ["STAND_IN_CARD"] == "emulated":
        from tests.devices.stand_ins import emulated_card

        backend.open_device = emulated_card.open_device
    else:
        backend.NOT_A_CARD = ()
