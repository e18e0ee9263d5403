// analysis/statistics.py, which gives the reasons, for the two sides that the reader chooses.

import jStat from "jstat";
import {memoized, sum} from "#logic/collections.js";

/** @typedef {{variance: number, freedom: number, pooledFreedom: number}} Drift */
/** @typedef {{size: number, freedom: number, pooledFreedom: number}} Estimate */
/** @typedef {{thresholds: Thresholds, rules: Rules}} Limits */

export const MODELLED = "model";

/** How many standard errors a two-sided interval reaches. */
export const quantile = memoized((/** @type {number} */ confidence, /** @type {number} */ freedom) => {
  const share = (1 + confidence) / 2;
  return freedom === Infinity ? jStat.normal.inv(share, 0, 1) : jStat.studentt.inv(share, freedom);
});

export const chiSquaredLimit = memoized(
  (/** @type {number} */ surprise, /** @type {number} */ freedom) =>
    jStat.chisquare.inv(1 - surprise, freedom) / freedom,
);

/** @param {number} observed @param {number} expected @param {number} freedom @param {Rules} rules */
const isSurprising = (observed, expected, freedom, rules) =>
  observed > expected * chiSquaredLimit(rules.surprise, freedom);

/** @param {{time: number, noise: number}[]} runs @returns {Repeats} */
function summarize(runs) {
  const logs = runs.map(run => Math.log(run.time / runs[0].time));
  const mean = sum(logs) / runs.length;
  return {
    time: runs[0].time * Math.exp(mean),
    runs: runs.length,
    noise: sum(runs.map(run => run.noise ** 2)) / runs.length,
    scatter: sum(logs.map(log => (log - mean) ** 2)),
  };
}

/** By seed. @param {Row[]} rows */
export const modelledTimes = rows =>
  new Map(rows.filter(row => row.timing === MODELLED).map(row => [row.seed, row.time]));

/** @param {Row[]} rows @param {boolean} interleaved @returns {Repeats} */
export function repeats(rows, interleaved) {
  const found = byRuns(rows, interleaved);
  if (rows.length === 1 || rows[0].timing !== MODELLED) return found;
  return {...found, time: summarize([...modelledTimes(rows).values()].map(time => ({time, noise: 0}))).time};
}

/** @param {Row[]} rows @param {boolean} interleaved */
function byRuns(rows, interleaved) {
  if (interleaved || rows.length === 1) return summarize(rows);
  const runs = [...Map.groupBy(rows, row => row.run).values()].map(summarize);
  return summarize(runs.map(run => ({time: run.time, noise: Math.sqrt(run.noise / run.runs)})));
}

/** @param {Repeats[]} sides */
function ownSpread(sides) {
  const freedom = sum(sides.map(side => side.runs - 1));
  const noise = sum(sides.map(side => side.noise * (side.runs - 1) || 0));
  return freedom ? {variance: sum(sides.map(side => side.scatter)) / freedom, noise: noise / freedom, freedom} : null;
}

/** @param {Repeats[][]} points @param {Limits} limits @returns {Drift} */
export function poolDrift(points, {thresholds, rules}) {
  const assumed = thresholds.drift ** 2;
  const observed = points.flatMap(sides => ownSpread(sides) ?? []);
  const certain = {variance: assumed, freedom: Infinity, pooledFreedom: Infinity};
  if (!observed.length) return certain;
  const cap = rules.outlierVariances * Math.max(jStat.median(observed.map(own => own.variance)), assumed);
  const pooledFreedom = sum(observed.map(own => own.freedom));
  /** @param {"variance" | "noise"} key */
  const pooled = key => sum(observed.map(own => Math.min(own[key], cap) * own.freedom)) / pooledFreedom;
  const freedom = observed.reduce((most, own) => Math.max(most, own.freedom), 0);
  const variance = Math.max(pooled("variance") - pooled("noise"), assumed);
  return isSurprising(pooled("variance"), assumed + pooled("noise"), freedom, rules)
    ? {variance, freedom, pooledFreedom}
    : {...certain, variance};
}

/** @param {Repeats[]} sides @param {Drift} drift @param {Limits} limits @returns {Estimate[]} */
function errors(sides, drift, {thresholds, rules}) {
  const leastNoise = (rules.minNoiseInDrifts * thresholds.drift) ** 2;
  const variance = sum(sides.map(side => (drift.variance + Math.max(side.noise || 0, leastNoise)) / side.runs));
  const weight = sum(sides.map(side => 1 / side.runs));
  const blind = sides.some(side => Number.isNaN(side.noise));
  const own = ownSpread(sides);
  const pooled = {...drift, size: blind && !own ? Infinity : Math.sqrt(variance)};
  return own && (blind || isSurprising(own.variance, variance / weight, own.freedom, rules))
    ? [pooled, {size: Math.sqrt(own.variance * weight), freedom: own.freedom, pooledFreedom: own.freedom}]
    : [pooled];
}

/** @param {Estimate[]} estimates @param {number} confidence */
const margin = (estimates, confidence, among = 1) =>
  Math.max(
    ...estimates.map(
      ({size, freedom, pooledFreedom}) =>
        size * Math.max(quantile(confidence, freedom), quantile(1 - (1 - confidence) / among, pooledFreedom)),
    ),
  );

/** @param {Repeats[]} times @param {number} alone @param {number} joint @param {Limits} limits */
export function verdictOf([a, b], alone, joint, {thresholds, rules}) {
  const floor = Math.max(thresholds.min_change, thresholds.min_change_us / a.time);
  const ratio = b.time / a.time;
  if (Math.abs(ratio - 1) <= floor) return alone <= Math.log1p(rules.sameWithinFloors * floor) ? "same" : "unsure";
  return Math.abs(Math.log(ratio)) <= joint ? "unsure" : ratio < 1 ? "faster" : "slower";
}

/** @param {Repeats[][]} pairs @param {Drift} drift @param {Limits} limits */
export function judge(pairs, drift, limits) {
  const {confidence} = limits.thresholds;
  const tests = pairs.map(times => ({
    times,
    change: Math.abs(Math.log(times[1].time / times[0].time)),
    estimates: errors(times, drift, limits),
  }));
  let undecided = tests;
  let among = 0;
  while (undecided.length && undecided.length !== among) {
    among = undecided.length;
    undecided = undecided.filter(({change, estimates}) => change <= margin(estimates, confidence, among));
  }
  return tests.map(({times, estimates}) => {
    const halfWidth = margin(estimates, confidence, undecided.length || 1);
    return {verdict: verdictOf(times, margin(estimates, confidence), halfWidth, limits), halfWidth};
  });
}
