"""How the page names points. A script's program keeps one name over the rounds, and no variable's value is shown."""

import json
import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from xbench.analysis.matching import match
from xbench.analysis.results import Result, parameters
from xbench.analysis.rows import StoredRow
from xbench.analysis.totals import PROGRAM
from xbench.inputs.record import read_inputs
from xbench.report.vocabulary import Numbering

# How far back a program is looked for, when the round before lacks it.
ROUNDS_BACK = 10
HIDDEN = "(from the environment)"


class Secrets:
    """The columns whose values came from environment variables, in any of an experiment's rows."""

    def __init__(self, rows: Iterable[StoredRow]) -> None:
        self._keys = {key for text in {row.xb_inputs for row in rows} for key in read_inputs(text).from_environment}
        self._values: dict[str, Numbering] = defaultdict(Numbering)

    def hide(self, rows: list[StoredRow]) -> list[StoredRow]:
        return list(map(self._hidden, rows)) if self._keys else rows

    def _hidden(self, row: StoredRow) -> StoredRow:
        params = dict(parameters(row.xb_params)[0])
        for key in params.keys() & self._keys:
            params[key] = f"{HIDDEN} {self._values[key][repr(params[key])] + 1}"
        words = shlex.split(row.xb_command or "")
        kept = (
            word for word in words if word.removeprefix("--xbench-set=").lstrip("+").split("=")[0] not in self._keys
        )
        note = HIDDEN if "note" in self._keys else row.note
        return row._replace(xb_params=json.dumps(params), xb_command=shlex.join(kept), note=note)


def name_programs(sides: Sequence[list[Result]], ignore: Collection[str]) -> None:
    """Gives each result of a script, from the oldest side on, the parameters of the program that it is."""
    firsts: dict[Result, Result] = {}
    for index, side in enumerate(sides):
        waiting = [result for result in side if result.is_scripts and PROGRAM in result.params]
        for earlier in reversed(sides[max(0, index - ROUNDS_BACK) : index]):
            taken = {firsts[result] for result in side if result in firsts}
            for old, new in match(earlier, side, ignore) if waiting else ():
                if old in firsts and new and new not in firsts and firsts[old] not in taken:
                    firsts[new] = firsts[old]
            waiting = [result for result in waiting if result not in firsts]
        firsts |= {result: result for result in waiting}
    latest = {first: result.rows[-1].xb_name or str(result.params[PROGRAM]) for result, first in firsts.items()}
    uses, names = Counter[object](), {}
    for first, name in latest.items():
        among = name, frozenset(item for item in first.key if item[0] != PROGRAM)
        uses[among] += 1
        names[first] = f"{name} #{uses[among]}" if uses[among] > 1 else name
    for result, first in firsts.items():
        result.params, result.key = parameters(json.dumps(result.params | {PROGRAM: names[first]}))
