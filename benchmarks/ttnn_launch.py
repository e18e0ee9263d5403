"""What a repeated launch on 120 cores costs under real ttnn, beyond its emulation. Run it where ttnn is installed."""

import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[1] / "example"
SCRIPT = f"""\
import statistics, sys, time
import numpy as np
import ttnn
from xbench.emu.device import Emulator

sys.path.insert(0, {str(EXAMPLE)!r})
import race

emulating, execute = [], Emulator._execute


def timed(*args, **keywords):
    started = time.process_time()
    run = execute(*args, **keywords)
    emulating.append(time.process_time() - started)
    return run


def beyond_ms(launch):
    started = time.process_time()
    launch()
    return (time.process_time() - started - emulating[-1]) * 1e3


def allocated(*shape):
    return ttnn.allocate_tensor_on_device(ttnn.Shape(shape), ttnn.bfloat16, ttnn.TILE_LAYOUT, device)


Emulator._execute = timed
device, held = ttnn.open_device(device_id=0), []
a = ttnn.Tensor(np.ones((race.SIDE, race.SIDE), np.float32), ttnn.bfloat16, layout=ttnn.TILE_LAYOUT).to(device)
out, given, launch = allocated(race.SIDE, race.SIDE), [], ttnn.generic_op
ttnn.generic_op = lambda *args: given.extend(args)
race.add_relu(a, a)
for about, more in (("nothing more", []), ("2 GiB", [(8192, 8192)] * 16), ("and 1,000 tensors", [(32, 32)] * 1000)):
    held += [allocated(*shape) for shape in more]
    stock = statistics.median(beyond_ms(lambda: ttnn.add(a, a, output_tensor=out)) for _ in range(15))
    own = statistics.median(beyond_ms(lambda: launch(*given)) for _ in range(15))
    print(f"= {{about}} allocated: ttnn.add {{stock:.1f}} ms, generic_op {{own:.1f}} ms")
"""

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "timed.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "xbench", "script", "timed.py", "device=emu", "run.ttnn=real"]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
print(*(line[2:] for line in done.stdout.splitlines() if line.startswith("= ")), sep="\n")
