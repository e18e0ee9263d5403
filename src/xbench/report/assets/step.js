// One round against the round before: the three answers, the comparison table and the diff.

function answer(question, lead, ...details) {
  return el("div.card.answer", el("h2", question), lead, details);
}

function gain(track, step) {
  if (!step) return [el("p.lead.muted", "First round"), el("p.muted", "Change a kernel and run it again to compare.")];
  if (!step.ratio) {
    const why = step.obstacles.length
      ? `The rounds differ in ${step.obstacles.join(" and ")}.`
      : "No point has comparable times in both rounds.";
    return [el("p.lead.muted", "Not compared"), el("p.muted", why)];
  }
  const {faster, slower, unsure} = step.counts,
    tone = toneOf(step),
    basis = `geometric mean of ${track.modelled ? "modelled " : ""}total_us`;
  if (tone !== "muted") return [el(`p.lead.${tone}`, step.speedUp), el("p.muted", basis)];
  return [
    el("p.lead.muted", faster || slower ? "Little change overall" : unsure ? "No clear change" : "No change"),
    el("p.muted", `${basis}: ${step.speedUp}`),
  ];
}

// Among many points, one verdict can be chance. A round is better or worse only if its mean passes the floor too.
function toneOf({ratio, counts}) {
  if (Math.abs(ratio - 1) <= DATA.thresholds.min_change) return "muted";
  return ratio < 1 && counts.faster ? "good" : ratio > 1 && counts.slower ? "bad" : "muted";
}

const verdictBadges = step =>
  Object.entries(step?.counts ?? {}).map(([name, amount]) => badge(`${whole(amount)} ${spaced(name)}`, TONES[name]));
const lineCounts = (added, removed) => [" ", el("span.good", `+${added}`), " ", el("span.bad", `−${removed}`)];

function answers(track, round) {
  const {step} = round,
    files = step?.diff.files ?? [];
  const total = key => files.reduce((sum, file) => sum + file[key], 0);
  const sources = !step
    ? "Nothing to compare it with."
    : (step.diff.problem ??
      (files.length
        ? [plural(files.length, "file"), lineCounts(total("added"), total("removed"))]
        : "The sources are the same."));
  const failed = failuresOf(round).length,
    ok = round.ok.length,
    unverified = ok - round.verified;
  const verdict = failed
    ? el("p.lead.bad", `${plural(failed, "point")} failed`)
    : !ok
      ? el("p.lead.muted", "No point ran")
      : unverified
        ? el("p.lead.warn", `${plural(unverified, "point")} not verified`)
        : el("p.lead.good", ok > 1 ? `All ${whole(ok)} points verified` : "Verified");
  const outputs = step?.differing
    ? el("p.warn", `The output changed at ${plural(step.differing, "point")}.`)
    : el(
        "p.muted",
        step?.identical
          ? `Bit-identical to round ${track.rounds[step.earlier].name} at ${plural(step.identical, "point")}.`
          : "No earlier output to compare with.",
      );
  const statuses = Object.entries(round.statuses).map(([status, amount]) =>
    badge(`${whole(amount)} ${spaced(status)}`, {ok: "good", skipped: "", not_run: "warn"}[status] ?? "bad"),
  );
  return el(
    "div.answers",
    answer(
      "What changed?",
      el(`p.lead.words${round.note ? "" : ".muted"}`, round.note || "No note"),
      el("p.muted", sources),
    ),
    answer("Did it help?", gain(track, step), el("div.bar", verdictBadges(step))),
    answer("Is it still right?", verdict, outputs, el("div.bar", statuses)),
  );
}

// The ratio and its interval on a logarithmic scale, on which `reach` is the edge.
function intervalBar({ratio, low, high, verdict}, reach) {
  if (ratio === null) return null;
  const x = value => 70 + 64 * Math.max(-1, Math.min(1, Math.log(value) / reach));
  const tone = `var(--${TONES[verdict] ?? "earlier"})`;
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

function comparisonCard(track, earlier, round) {
  const rows = round.step.outcomes.map(
    ([a, b, verdict, timeA, timeB, ratio, low, high, identical, verified, message]) => ({
      a: a ?? b,
      b: b ?? a,
      verdict,
      timeA,
      timeB,
      ratio,
      low,
      high,
      identical,
      verified,
      message: track.texts[message],
    }),
  );
  const axes = varyingAxes(
    track,
    rows.flatMap(row => [row.a, row.b]),
  );
  const reach = rows.reduce(
    (most, row) =>
      row.ratio ? Math.max(most, Math.abs(Math.log(row.ratio)) + Math.log((row.high ?? 1) / (row.low ?? 1)) / 2) : most,
    0.1,
  );
  function parameter(row, axis) {
    const [a, b] = [row.a, row.b].map(point => track.values[axis][track.points[point][axis]]);
    return a !== undefined && b !== undefined && a !== b ? `${a} → ${b}` : (b ?? a ?? "–");
  }
  const unit = ({times}) => (times === "modelled" ? "modelled µs" : "µs");
  const flag = (good, text) => el(good ? "span" : "span.warn", text);
  const columns = [
    ...axes.map(axis => ({
      title: track.parameters[axis],
      cell: row => parameter(row, axis),
      order: row => (isNumber(parameter(row, axis)) ? +parameter(row, axis) : parameter(row, axis)),
    })),
    {title: `Before (${unit(earlier)})`, style: ".number", cell: row => figure4(row.timeA), order: row => row.timeA},
    {title: `After (${unit(round)})`, style: ".number", cell: row => figure4(row.timeB), order: row => row.timeB},
    {
      title: "Ratio",
      style: ".number",
      cell: row => (row.ratio === null ? "–" : el("b", row.ratio.toFixed(3))),
      order: row => row.ratio,
    },
    rows.some(row => row.low !== row.high) && {
      title: "Interval",
      style: ".whole.muted",
      cell: row => (row.low === row.high ? "" : `${row.low.toFixed(3)}–${row.high.toFixed(3)}`),
    },
    {title: "", cell: row => intervalBar(row, reach)},
    {
      title: "Verdict",
      cell: row => (row.verdict ? badge(spaced(row.verdict), TONES[row.verdict]) : "–"),
      order: row => row.verdict,
    },
    {
      title: "Output",
      style: ".whole",
      order: row => row.identical,
      cell: row => (row.identical === null ? "–" : flag(row.identical, row.identical ? "bit-identical" : "differs")),
    },
    {
      title: "Verified",
      style: ".whole",
      order: row => row.verified,
      cell: row => flag(row.verified > 1, ["no", "only before", "only after", "both"][row.verified]),
    },
    rows.some(row => row.message) && {
      title: "Message",
      style: ".muted",
      cell: row => el("span", {title: row.message}, row.message.split("\n")[0].slice(0, 80)),
    },
  ].filter(Boolean);

  const body = el("div"),
    verdicts = ["(all)", ...Object.keys(round.step.counts)];
  let wanted = 0;
  const search = el("input", {
    type: "search",
    placeholder: "Filter, as name=value",
    "aria-label": "Filter",
    oninput: draw,
  });
  function draw() {
    // name=value must match whole, or n=1 would find n=10.
    const words = search.value
      .split(/\s+/)
      .filter(Boolean)
      .map(word => (/=./.test(word) ? ` ${word} ` : word));
    const found = rows.filter(
      row =>
        (!wanted || (row.verdict ?? "no verdict") === verdicts[wanted]) &&
        words.every(word => ` ${labelOf(track, row.b, axes)} ${row.message} `.includes(word)),
    );
    replace(body, found.length ? pagedTable(columns, found) : el("p.muted", "No point matches."));
  }
  draw();
  return card(
    "comparison",
    `Round ${round.name} against round ${earlier.name}`,
    rows.length > 5 &&
      el(
        "div.bar.push",
        select("Verdict", verdicts.map(spaced), 0, position => {
          wanted = position;
          draw();
        }),
        search,
      ),
    round.step.notes.map(note => el("p.notice", note)),
    body,
  );
}

function diffCard(track, earlier, round) {
  const {files, problem} = round.step.diff,
    styles = {"+": ".added", "-": ".removed", "@": ".gap", " ": ""};
  const line = ([mark, before, after, text]) =>
    el(`p${styles[mark]}`, el("i", before), el("i", after), el("i", mark === "@" ? "⋯" : mark), text);
  const shown = files.map(({name, added, removed, lines}) =>
    el(
      "details",
      {open: ""},
      el("summary", name, lineCounts(added, removed)),
      el("div.diff", el("div", lines.map(line))),
    ),
  );
  return card(
    "sources",
    `Sources, from round ${earlier.name} to round ${round.name}`,
    null,
    !files.length
      ? el("p.muted", problem ?? "The kernels and the experiment's file are the same.")
      : el(
          "div.changes",
          el("div.stack", shown),
          el(
            "aside.answer",
            el("h2", "What it bought"),
            gain(track, round.step),
            el("div.bar", verdictBadges(round.step)),
          ),
        ),
  );
}
