"""Python runs this as it starts. It shows xbench's processes the machine of tests/devices/machine.py."""

import os
import sys
from pathlib import Path

if any(word.startswith("xbench") or word.endswith("rig_server.py") for word in sys.orig_argv[1:]):
    from xbench.devices import cards, probe
    from xbench.devices.ttnn import backend, chips, variables
    from xbench.runner.supervision import locks

    sys.path.append(str(Path(__file__).parents[3]))
    cards.ROOT = Path(os.environ["STAND_IN_ROOT"])
    from tests.devices.stand_ins.holder import without_the_ended

    cards.PciChip.holders = without_the_ended(cards)
    locks.LOCKS = cards.ROOT / "locks"
    if os.environ["STAND_IN_CARD"] == "emulated":
        from tests.devices.stand_ins import emulated_card

        backend.open_device = emulated_card.open_device
    else:
        variables.NOT_A_CARD = ()
        if "TT_METAL_SIMULATOR" in os.environ:  # whose chip has no address
            chips.confine_to = lambda chip: os.environ.pop(cards.VISIBLE_VARIABLE, None)
        else:  # a mock cluster runs nothing
            probe.probe = lambda device: None
