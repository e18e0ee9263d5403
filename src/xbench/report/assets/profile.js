// A profiled point: what bounds it, what to try, and its critical path beside the source.

function whatIfTable({cycles, clock}, title, changes) {
  if (!changes.length) return null;
  return pagedTable(
    [
      {title, style: ".key.untitled", cell: one => one.change},
      {title: "Modelled µs", style: ".number", cell: one => figure4(one.cycles / clock)},
      {title: "Change", style: ".number", cell: one => el("b", speedUp(one.cycles / cycles))},
    ],
    changes,
    {size: 10},
  );
}

// While one processor waits for another, the path runs through that other, so most of a wait is not the line's own.
const activityOf = entry =>
  [entry.doing, entry.for && `for ${entry.for}`].filter(Boolean).join(", ") +
  (entry.waited > entry.cycles ? ` (${whole(entry.waited)} cycles in all)` : "");

function pathTable({cycles, lines}) {
  return pagedTable(
    [
      {title: "Share", style: ".number", cell: entry => el("b", percent(entry.cycles / cycles, 0))},
      {title: "Cycles", style: ".number", cell: entry => whole(entry.cycles)},
      {title: "Where", cell: entry => [entry.file, entry.line].filter(Boolean).join(":") || entry.kernel},
      {title: "Doing", style: ".long", cell: entry => [activityOf(entry), " ", el("small.muted", entry.cores)]},
    ],
    lines,
    {size: 6},
  );
}

function annotatedSources(track, sources, {cycles, lines}) {
  // The path names a file from the folder of kernels, and a snapshot from the top of the workspace.
  const files = Object.entries(sources).sort(([one], [other]) => one.length - other.length);
  const fileOf = name => files.find(([saved]) => `/${saved}`.endsWith(`/${name}`))?.[1];
  return [...grouped(lines, entry => entry.file)].map(([name, entries]) => {
    const source = track.files[fileOf(name)],
      byLine = grouped(entries, entry => entry.line - 1);
    if (!source) return null;
    const shown = excerpt(source.length, index => byLine.has(index)).map(index => {
      if (index === null) return el("p.gap", el("i.cycles"), el("i", "⋯"));
      const own = byLine.get(index) ?? [],
        spent = sum(own.map(entry => entry.cycles));
      const line = el(
        own.length ? "p.hot" : "p",
        el("i.cycles", own.length > 0 && whole(spent)),
        el("i", index + 1),
        track.texts[source[index]],
        own.length > 0 && el("em", [...new Set(own.map(activityOf))].join("; ")),
      );
      line.style.setProperty("--share", percent(spent / cycles));
      return line;
    });
    const total = sum(entries.map(entry => entry.cycles));
    return listingOf(`${name}: ${whole(total)} cycles, ${percent(total / cycles, 0)} of the critical path`, shown);
  });
}

function whatIfTables(path) {
  const others = path.whatIf.filter(one => !one.isStage).sort((a, b) => a.cycles - b.cycles);
  return [whatIfTable(path, "What if", others), whatIfTable(path, "By stage", path.whatIf.filter(one => one.isStage))];
}

const part = (content, draw) => content && (typeof content === "string" ? el("p.muted", content) : draw(content));

// One menu chooses what the grid holds, and by what the chip's cores are shaded.
function coresPart(track, {chip, spans}) {
  const kinds = Object.keys(SPAN_KINDS),
    hasSpans = Boolean(spans?.cores),
    body = el("div.stack");
  function draw(position) {
    const byCore = hasSpans ? spansByCore(spans, kinds[position]) : new Map();
    const figures = () => [0, 1].map(noc => chipFigure(track, chip, noc, byCore));
    replace(
      body,
      part(spans, () => spanGrid(spans, kinds[position])),
      part(chip, () => [el("div.charts", figures()), chipKey(chip, hasSpans && kinds[position])]),
    );
  }
  const first = kinds.indexOf("end");
  draw(first);
  return [hasSpans && el("div.bar", select("Each core's", kinds, first, draw)), body];
}

function profileCard(view, side, point) {
  if (!side.profiles.length) return null;
  const {track} = view,
    axes = varyingAxes(track, pointsOf(side.results));
  const profile = side.profiles.find(one => one.point === point) ?? side.profiles[0];
  const offered = side.profiles.filter((one, position) => position < MAX_CHOICES || one === profile);
  const labels = offered.map(one => labelOf(track, one.point, axes));
  const {bound, timeline, path} = profile;
  return card(
    "profile",
    "Where the time goes",
    el(
      "div.bar.push",
      timeline && [
        el("a", {href: timeline}, "Timeline"),
        el("span.muted", "opens in ", el("a", {href: "https://ui.perfetto.dev", rel: "noreferrer"}, "Perfetto")),
      ],
      offered.length > 1
        ? select("Point", labels, offered.indexOf(profile), position => go({...view, point: offered[position].point}))
        : el("span.muted", labels[0]),
    ),
    bound && el("p.bound", bound),
    part(path, () => [
      path.peaks && el("p.peaks", path.peaks),
      el("div.halves", pathTable(path), el("div.stack", whatIfTables(path))),
      annotatedSources(track, profile.sources, path),
    ]),
    coresPart(track, profile),
  );
}
