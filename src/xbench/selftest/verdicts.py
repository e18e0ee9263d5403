"""What the self-test's rows say."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from xbench.devices.clock import OVERRULED

Row = Mapping[str, Any]

# How much longer than its wait a kernel may seem, as a share. A trace includes the gap between launches, and the
# host's clock the whole cost of launching. Nothing may seem shorter by more than the noise.
MOST_OVER = {"trace": 0.05, "host": 100.0}
MOST_OFF = 0.02
# Far more than the model's error on measured cards, and far less than a wrong clock or method gives.
NOC_FACTOR = 1.5
# Twice what a multicast takes to cross the grid.
MOST_MULTICAST_CYCLES = 600
# The most that has been published is 2 us.
MOST_SKEW_CYCLES = 3000


class Verdict(NamedTuple):
    check: str
    passed: bool
    found: str


def of_results(check: str, row: Row) -> Verdict:
    if row["status"] != "ok":
        return Verdict(check, False, f"{row['status']}: {row['message']}")
    return Verdict(check, True, f"right, by the check '{row['verified'][0]}'")


def of_wait(check: str, row: Row) -> Verdict:
    if row["status"] != "ok":
        return of_results(check, row)
    if (cycles := row.get("xb_simulated_cycles")) is None:
        if row.get("total_us") is None:
            return Verdict(check, False, "the row has no time")
        cycles = row["total_us"] * row["mhz"]
    over = cycles / row["length"] - 1
    found = f"{cycles:,.0f} cycles for a wait of {row['length']:,.0f}" + ", by the host" * (row["timing"] == "host")
    return Verdict(check, -MOST_OFF <= over <= MOST_OVER.get(row["timing"], MOST_OFF), found)


def of_offsets(row: Row) -> Verdict:
    if row["status"] != "ok":
        return of_results("clocks' offsets", row)
    found = f"up to {row['apart']:,.0f} cycles; less those, one multicast reached all cores within {row['left']:,.0f}"
    return Verdict("clocks' offsets", row["left"] <= MOST_MULTICAST_CYCLES, found)


def of_skew(row: Row) -> Verdict:
    if (skew := row.get("xb_start_skew_cycles")) is None:
        return Verdict("start skew", False, "stamps gave none")
    return Verdict(
        "start skew", skew <= MOST_SKEW_CYCLES, f"{skew:,.0f} cycles from the first core's start to the last's"
    )


def of_frequency(row: Row) -> Verdict:
    if (counted := row.get("xb_counted_mhz")) is None:
        return Verdict("frequency", False, "the card's cycles could not be counted against the host's time")
    is_the_drivers = OVERRULED not in row["xb_notes"]
    found = (
        f"{counted:,.0f} MHz by its own count, "
        + ("as" if is_the_drivers else "which is not what")
        + " xbench was told"
    )
    return Verdict("frequency", is_the_drivers, found)


def of_noc(row: Row, modelled: Row) -> Verdict:
    check = f"NoC {row['op']}, {'L1' if row['memory'] == 'l1' else 'DRAM'}"
    for each in (row, modelled):
        if each["status"] != "ok":
            return of_results(check, each)
    model = f"{modelled['cycles']:,.0f} modelled"
    if row["device"] == "emu":
        return Verdict(check, True, f"right data, in {model} cycles")
    if row["device"] == "sim":
        return Verdict(
            check, True, f"right data; {row['xb_simulated_cycles']:,.0f} simulated cycles are not held to {model}"
        )
    cycles = row["cycles"]
    ratio = cycles / modelled["cycles"]
    return Verdict(check, 1 / NOC_FACTOR <= ratio <= NOC_FACTOR, f"{cycles:,.0f} cycles, beside {model}")
