"""`xbench doctor`: what this machine has for running kernels, and what to do about each gap."""

import argparse
import json
import tempfile
from pathlib import Path

from xbench import backends
from xbench.devices import cards
from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn import health
from xbench.devices.ttnn.health import Finding
from xbench.emu.toolchain import tt_metal
from xbench.errors import NoDevice, PointFailure, UserError
from xbench.terminal import printable


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "xbench doctor", description="Say what this machine has, and how to fill each gap."
    )
    parser.add_argument(
        "device",
        nargs="?",
        default="device=auto",
        choices=["device=auto", "device=ttnn", "device=emu"],
        help="exit with status 3 if this device cannot be used (default: device=auto)",
    )
    parser.add_argument("--format", choices=["text", "json"], default="text", help="default: text")
    arguments = parser.parse_args(argv)
    asked = arguments.device.removeprefix("device=")
    kind = asked if asked != "auto" else "ttnn" if cards.find_cards() else "emu"
    by_device = {"ttnn": health.examine(), "emu": [_examine_emulator(), _examine_headers()]}
    findings = [*by_device["ttnn"], *by_device["emu"]]
    causes = [f"{finding.topic}: {finding.found}" for finding in by_device[kind] if finding.blocks]

    if arguments.format == "json":
        print(json.dumps({"device": kind, "usable": not causes, "findings": [f.record() for f in findings]}, indent=2))
    else:
        for finding in findings:
            print(printable(f"{'gap' if finding.advice else 'ok':3}  {finding.topic:8}  {finding.found}"))
            if finding.advice:
                print(printable(f"{'':15}{finding.advice}"))
        if not causes:
            print(f"\ndevice={kind} has what it needs" + (", and is the default here." if asked == "auto" else "."))
    if causes:
        raise NoDevice(f"device={kind} cannot be used here ({'; '.join(causes)}).")
    return 0


def _examine_emulator() -> Finding:
    settings = DeviceSettings(kind="emu")
    try:
        from xbench.devices.probe import probe

        with tempfile.TemporaryDirectory() as logs:
            device, _ = backends.backend(settings).open_device(settings, Path(logs), profile=False)
            try:
                probe(device)
            finally:
                device.close()
    except (ImportError, OSError, PointFailure, UserError) as error:
        return Finding("emulator", f"does not work: {error}", "Fix that, or install xbench again.", essential=True)
    return Finding("emulator", f"{device.info.version}; it built and ran a kernel")


def _examine_headers() -> Finding:
    try:
        tree = tt_metal.find(None)
    except UserError as error:
        return Finding("headers", "none of tt-metal's, which the emulator needs", str(error), essential=True)
    return Finding("headers", f"the emulator builds with tt-metal {tree.version or 'sources'} from {tree.root}")
