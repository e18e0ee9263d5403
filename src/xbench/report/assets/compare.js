// analysis/comparison.py, for the two rounds that the reader chooses.

const timingsOf = rows => [...new Set(rows.map(row => row.timing).reverse())].filter(Boolean);
const isJudged = pair => RULES.judged.includes(pair.verdict);

function fate(a, b) {
  const failed = status => RULES.failures.includes(status);
  if (failed(b)) return failed(a) ? "failing" : "newly_failing";
  if (b === "ok") return failed(a) ? "fixed" : "new";
  return a === "ok" || failed(a) || !b ? "gone" : a ? null : "new";
}

const isFixed = (track, {status, rows: [failure]}, passes) =>
  RULES.beforeLaunch.includes(status) ||
  passes.some(row => row.seed === failure.seed && track.disprovedBy[failure.scrutiny].includes(row.scrutiny));

function onCommonSeeds(sides) {
  if (!sides.every(rows => timingsOf(rows)[0] === MODELLED)) return null;
  const [a, b] = sides.map(modelledTimes),
    common = [...a.keys()].filter(seed => b.has(seed));
  const isAlike = [a, b].every(times => times.size === common.length),
    isConstant = [a, b].every(times => new Set(times.values()).size === 1);
  return common.length && !isAlike && !isConstant && sides.map(rows => rows.filter(row => common.includes(row.seed)));
}

function compareOutputs(pair, ...sides) {
  const [a, b] = sides.map((rows, index) => {
    const bySeed = grouped(
      rows.filter(row => row.output),
      row => row.seed,
    );
    if ([...bySeed.values()].some(own => own.some(row => row.output !== own[0].output)))
      pair.remarks.push(`the output varies between runs of ${"AB"[index]}`);
    return bySeed;
  });
  const common = [...a.keys()].filter(seed => b.has(seed));
  if (common.length)
    pair.identical = common.every(seed => new Set([...a.get(seed), ...b.get(seed)].map(row => row.output)).size === 1);
  else if (a.size && b.size) pair.remarks.push("the seeds differ");
}

function pairUp(track, a, b, sharedRuns) {
  const pair = {a, b, verdict: null, ratio: null, low: null, high: null, identical: null, remarks: []};
  let rows = [a?.rows ?? [], b?.rows ?? []];
  const near = rows.map(own => own.filter(row => sharedRuns.has(row.run)));
  pair.interleaved = near.every(own => own.length);
  if (pair.interleaved) rows = near;
  const seeded = onCommonSeeds(rows);
  if (seeded) {
    rows = seeded;
    pair.remarks.push(RULES.commonSeeds);
  }
  const timings = rows.map(timingsOf),
    common = timings[1].find(method => timings[0].includes(method));
  pair.timings = timings.map(own => common ?? own[0]);
  pair.times = pair.timings.map((method, side) => {
    const timed = rows[side].filter(row => row.timing === method);
    return method && repeats(timed, pair.interleaved);
  });
  // Whether these are the times that each round shows on its own.
  pair.isPlain = !pair.interleaved && !seeded && pair.timings.every((method, side) => method === timings[side][0]);
  if (a?.status === "ok" && b?.status === "ok") {
    compareOutputs(pair, ...rows);
    if (!pair.times.every(Boolean))
      pair.remarks.push(`not timed${pair.times[0] ? " in B" : pair.times[1] ? " in A" : ""}`);
  } else {
    pair.verdict = fate(a?.status, b?.status);
    if (pair.verdict === "fixed" && !isFixed(track, a, rows[1])) {
      pair.verdict = null;
      pair.remarks.push(RULES.notRetested);
    }
    const odd = [b, a].find(result => result && result.status !== "ok");
    if (odd) pair.remarks.push([odd === a && "A", odd.status, odd.message].filter(Boolean).join(": "));
  }
  if (b?.status === "ok" && b.message) pair.remarks.push(`in B, ${b.message}`);
  return pair;
}

function giveVerdicts(pairs, thresholds) {
  const measured = pairs.filter(pair => pair.timings[0] !== MODELLED),
    times = measured.map(pair => pair.times);
  for (const pair of pairs) {
    pair.ratio = pair.low = pair.high = pair.times[1].time / pair.times[0].time;
    pair.verdict = verdictOf(pair.times[0].time, pair.times[1].time, 0, 0, thresholds);
  }
  const drift = poolDrift(times, thresholds.drift);
  judge(times, drift, thresholds).forEach(([verdict, halfWidth], index) => {
    const pair = measured[index],
      isKnown = halfWidth < RULES.maxHalfWidth;
    pair.verdict = verdict;
    [pair.low, pair.high] = [-1, 1].map(sign => (isKnown ? pair.ratio * Math.exp(sign * halfWidth) : null));
    if (!isKnown) pair.remarks.push("too few samples to tell the noise");
  });
  return Math.sqrt(drift.variance);
}

// What Python says of two modelled times that are too close to trust.
const caveatOf = (side, a, b) =>
  side.isRated && RULES.caveats.find(([below]) => Math.max(a / b, b / a) - 1 < below)?.[1];

// The sides of two rounds that ran on one version of the model, or else their latest.
function sidesOf(earlier, round) {
  const b = round.sides.find(one => earlier.sides.some(other => other.model === one.model)) ?? round.sides[0];
  return [earlier.sides.find(other => other.model === b.model) ?? earlier.sides[0], b];
}

function compareRounds(track, earlier, round) {
  const [a, b] = sidesOf(earlier, round),
    sharedRuns = new Set(a.runs.filter(run => b.runs.includes(run)));
  const pairs = match(track, a.results, b.results).map(([one, other]) => pairUp(track, one, other, sharedRuns));
  const timed = pairs.filter(pair => pair.times.every(Boolean));
  const methods = ({timings}) => timings[0] !== timings[1] && `timing method (${timings.join(" against ")})`;
  const models = a.model && b.model && a.model !== b.model && `emulator's model (${a.model} against ${b.model})`;
  const comparable = timed.filter(pair => !models && !methods(pair));
  for (const pair of timed)
    if (models || methods(pair)) pair.remarks.push(`not compared: different ${models || methods(pair)}`);
  const drift = giveVerdicts(comparable, track.thresholds),
    byVerdict = grouped(pairs, pair => pair.verdict ?? "no verdict");
  for (const pair of comparable) {
    pair.caveat = ["faster", "slower"].includes(pair.verdict) && caveatOf(b, ...pair.times.map(one => one.time));
    if (pair.caveat) pair.remarks.push(pair.caveat);
  }
  const counts = [...RULES.verdicts, "no verdict"].filter(name => byVerdict.has(name));
  return {
    a,
    b,
    pairs,
    drift,
    obstacle: models || (timed.length > 0 && !comparable.length && methods(timed[0])),
    counts: Object.fromEntries(counts.map(name => [name, byVerdict.get(name).length])),
    judged: comparable.length,
    ratio: geometricMean(comparable.map(pair => pair.ratio)),
  };
}
