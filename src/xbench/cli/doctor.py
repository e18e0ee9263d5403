"""`xbench doctor`: what this machine has for running kernels, and what to do about each gap."""

import argparse
import tempfile
from pathlib import Path

from xbench import backends
from xbench.devices.cards import find_cards
from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn.health import Finding, examine_cards, examine_software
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
    asked = DeviceSettings(kind=parser.parse_args(argv).device.removeprefix("device="))
    findings = {"ttnn": [examine_cards(find_cards()), *examine_software()], "emu": [_examine_emulator()]}
    for finding in (*findings["ttnn"], *findings["emu"]):
        print(printable(f"{'gap' if finding.advice else 'ok':3}  {finding.topic:8}  {finding.found}"))
        if finding.advice:
            print(printable(f"{'':15}{finding.advice}"))

    kind = backends.resolve(asked)[0].kind
    if causes := [f"{finding.topic}: {finding.found}" for finding in findings[kind] if finding.blocks]:
        raise NoDevice(f"device={kind} cannot be used here ({'; '.join(causes)}).")
    print(f"\ndevice={kind} has what it needs" + (", and is the default here." if asked.kind == "auto" else "."))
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
