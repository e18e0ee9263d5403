// The critical path, hottest first: as a table, and beside the source.

import {distinct, present, sum} from "#logic/collections.js";
import {excerpts} from "#logic/edits.js";
import {percent, whole} from "#logic/words.js";
import {el, listing} from "#views/elements.js";
import {numberColumn, pagedTable} from "#views/table.js";

const OPEN_SHARE = 0.05; // a passage with no line this hot starts folded

/** While one processor waits for another, the path runs through that other, so most of a wait is not the line's own. @param {PathLine} entry */
const activityOf = entry =>
  present([entry.doing, entry.for && `for ${entry.for}`]).join(", ") +
  (entry.waited > entry.cycles ? ` (${whole(entry.waited)} cycles in all)` : "");

/** The path names a file from the folder of kernels, and a snapshot from the top of the workspace. @param {Track} track @param {Profile} profile @param {string} name */
function sourceOf(track, {sources = {}}, name) {
  const [saved] = Object.keys(sources)
    .filter(path => `/${path}`.endsWith(`/${name}`))
    .sort((one, other) => one.length - other.length);
  return track.files[sources[saved]] ?? [];
}

/** @param {Track} track @param {Profile} profile @param {CriticalPath} path */
export function pathTable(track, profile, {cycles, lines}) {
  /** @param {PathLine} entry */
  function where({file, line, kernel}) {
    const text = track.texts[sourceOf(track, profile, file)[line - 1]];
    const place = present([file.split("/").slice(-2).join("/"), line]).join(":") || kernel;
    return [el("span", {title: file}, place), text && el("code.below", text.trim())];
  }
  /** @type {Column<PathLine>[]} */
  const columns = [
    {title: "Share", style: ".number", cell: entry => el("b", percent(entry.cycles / cycles, 0))},
    numberColumn("Cycles", entry => entry.cycles, whole),
    {title: "Where", style: ".long", cell: where},
    {title: "Doing", style: ".long", cell: entry => [activityOf(entry), " ", el("small.muted", entry.cores)]},
  ];
  return el("div.path", pagedTable(columns, lines, {size: 6}));
}

/** @param {Track} track @param {Profile} profile @param {CriticalPath} path */
export function hotPassages(track, profile, {cycles, lines}) {
  /** @param {PathLine[]} entries */
  const spentIn = entries => sum(entries.map(entry => entry.cycles));
  /** @param {string} text @param {number} index @param {PathLine[]} own */
  const sourceLine = (text, index, own = []) =>
    el(
      own.length ? "p.hot" : "p",
      {style: `--share: ${percent(spentIn(own) / cycles)}`},
      el("i.cycles", own.length > 0 && whole(spentIn(own))),
      el("i", index + 1),
      text,
      own.length > 0 && el("em", distinct(own.map(activityOf)).join("; ")),
    );
  const passages = [...Map.groupBy(lines, entry => entry.file)].flatMap(([name, entries]) => {
    const source = sourceOf(track, profile, name);
    const byLine = Map.groupBy(entries, entry => entry.line - 1);
    return excerpts(source.length, index => byLine.has(index)).map(run => ({
      name,
      spent: spentIn(run.flatMap(index => byLine.get(index) ?? [])),
      hottest: Math.max(...run.map(index => spentIn(byLine.get(index) ?? []))),
      shown: run.map(index => sourceLine(track.texts[source[index]], index, byLine.get(index))),
    }));
  });
  return passages
    .sort((a, b) => b.hottest - a.hottest)
    .map(({name, spent, hottest, shown}, place) => {
      const title = `${name}: ${whole(spent)} cycles, ${percent(spent / cycles, 0)} of the critical path`;
      return listing(title, shown, !place || hottest >= OPEN_SHARE * cycles);
    });
}
