"""Appending rows to an outputs folder, and reading them back."""

from __future__ import annotations

import importlib
import os
import secrets
import threading
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime, timezone
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xbench.errors import UserError
from xbench.results import upgrade
from xbench.results.catalog import Catalog
from xbench.results.encoding import Row, to_line, to_rows
from xbench.results.files import warn, writing_to
from xbench.results.journal import JOURNALS, RESULTS, Journal, recover
from xbench.results.rounds import dropped_ids

if TYPE_CHECKING:
    import pandas as pd


def new_run_id() -> str:
    return f"{datetime.now(timezone.utc):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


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
        self._rounds: dict[str | None, str | None] = {}  # the name of each that has rows, by its id
        # pyarrow imports pandas to make an array. That takes as long as a small sweep, so it goes on meanwhile.
        self._loading = threading.Thread(target=importlib.import_module, args=["pandas"])

    def __enter__(self) -> RowWriter:
        with writing_to(self._outputs):
            for folder in (RESULTS, JOURNALS):
                (self._outputs / folder).mkdir(parents=True, exist_ok=True)
            # Find out now, not after the first point, that the folder is read-only.
            Journal(self._outputs).seal()
            recover(self._outputs)
        self._loading.start()
        return self

    def append(self, *rows: Mapping[str, Any]) -> None:
        """Rows of one experiment and round, which are stored in one write."""
        exp = rows[0].get("exp")
        self._rounds[rows[0].get("xb_round_id")] = rows[0].get("round")
        line = b"".join(to_line({"run_id": self._run_id, **row}) for row in rows)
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
        self._loading.join()
        errors = []
        while self._journals:
            try:
                with writing_to(self._outputs):
                    self._seal(self._journals.pop(next(iter(self._journals))))
            except UserError as error:
                errors.append(error)
        if errors and kind is None:
            raise errors[0]
        if self.paths and kind is None:
            self._warn_of_drops()

    def _warn_of_drops(self) -> None:
        """A round can be dropped while a run that has joined it is still building its first point."""
        dropped = dropped_ids(self._outputs)
        for name in (name for id, name in self._rounds.items() if id in dropped):
            warn(
                f"Round {name} was dropped during this run, which hides these rows too. See `xbench rounds --dropped`."
            )

    def _seal(self, journal: Journal) -> None:
        from xbench.results.folder_schema import update_folder_schema

        if path := journal.seal():
            self.paths.append(path)
            update_folder_schema(self._outputs)


def read_rows(
    outputs: str | os.PathLike[str],
    exp: str | None = None,
    round: str | None = None,
    columns: Collection[str] | None = None,
    run_id: str | None = None,
) -> Iterator[Row]:
    """The stored rows, a run's in the order it appended them. A column that was asked for and is absent is None."""
    if columns and "xb_inputs" in columns:
        columns = [*columns, *upgrade.OLD_INPUTS]
    for table in Catalog(Path(outputs)).tables(columns or None, exp, round, run_id):
        for row in to_rows(table, columns or table.column_names):
            yield row | {"xb_inputs": upgrade.inputs_of(row)} if columns and row.get("xb_inputs", "") is None else row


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

    frame = to_frame(list(Catalog(Path(outputs)).tables(None, exp, None if round is None else str(round), run_id)))
    methods = sorted(set(frame["timing"].dropna().unique()) - {"none"})
    if len(methods) > 1:
        warn(
            f"These rows mix timing methods ({', '.join(methods)}), whose times cannot be compared. "
            f"Pick one, as in df[df.timing == '{methods[0]}']."
        )
    if round is not None and len(namesakes := frame["round"].unique()) > 1:
        warn(f"These rows are of {len(namesakes)} rounds with one name ({', '.join(namesakes)}). Ask for one of them.")
    if frame.empty and run_id is None:
        asked = [f" with {name} '{value}'" for name, value in (("exp", exp), ("round", round)) if value is not None]
        warn(f"{Path(outputs).absolute()} holds no rows{' and'.join(asked)}.")
    return frame
