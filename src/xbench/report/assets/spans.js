// When each core starts and ends, as a grid in the cores' own coordinates.

const SPAN_KINDS = {start: ([, , start]) => start, end: ([, , , end]) => end, span: ([, , start, end]) => end - start};

// By "x,y": each core's figures in words, and its value of this kind with its place between the least and the most.
function spansByCore({timing, cores}, kind) {
  const values = cores.map(SPAN_KINDS[kind]),
    [least, most] = [Math.min(...values), Math.max(...values)];
  const words = core => Object.entries(SPAN_KINDS).map(([name, of]) => `${name} ${whole(of(core))}`);
  return new Map(
    cores.map((core, index) => [
      `${core[0]},${core[1]}`,
      {
        value: values[index],
        colour: `color-mix(in srgb, var(--accent) ${12 + (60 * (values[index] - least)) / (most - least || 1)}%, var(--card))`,
        words: `${words(core).join(", ")}, in ${timing} cycles`,
      },
    ]),
  );
}

function spanGrid(spans, kind) {
  const byCore = spansByCore(spans, kind);
  const [columns, rows] = [0, 1].map(axis => [...new Set(spans.cores.map(core => core[axis]))].sort((a, b) => a - b));
  function cell(x, y) {
    const own = byCore.get(`${x},${y}`);
    if (!own) return el("td");
    const shown = el("td", {title: `core (${x}, ${y}): ${own.words}`}, whole(own.value));
    shown.style.background = own.colour;
    return shown;
  }
  const line = y => el("tr", el("th", `y=${y}`), columns.map(x => cell(x, y)));
  return el(
    "div.scroll",
    el(
      "table.spans",
      el("caption", `Each core's ${kind}, in ${spans.timing} cycles from the launch's first start`),
      el("tr", el("th"), columns.map(x => el("th", `x=${x}`))),
      rows.map(line),
    ),
  );
}
