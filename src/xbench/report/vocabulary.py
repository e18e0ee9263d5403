"""What recurs in an experiment's rounds is put in the page once, and named by number."""

import json
from collections.abc import Hashable, Mapping
from typing import Any

from xbench.analysis.diffs import source_lines
from xbench.analysis.failures import Scrutiny, scrutiny
from xbench.analysis.results import Key, Result, typed, untyped
from xbench.analysis.rows import StoredRow
from xbench.analysis.text import show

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

    def point(self, result: Result) -> int:
        return self._points.setdefault(result.key, (len(self._points), result.params))[0]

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
                seen.setdefault(typed(params[name]), (len(seen), params[name]))[0] if name in params else -1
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


def _distinct_texts(values: list[Any]) -> list[str]:
    texts = list(map(show, values))
    return texts if len(set(texts)) == len(texts) else [json.dumps(value, ensure_ascii=False) for value in values]
