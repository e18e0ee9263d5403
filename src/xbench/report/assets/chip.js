// A profiled point: what bounds it, and the chip with the load on each link.

const PITCH = 34,
  NODE = 12,
  EDGE = 38;
const LOADS = [
  [246, 205, 96],
  [238, 125, 34],
  [196, 28, 48],
];
const rgb = channels => `rgb(${channels.map(Math.round)})`;

function loadColour(share) {
  const position = Math.min(share, 1) * (LOADS.length - 1),
    low = Math.min(Math.floor(position), LOADS.length - 2);
  return rgb(LOADS[low].map((channel, index) => channel + (LOADS[low + 1][index] - channel) * (position - low)));
}

function chipFigure(track, drawing, noc) {
  const [width, height, nodes] = track.layouts[drawing.layout];
  const at = index => EDGE + index * PITCH,
    way = noc ? -1 : 1;
  const links = drawing.links.filter(link => link[0] === noc).sort((a, b) => a[4] - b[4]);
  const percent = share => `${+(share / 100).toFixed(share < 100 ? 2 : 0)}%`;
  const stroke = (x1, y1, x2, y2) => `M${at(x1)} ${at(y1)}L${at(x2)} ${at(y2)}`;

  function link([, x, y, vertical, share]) {
    const [dx, dy] = vertical ? [0, way] : [way, 0];
    const toX = (x + dx + width) % width,
      toY = (y + dy + height) % height;
    // The NoC is a torus: a link off one edge comes back in at the other.
    const d =
      toX === x + dx && toY === y + dy
        ? stroke(x, y, toX, toY)
        : stroke(x, y, x + dx / 2, y + dy / 2) + stroke(toX - dx / 2, toY - dy / 2, toX, toY);
    return svg(
      "path.link",
      {d, stroke: loadColour(share / 1e4), "stroke-width": 1.2 + 9 * Math.min(share / 1e4, 1)},
      svg("title", {}, `(${x}, ${y}) to (${toX}, ${toY}): busy ${percent(share)} of the time`),
    );
  }
  function node([x, y, kind, label], index) {
    const known = kind === "tensix" || kind === "dram",
      size = known ? NODE : NODE / 2;
    return svg(
      `rect.${known ? kind : "other"}${active.has(index) ? ".active" : ""}`,
      {x: at(x) - size / 2, y: at(y) - size / 2, width: size, height: size, rx: kind === "tensix" ? 2.5 : size / 2},
      svg("title", {}, `${label || kind} at router (${x}, ${y})`),
    );
  }
  const active = new Set(drawing.active);
  const columns = [...Array(width).keys()],
    rows = [...Array(height).keys()];
  const mesh = columns
    .map(x => stroke(x, -0.5, x, height - 0.5))
    .concat(rows.map(y => stroke(-0.5, y, width - 0.5, y)));
  return el(
    "figure",
    el(
      "figcaption",
      el("b", `NoC ${noc}`),
      el(
        "span.muted",
        `flows ${noc ? "left and up" : "right and down"} · ${links.length ? `busiest link ${percent(links.at(-1)[4])}` : "idle"}`,
      ),
      track.modelled && el("span.badge.modelled.push", "modelled"),
    ),
    svg(
      "svg.chip",
      {viewBox: `0 0 ${at(width - 0.5)} ${at(height - 0.5)}`, role: "img", "aria-label": `Link loads of NoC ${noc}`},
      columns.map(x => svg("text", {x: at(x), y: 9}, String(x))),
      rows.map(y => svg("text", {x: 8, y: at(y)}, String(y))),
      svg("path.idle", {d: mesh.join("")}),
      links.map(link),
      nodes.map(node),
    ),
  );
}

function chipKey() {
  const sample = (style, rx, text) => [
    svg("svg", {width: 14, height: 14}, svg(`rect.${style}`, {x: 1, y: 1, width: NODE, height: NODE, rx})),
    text,
  ];
  const ramp = el("span.ramp");
  ramp.style.background = `linear-gradient(to right, ${LOADS.map(rgb)})`;
  return el(
    "div.bar.key",
    "Link busy: 0%",
    ramp,
    "100%",
    sample("tensix.active", 2.5, "core in use"),
    sample("tensix", 2.5, "idle core"),
    sample("dram.active", 6, "DRAM in use"),
    sample("dram", 6, "idle DRAM"),
  );
}

function profileCard(track, round) {
  if (!round.profiles.length) return null;
  const axes = varyingAxes(track, pointsOf(round)),
    body = el("div.stack");
  const profiles = round.profiles.slice(0, MAX_CHOICES);
  function draw(position) {
    const [, bound, drawing] = profiles[position];
    replace(
      body,
      bound > 0 && el("p.bound", track.texts[bound]),
      typeof drawing === "number"
        ? el("p.muted", track.texts[drawing])
        : [
            el(
              "div.charts",
              [0, 1].map(noc => chipFigure(track, drawing, noc)),
            ),
            chipKey(),
          ],
    );
  }
  draw(0);
  const labels = profiles.map(([point]) => labelOf(track, point, axes));
  return card(
    "profile",
    "Where the time goes",
    el(
      "div.bar.push",
      profiles.length < round.profiles.length &&
        el("span.muted", `the first ${MAX_CHOICES} of ${whole(round.profiles.length)} profiles`),
      profiles.length > 1 ? select("Point", labels, 0, draw) : el("span.muted", labels[0]),
    ),
    body,
  );
}
