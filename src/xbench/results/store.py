"""Appending rows to an outputs folder, and reading them back."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xbench.errors import UserError
from xbench.results.encoding import Row, python_values, to_line
from xbench.results.files import warn, writing_to
from xbench.results.journal import JOURNALS, RESULTS, Journal, recover

if TYPE_CHECKING:
    import pandas as pd


class RowWriter:
    """Stores one run's rows. A row is safe from a kill once `append` has returned.

    Any number of writers, on any number of machines, may share a folder and a run_id. Use each from one thread.
    """

    def __init__(self, outputs: Path, run_id: str) -> None:
        self.paths: list[Path] = []  # the parquet files; all of them once the writer is closed
        self._outputs = Path(outputs).absolute()
        self._run_id = run_id
        # One for each experiment, so that a file has no other experiment's columns.
        self._journals: dict[str | None, Journal] = {}

    def __enter__(self) -> RowWriter:
        with writing_to(self._outputs):
            for folder in (RESULTS, JOURNALS):
                (self._outputs / folder).mkdir(parents=True, exist_ok=True)
            # Find out now, not after the first point, that the folder is read-only.
            Journal(self._outputs).seal()
        recover(self._outputs)
        return self

    def append(self, row: Mapping[str, Any]) -> None:
        line = to_line({"run_id": self._run_id, **row})
        exp = row.get("exp")
        with writing_to(self._outputs):
            previous = self._journals.get(exp)
            if previous is not None and not previous.is_due:
                previous.append(line)
                return
            self._journals[exp] = Journal(self._outputs)
            try:
                self._journals[exp].append(line)
            finally:
                if previous is not None:
                    self._seal(previous)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        errors = []
        while self._journals:
            try:
                with writing_to(self._outputs):
                    self._seal(self._journals.pop(next(iter(self._journals))))
            except UserError as error:
                errors.append(error)
        if errors and kind is None:
            raise errors[0]

    def _seal(self, journal: Journal) -> None:
        if path := journal.seal():
            self.paths.append(path)


def read_rows(
    outputs: str | os.PathLike[str],
    exp: str | None = None,
    round: str | None = None,
    columns: Collection[str] | None = None,
    run_id: str | None = None,
) -> Iterator[Row]:
    """The stored rows, a run's in the order it appended them. A column that was asked for and is absent is None."""
    from xbench.results.scan import tables

    absent = dict.fromkeys(columns or ())
    for table in tables(Path(outputs), columns and ["exp", *columns], exp=exp, round=round, run_id=run_id):
        fields = [field for field in table.schema if not columns or field.name in absent]
        values = {field.name: python_values(field, table[field.name]) for field in fields}
        for index in range(len(table)):
            yield absent | {name: column[index] for name, column in values.items()}


def load(
    outputs: str | os.PathLike[str] = "outputs",
    exp: str | None = None,
    round: str | None = None,
    run_id: str | None = None,
) -> pd.DataFrame:
    """All stored rows, or those of one experiment, round or run, as one DataFrame.

    A column that a run lacks is null in its rows. A parameter that changed type keeps each value as it was given.
    Warns of files that cannot be read, of a mix of timing methods, and when nothing is found.
    """
    from xbench.results.frames import to_frame
    from xbench.results.scan import tables

    frame = to_frame(list(tables(Path(outputs), exp=exp, round=round, run_id=run_id)))
    methods = sorted(set(frame["timing"].dropna().unique()) - {"none"})
    if len(methods) > 1:
        warn(
            f"These rows mix timing methods ({', '.join(methods)}), whose times cannot be compared. "
            f"Pick one, as in df[df.timing == '{methods[0]}']."
        )
    if frame.empty and run_id is None:
        asked = [f" with {name} '{value}'" for name, value in (("exp", exp), ("round", round)) if value is not None]
        warn(f"{Path(outputs).absolute()} holds no rows{' and'.join(asked)}.")
    return frame
