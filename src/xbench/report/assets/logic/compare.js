// analysis/comparison.py, for the two sides that the reader chooses.

import {geometricMean, present} from "#logic/collections.js";
import {match} from "#logic/matching.js";
import {otherWork, pairUp, resultOf} from "#logic/pairs.js";
import {allAxes, isWhole} from "#logic/parameters.js";
import {judge, MODELLED, poolDrift, verdictOf} from "#logic/statistics.js";

/** @param {Track} track @param {Pair} pair */
export const isJudged = (track, pair) => track.rules.judged.includes(pair.verdict ?? "");

/** @param {Pair} pair */
export const isTimed = pair => pair.times.every(Boolean);

/** Of a pair that is timed. @param {Pair} pair */
export const timesOf = pair => present(pair.times);

/** What Python says of a modelled ratio that is too close to 1. @param {Track} track @param {Side} side @param {number} ratio */
export const caveatOf = ({rules}, side, ratio) =>
  (side.isRated && rules.caveats.find(([below]) => Math.max(ratio, 1 / ratio) - 1 < below)?.[1]) || null;

/** Returns the drift between runs. @param {Track} track @param {Pair[]} pairs */
function giveVerdicts(track, pairs) {
  for (const pair of pairs) {
    const [a, b] = timesOf(pair);
    pair.ratio = pair.low = pair.high = b.time / a.time;
    pair.verdict = verdictOf([a, b], 0, 0, track);
  }
  const measured = pairs.filter(pair => pair.timings[0] !== MODELLED);
  const drift = poolDrift(measured.map(timesOf), track);
  judge(measured.map(timesOf), drift, track).forEach(({verdict, halfWidth}, index) => {
    const pair = measured[index];
    const isKnown = halfWidth < track.rules.maxHalfWidth;
    pair.verdict = verdict;
    [pair.low, pair.high] = [-1, 1].map(sign => (isKnown ? Number(pair.ratio) * Math.exp(sign * halfWidth) : null));
    if (!isKnown) pair.remarks.push("too few samples to tell the noise");
  });
  return Math.sqrt(drift.variance);
}

/** @param {Pair} pair */
const otherMethod = ({timings}) => (timings[0] === timings[1] ? null : `timing method (${timings.join(" against ")})`);

/**
 * A script that gains a stage keeps its other programs' times, so only its total can say that it got slower.
 * @param {Track} track @param {Pair[]} pairs @param {Pair[]} totals
 */
function basisOf(track, pairs, totals) {
  const wholes = totals.filter(pair => isWhole(track, resultOf(pair)));
  const hasOtherPrograms = track.isScripts && !pairs[0]?.b?.isTotal && pairs.some(pair => !pair.a || !pair.b);
  return wholes.some(isTimed) || hasOtherPrograms ? wholes : pairs;
}

/** `track` is B's. @param {Track} track @param {Side} a @param {Side} b @param {By} [by] @returns {Comparison} */
export function compareSides(track, a, b, by) {
  const sharedRuns = new Set(by ? [] : a.runs.filter(run => b.runs.includes(run)));
  const unmatched = [...track.ignored, by?.axis ?? -1];
  const followers = allAxes(track).filter(
    axis => by && !unmatched.includes(axis) && [a, b].every(side => side.derived.includes(track.parameters[axis])),
  );
  const models = a.model && b.model && a.model !== b.model && `emulator's model (${a.model} against ${b.model})`;

  /** @param {Result[]} ones @param {Result[]} others */
  function compare(ones, others) {
    const pairs = match(track, ones, others, [...unmatched, ...followers]).map(two => pairUp(track, two, sharedRuns));
    const comparable = pairs.filter(isTimed).filter(pair => {
      const difference = models || otherMethod(pair);
      if (difference) pair.remarks.push(`not compared: different ${difference}`);
      return !difference;
    });
    const drift = giveVerdicts(track, comparable);
    for (const pair of comparable) {
      const doubt = otherWork(track, pair, followers, by);
      if (doubt) pair.verdict = pair.low = pair.high = null;
      else if ((pair.verdict === "faster" || pair.verdict === "slower") && by?.isOneChip !== false)
        pair.caveat = caveatOf(track, b, Number(pair.ratio));
      pair.remarks.push(...present([doubt, pair.caveat]));
    }
    return {pairs, drift};
  }
  const {pairs, drift} = compare(a.results, b.results);
  const totals = compare(a.totals, b.totals).pairs;
  const timed = pairs.filter(isTimed);
  const basis = basisOf(track, pairs, totals);
  const byVerdict = Map.groupBy(pairs, pair => pair.verdict ?? "no verdict");
  const verdicts = [...track.rules.verdicts, "no verdict"].filter(name => byVerdict.has(name));
  return {
    a,
    b,
    by,
    pairs,
    totals,
    basis,
    drift,
    obstacle: models || (timed.length && timed.every(otherMethod) ? otherMethod(timed[0]) : null),
    counts: Object.fromEntries(verdicts.map(name => [name, byVerdict.get(name)?.length ?? 0])),
    ratio: geometricMean(basis.filter(pair => isJudged(track, pair)).map(pair => Number(pair.ratio))),
  };
}

/** Of the sides that ran on one version of the model, or else of the latest. @param {Track} track @param {Round} earlier @param {Round} round */
export function compareRounds(track, earlier, round) {
  const b = round.sides.find(one => earlier.sides.some(other => other.model === one.model)) ?? round.sides[0];
  return compareSides(track, earlier.sides.find(other => other.model === b.model) ?? earlier.sides[0], b);
}
