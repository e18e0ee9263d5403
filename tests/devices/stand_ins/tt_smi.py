"""usage: tt_smi.py OPTIONS (--version | -r TARGET)

Chooses what to reset as tt-smi and tt-umd do, traps included, and writes down what it chose.
"""

import json
import os
import sys
import time
from pathlib import Path

options, arguments = json.loads(sys.argv[1]), sys.argv[2:]
root = Path(options["root"])
if arguments == ["--version"]:
    print(options["version"])
    sys.exit()

folders = {folder.parents[1].name: folder for folder in sorted(root.glob("sys/bus/pci/devices/*/tenstorrent/*"))}
ordinals = {address: folder.name.partition("!")[2] for address, folder in folders.items()}
visible = [address for address in folders if (root / "dev/tenstorrent" / ordinals[address]).exists()]
if (listed := os.environ.get("TT_VISIBLE_DEVICES")) is not None:
    visible = [address for n, address in enumerate(visible) if {address, str(n)} & set(listed.split(","))]

[target] = arguments[1:]
if options["version"] < "4.2":
    if not target.isdigit():
        sys.exit(f"Invalid input: {target}")
    chosen = [address for address in folders if ordinals[address] == target]
else:
    # A target that matches nothing leaves the list empty, and an empty list means all.
    chosen = [address for n, address in enumerate(visible) if target in (address, str(n))] or visible
serials = {address: (folder / "tt_serial").read_text() for address, folder in folders.items()}
chosen = [address for address in folders if serials[address] in map(serials.get, chosen)]


def is_in_use(address):
    holder = root / f"proc/driver/tenstorrent/{ordinals[address]}/pids"
    return holder.exists() and any(Path(f"/proc/{pid}/cwd").exists() for pid in holder.read_text().split())


start, in_use = time.time(), list(filter(is_in_use, chosen))
(root / "resetting").touch()
time.sleep(options["seconds"])
for address in chosen if options["works"] else ():
    (root / f"hung-{address}").unlink(missing_ok=True)
with (root / "resets").open("a") as log:
    print(json.dumps({"chips": chosen, "in_use": in_use, "start": start, "end": time.time()}), file=log)
sys.exit(options["status"])
