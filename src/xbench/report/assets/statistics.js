// analysis/statistics.py, which gives the reasons, for the two rounds that the reader chooses.

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
const geometricMean = values => (values.length ? Math.exp(sum(values.map(Math.log)) / values.length) : null);

// The share of a chi-squared distribution below x: the series of the incomplete gamma function.
function chiSquaredShare(x, freedom) {
  const shape = freedom / 2;
  let logGamma = freedom % 2 ? Math.log(Math.PI) / 2 : 0;
  for (let factor = shape; factor > 0; factor--) logGamma += Math.log(factor);
  let share = 0,
    term = Math.exp(shape * Math.log(x / 2) - x / 2 - logGamma);
  for (let n = 1; term > share * 1e-17; n++) {
    share += term;
    term *= x / 2 / (shape + n);
  }
  return share;
}

// The share of Student's distribution within ±t: Abramowitz and Stegun, 26.7.3 and 26.7.4.
function studentShare(t, freedom) {
  if (freedom === Infinity) return chiSquaredShare(t * t, 1);
  const angle = Math.atan(t / Math.sqrt(freedom)),
    odd = freedom % 2;
  let series = 0,
    term = odd ? Math.cos(angle) : 1;
  for (let power = odd; power <= freedom - 2; power += 2) {
    series += term;
    term *= (Math.cos(angle) ** 2 * (power + 1)) / (power + 2);
  }
  return odd ? ((angle + Math.sin(angle) * series) * 2) / Math.PI : Math.sin(angle) * series;
}

// Where a rising function reaches `share`, by bisection.
function inverse(shareOf, share, start) {
  let [low, high] = [0, start];
  while (shareOf(high) < share && high < 1e15) [low, high] = [high, high * 1.5];
  for (let step = 0; step < 45; step++) {
    const middle = (low + high) / 2;
    if (shareOf(middle) < share) low = middle;
    else high = middle;
  }
  return high;
}
const quantile = memoized((confidence, freedom) => inverse(t => studentShare(t, freedom), confidence, 1));
const chiSquaredLimit = memoized(
  freedom => inverse(x => chiSquaredShare(x, freedom), 1 - RULES.surprise, freedom) / freedom,
);
const isSurprising = (observed, expected, freedom) => observed > expected * chiSquaredLimit(freedom);

// Of runs that each have a time and a noise.
function summarize(runs) {
  const logs = runs.map(run => Math.log(run.time / runs[0].time)),
    mean = sum(logs) / runs.length;
  return {
    time: runs[0].time * Math.exp(mean),
    runs: runs.length,
    noise: sum(runs.map(run => run.noise ** 2)) / runs.length,
    scatter: sum(logs.map(log => (log - mean) ** 2)),
  };
}

const modelledTimes = rows => new Map(rows.filter(row => row.timing === MODELLED).map(row => [row.seed, row.time]));

function repeats(rows, interleaved) {
  const found = byRuns(rows, interleaved);
  if (rows.length === 1 || rows[0].timing !== MODELLED) return found;
  return {...found, time: summarize([...modelledTimes(rows).values()].map(time => ({time}))).time};
}

function byRuns(rows, interleaved) {
  if (interleaved || rows.length === 1) return summarize(rows);
  const runs = [...grouped(rows, row => row.run).values()].map(summarize);
  return summarize(runs.map(run => ({time: run.time, noise: Math.sqrt(run.noise / run.runs)})));
}

function ownSpread(sides) {
  const freedom = sum(sides.map(side => side.runs - 1));
  const noise = sum(sides.map(side => side.noise * (side.runs - 1) || 0));
  return freedom ? {variance: sum(sides.map(side => side.scatter)) / freedom, noise: noise / freedom, freedom} : null;
}

function poolDrift(points, assumed) {
  const observed = points.map(ownSpread).filter(Boolean);
  const certain = {variance: assumed ** 2, freedom: Infinity, pooledFreedom: Infinity};
  if (!observed.length) return certain;
  const cap = RULES.outlierVariances * Math.max(median(observed.map(own => own.variance)), assumed ** 2);
  const pooledFreedom = sum(observed.map(own => own.freedom));
  const pooled = key => sum(observed.map(own => Math.min(own[key], cap) * own.freedom)) / pooledFreedom;
  const freedom = observed.reduce((most, own) => Math.max(most, own.freedom), 0);
  const variance = Math.max(pooled("variance") - pooled("noise"), assumed ** 2);
  return isSurprising(pooled("variance"), assumed ** 2 + pooled("noise"), freedom)
    ? {variance, freedom, pooledFreedom}
    : {...certain, variance};
}

function errors(sides, drift, thresholds) {
  const leastNoise = (RULES.minNoiseInDrifts * thresholds.drift) ** 2;
  const variance = sum(sides.map(side => (drift.variance + Math.max(side.noise || 0, leastNoise)) / side.runs));
  const weight = sum(sides.map(side => 1 / side.runs)),
    blind = sides.some(side => Number.isNaN(side.noise)),
    own = ownSpread(sides);
  const pooled = {...drift, size: blind && !own ? Infinity : Math.sqrt(variance)};
  return own && (blind || isSurprising(own.variance, variance / weight, own.freedom))
    ? [pooled, {size: Math.sqrt(own.variance * weight), freedom: own.freedom, pooledFreedom: own.freedom}]
    : [pooled];
}

const reachOf = memoized((confidence, among, freedom, pooledFreedom) =>
  Math.max(quantile(confidence, freedom), quantile(1 - (1 - confidence) / among, pooledFreedom)),
);
const margin = (estimates, confidence, among = 1) =>
  Math.max(...estimates.map(error => error.size * reachOf(confidence, among, error.freedom, error.pooledFreedom)));

function verdictOf(timeA, timeB, alone, joint, thresholds) {
  const floor = Math.max(thresholds.min_change, thresholds.min_change_us / timeA),
    ratio = timeB / timeA;
  if (Math.abs(ratio - 1) <= floor) return alone <= Math.log1p(RULES.sameWithinFloors * floor) ? "same" : "unsure";
  return Math.abs(Math.log(ratio)) <= joint ? "unsure" : ratio < 1 ? "faster" : "slower";
}

// For each [a, b], its verdict and the half width of its interval.
function judge(pairs, drift, thresholds) {
  const {confidence} = thresholds;
  const tests = pairs.map(([a, b]) => ({a, b, estimates: errors([a, b], drift, thresholds)}));
  let undecided = tests,
    among = 0;
  while (undecided.length && undecided.length !== among) {
    among = undecided.length;
    undecided = undecided.filter(
      t => Math.abs(Math.log(t.b.time / t.a.time)) <= margin(t.estimates, confidence, among),
    );
  }
  return tests.map(({a, b, estimates}) => {
    const joint = margin(estimates, confidence, undecided.length || 1);
    return [verdictOf(a.time, b.time, margin(estimates, confidence), joint, thresholds), joint];
  });
}
