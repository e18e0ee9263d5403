"""The most that a chip can do."""

from xbench.hardware.device_info import DeviceInfo

# In each cycle, a core's matrix unit multiplies 8x16 values by 16x16. A fidelity takes that many passes over them.
FLOPS_A_CYCLE = 2 * 8 * 16 * 16
PASSES = {"LoFi": 1, "HiFi2": 2, "HiFi3": 3, "HiFi4": 4}


def dram_gbps(info: DeviceInfo) -> float:
    return info.dram_banks * info.arch.bank_gbps


def tflops(cores: int, clock_mhz: float) -> dict[str, float]:
    """By fidelity."""
    return {fidelity: cores * FLOPS_A_CYCLE * clock_mhz / 1e6 / passes for fidelity, passes in PASSES.items()}
