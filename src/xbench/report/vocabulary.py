"""What recurs in an experiment's rounds is put in the page once, and named by number."""

import json
from collections.abc import Hashable, Mapping
from typing import Any

from xbench.analysis.comparison import ending
from xbench.analysis.diffs import source_lines
from xbench.analysis.failures import Scrutiny, scrutiny
from xbench.analysis.results import Key, Result, typed, untyped
from xbench.analysis.rows import StoredRow
from xbench.analysis.text import show
from xbench.analysis.totals import REGION, conditions
from xbench.inputs.record import read_inputs

# A compiler's errors can run to megabytes. The rows keep all of it.
MAX_MESSAGE = 4000


class Numbering(dict[Hashable, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: Hashable) -> int:
        self[key] = len(self)
        return self[key]


class Vocabulary:
    def __init__(self) -> None:
        self.identities = Numbering({None: 0})  # runs, seeds and outputs, of which only equality matters
        self.texts = Numbering({"": 0})
        self._points: dict[Key, tuple[int, dict[str, Any]]] = {}
        self._files = Numbering()
        self._scrutinies: dict[Scrutiny, int] = {}
        self._works: dict[object, tuple[int, StoredRow]] = {}

    def point(self, result: Result) -> int:
        return self._points.setdefault(result.key, (len(self._points), result.params))[0]

    def work(self, row: StoredRow) -> int:
        """What tells whether two points with the same parameters did the same work."""
        of_scripts = row.xb_script and (row.is_imported, ending(row), bool(row.xb_op), row.is_under_real_ttnn)
        arguments = row.is_total and read_inputs(row.xb_inputs).arguments
        key = bool(row.xb_inputs), *conditions(row).items(), arguments, of_scripts
        return self._works.setdefault(key, (len(self._works), row))[0]

    def _work(self, row: StoredRow) -> dict[str, Any]:
        same, is_known = self.identities, row.xb_inputs and not row.is_imported
        return {
            "conditions": {name: same[value] for name, value in conditions(row).items()} if is_known else None,
            "arguments": same[read_inputs(row.xb_inputs).arguments],
            "ending": same[ending(row) if row.xb_script else None],
            "isByOrder": bool(row.xb_script and not row.xb_identity),
            "hasStockOps": bool(row.xb_op),
            "isUnderRealTtnn": row.is_under_real_ttnn,
        }

    def scrutiny(self, row: StoredRow) -> int:
        return self._scrutinies.setdefault(scrutiny(row), len(self._scrutinies))

    def message(self, text: str | None) -> int:
        text = text or ""
        if len(text) > MAX_MESSAGE:
            start, end = text[: MAX_MESSAGE // 2].rpartition(" ")[0], text[-MAX_MESSAGE // 2 :].partition(" ")[2]
            text = f"{start}\n[{len(text) - len(start) - len(end):,} characters are left out]\n{end}"
        return self.texts[text]

    def sources(self, files: Mapping[str, bytes]) -> dict[str, int]:
        return {name: self._files[content] for name, content in files.items()}

    def as_data(self) -> dict[str, Any]:
        parameters = list(dict.fromkeys(name for _, params in self._points.values() for name in params))
        values: list[dict[Any, tuple[int, Any]]] = [{} for _ in parameters]
        points = [
            [
                -1 if _lacks(params, name) else seen.setdefault(typed(params[name]), (len(seen), params[name]))[0]
                for name, seen in zip(parameters, values, strict=True)
            ]
            for _, params in self._points.values()
        ]
        spellings = Numbering()
        files = [source_lines(content) for content in self._files if isinstance(content, bytes)]
        return {
            "parameters": parameters,
            "values": [_distinct_texts([value for _, value in seen.values()]) for seen in values],
            "spellings": [[spellings[untyped(value)] for _, value in seen.values()] for seen in values],
            "points": points,
            "works": [self._work(row) for _, row in self._works.values()],
            "disprovedBy": [
                [
                    number
                    for later, number in self._scrutinies.items()
                    if failure.status != "ok" and later.disproves(failure)
                ]
                for failure in self._scrutinies
            ],
            "files": [lines and [self.texts[line] for line in lines] for lines in files],
            "texts": list(self.texts),
        }


def _lacks(params: Mapping[str, Any], name: str) -> bool:
    """The total of a whole script has None for its region."""
    return name not in params or (name == REGION and params[name] is None)


def _distinct_texts(values: list[Any]) -> list[str]:
    texts = list(map(show, values))
    return texts if len(set(texts)) == len(texts) else [json.dumps(value, ensure_ascii=False) for value in values]
