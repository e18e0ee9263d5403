"""Keeps every result of a loop of launches, and writes the loop's seconds to seconds.txt."""

import sys
import time
from pathlib import Path

import numpy as np
import ttnn

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "example"))
import race

race.SIDE, device = 32, ttnn.open_device(device_id=0)
a = ttnn.Tensor(np.ones((32, 32), np.float32), ttnn.bfloat16, layout=ttnn.TILE_LAYOUT).to(device)
launch = race.add_relu if sys.argv[1] == "generic_op" else ttnn.add
kept, started = [launch(a, a)], time.process_time()
kept += [launch(a, a) for _ in range(int(sys.argv[2]))]
Path("seconds.txt").write_text(str(time.process_time() - started))
