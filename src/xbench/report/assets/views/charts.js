// Charts, drawn by plotly.js.

import {distinct, present} from "#logic/collections.js";
import {byValue, distinctLabels, figure, isNumber} from "#logic/words.js";
import {el} from "#views/elements.js";

/** @typedef {Reading & {x: string, y: string, label: string}} Mark */
/** @typedef {{name: string, earlier: boolean, marks: Mark[]}} Series */

/** @param {string} name */
export const colour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** plotly reads tags and entities in its labels, and %{...} in its hover texts. @param {string} text */
export const plain = text => text.replace(/[&<>%$]/g, character => `&#${character.charCodeAt(0)};`);

/** @param {string} text */
export const clipped = (text, length = 22) => plain(text.length > length ? `${text.slice(0, length - 1)}…` : text);

/** @param {string} title @param {object} more */
export const axisStyle = (title, more) => ({
  title: {text: clipped(title, 48), standoff: 8, font: {size: 12}},
  gridcolor: colour("soft"),
  linecolor: colour("line"),
  zeroline: false,
  automargin: true,
  // Or plotly hides a long label at the edge, where the margin should grow.
  ticklabeloverflow: "allow",
  fixedrange: true,
  exponentformat: "SI",
  ...more,
});

/** Charts are drawn one at a time between events, so that the page answers at once. @type {[HTMLElement, object[], object][]} */
const waiting = [];
function drawNext() {
  const [node, traces, layout] = waiting[0];
  try {
    if (node.isConnected) Plotly.newPlot(node, traces, layout, {displayModeBar: false, responsive: true});
  } finally {
    waiting.shift();
    if (waiting.length) setTimeout(drawNext);
    else document.body.removeAttribute("aria-busy");
  }
}

/** @param {Track} track @param {string} title @param {(string | false)[]} remarks @param {object[]} traces @param {object} layout */
export function chart(track, title, remarks, traces, layout) {
  const node = el("div.plot");
  // It is inside the chart, so that it survives a screenshot.
  const modelled = {
    text: "modelled",
    ...{xref: "paper", yref: "paper", x: 1, y: 1, xanchor: "right", yanchor: "bottom"},
    showarrow: false,
    font: {size: 11, color: colour("warn")},
    bgcolor: colour("warn-soft"),
    borderpad: 2,
  };
  document.body.setAttribute("aria-busy", "true");
  const full = {
    margin: {l: 8, r: 8, t: 28, b: 8},
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: {family: colour("sans"), size: 12, color: colour("muted")},
    hovermode: "closest",
    dragmode: false,
    legend: {orientation: "h", x: 0, y: 1, yanchor: "bottom"},
    annotations: track.modelled ? [modelled] : [],
    ...layout,
  };
  if (waiting.push([node, traces, full]) === 1) setTimeout(drawNext);
  return el("figure", el("figcaption", el("b", title), el("span.muted", present(remarks).join(" · "))), node);
}

/**
 * Places an axis's values: numbers to scale (logarithmic where they double), anything else evenly.
 * @param {string} title @param {string[]} texts @param {boolean} evenly
 * @returns {{values: string[], place(value: string): number, ordered: boolean, style: object}}
 */
function scaleOf(title, texts, evenly, labelLength = 22) {
  const values = distinct(texts).sort(byValue);
  const every = Math.ceil(values.length / 12);
  const ticks = values.filter((_, index) => index % every === 0);
  if (evenly || !values.every(isNumber)) {
    const places = new Map(values.map((value, index) => [value, index]));
    const style = axisStyle(title, {
      tickvals: ticks.map(value => places.get(value)),
      ticktext: distinctLabels(ticks, labelLength).map(plain),
      range: [-0.5, values.length - 0.5],
      showgrid: false,
    });
    return {values, place: value => places.get(value) ?? 0, ordered: false, style};
  }
  const [least, middle, most] = [values[0], values[(values.length - 1) >> 1], values.at(-1)].map(Number);
  const logarithmic = values.length > 2 && least > 0 && most / least >= 8 && middle < 0.3 * most;
  const marks = every === 1 ? {tickvals: values.map(Number), ticktext: values.map(value => clipped(value))} : {};
  const style = axisStyle(title, {type: logarithmic ? "log" : "linear", ...marks});
  return {values, place: Number, ordered: true, style};
}

/** @param {Quantity} quantity */
export const withUnit = quantity => quantity.name + (quantity.unit ? ` (${quantity.unit})` : "");

/** @param {Quantity} quantity */
const direction = quantity => (quantity.better ? `${quantity.better} is better` : "");

/** @param {Quantity} quantity @param {Mark} mark */
const hover = (quantity, {label, value, error}) =>
  `${plain(label)}<br><b>${figure(value)}${error ? ` ± ${error}` : ""} ${plain(quantity.unit)}</b>`;

/** @param {Track} track @param {Quantity} quantity @param {string} axisName @param {Series[]} series @param {(string | false)[]} remarks */
export function axisChart(track, quantity, axisName, series, remarks, evenly = false) {
  const all = series.flatMap(one => one.marks);
  const scale = scaleOf(
    axisName,
    all.map(mark => mark.x),
    evenly,
  );
  const values = all.map(mark => mark.value);
  const logarithmic = Math.min(...values) > 0 && Math.max(...values) / Math.min(...values) > 50;
  const alone = series.every(one => new Set(one.marks.map(mark => mark.x)).size === one.marks.length);
  const bars = !scale.ordered && alone && !logarithmic && scale.values.length <= 24;
  const names = distinctLabels(
    series.map(one => one.name),
    22,
  );
  const traces = series.map((one, index) => {
    const marks = one.marks.toSorted((a, b) => scale.place(a.x) - scale.place(b.x));
    const color = colour(one.earlier ? "earlier" : "accent");
    const asLine = {
      mode: scale.ordered && alone ? "lines+markers" : "markers",
      marker: {color, size: marks.length > 40 ? 4 : 7},
      line: {color, width: 2, dash: one.earlier ? "dot" : "solid"},
    };
    return {
      name: plain(names[index]),
      x: marks.map(mark => scale.place(mark.x)),
      y: marks.map(mark => mark.value),
      ...(bars ? {type: "bar", marker: {color, cornerradius: 3}} : asLine),
      error_y: {
        array: marks.map(mark => mark.error ?? 0),
        visible: marks.some(mark => mark.error),
        thickness: 1.2,
        width: marks.length > 40 ? 0 : 3,
        color: bars ? colour("ink") : color,
      },
      hovertext: marks.map(mark => `${plain(one.name)} ${hover(quantity, mark)}`),
      hoverinfo: "text",
    };
  });
  return chart(track, `${quantity.name} by ${axisName}`, [direction(quantity), ...remarks], traces, {
    xaxis: scale.style,
    showlegend: series.length > 1,
    bargap: 0.45,
    bargroupgap: 0.08,
    yaxis: axisStyle(withUnit(quantity), logarithmic ? {type: "log", dtick: "D2"} : {rangemode: "tozero"}),
  });
}

/** Where several marks share a cell, it shows the best. @param {Track} track @param {Quantity} quantity @param {string[]} names @param {Mark[]} marks @param {string} remark */
export function heatMap(track, quantity, [xName, yName], marks, remark) {
  const [xValues, yValues] = [marks.map(mark => mark.x), marks.map(mark => mark.y)];
  const [xs, ys] = [scaleOf(xName, xValues, true), scaleOf(yName, yValues, true, 14)];
  /** @type {(Mark | null)[][]} */
  const cells = ys.values.map(() => xs.values.map(() => null));
  const sign = quantity.better === "lower" ? -1 : 1;
  let crowded = false;
  for (const mark of marks) {
    const [row, column] = [cells[ys.place(mark.y)], xs.place(mark.x)];
    const rival = row[column];
    crowded ||= rival !== null;
    if (!rival || sign * mark.value > sign * rival.value) row[column] = mark;
  }
  /** @template T @param {(mark: Mark) => T} take */
  const each = take => cells.map(row => row.map(mark => mark && take(mark)));
  const values = present(cells.flat()).map(mark => mark.value);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  // One large cell would otherwise wash out all the others.
  const logarithmic = least > 0 && most / least > 10;
  const ticks = [least, Math.sqrt(least * most), most];
  const isSmall = xs.values.length <= 8 && ys.values.length <= 10;
  const trace = {
    type: "heatmap",
    z: each(mark => (logarithmic ? Math.log(mark.value) : mark.value)),
    colorscale: [
      [0, colour("accent-soft")],
      [1, colour("accent")],
    ],
    hoverongaps: false,
    hoverinfo: "text",
    hovertext: each(mark => hover(quantity, mark)),
    colorbar: {
      ...{thickness: 8, outlinewidth: 0, xpad: 6, ypad: 0},
      title: {text: clipped(quantity.unit), side: "right"},
      ...(logarithmic && {tickvals: ticks.map(Math.log), ticktext: ticks.map(figure)}),
    },
    ...(isSmall && {
      xgap: 2,
      ygap: 2,
      text: each(mark => figure(mark.value)).map(row => row.map(text => text ?? "")),
      texttemplate: "%{text}",
      textfont: {size: 11},
    }),
  };
  const remarks = [direction(quantity), crowded && `each cell's ${sign > 0 ? "highest" : "lowest"}`, remark];
  const layout = {xaxis: xs.style, yaxis: ys.style};
  return chart(track, `${quantity.name} by ${xName} and ${yName}`, remarks, [trace], layout);
}
