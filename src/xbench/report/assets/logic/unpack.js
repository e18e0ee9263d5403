// From the compact lists that report/sides.py writes to the records of types.d.ts.

/** @typedef {[run: number, seed: number, output: number, scrutiny: number, timing?: number, time?: number, noise?: number | null]} PackedRow */
/** @typedef {[point: number, status: number, verified: number, message: number, warning: number, command: number, work: number, rows: PackedRow[]]} PackedResult */

/** @param {Track} track @param {PackedResult[]} results @param {boolean} isTotal @returns {Result[]} */
const unpackResults = ({texts, works}, results, isTotal) =>
  results.map(([point, status, verified, message, warning, command, work, rows]) => ({
    point,
    isTotal,
    status: texts[status],
    verified: Boolean(verified),
    message: texts[message],
    warning: texts[warning],
    command: texts[command],
    work: works[work],
    rows: rows.map(([run, seed, output, scrutiny, timing, time, noise]) => ({
      run,
      seed,
      output,
      scrutiny,
      timing: texts[timing ?? 0],
      time: time ?? Number.NaN,
      noise: noise ?? Number.NaN,
    })),
  }));

/** @param {Track} track @param {Round} round @param {any} packed @returns {Side} */
function unpackSide(track, round, packed) {
  const results = unpackResults(track, packed.results, false);
  const good = results.filter(result => result.status === "ok");
  /** @param {{readings: ([number | null, number | null] | null)[]}} quantity */
  function unpackQuantity(quantity) {
    const readings = new Map();
    quantity.readings.forEach((reading, index) => {
      if (reading?.[0] != null) readings.set(good[index].point, {value: reading[0], error: reading[1]});
    });
    return {...quantity, readings};
  }
  return {
    ...packed,
    round,
    name: `round ${round.name}`,
    results,
    good,
    failures: results.filter(result => track.rules.failures.includes(result.status)),
    totals: unpackResults(track, packed.totals, true),
    quantities: packed.quantities.map(unpackQuantity),
  };
}

/** @param {{experiments: any[], ignore: string[], rules: Rules}} data @returns {Track[]} */
export function unpack({experiments, ignore, rules}) {
  return experiments.flatMap(({tracks, ...shared}) => {
    /** @type {string[]} */
    const stored = shared.parameters;
    const parameters = stored.map(name => name.replace(/^xb_/, ""));
    const own = {
      program: shared.isScripts ? stored.indexOf("program") : -1,
      region: stored.indexOf("xb_region"),
      script: stored.indexOf("xb_script"),
      inputs: stored.indexOf("xb_inputs"),
    };
    const ignored = [...parameters.keys()].filter(axis => ignore.includes(parameters[axis]));
    return tracks.map((/** @type {any} */ packed) => {
      const track = {...shared, ...packed, parameters, own, ignored, rules};
      for (const [index, round] of track.rounds.entries()) {
        round.index = index;
        round.before = track.rounds[round.before];
        round.sides = round.sides.map((/** @type {unknown} */ side) => unpackSide(track, round, side));
      }
      return track;
    });
  });
}
