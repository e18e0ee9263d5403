// A comparison in a few words.

import {isJudged} from "#logic/compare.js";
import {hasChangedUnchecked, resultOf} from "#logic/pairs.js";
import {plural, speedUp, whole} from "#logic/words.js";

/** @param {Pair[]} pairs @param {string} verdict */
export const withVerdict = (pairs, verdict) => pairs.filter(pair => pair.verdict === verdict);

/** @param {Pair[]} pairs */
export const nounOf = pairs => (pairs.length && resultOf(pairs[0]).isTotal ? "total" : "point");

/** @param {Track} track @param {Comparison} comparison */
export function coverage(track, {basis}) {
  const judged = basis.filter(pair => isJudged(track, pair)).length;
  return `${judged < basis.length ? `${whole(judged)} of ` : ""}${plural(basis.length, nounOf(basis))}`;
}

/** @param {Comparison} comparison */
export function changedUnchecked({pairs, totals}) {
  const points = pairs.filter(hasChangedUnchecked);
  return points.length ? points : totals.filter(hasChangedUnchecked);
}

/** @param {Pair} pair */
const isShownRight = ({a, b, identical}) => b?.verified || (identical && a?.verified);

/**
 * A gain is green only if it is known to be right, and nothing got slower, failed or went missing.
 * @param {Track} track @param {Comparison} comparison
 * @returns {[words: string, tone: string, evidence?: Pair[]]}
 */
function changeInWords(track, comparison) {
  const {ratio, counts, basis, pairs} = comparison;
  if (counts.newly_failing) return [`${plural(counts.newly_failing, "point")} newly failing`, "bad"];
  if (changedUnchecked(comparison).length) return ["Output changed unchecked", "bad"];
  if (!ratio) return ["Not compared", "muted"];
  const isClear = Math.abs(ratio - 1) > track.thresholds.min_change;
  const [faster, slower] = [withVerdict(basis, "faster"), withVerdict(basis, "slower")];
  if (slower.length && isClear && ratio > 1) return [speedUp(ratio), "bad", slower];
  if (faster.length && !slower.length && isClear && ratio < 1) {
    const isSound = !counts.slower && !counts.failing && !withVerdict(basis, "gone").length;
    return [speedUp(ratio), isSound && faster.every(isShownRight) ? "good" : "muted", faster];
  }
  const behind = slower.length ? slower : withVerdict(pairs, "slower");
  if (behind.length) return [`${plural(behind.length, nounOf(behind))} slower`, "bad", behind];
  if (faster.length || counts.faster) return ["Little change overall", "muted"];
  return [withVerdict(basis, "unsure").length ? "No clear change" : "No change", "muted"];
}

/**
 * A change whose every verdict is too close to trust is neither green nor red.
 * @param {Track} track @param {Comparison} comparison
 */
export function headline(track, comparison) {
  const [words, tone, evidence] = changeInWords(track, comparison);
  const isClose = Boolean(evidence?.every(pair => pair.caveat));
  return {words, tone: isClose ? "warn" : tone, isClose};
}
