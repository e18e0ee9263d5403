// A round's points: their table, the best in words, and the chosen point over all rounds.

import {present} from "#logic/collections.js";
import {caveatOf} from "#logic/compare.js";
import {timingsOf} from "#logic/pairs.js";
import {labelOf, namingAxes, quantityOf, valueAt} from "#logic/parameters.js";
import {figure, spaced, speedUp, whole} from "#logic/words.js";
import {link} from "#views/address.js";
import {axisStyle, withUnit} from "#views/charts.js";
import {rerunAdvice} from "#views/commands.js";
import {card, el, LISTED, statusBadge} from "#views/elements.js";
import {roundsChart} from "#views/history.js";
import {filteredTable} from "#views/table.js";

/** @param {Result} result */
const statusOf = result => (result.status === "ok" && !result.verified ? "unverified" : result.status);

/** @param {Track} track @param {Side} side @param {Side["ties"][string]} ties @param {number[]} axes */
function tiesInWords(track, side, {points, rerun}, axes) {
  const named = points.map(([point, beside]) => `${labelOf(track, point, axes)} (${beside})`);
  const others = named.slice(LISTED);
  return el(
    "div.ties",
    el("span.warn", "Tied with it: "),
    `${named.slice(0, LISTED).join(", ")}${others.length ? ` and ${whole(others.length)} more` : ""}.`,
    rerunAdvice(track, "A card settles it", [side], rerun),
    others.length > 0 && el("details", el("summary", `Show the other ${whole(others.length)}`), others.join(", ")),
  );
}

/** @param {View} view @param {Side} side @param {number[]} axes */
function bestInWords(view, side, axes) {
  const {track} = view;
  return side.best.map(([name, value, point], index) => {
    const {unit, better, timed} = quantityOf(side, name) ?? {};
    const superlative = better === "higher" ? "highest" : "lowest";
    const amount = present([figure(value), unit, timed && track.modelled && "(modelled)"]).join(" ");
    const isFirst = side.best.findIndex(best => best[2] === point) === index;
    return [
      el(
        "p",
        name === "total_us" ? "The fastest point is " : `The ${superlative} ${name} is at `,
        link({...view, point}, `best ${name}`, el("b", labelOf(track, point, axes) || "the only point")),
        `, with ${amount}.`,
      ),
      isFirst && el("p.command", el("code", side.results.find(result => result.point === point)?.command)),
      side.ties[name] && tiesInWords(track, side, side.ties[name], axes),
    ];
  });
}

/** @param {View} view @param {Side} side */
export function pointsCard(view, side) {
  const {track} = view;
  const axes = namingAxes(track, side.results);
  /** @param {number} axis @returns {Column<Result>} */
  const axisColumn = axis => ({
    title: track.parameters[axis],
    style: ".key",
    cell: ({point}) => valueAt(track, point, axis),
    order: ({point}) => valueAt(track, point, axis),
  });
  /** @param {Quantity} quantity @returns {Column<Result>} */
  const quantityColumn = quantity => ({
    title: withUnit(quantity) + (quantity.timed && track.modelled ? ", modelled" : ""),
    style: ".number",
    order: ({point}) => quantity.readings.get(point)?.value,
    cell({point}) {
      const {value, error} = quantity.readings.get(point) ?? {};
      return [figure(value), Boolean(error) && el("small.muted", ` ± ${error}`)];
    },
  });
  /** @type {Column<Result>[]} */
  const columns = [
    ...axes.map(axisColumn),
    {title: "Status", style: ".key.untitled", cell: result => statusBadge(statusOf(result)), order: statusOf},
    ...side.quantities.map(quantityColumn),
    {title: "Command", style: ".long", cell: result => el("code", result.command)},
    {title: "", style: ".whole", cell: ({point}) => link({...view, point}, `point ${point}`, "Details")},
  ];
  const {tools, body} = filteredTable(columns, side.results, {
    key: "points",
    kind: "Status",
    kindOf: statusOf,
    textOf: result => `${labelOf(track, result.point)} ${spaced(statusOf(result))} ${result.message}`,
    size: 10,
    start: side.results.findIndex(result => result.point === view.point),
  });
  const again = rerunAdvice(track, "This runs the round from its own", [side]);
  return card(
    "all-points",
    `The points of ${side.name}`,
    tools,
    el("div.best", bestInWords(view, side, axes)),
    Object.keys(side.ties).length > 0 && el("p.muted", track.rules.tiesLegend),
    body,
    el("p.muted.rerun", "A command builds the sources as they are now.", again),
  );
}

/** @param {Track} track @param {Side} side @param {Step} step */
function stepInWords(track, side, {point, before, after, ratio}) {
  const round = track.rounds[after];
  const caveat = caveatOf(track, side, ratio);
  return el(
    "p",
    "In ",
    link({track, point, round, earlier: track.rounds[before]}, `at ${after}`, `round ${round.name}`),
    " it stepped to ",
    el(`b.${ratio > 1 ? "bad" : "good"}`, speedUp(ratio)),
    caveat ? `, which is ${caveat}.` : ".",
  );
}

/** @param {View} view @param {Side} side @param {number} [point] */
export function pointCard(view, side, point) {
  const {track} = view;
  const result = side.results.find(one => one.point === point);
  if (!result || point === undefined) return null;
  const [timing] = timingsOf(result.rows);
  const marks = track.rounds.flatMap(round => {
    const own = round.sides.find(one => one.model === side.model);
    const reading = own && quantityOf(own, "total_us")?.readings.get(point);
    if (!reading) return [];
    const isAlike = !timing || own.good.some(one => one.point === point && timingsOf(one.rows)[0] === timing);
    return isAlike ? {round, ...reading, text: `${figure(reading.value)} µs`} : [];
  });
  const steps = track.steps.filter(step => step.point === point);
  const facts = el(
    "div.stack.tight",
    el("p", labelOf(track, point) || "It has no parameters."),
    el("p", el("code", result.command)),
    [result.message, result.warning].map(text => text && el("pre", text)),
    side.arrays[point] && el("p", el("a", {href: side.arrays[point]}, "The actual and expected arrays")),
    steps.slice(-8).map(step => stepInWords(track, side, step)),
  );
  const yaxis = axisStyle("total_us (µs)", {rangemode: "tozero"});
  const overRounds = marks.length > 1 && roundsChart(view, "total_us of this point", [], marks, steps, yaxis);
  return card(
    "chosen-point",
    `Point ${labelOf(track, point, namingAxes(track, side.results))}`,
    statusBadge(statusOf(result)),
    overRounds ? el("div.halves.short", facts, overRounds) : facts,
  );
}
