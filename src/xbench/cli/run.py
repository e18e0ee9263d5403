"""`xbench +exp=NAME ...`: runs an experiment or a campaign."""

from __future__ import annotations

import argparse
import os
import shlex
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from xbench.cli.arguments import Parser, requested
from xbench.errors import UserError
from xbench.terminal import printable, say

if TYPE_CHECKING:
    from xbench.config.sweep import Sweep
    from xbench.config.workspace import Workspace
    from xbench.runner.tally import Tally, Winner

DESCRIPTION = """\
Sweep, verify and time Tenstorrent kernels, on a card or on the embedded emulator.

  xbench +exp=bcast2 -m sb=16384,49152   run an experiment, and store a row for each point
  xbench +campaign=nightly               run several as one round
  xbench script bench.py -- ARGS         the same for a ttnn script of your own, unchanged
  xbench new NAME                        write a small experiment to start from
  xbench list                            the experiments and campaigns
  xbench show +exp=NAME                  a dry run: points, a core's args, L1 use
  xbench compare EXP [A B]               what changed between two rounds
  xbench report [EXP]                    one HTML page of all rounds
  xbench rerun EXP [A B]                 measure stored rounds again, interleaved
  xbench rerun EXP --top N device=ttnn   take the best modelled points to a card
  xbench rounds                          list, rename or drop rounds
  xbench import FILE --exp NAME          store a CSV of tt-metal's profiler as a round
  xbench export NAME --file FILE         write a round in that form
  xbench schema                          a JSON Schema of experiment files, for editors
  xbench doctor                          what this machine has and lacks
  xbench selftest                        check a card, and how it is timed
  xbench calibrate                       fit the emulator's times to your card"""

EPILOG = """\
run options:
  device=auto|ttnn|sim|emu   round=NAME   note=TEXT   outputs=DIR   seed=N
  verify=0   time=0   reps=N   prof=1   timeout=SECONDS   resume=1   preflight=1
  launcher=slurm   search=METRIC   run.budget=SECONDS   run.fail_fast=1   run.expect=REGEX
`--cfg job` shows them all with their values.

exit status: 0 all ok or skipped, 1 a point failed, 2 bad usage or config, 3 no usable device"""


class _PrintVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        from xbench.emu.model.version import MODEL_VERSION

        print(f"xbench {version('xbench')} (timing model {MODEL_VERSION})")
        parser.exit()


def main(argv: list[str]) -> int:
    parser = Parser("xbench", DESCRIPTION, EPILOG)
    parser.take_experiment()
    parser.take_format()
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="print xbench's version and its model's")
    parser.add_argument("-c", "--cfg", choices=["job"], help="print the composed config, and run nothing")
    parser.add_argument("--resolve", action="store_true", help="with --cfg: resolve ${...}")
    if not argv:
        parser.print_help()
        return 2
    args = parser.parse_intermixed_args(argv)
    if args.cfg and not any(word.lstrip("+").startswith(("exp=", "campaign=")) for word in args.overrides):
        return _print_defaults(args.config_dir, args.overrides)
    if args.cfg:
        return _print_configs(requested(args)[1], args.resolve)

    from xbench.runner.worker.process import head_start

    with head_start():
        return carry_out(*requested(args), args.format, argv).exit_status


def carry_out(workspace: Workspace, sweeps: Sequence[Sweep], form: str, argv: list[str] | None) -> Tally:
    """Runs them and prints what came of it. `argv` is the command, if it can be resumed."""
    from xbench.cli.table import print_outcome
    from xbench.runner.session import run_sweeps
    from xbench.runner.tally import Interrupted

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with only_results_on_output(form):
            tally = run_sweeps(workspace, sweeps)
    except Interrupted as interruption:
        print_outcome(interruption.tally, form)
        _print_winners(interruption.tally, form)
        say(f"Interrupted. To go on: {_resume_command(argv, interruption.tally)}" if argv else "Interrupted.")
        raise
    print_outcome(tally, form)
    _print_winners(tally, form)
    if argv and (tally.done < tally.total or tally.statuses["not_run"] or tally.statuses["crash"]):
        say(f"To run the rest: {_resume_command(argv, tally)}")
    return tally


@contextmanager
def only_results_on_output(form: str) -> Iterator[None]:
    """What a script prints must not get in among the JSON."""
    kept = os.dup(1)
    if form == "json":
        os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def _print_winners(tally: Tally, form: str) -> None:
    tell = say if form == "json" else lambda text: print(printable(text))
    for winner in tally.winners:
        if winner.value is None:
            say(f"No trial of {winner.exp} gave a value for {winner.metric}.")
        else:
            label = " (modelled)" if winner.is_modelled else ""
            if winner.is_modelled:
                for line in _ties(winner, winner.value, tally.outputs):
                    tell(line)
            tell(f"\nBest {winner.metric}: {winner.value:.6g}{label}, from")
            tell(winner.command)


def _ties(winner: Winner, best: float, outputs: Path) -> Iterator[str]:
    from xbench.analysis.text import listing
    from xbench.analysis.trust import gap_between
    from xbench.comparing.shortlist import Contest, after_search
    from xbench.emu.model.verdicts import TRUST
    from xbench.paths import shown

    close = [(value, name) for value, name in winner.others if TRUST.doubts(gap_between(value, best))]
    if close and TRUST.of(winner.model):
        named = listing([f"{name} ({TRUST.beside(value, best)})" for value, name in close])
        yield f"\nTied with the best {winner.metric}: {named}."
        yield TRUST.legend
        contest = Contest(winner.metric, winner.chip, winner.fixed)
        try:
            words = after_search(Path(shown(outputs)), winner.exp, winner.round, contest, best)
        except UserError as error:  # earlier failures of these points may still stand
            yield str(error)
        else:
            yield f"To settle it on a card: {words}"


def _resume_command(argv: list[str], tally: Tally) -> str:
    split = argv.index("--") if "--" in argv else len(argv)  # the rest is a script's
    kept = [word for word in argv[:split] if not word.lstrip("+").startswith(("resume=", "round="))]
    return shlex.join(["xbench", *kept, f"round={tally.rounds[0]}", "resume=1", *argv[split:]])


def _print_configs(sweeps: list[Sweep], resolve: bool) -> int:
    import yaml

    from xbench.config.request import in_file

    documents = []
    for sweep in sweeps:
        with in_file(sweep.file, sweep.typed):
            documents.append(sweep.as_config(resolve))
    print(yaml.safe_dump_all(documents, sort_keys=False, allow_unicode=True), end="")
    return 0


def _print_defaults(config_dir: str | None, words: list[str]) -> int:
    from xbench.config.overrides import parse_override
    from xbench.config.request import without_experiment
    from xbench.config.workspace import Workspace

    return _print_configs(
        [without_experiment(Workspace.find(config_dir), [parse_override(word) for word in words])], False
    )
