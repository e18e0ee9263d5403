// A profiled point: what bounds it, what to try, and its critical path beside the source.

function whatIfTable({cycles, clock, whatIf}) {
  return pagedTable(
    [
      {title: "What if", style: ".key.untitled", cell: one => one.change},
      {title: "Modelled µs", style: ".number", cell: one => figure4(one.cycles / clock)},
      {title: "Change", style: ".number", cell: one => el("b", speedUp(one.cycles / cycles))},
    ],
    whatIf.toSorted((a, b) => a.cycles - b.cycles),
    {size: 8},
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

function profileCard(view, side, point) {
  if (!side.profiles.length) return null;
  const {track} = view,
    axes = varyingAxes(track, pointsOf(side.results));
  const profile = side.profiles.find(one => one.point === point) ?? side.profiles[0];
  const offered = side.profiles.filter((one, position) => position < MAX_CHOICES || one === profile);
  const labels = offered.map(one => labelOf(track, one.point, axes));
  const {bound, timeline, chip, path} = profile;
  const part = (content, draw) => content && (typeof content === "string" ? el("p.muted", content) : draw(content));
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
      el("div.halves", pathTable(path), path.whatIf.length > 0 && whatIfTable(path)),
      annotatedSources(track, profile.sources, path),
    ]),
    part(chip, () => [el("div.charts", chipFigure(track, chip, 0), chipFigure(track, chip, 1)), chipKey(chip)]),
  );
}
