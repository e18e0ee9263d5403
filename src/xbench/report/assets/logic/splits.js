// The ways to see one round as two sides, as `xbench compare --by` has them in analysis/splitting.py.

import {distinct} from "#logic/collections.js";
import {has, pointsOf, valueAt, varyingAxes} from "#logic/parameters.js";

/** @typedef {{name: string, by: By, values: string[], sideAt(value: string): {track: Track, side: Side}}} Split */

/** The same round on the experiment's other tracks. @param {Track[]} tracks @param {Track} track @param {Round} round */
export const twinsOf = (tracks, track, round) =>
  tracks
    .filter(other => other.exp === track.exp)
    .flatMap(other => {
      const side = other.rounds.find(one => one.name === round.name)?.sides[0];
      return side ? {track: other, side} : [];
    });

/** @param {Track[]} tracks @param {Track} track @param {Round} round @returns {Split[]} */
function deviceSplits(tracks, track, round) {
  const twins = twinsOf(tracks, track, round).reverse(); // in the order in which they ran
  const splits = Object.entries(track.rules.deviceKeys).flatMap(([name, {field, implies}]) => {
    const fixed = Object.entries(track.setup).filter(([key]) => key !== field && !implies.includes(key));
    const alike = twins.filter(({track: {setup}}) => fixed.every(([key, own]) => !own || (setup[key] ?? own) === own));
    const values = distinct(alike.flatMap(twin => twin.track.setup[field] ?? []));
    /** @param {string} value */
    function sideAt(value) {
      const fitting = alike.filter(twin => twin.track.setup[field] === value);
      const twin = fitting.find(one => one.track === track) ?? fitting[fitting.length - 1];
      return {track: twin.track, side: {...twin.side, name: `${name}=${value}`}};
    }
    return values.length > 1 ? {name, by: {isOneChip: field === "dispatch"}, values, sideAt} : [];
  });
  return splits.filter(({name}) => name !== "device.arch" || !splits.some(other => other.name === "device.chip"));
}

/** @param {Track} track @param {Side} side @param {number} axis @returns {Split} */
function axisSplit(track, side, axis) {
  const name = track.parameters[axis];
  const isRegion = axis === track.own.region;
  const [results, totals] = isRegion ? [side.totals, []] : [side.results, side.totals];
  /** @param {Result[]} all */
  const byValue = all =>
    Map.groupBy(
      all.filter(({point}) => has(track, point, axis)),
      ({point}) => valueAt(track, point, axis),
    );
  const [ownResults, ownTotals] = [byValue(results), byValue(totals)];
  return {
    name,
    by: {axis, isOneChip: true},
    values: [...ownResults.keys()],
    sideAt: value => ({
      track,
      side: {
        ...side,
        name: `${name}=${value}`,
        results: ownResults.get(value) ?? [],
        totals: ownTotals.get(value) ?? [],
      },
    }),
  };
}

/** Devices first, then regions, then the parameters with the fewest values. @param {Track[]} tracks @param {Track} track @param {Side} side */
export function splitsOf(tracks, track, side) {
  const {program, inputs, region} = track.own;
  const axes = varyingAxes(track, pointsOf(side.results)).filter(axis => axis !== program && axis !== inputs);
  /** @param {Split} split */
  const place = split => (split.by.axis === region ? 0 : split.values.length);
  const byAxes = axes.map(axis => axisSplit(track, side, axis)).filter(split => split.values.length > 1);
  return [...deviceSplits(tracks, track, side.round), ...byAxes.sort((a, b) => place(a) - place(b))];
}
