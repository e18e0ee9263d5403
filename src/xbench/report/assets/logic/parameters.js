// A point's parameters, and the axes that tell points apart.

/** @param {Track} track @param {number} point @param {number} axis */
export const has = (track, point, axis) => track.points[point][axis] >= 0;

/** @param {Track} track @param {number} point @param {number} axis */
export const valueAt = (track, point, axis) => track.values[axis][track.points[point][axis]] ?? "–";

/** @param {Track} track @param {number} point @param {number} axis */
export const spellingAt = (track, point, axis) => track.spellings[axis][track.points[point][axis]];

/** @param {Track} track */
export const allAxes = track => [...track.parameters.keys()];

/** @param {Track} track @param {number} point */
export const labelOf = (track, point, axes = allAxes(track)) =>
  axes
    .filter(axis => has(track, point, axis))
    .map(axis => `${track.parameters[axis]}=${valueAt(track, point, axis)}`)
    .join(" ");

/** @param {Result[]} results */
export const pointsOf = results => results.map(result => result.point);

/** @param {Track} track @param {number[]} points */
export const varyingAxes = (track, points) =>
  allAxes(track).filter(axis => points.some(p => track.points[p][axis] !== track.points[points[0]][axis]));

/**
 * The axes that name these results. A script's program always has its name and its region, which come last.
 * @param {Track} track @param {Result[]} results
 */
export function namingAxes(track, results) {
  const {region, program} = track.own;
  const varying = varyingAxes(track, pointsOf(results)).filter(axis => axis !== region && axis !== program);
  const held = [region, program].filter(axis => results.some(result => has(track, result.point, axis)));
  return [...varying, ...held];
}

/** Of a whole script or test, and not of a region. @param {Track} track @param {Result} total */
export const isWhole = (track, total) => !has(track, total.point, track.own.region);

/** @param {Side} side @param {string} name */
export const quantityOf = (side, name) => side.quantities.find(quantity => quantity.name === name);
