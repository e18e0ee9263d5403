"""The page's data on one experiment. A track is its rounds on one device; the scripts in assets/ draw it."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from xbench.analysis.lasting import troubles
from xbench.analysis.lineages import lineages
from xbench.analysis.results import Result, parameters
from xbench.analysis.rows import MODELLED, StoredRow
from xbench.analysis.selection import MODELLED_DEVICE, Setup, Side, setups, side
from xbench.analysis.statistics import Thresholds
from xbench.analysis.steps import find_trend
from xbench.comparing.question import Request, round_before
from xbench.comparing.shortlist import modelled_chips
from xbench.errors import UserError
from xbench.report.points import Secrets, name_programs
from xbench.report.profiles import Profiles
from xbench.report.sides import describe_side
from xbench.report.standing import Standing, standing
from xbench.report.vocabulary import Vocabulary
from xbench.results.history import History
from xbench.results.sources import read_sources


def describe_experiment(
    history: History, page_folder: Path, thresholds: Thresholds, ignore: Sequence[str]
) -> dict[str, Any]:
    history.fetch(history.rounds)
    ran_on = {name: setups(history.rows(name)) for name in history.rounds}
    everywhere = setups([row for name in history.rounds for row in history.rows(name)])
    words, tracks = Vocabulary(), []
    secrets = Secrets(row for name in history.rounds for row in history.rows(name))
    # A new version of the model continues the track, though no comparison crosses it.
    for setup in dict.fromkeys(setup._replace(model=None) for setup in everywhere):
        rounds = {
            name: [_side(name, secrets.hide(history.rows(name)), own) for own in agreeing]
            for name, found in ran_on.items()
            if (agreeing := [own for own in found if not own.differences(setup)])
        }
        name_programs([one.results for sides in rounds.values() for one in reversed(sides)], ignore)
        profiles = Profiles(history.outputs, page_folder, words)
        # This is `xbench compare EXP`, for this device alone.
        request = Request(history.outputs, history.exp, None, None, None, None, setup, ignore, False, thresholds)
        tracks.append(
            _track(history, request, rounds, words, profiles) | _course(history, request, rounds, words, secrets)
        )
    is_scripts = any(row.xb_script for name in history.rounds for row in history.rows(name))
    return {"exp": history.exp, "isScripts": is_scripts, "tracks": tracks, **words.as_data()}


def _side(name: str, rows: Sequence[StoredRow], setup: Setup) -> Side:
    """Other devices' rows have tracks of their own, so they do not count as left out."""
    return replace(side(f"round {name}", rows, setup), left_out=[])


def _track(
    history: History, request: Request, rounds: dict[str, list[Side]], words: Vocabulary, profiles: Profiles
) -> dict[str, Any]:
    """A round has a side for each version of the model that ran it, the latest first."""
    setup, thresholds = request.wanted, request.thresholds.on(request.wanted.arch)
    positions = {name: index for index, name in enumerate(rounds)}
    chips = {name: setup.chip if len(modelled_chips(history.rows(name))) > 1 else None for name in rounds}
    described = [
        {
            "name": name,
            "note": "; ".join(dict.fromkeys(row.note for one in sides for row in one.rows if row.note)),
            "date": f"{_started(sides):%Y-%m-%d %H:%M}",
            "before": positions.get(round_before(history, name, setup) or ""),
            "sides": [
                describe_side(history, one, thresholds, words, profiles, chips[name])
                | _sources(history.outputs, one, words)
                for one in sides
            ],
        }
        for name, sides in reversed(rounds.items())  # the latest get the profiles' drawings
    ]
    return {
        "setup": setup._asdict(),
        "description": setup.describe(),
        "modelled": setup.device == MODELLED_DEVICE
        or any(result.timing == MODELLED for sides in rounds.values() for result in sides[0].results),
        "thresholds": asdict(thresholds),
        "layouts": profiles.layouts,
        "rounds": described[::-1],
    }


def _course(
    history: History, request: Request, rounds: dict[str, list[Side]], words: Vocabulary, secrets: Secrets
) -> dict[str, Any]:
    """The steps and the standing of the line of rounds that leads to the last one."""
    positions = {name: index for index, name in enumerate(rounds)}
    last = next(reversed(rounds))
    line = [name for name in (*reversed(history.before(last)), last) if name in rounds]
    followed = lineages([rounds[name][0] for name in line], request.ignore)
    trend = find_trend(followed, request.thresholds.on(request.wanted.arch))
    results = (result for one in reversed(rounds[last]) for result in (*one.results, *one.totals))
    stored = {parameters(result.rows[-1].xb_params)[1]: result for result in results}

    def shown(result: Result) -> Result | None:
        return stored.get(parameters(secrets.hide(result.rows[-1:])[0].xb_params)[1])

    found = Standing([], [])
    if len(rounds) > 1:
        found = standing(history, request, line, list(troubles(followed, trend.slowdowns)), shown)
    steps = [
        {
            "point": words.point(result),
            "isTotal": result.rows[-1].is_total,
            "before": positions[line[step.before.round]],
            "after": positions[line[step.after.round]],
            "ratio": step.ratio,
        }
        for result, step in trend.steps.items()
    ]
    return {"steps": steps, **found.as_data(positions, words.point)}


def _started(sides: Sequence[Side]) -> datetime:
    return datetime.fromtimestamp(min(one.rows[0].started_at for one in sides) / 1e6, timezone.utc)


def _sources(outputs: Path, side: Side, words: Vocabulary) -> dict[str, Any]:
    try:
        return {"sources": words.sources(read_sources(outputs, side.results))}
    except UserError as error:
        return {"sources": {}, "problem": str(error).replace(f"{outputs}/snapshots/", "")}
