// One point on two sides, as analysis/comparison.py has it: which rows count, the outputs, and whether the work is alike.

import {distinct, present} from "#logic/collections.js";
import {spellingAt} from "#logic/parameters.js";
import {MODELLED, modelledTimes, repeats} from "#logic/statistics.js";

/** The one used last is first. @param {Row[]} rows */
export const timingsOf = rows => present(distinct(rows.map(row => row.timing).reverse()));

/** @param {Row[]} rows @param {string | undefined} method */
export const timeBy = (rows, method = timingsOf(rows)[0], interleaved = false) =>
  method
    ? repeats(
        rows.filter(row => row.timing === method),
        interleaved,
      )
    : null;

/** @param {Pair} pair */
export const hasChangedUnchecked = pair => pair.identical === false && !pair.b?.verified;

/** @param {Pair} pair */
export const resultOf = pair => /** @type {Result} */ (pair.b ?? pair.a);

/** @param {Rules} rules @param {string} a @param {string} b */
function fate({failures}, a, b) {
  if (failures.includes(b)) return failures.includes(a) ? "failing" : "newly_failing";
  if (b === "ok") return failures.includes(a) ? "fixed" : "new";
  return a === "ok" || failures.includes(a) || !b ? "gone" : a ? null : "new";
}

/** @param {Track} track @param {Result} failed @param {Row[]} passes */
const isFixed = (track, {status, rows: [failure]}, passes) =>
  track.rules.beforeLaunch.includes(status) ||
  passes.some(row => row.seed === failure.seed && track.disprovedBy[failure.scrutiny].includes(row.scrutiny));

/** Null if all rows can count. @param {Row[][]} sides */
function onCommonSeeds(sides) {
  if (!sides.every(rows => timingsOf(rows)[0] === MODELLED)) return null;
  const [a, b] = sides.map(modelledTimes);
  const common = [...a.keys()].filter(seed => b.has(seed));
  const isAlike = [a, b].every(times => times.size === common.length);
  const isConstant = [a, b].every(times => new Set(times.values()).size === 1);
  if (!common.length || isAlike || isConstant) return null;
  return sides.map(rows => rows.filter(row => common.includes(row.seed)));
}

/** @param {Pair} pair @param {Row[][]} sides */
function compareOutputs(pair, sides) {
  const [a, b] = sides.map(rows => rows.filter(row => row.output));
  /** @param {Row[]} rows */
  const varies = rows => rows.some(row => rows.some(other => other.seed === row.seed && other.output !== row.output));
  if (varies(a)) pair.remarks.push("the output varies between runs of A");
  if (varies(b)) pair.remarks.push("the output varies between runs of B");
  const common = [...a, ...b].filter(row => [a, b].every(rows => rows.some(other => other.seed === row.seed)));
  if (common.length) pair.identical = !varies(common);
  else if (a.length && b.length) pair.remarks.push("the seeds differ");
}

/** @param {Track} track @param {(Result | null)[]} results @param {Set<number>} sharedRuns @returns {Pair} */
export function pairUp(track, [a, b], sharedRuns) {
  const {rules} = track;
  const all = [a?.rows ?? [], b?.rows ?? []];
  const near = all.map(own => own.filter(row => sharedRuns.has(row.run)));
  const interleaved = near.every(own => own.length);
  const seeded = onCommonSeeds(interleaved ? near : all);
  const rows = seeded ?? (interleaved ? near : all);
  const used = rows.map(timingsOf);
  const common = used[1].find(method => used[0].includes(method));
  const timings = used.map(own => common ?? own[0]);
  const times = rows.map((own, side) => timeBy(own, timings[side], interleaved));
  /** @type {Pair} */
  const pair = {
    a,
    b,
    times,
    timings,
    interleaved,
    isPlain: !interleaved && !seeded && timings.every((method, side) => method === used[side][0]),
    remarks: seeded ? [rules.commonSeeds] : [],
    verdict: null,
    ratio: null,
    low: null,
    high: null,
    identical: null,
    caveat: null,
  };
  if (a?.status === "ok" && b?.status === "ok") {
    if (a.work.ending === b.work.ending) compareOutputs(pair, rows);
    const reason = a.isTotal && (times[0] ? b : a).message;
    const untimed = `not timed${times[0] ? " in B" : times[1] ? " in A" : ""}${reason ? `: ${reason}` : ""}`;
    if (!times.every(Boolean)) pair.remarks.push(untimed);
    if (a.work.isByOrder || b.work.isByOrder) pair.remarks.push(rules.byOrder);
  } else {
    pair.verdict = fate(rules, a?.status ?? "", b?.status ?? "");
    if (a && pair.verdict === "fixed" && !isFixed(track, a, rows[1])) {
      pair.verdict = null;
      pair.remarks.push(rules.notRetested);
    }
    const odd = [b, a].find(result => result && result.status !== "ok");
    if (odd) pair.remarks.push(present([odd === a && "A", odd.status, odd.message]).join(": "));
  }
  if (b?.status === "ok" && b.message && !b.isTotal) pair.remarks.push(`in B, ${b.message}`);
  return pair;
}

/**
 * Why the two may not have done the same work. `followers` are the axes that formulas make of what `by` names.
 * @param {Track} track @param {Pair} pair @param {number[]} followers @param {By} [by]
 */
export function otherWork(track, {a, b}, followers, by) {
  if (!a || !b) return null;
  const moved = followers.filter(axis => spellingAt(track, a.point, axis) !== spellingAt(track, b.point, axis));
  if (moved.length)
    return `the work may differ; --ignore ${moved.map(axis => track.parameters[axis]).sort()} gives a verdict`;
  const [one, other] = [a.work, b.work];
  if (a.isTotal && (one.hasStockOps || other.hasStockOps) && one.isUnderRealTtnn !== other.isUnderRealTtnn)
    return track.rules.onTheLookAlike;
  const [inA, inB] = [one.conditions, other.conditions];
  if (!inA || !inB) return null;
  const names = Object.keys({...inA, ...inB}).filter(name => !by || (name in inA && name in inB));
  const differing = names.filter(name => inA[name] !== inB[name]).sort();
  if (a.isTotal && !by && one.arguments !== other.arguments) differing.push("their arguments");
  if (!differing.length) return null;
  return `the sides differ in ${differing.join(", ")}, so their work may too; --force gives a verdict`;
}
