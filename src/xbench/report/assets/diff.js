// What changed in the sources between any two rounds. A file is a list of numbers into track.texts, or null.

const CONTEXT_LINES = 3;
const MAX_DIFF_LINES = 2000; // of each file that are shown; the counts are always whole
const MAX_EDITS = 2000; // past this, the file is shown as replaced

// The shortest edit, as [mark, old position, new position]: Myers, "An O(ND) difference algorithm" (1986).
function editScript(old, now) {
  const fronts = [];
  const comesFromAbove = (front, k, d) => k === -d || (k !== d && front[k - 1 + d - 1] < front[k + 1 + d - 1]);
  for (let d = 0; d <= MAX_EDITS; d++) {
    const last = fronts.at(-1),
      front = new Int32Array(2 * d + 1);
    for (let k = -d; k <= d; k += 2) {
      let x = !d ? 0 : comesFromAbove(last, k, d) ? last[k + d] : last[k + d - 2] + 1;
      while (x < old.length && x - k < now.length && old[x] === now[x - k]) x++;
      front[k + d] = x;
      if (x >= old.length && x - k >= now.length) return retrace();
    }
    fronts.push(front);
  }
  return [...old.map((_, x) => ["-", x, null]), ...now.map((_, y) => ["+", null, y])];

  function retrace() {
    const steps = [];
    let [x, y] = [old.length, now.length];
    for (let d = fronts.length; d >= 0; d--) {
      const k = x - y,
        isAdded = d > 0 && comesFromAbove(fronts[d - 1], k, d);
      const start = !d ? 0 : isAdded ? fronts[d - 1][k + d] : fronts[d - 1][k + d - 2] + 1;
      while (x > start) steps.push([" ", --x, --y]);
      if (d) steps.push(isAdded ? ["+", null, --y] : ["-", --x, null]);
    }
    return steps.reverse();
  }
}

// The positions within a few lines of one that `matters`, with null where some are skipped.
function excerpt(count, matters) {
  const kept = [];
  for (let index = 0; index < count; index++) {
    let isNear = false;
    for (let other = index - CONTEXT_LINES; other <= index + CONTEXT_LINES; other++) isNear ||= matters(other);
    if (isNear && kept.length && kept.at(-1) !== index - 1) kept.push(null);
    if (isNear) kept.push(index);
  }
  return kept;
}

function fileChange(track, name, before, after) {
  const [old, now] = [before, after].map(file => (file === undefined ? [] : track.files[file]));
  if (!old || !now) return {name, added: 0, removed: 0, lines: [["@", null, null, "binary, or too long to compare"]]};
  const script = editScript(old, now),
    count = mark => script.filter(step => step[0] === mark).length;
  const lines = excerpt(script.length, index => (script[index]?.[0] ?? " ") !== " ").map(index => {
    if (index === null) return ["@", null, null, ""];
    const [mark, x, y] = script[index];
    return [mark, x === null ? null : x + 1, y === null ? null : y + 1, track.texts[y === null ? old[x] : now[y]]];
  });
  if (lines.length > MAX_DIFF_LINES)
    lines.splice(MAX_DIFF_LINES, Infinity, ["@", null, null, `and ${whole(lines.length - MAX_DIFF_LINES)} more lines`]);
  if (!lines.length) lines.push(["@", null, null, "only the name or the line endings differ"]);
  return {name, added: count("+"), removed: count("-"), lines};
}

// The files that differ, kernels first.
function sourceChanges(track, a, b) {
  const problem = a.problem ?? b.problem;
  if (problem) return {problem, files: []};
  const [before, after] = [a, b].map(side => new Map(Object.entries(side.sources)));
  const origins = new Map([...before.keys(), ...after.keys()].map(name => [name, name]));
  const gone = [...before.keys()].filter(name => !after.has(name)),
    added = [...after.keys()].filter(name => !before.has(name));
  // reader_v2.cpp in place of reader_v1.cpp reads best as an edit.
  if (gone.length === 1 && added.length === 1 && gone[0].split(".").at(-1) === added[0].split(".").at(-1)) {
    origins.set(added[0], gone[0]);
    origins.delete(gone[0]);
  }
  const files = [...origins]
    .filter(([name, origin]) => name !== origin || before.get(name) !== after.get(name))
    .sort(([one], [other]) => one.endsWith(".yaml") - other.endsWith(".yaml") || natural(one, other))
    .map(([name, origin]) =>
      fileChange(track, name === origin ? name : `${origin} → ${name}`, before.get(origin), after.get(name)),
    );
  return {files};
}

const lineCounts = (added, removed) => [" ", el("span.good", `+${added}`), " ", el("span.bad", `−${removed}`)];
const listingOf = (title, lines) =>
  el("details.file", {open: ""}, el("summary", title), el("div.diff", el("div", lines)));

function diffCard(comparison, {files, problem}, aside) {
  const styles = {"+": ".added", "-": ".removed", "@": ".gap", " ": ""};
  const line = ([mark, before, after, text]) =>
    el(`p${styles[mark]}`, el("i", before), el("i", after), el("i.mark", mark === "@" ? "⋯" : mark), text);
  const shown = files.map(({name, added, removed, lines}) =>
    listingOf([name, lineCounts(added, removed)], lines.map(line)),
  );
  return card(
    "sources",
    `Sources, from round ${comparison.a.round.name} to round ${comparison.b.round.name}`,
    null,
    files.length
      ? el("div.changes", el("div.stack", shown), aside)
      : el("p.muted", problem ?? "The kernels and the experiment's file are the same."),
  );
}
