// analysis/matching.py, which gives the rules. Python has given each program of a script one name for all rounds.

import {allAxes, has, spellingAt} from "#logic/parameters.js";

/**
 * The axes that only A has, and those that only B has.
 * @param {Track} track @param {Result[]} a @param {Result[]} b @param {number[]} ignored
 */
export function exclusiveAxes(track, a, b, ignored) {
  const uncounted = [...ignored, ...Object.values(track.own)];
  const counted = allAxes(track).filter(axis => !uncounted.includes(axis));
  const [inA, inB] = [a, b].map(results => counted.filter(axis => results.some(({point}) => has(track, point, axis))));
  return [inA.filter(axis => !inB.includes(axis)), inB.filter(axis => !inA.includes(axis))];
}

/**
 * Every result, with its partner or null.
 * @param {Track} track @param {Result[]} a @param {Result[]} b @param {number[]} ignored
 * @returns {(Result | null)[][]}
 */
export function match(track, a, b, ignored) {
  const unpaired = new Map(a.map(result => [result.point, result]));
  /** @type {Map<Result, Result[]>} */
  const partners = new Map();
  for (const result of b) {
    const same = unpaired.get(result.point);
    if (same) partners.set(result, [same]);
    unpaired.delete(result.point);
  }
  const [onlyA, onlyB] = unpaired.size && partners.size < b.length ? exclusiveAxes(track, a, b, ignored) : [[], []];
  const mayBeRenamed = onlyA.length && onlyB.length;

  /** @param {number[]} dropped */
  function pairWithout(dropped) {
    const shared = allAxes(track).filter(axis => ![...dropped, ...onlyA, ...onlyB].includes(axis));
    /** @param {Iterable<Result>} results @param {number[]} own */
    const alike = (results, own) =>
      Map.groupBy(results, ({point}) =>
        [...shared, ...(mayBeRenamed ? own : [])].map(axis => spellingAt(track, point, axis)).join(),
      );
    const leftInA = alike(unpaired.values(), onlyA);
    const leftInB = b.filter(result => !partners.has(result));
    for (const [key, inB] of alike(leftInB, onlyB)) {
      const inA = leftInA.get(key) ?? [];
      if (Math.min(inA.length, inB.length) !== 1) continue;
      for (const result of inB) partners.set(result, inA);
      for (const result of inA) unpaired.delete(result.point);
    }
  }
  if (unpaired.size && (!mayBeRenamed || onlyA.length + onlyB.length === 2)) {
    pairWithout([...ignored, track.own.inputs]);
    // A program is the same in another region, but a region's total is not.
    if (track.own.region >= 0 && !a[0].isTotal) pairWithout([...ignored, track.own.inputs, track.own.region]);
  }
  return [
    ...b.flatMap(result => (partners.get(result) ?? [null]).map(partner => [partner, result])),
    ...[...unpaired.values()].map(result => [result, null]),
  ];
}
