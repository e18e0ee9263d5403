// A round's time and metrics against each swept axis.

import {distinct} from "#logic/collections.js";
import {isJudged, timesOf} from "#logic/compare.js";
import {labelOf, namingAxes, pointsOf, quantityOf, valueAt, varyingAxes} from "#logic/parameters.js";
import {byValue} from "#logic/words.js";
import {menu} from "#views/address.js";
import {axisChart, heatMap} from "#views/charts.js";
import {card, el, MAX_CHOICES, replace} from "#views/elements.js";

const MAX_CHARTS = 6; // with more, one quantity is shown at a time
const MAX_MARKS = 1500; // in one series; the browser slows down past this
const MAX_SIDE = 250; // cells along one side of a heat map

/** @typedef {Reading & {point: number}} PointReading */
/** While one axis is drawn, each of the others is held at one of its values, or shown whole (null). @typedef {Map<number, number | null>} Held */

/**
 * Parameters that move together (a zipped sweep) are one axis, which the first of them names. A program's region goes
 * with its name.
 * @param {Track} track @param {number[]} points
 */
function independentAxes(track, points) {
  /** @param {number[]} axes */
  const count = (...axes) => new Set(points.map(point => axes.map(axis => track.points[point][axis]).join())).size;
  /** @type {{axis: number, size: number}[]} */
  const axes = [];
  for (const axis of varyingAxes(track, points)) {
    const size = count(axis);
    const follows = axes.some(
      other => (other.size === size || axis === track.own.region) && count(axis, other.axis) === other.size,
    );
    if (!follows) axes.push({axis, size});
  }
  return axes.sort((a, b) => b.size - a.size).map(({axis}) => axis);
}

/**
 * A quantity in the earlier round and in this one. An earlier reading stands at its partner's place, and only if the two
 * were compared. Where the verdict rests on other runs than the rounds' own figures do, so do the readings.
 * @param {Track} track @param {Quantity} quantity @param {Comparison} [comparison]
 * @returns {PointReading[][]}
 */
function readingsOf(track, quantity, comparison) {
  const now = new Map(quantity.readings);
  const before = comparison && !comparison.obstacle && quantityOf(comparison.a, quantity.name)?.readings;
  const earlier = [];
  for (const pair of comparison?.pairs ?? []) {
    const [old, own] = [before && pair.a && before.get(pair.a.point), pair.b && now.get(pair.b.point)];
    if (!old || !own || !pair.b) continue;
    const {point} = pair.b;
    if (!quantity.timed || (isJudged(track, pair) && pair.isPlain)) earlier.push({...old, point});
    else if (isJudged(track, pair) && quantity.name === "total_us") {
      const [a, b] = timesOf(pair);
      earlier.push({...old, point, value: a.time});
      now.set(point, {...own, value: b.time});
    }
  }
  return [earlier, [...now].map(([point, reading]) => ({...reading, point}))];
}

/** @param {Track} track @param {Held} held @param {number} point @param {number[]} free */
const passes = (track, held, point, free) =>
  [...held].every(([axis, code]) => free.includes(axis) || code === null || track.points[point][axis] === code);

/**
 * @param {Track} track @param {Side} side @param {Comparison | undefined} comparison @param {Quantity} quantity
 * @param {Held} held @param {number[]} plane the two axes of the heat map
 */
function chartsOf(track, side, comparison, quantity, held, plane) {
  const labelled = namingAxes(track, side.results);
  /** @param {number[]} free */
  const holding = free =>
    [...held]
      .flatMap(([axis, code]) =>
        free.includes(axis) || code === null ? [] : `${track.parameters[axis]}=${track.values[axis][code] ?? "–"}`,
      )
      .join(" ");
  /** @param {PointReading[]} readings @param {number[]} axes */
  const placed = (readings, axes) =>
    readings.map(reading => {
      const [x = "", y = ""] = axes.map(axis => valueAt(track, reading.point, axis));
      return {...reading, label: labelOf(track, reading.point, labelled), x, y};
    });
  const [before, after] = readingsOf(track, quantity, comparison);
  const all = [
    {name: comparison?.a.name ?? "", earlier: true, readings: before},
    {name: side.name, earlier: false, readings: after},
  ].filter(one => one.readings.length);
  if (!held.size) {
    const series = all.map(one => ({...one, marks: placed(one.readings, [])}));
    return axisChart(track, quantity, "round", series, [labelOf(track, side.good[0].point, labelled)], true);
  }
  const lines = [...held.keys()].map(axis => {
    let step = 1;
    const series = all.map(one => {
      const passing = one.readings.filter(({point}) => passes(track, held, point, [axis]));
      step = Math.ceil(passing.length / MAX_MARKS);
      const thinned = passing.filter((_, position) => position % step === 0);
      return {...one, marks: placed(thinned, [axis])};
    });
    const remarks = [holding([axis]), step > 1 && `1 point in ${step}`];
    return axisChart(track, quantity, track.parameters[axis], series, remarks);
  });
  if (plane.length < 2 || plane[0] === plane[1]) return lines;
  const inPlane = after.filter(({point}) => passes(track, held, point, plane));
  const marks = placed(inPlane, plane);
  const cells = new Set(marks.map(mark => mark.x)).size * new Set(marks.map(mark => mark.y)).size;
  const names = plane.map(axis => track.parameters[axis]);
  return [lines, cells > 0 && cells <= MAX_SIDE ** 2 && heatMap(track, quantity, names, marks, holding(plane))];
}

/** @param {Track} track @param {Side} side */
function aboutErrors(track, {times}) {
  if (times === "modelled") return "Modelled times have no noise, so no error bars.";
  const confidence = +(track.thresholds.confidence * 100).toFixed(2);
  return times === "absent" ? "" : `Times are ${times}. Error bars are ${confidence}% intervals.`;
}

/** @param {Track} track @param {Side} side @param {Comparison} [comparison] */
export function sweepCard(track, side, comparison) {
  if (!side.quantities.length) return null;
  const points = pointsOf(side.good);
  const axes = independentAxes(track, points);
  const names = axes.map(axis => track.parameters[axis]);
  // The menus start at the best point, unless that would leave a chart with one mark.
  const anchor = track.points[side.best.at(-1)?.[2] ?? points[0]];
  const atAnchor = new Map(axes.map(axis => [axis, anchor[axis]]));
  const isSparse = axes.some(axis => points.filter(point => passes(track, atAnchor, point, [axis])).length < 2);
  const holders = axes.map((axis, index) => {
    /** @param {number | null} code */
    const text = code => (code === null ? "(all)" : (track.values[axis][code] ?? "–"));
    const used = distinct(points.map(point => track.points[point][axis]));
    const offered = used.filter((code, position) => position < MAX_CHOICES || code === anchor[axis]);
    const codes = [null, ...offered.sort((a, b) => byValue(text(a), text(b)))];
    const usual = isSparse ? 0 : codes.indexOf(anchor[axis]);
    return {axis, codes, choice: menu(`hold.${names[index]}`, names[index], codes.map(text), usual, draw)};
  });
  const edges = ["Map", "by"].map((name, edge) => menu(`map.${"xy"[edge]}`, name, names, edge, draw));
  const quantities = side.quantities.map(quantity => quantity.name);
  const shown = menu("sweep.show", "Show", quantities, 0, draw);
  const hasTooMany = quantities.length * (axes.length + +(axes.length > 1)) > MAX_CHARTS;
  const charts = el("div.charts");

  function draw() {
    const held = new Map(holders.map(({axis, codes, choice}) => [axis, codes[choice.position]]));
    const plane = axes.length > 2 ? edges.map(edge => axes[edge.position]) : axes;
    const chosen = hasTooMany ? [side.quantities[shown.position]] : side.quantities;
    replace(charts, ...chosen.map(quantity => chartsOf(track, side, comparison, quantity, held, plane)));
  }
  draw();
  const menus = el(
    "div.bar.push",
    hasTooMany && shown.node,
    axes.length > 2 && edges.map(edge => edge.node),
    axes.length > 1 && holders.map(holder => holder.choice.node),
  );
  return card("sweep", "Time and metrics", [el("span.muted", aboutErrors(track, side)), menus], charts);
}
