// Two sides point by point: two rounds, or a card and the model of it.

// The ratio and its interval on a logarithmic scale, on which `reach` is the edge.
function intervalBar({ratio, low, high, verdict, caveat}, reach) {
  if (ratio === null) return null;
  const x = value => 70 + 64 * Math.max(-1, Math.min(1, Math.log(value) / reach));
  const tone = `var(--${caveat ? "warn" : (TONES[verdict] ?? "earlier")})`;
  return svg(
    "svg.interval",
    {width: 140, height: 16},
    svg("rect", {
      x: Math.min(70, x(ratio)),
      y: 4,
      width: Math.abs(x(ratio) - 70),
      height: 8,
      fill: tone,
      opacity: 0.22,
    }),
    svg("path", {d: "M70 0V16", stroke: "var(--earlier)"}),
    low !== null && svg("path", {d: `M${x(low)} 8H${x(high)}`, stroke: tone, "stroke-width": 2}),
    svg("circle", {cx: x(ratio), cy: 8, r: 3.5, fill: tone}),
  );
}

function comparisonNotes(track, {a, b, pairs, drift}) {
  const assumed = track.thresholds.drift,
    interleaved = pairs.filter(pair => pair.interleaved).length;
  const only = exclusiveAxes(track, a.results, b.results).map(axes => axes.map(axis => track.parameters[axis]));
  const has = [a, b].flatMap((side, index) =>
    only[index].length ? `Only round ${side.round.name} has ${only[index].join(", ")}.` : [],
  );
  const renaming = `That may be a renaming, so points with other values are not matched. To match them, write the report with --ignore ${only.flat()}.`;
  return [
    drift > RULES.notableDrifts * assumed &&
      `Repeated runs drift by ${percent(drift)}, not the ${percent(assumed)} assumed, so the intervals are wider.`,
    interleaved && `The rounds were run interleaved: only those runs are used for ${plural(interleaved, "point")}.`,
    has.length && `${has.join(" ")} ${has.length > 1 ? renaming : "Points are matched on the other parameters."}`,
    !pairs.some(pair => pair.a && pair.b) && "No point has the same parameters on both sides.",
    ...a.notes,
    ...Object.entries(a.circumstances).map(([kind, own]) => {
      const other = b.circumstances[kind];
      return other && new Set([...own, ...other]).size > 1 && `${kind}: ${own.join(", ")} against ${other.join(", ")}.`;
    }),
  ].filter(Boolean);
}

// A column for each parameter that tells the pairs apart.
function parameterColumns(track, pairs) {
  const points = pairs.flatMap(pair => pointsOf([pair.a, pair.b].filter(Boolean)));
  function shown(pair, axis) {
    const [a, b] = [pair.a, pair.b].map(result => result && track.values[axis][track.points[result.point][axis]]);
    return a != null && b != null && a !== b ? `${a} → ${b}` : (b ?? a ?? "–");
  }
  return varyingAxes(track, points).map(axis => ({
    title: track.parameters[axis],
    style: ".key",
    cell: pair => shown(pair, axis),
    order: pair => shown(pair, axis),
  }));
}

const numberColumn = (title, value, shown = figure4) => ({
  title,
  style: ".number",
  cell: row => (value(row) == null ? "–" : shown(value(row))),
  order: value,
});

function comparisonCard(track, comparison) {
  const {a, b, pairs} = comparison;
  const reach = pairs.reduce(
    (most, {ratio, low, high}) =>
      ratio ? Math.max(most, Math.abs(Math.log(ratio)) + Math.log((high ?? 1) / (low ?? 1)) / 2) : most,
    0.1,
  );
  const unit = ({times}) => (times === "modelled" ? "modelled µs" : "µs");
  const flag = (good, text) => el(good ? "span" : "span.warn", text);
  const verified = pair => Boolean(pair.a?.verified) + 2 * Boolean(pair.b?.verified);
  const columns = [
    ...parameterColumns(track, pairs),
    {
      title: "Verdict",
      style: ".key.untitled",
      cell: ({verdict, caveat}) =>
        caveat ? badge(`${verdict}?`, "warn") : verdict ? badge(spaced(verdict), TONES[verdict]) : "–",
      order: pair => pair.verdict,
    },
    numberColumn(`Before (${unit(a)})`, pair => pair.times[0]?.time),
    numberColumn(`After (${unit(b)})`, pair => pair.times[1]?.time),
    numberColumn(
      "Ratio",
      pair => pair.ratio,
      ratio => el("b", ratio.toFixed(3)),
    ),
    pairs.some(pair => pair.low !== pair.high) && {
      title: "Interval",
      style: ".whole.muted",
      cell: pair => (pair.low === pair.high ? "" : `${pair.low.toFixed(3)}–${pair.high.toFixed(3)}`),
    },
    {title: "", style: ".roomy", cell: pair => intervalBar(pair, reach)},
    {
      title: "Output",
      style: ".whole",
      order: pair => pair.identical,
      cell: pair =>
        pair.identical === null ? "–" : flag(pair.identical, pair.identical ? "bit-identical" : "differs"),
    },
    {
      title: "Verified",
      style: ".whole",
      order: verified,
      cell: pair => flag(verified(pair) > 1, ["no", "only before", "only after", "both"][verified(pair)]),
    },
    pairs.some(pair => pair.remarks.length) && {
      title: "Message",
      style: ".muted.long",
      cell: pair => folded(pair.remarks.join("; ")),
    },
  ].filter(Boolean);
  const kindOf = pair => pair.verdict ?? "no verdict";
  const textOf = pair =>
    `${labelOf(track, (pair.b ?? pair.a).point)} ${spaced(kindOf(pair))} ${pair.remarks.join(" ")}`;
  const {tools, body} = filteredTable(columns, pairs, textOf, {kind: "Verdict", kindOf});
  const notes = comparisonNotes(track, comparison).map(note => el("p.notice", note));
  return card("comparison", `Round ${b.round.name} against round ${a.round.name}`, tools, notes, body);
}

// For a round that ran both on a card and on the emulator of that chip.
function modelErrorCard(track, side) {
  const isAlike = other =>
    ["chip", "arch", "grid"].every(key => {
      const [own, its] = [track.setup[key], other.setup[key]];
      return !own || !its || own === its;
    });
  const sideOn = other => other.rounds.find(round => round.name === side.round.name)?.sides[0];
  const isTimed = one => one && one.times !== "absent";
  const others = TRACKS.filter(
    other => other.exp === track.exp && other.modelled !== track.modelled && isTimed(sideOn(other)),
  );
  if (!isTimed(side) || !others.length) return null;
  if (!others.some(isAlike)) {
    const reason = `This round also ran on ${others[0].description}, whose chip or grid differs, so no error is given.`;
    return card("no-model-error", "The model's error", null, el("p.muted", reason));
  }
  const twin = sideOn(others.find(isAlike));
  const [measured, modelled] = track.modelled ? [twin, side] : [side, twin];
  const pairs = match(track, measured.good, modelled.good)
    .map(([a, b]) => pairUp(track, a, b, new Set()))
    .filter(pair => pair.times.every(Boolean));
  if (!pairs.length) return null;
  const errorOf = pair => pair.times[1].time / pair.times[0].time - 1,
    signed = error => `${error < 0 ? "−" : "+"}${percent(Math.abs(error))}`;
  const worst = pairs.map(errorOf).reduce((most, error) => (Math.abs(error) > Math.abs(most) ? error : most));
  const typical = median(pairs.map(pair => Math.abs(errorOf(pair))));
  return card(
    "model-error",
    "The model's error",
    el(
      "span.muted",
      `Over ${plural(pairs.length, "point")}: ${percent(typical)} at the median, and ${signed(worst)} at worst (+ where the modelled time is longer).`,
    ),
    pagedTable(
      [
        ...parameterColumns(track, pairs),
        numberColumn("Measured (µs)", pair => pair.times[0].time),
        numberColumn("Modelled (µs)", pair => pair.times[1].time),
        numberColumn("Error", errorOf, signed),
      ],
      pairs,
      {size: 8},
    ),
  );
}
