// The page's data, unpacked. A track is one experiment on one device. Each of its rounds has a side for each version
// of the model, which holds a result for each point.

const DATA = JSON.parse(document.getElementById("data").textContent);
const RULES = DATA.rules;
const MODELLED = "model";

function unpackSide(track, round, side) {
  const {texts} = track;
  side.round = round;
  side.results = side.results.map(([point, status, verified, message, warning, command, rows]) => ({
    point,
    status: texts[status],
    verified: Boolean(verified),
    message: texts[message],
    warning: texts[warning],
    command: texts[command],
    rows: rows.map(([run, seed, output, scrutiny, timing, time, noise]) => ({
      run,
      seed,
      output,
      scrutiny,
      timing: texts[timing],
      time,
      noise: noise ?? NaN,
    })),
  }));
  side.good = side.results.filter(result => result.status === "ok");
  side.failures = side.results.filter(result => RULES.failures.includes(result.status));
  for (const quantity of side.quantities) {
    const found = quantity.readings.flatMap((reading, index) =>
      reading?.[0] == null ? [] : [[side.good[index].point, {value: reading[0], error: reading[1]}]],
    );
    quantity.readings = new Map(found);
  }
}

const TRACKS = DATA.experiments.flatMap(({tracks, ...shared}) => tracks.map(track => ({...shared, ...track})));
for (const track of TRACKS)
  track.rounds.forEach((round, index) => {
    round.index = index;
    round.before = track.rounds[round.before];
    for (const side of round.sides) unpackSide(track, round, side);
  });

// A point is a number into track.points, which holds for each parameter a number into track.values, or -1.
const valueOf = (track, point, axis) => track.values[axis][track.points[point][axis]] ?? "–";
const allAxes = track => [...track.parameters.keys()];
const labelOf = (track, point, axes = allAxes(track)) =>
  axes
    .filter(axis => track.points[point][axis] >= 0)
    .map(axis => `${track.parameters[axis]}=${valueOf(track, point, axis)}`)
    .join(" ");
const pointsOf = results => results.map(result => result.point);
const varyingAxes = (track, points) =>
  allAxes(track).filter(axis => points.some(p => track.points[p][axis] !== track.points[points[0]][axis]));
const quantityOf = (side, name) => side.quantities.find(quantity => quantity.name === name);

const sum = values => values.reduce((total, value) => total + value, 0);
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

function memoized(compute, keyOf = (...values) => values.join()) {
  const known = new Map();
  return (...values) => {
    const key = keyOf(...values);
    if (!known.has(key)) known.set(key, compute(...values));
    return known.get(key);
  };
}

const whole = value => value.toLocaleString("en", {maximumFractionDigits: 0});
const figure4 = value => (value == null ? "–" : Math.abs(value) >= 1000 ? whole(value) : String(+value.toPrecision(4)));
const percent = (share, digits = 1) => `${(share * 100).toFixed(digits)}%`;
const plural = (amount, noun) => `${whole(amount)} ${noun}${amount === 1 ? "" : "s"}`;
const spaced = word => word.replaceAll("_", " ");
