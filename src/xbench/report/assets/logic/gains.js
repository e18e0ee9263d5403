// The speed-up so far. Each round is set directly against the first of its line, since a product of steps would mix
// sets of points. A point that a round leaves out keeps its latest time, so leaving it out cannot mend the trend.

import {geometricMean, memoized, sum} from "#logic/collections.js";
import {compareRounds, isJudged, isTimed} from "#logic/compare.js";
import {nounOf} from "#logic/headline.js";
import {hasChangedUnchecked} from "#logic/pairs.js";
import {quantityOf} from "#logic/parameters.js";
import {fixed, plural, whole} from "#logic/words.js";

// Rounds that share no point each open a line, and every open line costs a comparison for each later round.
const MAX_LINES = 4;

/**
 * A line as one round leaves it.
 * @typedef {object} Line
 * @property {Round} first
 * @property {{points: Set<number>, noun: string}} all the first round's points that any later round timed
 * @property {Map<number, number>} ratios the latest of each of those, so far
 * @property {number} fresh how many of them this round gave
 */
/** @typedef {{round: Round, first: Round, gain: number, words: string, isPartial: boolean}} Gain */

/** None if this round cannot be compared with the line's first. @param {Track} track @param {Line} line @param {Round} round @returns {Line[]} */
function continued(track, line, round) {
  const {basis, pairs, ratio} = compareRounds(track, line.first, round);
  if (!ratio && pairs.some(isTimed)) return [];
  const counted = basis.filter(pair => isJudged(track, pair) && !hasChangedUnchecked(pair));
  const byPoint = Map.groupBy(counted, pair => Number(pair.a?.point));
  const ratios = new Map(line.ratios);
  for (const [point, own] of byPoint) {
    ratios.set(point, geometricMean(own.map(pair => Number(pair.ratio))) ?? 1);
    line.all.points.add(point);
    line.all.noun = nounOf(own);
  }
  return [{...line, ratios, fresh: byPoint.size}];
}

/** @param {Round} round @param {Line} line @returns {Gain} */
function gainOf(round, {first, all: {points, noun}, ratios, fresh}) {
  const gain = Math.exp(-sum([...ratios.values()].map(Math.log)) / (points.size || 1));
  const isPartial = round !== first && fresh < points.size;
  const words = `${fixed(gain, 2)}× the speed of round ${first.name}, over ${plural(points.size, noun)}`;
  const carried = isPartial ? `, ${whole(points.size - fresh)} with an earlier time` : "";
  return {round, first, gain, isPartial, words: points.size ? words + carried : "nothing to compare with"};
}

export const gainsOf = memoized(
  (/** @type {Track} */ track) => {
    /** @type {Map<Round, {lines: Line[], shown: Line}>} */
    const states = new Map();
    for (const round of track.rounds.filter(one => quantityOf(one.sides[0], "total_us"))) {
      let earlier = round.before;
      while (earlier && !states.has(earlier)) earlier = earlier.before;
      const before = earlier && states.get(earlier);
      const lines = (before?.lines ?? []).flatMap(line => continued(track, line, round));
      let shown = lines.find(line => line.fresh);
      if (!shown) {
        /** @type {Line} */
        const own = {first: round, all: {points: new Set(), noun: "point"}, ratios: new Map(), fresh: 0};
        shown = lines.find(line => line.first === before?.shown.first) ?? own;
        lines.splice(MAX_LINES - 1, 1, own);
      }
      states.set(round, {lines, shown});
    }
    return [...states].map(([round, {shown}]) => gainOf(round, shown));
  },
  track => track,
);
