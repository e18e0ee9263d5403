// When each core starts and ends, as a grid in the cores' own coordinates.

import {distinct} from "#logic/collections.js";
import {whole} from "#logic/words.js";
import {el} from "#views/elements.js";

/** @type {Record<string, (core: number[]) => number>} */
export const SPAN_KINDS = {start: core => core[2], end: core => core[3], span: core => core[3] - core[2]};

/** By "x,y". @typedef {Map<string, {value: number, colour: string, words: string}>} Shading */

/** @param {Spans} spans @param {string} kind @returns {Shading} */
export function shadingOf({timing, cores}, kind) {
  const values = cores.map(SPAN_KINDS[kind]);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return new Map(
    cores.map((core, index) => {
      const strength = 12 + (60 * (values[index] - least)) / (most - least || 1);
      const figures = Object.entries(SPAN_KINDS).map(([name, of]) => `${name} ${whole(of(core))}`);
      const colour = `color-mix(in srgb, var(--accent) ${strength}%, var(--card))`;
      const words = `${figures.join(", ")}, in ${timing} cycles`;
      return [`${core[0]},${core[1]}`, {value: values[index], colour, words}];
    }),
  );
}

/** @param {Spans} spans @param {string} kind */
export function spanGrid(spans, kind) {
  const shading = shadingOf(spans, kind);
  const [columns, rows] = [0, 1].map(axis => distinct(spans.cores.map(core => core[axis])).sort((a, b) => a - b));
  /** @param {number} x @param {number} y */
  function cell(x, y) {
    const own = shading.get(`${x},${y}`);
    if (!own) return el("td");
    return el("td", {title: `core (${x}, ${y}): ${own.words}`, style: `background: ${own.colour}`}, whole(own.value));
  }
  const caption = el("caption", `Each core's ${kind}, in ${spans.timing} cycles from the launch's first start`);
  const heading = el("tr", el("th"), ...columns.map(x => el("th", `x=${x}`)));
  const lines = rows.map(y => el("tr", el("th", `y=${y}`), ...columns.map(x => cell(x, y))));
  return el("div.scroll", el("table.spans", caption, heading, lines));
}
