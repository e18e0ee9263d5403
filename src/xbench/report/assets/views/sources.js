// The diff of two rounds' sources.

import {card, el, listing} from "#views/elements.js";

/** @import {Changes, DiffLine} from "#logic/edits.js" */

/** @type {Record<string, string>} */
const STYLES = {"+": "added", "-": "removed", "@": "gap", " ": ""};

/** @param {number} added @param {number} removed */
export const lineCounts = (added, removed) => [" ", el("span.good", `+${added}`), " ", el("span.bad", `−${removed}`)];

/** @param {DiffLine} line */
const diffLine = ({mark, before, after, text}) =>
  el(`p.${STYLES[mark]}`, el("i", before), el("i", after), el("i.mark", mark === "@" ? "⋯" : mark), text);

/** @param {Comparison} comparison @param {Changes} changes @param {Content} aside */
export function sourcesCard({a, b}, {files, problem}, aside) {
  const shown = files.map(({name, added, removed, lines}) =>
    listing([name, lineCounts(added, removed)], lines.map(diffLine)),
  );
  const body = files.length
    ? el("div.changes", el("div.stack", shown), aside)
    : el("p.muted", problem ?? "The kernels and the experiment's file are the same.");
  return card("sources", `Sources, from ${a.name} to ${b.name}`, null, body);
}
