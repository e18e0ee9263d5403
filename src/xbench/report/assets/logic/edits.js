// What changed in the sources between any two rounds.

import {diffArrays} from "diff";
import {natural, whole} from "#logic/words.js";

const CONTEXT_LINES = 3;
const MAX_DIFF_LINES = 2000; // of each file that are shown; the counts are always whole
const MAX_EDITS = 2000; // past this, the file is shown as replaced

/** The mark is "+", "-", " ", or "@" for a gap. @typedef {{mark: string, before?: number, after?: number, text: string}} DiffLine */
/** @typedef {{name: string, added: number, removed: number, lines: DiffLine[]}} FileChange */
/** @typedef {{files: FileChange[], problem?: string}} Changes */

/** Runs of the positions that are within a few lines of one that matters. @param {number} count @param {(index: number) => boolean} matters */
export function excerpts(count, matters) {
  /** @type {number[][]} */
  const runs = [];
  for (let index = 0; index < count; index++) {
    let isNear = false;
    for (let other = index - CONTEXT_LINES; other <= index + CONTEXT_LINES; other++) isNear ||= matters(other);
    const last = runs.at(-1);
    if (isNear && last?.at(-1) === index - 1) last.push(index);
    else if (isNear) runs.push([index]);
  }
  return runs;
}

/** @param {Track} track @param {number[]} old @param {number[]} now @returns {DiffLine[]} */
function markedLines(track, old, now) {
  const parts = diffArrays(old, now, {maxEditLength: MAX_EDITS}) ?? [
    {value: old, removed: true, added: false},
    {value: now, removed: false, added: true},
  ];
  let [before, after] = [0, 0];
  return parts.flatMap(({value, added, removed}) =>
    value.map(line => ({
      mark: added ? "+" : removed ? "-" : " ",
      before: added ? undefined : ++before,
      after: removed ? undefined : ++after,
      text: track.texts[line],
    })),
  );
}

/** @param {string} text @returns {DiffLine} */
const gap = text => ({mark: "@", text});

/** @param {Track} track @param {string} name @param {(number | undefined)[]} versions @returns {FileChange} */
function fileChange(track, name, versions) {
  const [old, now] = versions.map(file => (file === undefined ? [] : track.files[file]));
  if (!old || !now) return {name, added: 0, removed: 0, lines: [gap("binary, or too long to compare")]};
  const all = markedLines(track, old, now);
  const runs = excerpts(all.length, index => (all[index]?.mark ?? " ") !== " ");
  const lines = runs.flatMap(run => [gap(""), ...run.map(index => all[index])]).slice(1);
  if (lines.length > MAX_DIFF_LINES)
    lines.splice(MAX_DIFF_LINES, Infinity, gap(`and ${whole(lines.length - MAX_DIFF_LINES)} more lines`));
  if (!lines.length) lines.push(gap("only the name or the line endings differ"));
  const [added, removed] = ["+", "-"].map(mark => all.filter(line => line.mark === mark).length);
  return {name, added, removed, lines};
}

/** The files that differ, kernels first. @param {Track} track @param {Side} a @param {Side} b @returns {Changes} */
export function sourceChanges(track, a, b) {
  const problem = a.problem ?? b.problem;
  if (problem) return {problem, files: []};
  const [before, after] = [a, b].map(side => new Map(Object.entries(side.sources)));
  const origins = new Map([...before.keys(), ...after.keys()].map(name => [name, name]));
  const gone = [...before.keys()].filter(name => !after.has(name));
  const added = [...after.keys()].filter(name => !before.has(name));
  // reader_v2.cpp in place of reader_v1.cpp reads best as an edit.
  if (gone.length === 1 && added.length === 1 && gone[0].split(".").at(-1) === added[0].split(".").at(-1)) {
    origins.set(added[0], gone[0]);
    origins.delete(gone[0]);
  }
  const files = [...origins]
    .filter(([name, origin]) => name !== origin || before.get(name) !== after.get(name))
    .sort(([one], [other]) => +one.endsWith(".yaml") - +other.endsWith(".yaml") || natural(one, other))
    .map(([name, origin]) =>
      fileChange(track, name === origin ? name : `${origin} → ${name}`, [before.get(origin), after.get(name)]),
    );
  return {files};
}
