// The page: the overview, and below it the track, rounds and point that the address names.

import {compareRounds} from "#logic/compare.js";
import {sourceChanges} from "#logic/edits.js";
import {followAddress, go, link} from "#views/address.js";
import {answers, gain} from "#views/answers.js";
import {besideCard} from "#views/beside.js";
import {comparisonCard} from "#views/comparison.js";
import {deviceOf, lastRound, TRACKS} from "#views/data.js";
import {badge, el, replace, select} from "#views/elements.js";
import {flagsCard} from "#views/flags.js";
import {historyCard} from "#views/history.js";
import {failuresCard, remarksCard} from "#views/messages.js";
import {modelErrorCard} from "#views/model-error.js";
import {overviewCard, trackLink, WORST_FIRST} from "#views/overview.js";
import {pointCard, pointsCard} from "#views/points.js";
import {profileCard} from "#views/profile.js";
import {sharesCard} from "#views/shares.js";
import {sourcesCard} from "#views/sources.js";
import {sweepCard} from "#views/sweep.js";

/** @import {State} from "#views/address.js" */

const section = /** @type {HTMLElement} */ (document.getElementById("track"));
const pointCards = el("div.stack", {tabindex: -1, role: "region", "aria-label": "Details"});
/** @type {Side} */
let shownSide;

/** @param {View} view */
function roundMenus(view) {
  const {track, round, earlier} = view;
  const rounds = track.rounds.toReversed();
  const others = [...(round.before ? [] : [undefined]), ...rounds.filter(one => one !== round)];
  /** @param {(Round | undefined)[]} list */
  const names = list => list.map(one => one?.name ?? "(none)");
  return el(
    "div.bar.push",
    select("Round", names(rounds), rounds.indexOf(round), position => go({track, round: rounds[position]})),
    rounds.length > 1 &&
      select("Against", names(others), others.indexOf(earlier), position => go({...view, earlier: others[position]})),
  );
}

/** @param {View} view */
function laterRoundNotice({track, round}) {
  const last = lastRound(track);
  const toLast = link({track, round: last}, "latest", `round ${last.name}`);
  return el("p.notice.later", `This is round ${round.name}. The latest is `, toLast, ".");
}

/** @param {State} state */
function showRounds({view, missing}) {
  const {track, round, earlier} = view;
  const comparison = earlier && compareRounds(track, earlier, round);
  const side = comparison?.b ?? round.sides[0];
  const changes = comparison && sourceChanges(track, comparison.a, side);
  const bought = el("aside.answer", el("h2", "What it bought"), gain(track, comparison));
  replace(
    section,
    missing.map(what => el("p.notice", `This report has no ${what}, which the address names.`)),
    el(
      "div.title",
      el("h1", track.exp),
      track.modelled && badge("Modelled times, not measured", "modelled"),
      el("span.muted", track.description),
      roundMenus(view),
    ),
    round === lastRound(track) ? flagsCard(track) : laterRoundNotice(view),
    answers(track, side, comparison, changes),
    side.notes.map(note => el("p.notice", note)),
    failuresCard(view, side),
    historyCard(view),
    comparison && changes && [comparisonCard(track, comparison), sourcesCard(comparison, changes, bought)],
    besideCard(track, side),
    sharesCard(track, side),
    sweepCard(track, side, comparison),
    pointsCard(view, side),
    pointCards,
    modelErrorCard(track, side),
    remarksCard(view, side),
  );
  for (const line of document.querySelectorAll("[data-track]"))
    line.classList.toggle("chosen", TRACKS[Number(line.getAttribute("data-track"))] === track);
  shownSide = side;
}

/** @param {State} state @param {State} before */
const differInPointAlone = (state, before) =>
  state.view.round === before.view.round &&
  state.view.earlier === before.view.earlier &&
  !state.missing.length &&
  !before.missing.length &&
  String([...state.settings]) === String([...before.settings]);

/** The keyboard goes where the eye does. @param {HTMLElement} place */
function moveTo(place) {
  place.focus({preventScroll: true});
  place.scrollIntoView();
}

/** @param {State} state @param {State} [before] */
function draw(state, before) {
  const {view} = state;
  const focused = document.activeElement?.getAttribute("data-name");
  if (!before || !differInPointAlone(state, before)) showRounds(state);
  const point = view.point ?? shownSide.profiles[0]?.point ?? shownSide.best[0]?.[2];
  replace(pointCards, pointCard(view, shownSide, point), profileCard(view, shownSide, point));

  const again = [...section.querySelectorAll("[data-name]")].find(node => node.getAttribute("data-name") === focused);
  if (again instanceof HTMLSelectElement) again.focus({preventScroll: true});
  else if (view.point !== undefined) moveTo(pointCards);
  else if (again instanceof HTMLElement && view.track === before?.view.track) again.focus({preventScroll: true});
  else if (location.hash) moveTo(section);
}

const links = TRACKS.map(track => trackLink(track, "nav", track.exp, " ", el("small", deviceOf(track))));
document.querySelector("nav")?.append(el("a", {href: "#", onclick: () => scrollTo(0, 0)}, "Overview"), ...links);
document.getElementById("overview")?.append(overviewCard());
followAddress(WORST_FIRST[0], draw);
// Charts hold their colours, so they are drawn again when the system changes its theme.
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => location.reload());
