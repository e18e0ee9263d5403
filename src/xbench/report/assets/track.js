// One experiment on one device: its history, and the chosen round.

function historyCard(track, chosen, choose) {
  const axes = varyingAxes(track, [...track.points.keys()]);
  const bests = [...new Set(track.rounds.flatMap(round => round.best.map(([name]) => name)))].slice(0, 2);
  function best(round, name) {
    const [, value, , point] = round.best.find(found => found[0] === name) ?? [];
    return value === undefined ? "–" : el("span", {title: labelOf(track, point, axes)}, figure4(value));
  }
  const change = ({step}) =>
    !step ? "–" : el(`b.${step.ratio ? toneOf(step) : "muted"}`, step.speedUp ?? "not compared");
  const columns = [
    {title: "Round", cell: round => el("b", round.name)},
    {title: "Note", cell: round => (round.note.length > 120 ? round.note.slice(0, 119) + "…" : round.note)},
    {title: "Started", style: ".whole.muted", cell: round => round.date},
    track.rounds.some(round => round.model !== track.rounds[0].model) && {
      title: "Model",
      style: ".muted",
      cell: round => round.model,
    },
    {
      title: "Ok",
      style: ".number",
      cell: round =>
        el(failuresOf(round).length ? "span.bad" : "span", `${whole(round.ok.length)}/${whole(round.count)}`),
    },
    ...bests.map(name => ({title: `Best ${name}`, style: ".number", cell: round => best(round, name)})),
    {title: "Change", style: ".number", cell: change},
  ].filter(Boolean);
  const table = pagedTable(columns, track.rounds.toReversed(), {
    size: 6,
    start: track.rounds.length - 1 - chosen,
    decorate(line, round) {
      const index = track.rounds.indexOf(round);
      line.className = index === chosen ? "choice chosen" : "choice";
      line.onclick = () => choose(index);
    },
  });
  return card(
    "history",
    "History",
    track.modelled && el("span.muted", "All times are modelled."),
    track.rounds.some(round => round.step?.ratio) ? el("div.split.short", historyChart(track, chosen), table) : table,
  );
}

// Rows are [point, status, text]. Points with the same message are listed once.
function messagesCard(track, round, name, title, rows) {
  if (!rows.length) return null;
  const axes = varyingAxes(track, pointsOf(round)),
    groups = new Map();
  for (const [point, status, text] of rows) {
    const key = `${status} ${text}`;
    if (!groups.has(key)) groups.set(key, {status, text, points: []});
    groups.get(key).points.push(point);
  }
  const tone = {skipped: "", not_run: "warn", warning: "warn"};
  const listed = points => [
    points.slice(0, 5).map(point => el("p", labelOf(track, point, axes) || "the only point")),
    points.length > 5 && el("p.muted", `and ${whole(points.length - 5)} more`),
  ];
  return card(
    name,
    title,
    el("span.muted", plural(rows.length, "point")),
    pagedTable(
      [
        {
          title: "Status",
          cell: group => badge(spaced(group.status), tone[group.status] ?? "bad"),
          order: group => group.status,
        },
        {title: "Points", cell: group => listed(group.points)},
        {title: "Message", style: ".wide", cell: group => el("pre", track.texts[group.text])},
      ],
      [...groups.values()],
      {size: 8},
    ),
  );
}

function showTrack(track, section) {
  const body = el("div.stack"),
    menu = el("div.push");
  function choose(index) {
    const round = track.rounds[index],
      earlier = track.rounds[round.step?.earlier],
      last = track.rounds.length - 1;
    const failures = failuresOf(round),
      failed = new Set(failures);
    replace(
      body,
      answers(track, round),
      historyCard(track, index, choose),
      messagesCard(track, round, "failures", "Failures", failures),
      sweepCard(track, index),
      earlier && [comparisonCard(track, earlier, round), diffCard(track, earlier, round)],
      profileCard(track, round),
      messagesCard(
        track,
        round,
        "remarks",
        "Skipped, not run and warnings",
        round.others
          .filter(row => !failed.has(row))
          .concat(round.warnings.map(([point, text]) => [point, "warning", text])),
      ),
    );
    if (!menu.firstChild)
      menu.append(select("Round", track.rounds.map(one => one.name).reverse(), 0, position => choose(last - position)));
    menu.querySelector("select").selectedIndex = last - index;
  }
  section.querySelector(".title").append(menu);
  section.append(body);
  choose(track.rounds.length - 1);
}

DATA.tracks.forEach((track, index) => showTrack(track, document.getElementById(`track-${index}`)));
// Charts hold their colours, so they are drawn again when the system changes its theme.
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => location.reload());
