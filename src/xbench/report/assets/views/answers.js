// The three answers at the top of a round: what changed, did it help, and is it still right?

import {sum} from "#logic/collections.js";
import {isTimed, timesOf} from "#logic/compare.js";
import {changedUnchecked, coverage, headline, nounOf, withVerdict} from "#logic/headline.js";
import {resultOf} from "#logic/pairs.js";
import {labelOf, namingAxes} from "#logic/parameters.js";
import {figure, fixed, plural, spaced, speedUp, whole} from "#logic/words.js";
import {rerunAdvice} from "#views/commands.js";
import {badge, el, statusBadge, TONES} from "#views/elements.js";
import {lineCounts} from "#views/sources.js";

/** @import {Changes} from "#logic/edits.js" */

/** What the ratio is of, or why there is none. @param {Track} track @param {Comparison} comparison */
export function basisInWords(track, comparison) {
  const {ratio, obstacle, basis, a, b} = comparison;
  const modelled = track.modelled ? "modelled " : "";
  if (obstacle) return [`They differ in ${obstacle}.`, rerunAdvice(track, "This runs both again, alike", [a, b])];
  if (!ratio) {
    const reason = basis.find(pair => pair.a && pair.b)?.remarks.at(-1);
    const noun = basis.length ? nounOf(basis) : "total";
    return `No ${noun} has comparable times on both sides${reason ? `: ${reason}` : ""}.`;
  }
  if (basis.length > 1 || nounOf(basis) === "point")
    return `geometric mean of ${modelled}total_us over ${coverage(track, comparison)}: ratio ${fixed(ratio, 3)}`;
  const [before, after] = timesOf(basis[0]).map(({time}) => figure(time));
  return `the total goes from ${before} to ${after} ${modelled}µs`;
}

/** A mean can hide it. @param {Track} track @param {Comparison} comparison */
function worstInWords(track, {pairs, b}) {
  const [worst] = withVerdict(pairs, "slower").sort((one, other) => Number(other.ratio) - Number(one.ratio));
  if (!worst || pairs.filter(isTimed).length < 2) return null;
  const label = labelOf(track, resultOf(worst).point, namingAxes(track, b.results));
  return el("p.muted", "The worst is ", el("b", label), `, ${speedUp(Number(worst.ratio))}.`);
}

/** @param {Comparison} comparison */
export const verdictBadges = ({counts}) =>
  Object.entries(counts).map(([name, amount]) => badge(`${whole(amount)} ${spaced(name)}`, TONES[name]));

/** @param {Track} track @param {Comparison} [comparison] */
export function gain(track, comparison) {
  if (!comparison)
    return [el("p.lead.muted", "First round"), el("p.muted", "Change a kernel and run it again to compare.")];
  const {words, tone, isClose} = headline(track, comparison);
  const close = [...comparison.pairs, ...comparison.totals].filter(pair => pair.caveat).length;
  const toACard = rerunAdvice(track, "A card settles it", [comparison.a, comparison.b], [track.rules.onACard]);
  return [
    el(`p.lead.${tone}`, words, isClose && "?"),
    el("p.muted", basisInWords(track, comparison)),
    worstInWords(track, comparison),
    el("div.bar", verdictBadges(comparison)),
    close > 0 && el("p.muted", el("span.warn", `${plural(close, "verdict")} too close to trust.`), toACard),
  ];
}

/** @param {Side} side */
function checksInWords({failures, good}) {
  const unverified = good.filter(result => !result.verified).length;
  if (failures.length) return el("p.lead.bad", `${plural(failures.length, "point")} failed`);
  if (!good.length) return el("p.lead.muted", "No point ran");
  if (unverified) return el("p.lead.warn", `${plural(unverified, "point")} not verified`);
  return el("p.lead.good", good.length > 1 ? `All ${whole(good.length)} points verified` : "Verified");
}

/** @param {Comparison} [comparison] */
function outputsInWords(comparison) {
  const unchecked = comparison ? changedUnchecked(comparison).length : 0;
  const [identical, differing] = [true, false].map(
    value => comparison?.pairs.filter(pair => pair.identical === value).length,
  );
  if (unchecked) return el("p.bad", `The output changed at ${plural(unchecked, "point")}, and nothing checked it.`);
  if (differing) return el("p.warn", `The output changed at ${plural(differing, "point")}.`);
  if (identical) return el("p.muted", `Bit-identical to ${comparison?.a.name} at ${plural(identical, "point")}.`);
  return el("p.muted", "No earlier output to compare with.");
}

/** @param {Changes} [changes] */
function sourcesInWords(changes) {
  if (!changes) return "Nothing to compare it with.";
  const {files, problem} = changes;
  if (!files.length) return problem ?? "The sources are the same.";
  const counts = lineCounts(sum(files.map(file => file.added)), sum(files.map(file => file.removed)));
  return [plural(files.length, "file"), counts];
}

/** @param {string} question @param {Content[]} content */
const answer = (question, ...content) => el("div.card.answer", el("h2", question), content);

/** @param {Track} track @param {Side} side @param {Comparison} [comparison] @param {Changes} [changes] */
export function answers(track, side, comparison, changes) {
  const {note} = side.round;
  const statuses = [...Map.groupBy(side.results, result => result.status)].map(([status, results]) =>
    statusBadge(status, `${whole(results.length)} ${spaced(status)}`),
  );
  return el(
    "div.answers",
    answer(
      "What changed?",
      el(`p.lead.words.${note ? "" : "muted"}`, note || "No note"),
      el("p.muted", sourcesInWords(changes)),
    ),
    answer("Did it help?", gain(track, comparison)),
    answer("Is it still right?", checksInWords(side), outputsInWords(comparison), el("div.bar", statuses)),
  );
}
