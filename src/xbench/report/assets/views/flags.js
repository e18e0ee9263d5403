// What Python has flagged: the gate's objections to the last round, and older troubles that last.

import {labelOf, namingAxes} from "#logic/parameters.js";
import {speedUp, whole} from "#logic/words.js";
import {link} from "#views/address.js";
import {badge, el, LISTED} from "#views/elements.js";

const LEADS = {failing: "Failing", unchecked: "Output changed unchecked", uncovered: "Not covered"};

/** @param {Track} track @param {Flag} flag */
function flagLine(track, {kind, words, a, b, point, count, ratio}) {
  const lead = el(`b.${kind === "uncovered" ? "warn" : "bad"}`, kind === "slower" ? speedUp(ratio) : LEADS[kind]);
  const rest = el("small.muted.below", words);
  if (a === null || b === null || point === null) return el("p.flag", lead, " ", rest);
  const [earlier, round] = [track.rounds[a], track.rounds[b]];
  const results = [earlier, round].flatMap(one => one.sides.flatMap(side => side.results));
  const isTotal = !results.some(result => result.point === point);
  const axes = namingAxes(track, results).filter(axis => !isTotal || axis !== track.own.program);
  const label = labelOf(track, point, axes);
  const total = label ? "in the total of " : "in total";
  const where = ` ${isTotal ? total : label && "at "}${label}${count > 1 ? `, and ${whole(count - 1)} more` : ""}`;
  const view = {track, earlier, round, point: isTotal ? undefined : point};
  return el("p.flag", link(view, `flag ${kind} ${a} ${point}`, lead, where), " ", rest);
}

/** The worst first. @param {Track} track */
export function flagLines(track) {
  const lines = track.flags.map(flag => flagLine(track, flag));
  const others = lines.slice(LISTED);
  const more = el("details", el("summary", `Show the other ${whole(others.length)}`), others);
  return [lines.slice(0, LISTED), others.length > 0 && more];
}

/** What `xbench compare --fail-on-regression` says of the last round. @param {Track} track */
export function gateBadge({rounds, flags}) {
  if (rounds.length < 2) return "–";
  return flags.some(flag => flag.failsGate) ? badge("fails", "bad") : badge("passes");
}

/** @param {Track} track */
export const flagsCard = track =>
  track.flags.length + track.doubts.length > 0 &&
  el(
    "div.card.flags",
    el("div.bar", el("h2", "Where it stands"), el("span.muted", "The gate"), gateBadge(track)),
    flagLines(track),
    track.doubts.map(doubt => el("p.muted", doubt)),
  );
