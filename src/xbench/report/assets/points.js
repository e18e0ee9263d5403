// A round's points: their table, the best in words, the failures, and the chosen point over all rounds.

const LISTED_POINTS = 5; // beside a message, until all are asked for

function bestInWords(track, side, axes) {
  return side.best.map(([name, value, point]) => {
    const {unit, better, timed} = quantityOf(side, name);
    const title =
      name === "total_us" ? "The fastest point" : `The ${better === "higher" ? "highest" : "lowest"} ${name}`;
    const amount = [figure4(value), unit, timed && track.modelled && "(modelled)"].filter(Boolean).join(" ");
    return el(
      "p",
      `${title} is ${name === "total_us" ? "" : "at "}`,
      el("b", labelOf(track, point, axes) || "the only point"),
      `, with ${amount}.`,
      side.ties[name] && tiesInWords(track, side, side.ties[name], axes),
    );
  });
}

function tiesInWords(track, side, {points, rerun}, axes) {
  const named = points.map(([point, beside]) => `${labelOf(track, point, axes)} (${beside})`);
  const others = named.slice(LISTED_POINTS);
  return [
    el("span.warn", " Tied with it: "),
    `${named.slice(0, LISTED_POINTS).join(", ")}${others.length ? ` and ${whole(others.length)} more` : ""}.`,
    rerunAdvice(track, "A card settles it", [side.round], rerun),
    others.length > 0 && el("details", el("summary", `Show the other ${whole(others.length)}`), others.join(", ")),
  ];
}

function pointsCard(view, side) {
  const {track, round} = view,
    axes = varyingAxes(track, pointsOf(side.results));
  const quantityColumn = quantity => ({
    title: named(quantity) + (quantity.timed && track.modelled ? ", modelled" : ""),
    style: ".number",
    order: result => quantity.readings.get(result.point)?.value,
    cell(result) {
      const {value, error} = quantity.readings.get(result.point) ?? {};
      return [figure4(value), error > 0 && el("small.muted", ` ± ${+error.toPrecision(2)}`)];
    },
  });
  const status = result => (result.status === "ok" && !result.verified ? "unverified" : result.status);
  const columns = [
    ...axes.map(axis => ({
      title: track.parameters[axis],
      style: ".key",
      cell: result => valueOf(track, result.point, axis),
      order: result => valueOf(track, result.point, axis),
    })),
    {title: "Status", style: ".key.untitled", cell: result => statusBadge(status(result)), order: status},
    ...side.quantities.map(quantityColumn),
    {title: "Command", style: ".long", cell: result => el("code", result.command)},
    {title: "", cell: result => link({...view, point: result.point}, `point ${result.point}`, "Details")},
  ];
  const textOf = result => `${labelOf(track, result.point)} ${spaced(status(result))} ${result.message}`;
  const {tools, body} = filteredTable(columns, side.results, textOf, {
    kind: "Status",
    kindOf: status,
    size: 10,
    start: side.results.findIndex(result => result.point === view.point),
  });
  return card(
    "all-points",
    `The points of round ${round.name}`,
    tools,
    el("div.best", bestInWords(track, side, axes)),
    Object.keys(side.ties).length > 0 && el("p.muted", RULES.tiesLegend),
    body,
    el(
      "p.muted",
      "A command builds the sources as they are now.",
      rerunAdvice(track, "This runs the round from its own", [round]),
    ),
  );
}

function pointCard(view, side, point) {
  const {track, round} = view,
    result = side.results.find(one => one.point === point);
  if (!result) return null;
  const timing = timingsOf(result.rows)[0];
  const marks = track.rounds.flatMap(other => {
    const own = other.sides.find(one => one.model === side.model);
    const reading = own && quantityOf(own, "total_us")?.readings.get(point);
    const isAlike = reading && (!timing || timingsOf(own.good.find(one => one.point === point).rows)[0] === timing);
    return isAlike ? {round: other, ...reading, text: `${figure4(reading.value)} µs`} : [];
  });
  const steps = track.steps.filter(step => step.point === point);
  const stepInWords = step =>
    el(
      "p",
      "In ",
      link(
        {track, point, round: track.rounds[step.after], earlier: track.rounds[step.before]},
        `at ${step.after}`,
        `round ${track.rounds[step.after].name}`,
      ),
      " it stepped to ",
      el(`b.${step.ratio > 1 ? "bad" : "good"}`, speedUp(step.ratio)),
      caveatOf(side, 1, step.ratio) ? `, which is ${caveatOf(side, 1, step.ratio)}.` : ".",
    );
  const yaxis = axisStyle("total_us (µs)", {rangemode: "tozero"});
  const facts = el(
    "div.stack.tight",
    el("p", labelOf(track, point) || "It has no parameters."),
    el("p", el("code", result.command)),
    [result.message, result.warning].map(text => text && el("pre", text)),
    side.arrays[point] && el("p", el("a", {href: side.arrays[point]}, "The actual and expected arrays")),
    steps.slice(-8).map(stepInWords),
  );
  return card(
    "chosen-point",
    `Point ${labelOf(track, point, varyingAxes(track, pointsOf(side.results)))}`,
    statusBadge(result.status),
    marks.length > 1
      ? el("div.halves.short", facts, roundsChart(track, "total_us of this point", "", marks, round, steps, yaxis))
      : facts,
  );
}

// Entries are [result, status, text]. Points with the same message are listed together.
function messagesCard(view, side, name, title, entries) {
  if (!entries.length) return null;
  const {track} = view,
    axes = varyingAxes(track, pointsOf(side.results));
  const line = ([{point}]) =>
    el("p", link({...view, point}, `${name} ${point}`, labelOf(track, point, axes) || "the only point"));
  function listed(group) {
    const others = el("div.others");
    const fill = () => others.firstChild || replace(others, group.slice(LISTED_POINTS).map(line));
    const summary = el("summary", `Show the other ${whole(group.length - LISTED_POINTS)}`);
    return [
      group.slice(0, LISTED_POINTS).map(line),
      group.length > LISTED_POINTS && el("details", {onclick: fill, ontoggle: fill}, summary, others),
    ];
  }
  const columns = [
    {
      title: "Status",
      style: ".key.untitled",
      cell: ([[, status]]) => statusBadge(status),
      order: ([[, status]]) => status,
    },
    {title: "Points", style: ".untitled", cell: listed},
    {title: "Message", style: ".wide.long", cell: ([[, , text]]) => el("pre", text)},
  ];
  const groups = [...grouped(entries, ([, status, text]) => `${status} ${text}`).values()];
  return card(name, title, el("span.muted", plural(entries.length, "point")), pagedTable(columns, groups, {size: 8}));
}

const withMessage = result => [result, result.status, result.message];
const failuresCard = (view, side) => messagesCard(view, side, "failures", "Failures", side.failures.map(withMessage));
function remarksCard(view, side) {
  const idle = side.results.filter(result => result.status !== "ok" && !RULES.failures.includes(result.status));
  const warned = side.results.filter(result => result.warning).map(result => [result, "warning", result.warning]);
  return messagesCard(view, side, "remarks", "Skipped, not run and warnings", [...idle.map(withMessage), ...warned]);
}
