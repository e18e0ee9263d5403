"""What the self-test's rows say."""

from collections.abc import Mapping
from typing import Any, NamedTuple

Row = Mapping[str, Any]

# How much longer than its wait a kernel may seem, as a share. A trace includes the gap between launches, and the
# host's clock the whole cost of launching. Nothing may seem shorter by more than the noise.
MOST_OVER = {"trace": 0.05, "host": 100.0}
MOST_OFF = 0.02
# Far more than the model's error on measured cards, and far less than a wrong clock or method gives.
NOC_FACTOR = 1.5


class Verdict(NamedTuple):
    check: str
    passed: bool
    found: str


def of_results(check: str, row: Row) -> Verdict:
    if row["status"] != "ok":
        return Verdict(check, False, f"{row['status']}: {row['message']}")
    return Verdict(check, True, f"right, by the check '{row['verified'][0]}'")


def of_wait(method: str, row: Row) -> Verdict:
    """`method` is the one that was asked for. The row says which it got."""
    if row["status"] != "ok":
        return of_results(f"time by {method}", row)
    if (cycles := row.get("xb_simulated_cycles")) is None:
        if row.get("total_us") is None:
            return Verdict(f"time by {method}", False, "the row has no time")
        method = "timer" if method == "timer" else row["timing"]
        cycles = row["total_us"] * (row.get("xb_clock_mhz") or row["usual_mhz"])
    over = cycles / row["length"] - 1
    found = f"{cycles:,.0f} cycles for a wait of {row['length']:,.0f}"
    return Verdict(f"time by {method}", -MOST_OFF <= over <= MOST_OVER.get(method, MOST_OFF), found)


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
    cycles = row["total_us"] * (row.get("xb_clock_mhz") or modelled["cycles"] / modelled["time_us"])
    ratio = cycles / modelled["cycles"]
    return Verdict(check, 1 / NOC_FACTOR <= ratio <= NOC_FACTOR, f"{cycles:,.0f} cycles, beside {model}")
