// The chip, with the load on each link and a mark on the resource that bounds the point.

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

// `byCore` is from spansByCore, or empty.
function chipFigure(track, drawing, noc, byCore) {
  const [width, height, nodes] = track.layouts[drawing.layout];
  const at = index => EDGE + index * PITCH,
    way = noc ? -1 : 1;
  const links = drawing.links.filter(link => link[0] === noc).sort((a, b) => a[4] - b[4]);
  const busy = share => `${+(share / 100).toFixed(share < 100 ? 2 : 0)}%`;
  const stroke = (x1, y1, x2, y2) => `M${at(x1)} ${at(y1)}L${at(x2)} ${at(y2)}`;

  function course([, x, y, vertical]) {
    const [dx, dy] = vertical ? [0, way] : [way, 0];
    const toX = (x + dx + width) % width,
      toY = (y + dy + height) % height;
    // The NoC is a torus: a link off one edge comes back in at the other.
    const d =
      toX === x + dx && toY === y + dy
        ? stroke(x, y, toX, toY)
        : stroke(x, y, x + dx / 2, y + dy / 2) + stroke(toX - dx / 2, toY - dy / 2, toX, toY);
    return {d, toX, toY};
  }
  function wire(found) {
    const [, x, y, , share] = found,
      {d, toX, toY} = course(found);
    return svg(
      "path.link",
      {d, stroke: loadColour(share / 1e4), "stroke-width": 1.2 + 9 * Math.min(share / 1e4, 1)},
      svg("title", {}, `router (${x}, ${y}) to (${toX}, ${toY}): busy ${busy(share)} of the time`),
    );
  }
  function node([x, y, kind, label, ...core], index) {
    const known = kind === "tensix" || kind === "dram",
      size = known ? NODE : NODE / 2,
      own = byCore.get(core.join());
    const shape = svg(
      `rect.${known ? kind : "other"}${active.has(index) ? ".active" : ""}`,
      {x: at(x) - size / 2, y: at(y) - size / 2, width: size, height: size, rx: kind === "tensix" ? 2.5 : size / 2},
      svg("title", {}, `${label || kind} at router (${x}, ${y})`, own && `: ${own.words}`),
    );
    if (own) shape.style.fill = own.colour;
    return shape;
  }
  const active = new Set(drawing.active),
    {named} = drawing;
  // A name such as "NoC 1's link into core (0, 0)" is about that NoC alone.
  const isNamedHere = named && !named.name.startsWith(`NoC ${1 - noc}`);
  const namedNodes = isNamedHere ? named.nodes : [],
    namedLinks = named?.links.filter(found => found[0] === noc) ?? [];
  // Sentences name links by their routers' coordinates, and cores by their own. The map has both.
  const cores = nodes.filter(found => found.length > 4);
  const [coreColumns, coreRows] = [0, 1].map(axis => [...new Map(cores.map(core => [core[axis], core[4 + axis]]))]);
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
        `flows ${noc ? "left and up" : "right and down"} · ${links.length ? `busiest link ${busy(links.at(-1)[4])}` : "idle"}`,
      ),
      track.modelled && el("span.badge.modelled.push", "modelled"),
    ),
    svg(
      "svg.chip",
      {viewBox: `0 0 ${at(width + 0.1)} ${at(height + 0.1)}`, role: "img", "aria-label": `Link loads of NoC ${noc}`},
      columns.map(x => svg("text", {x: at(x), y: 9}, String(x))),
      rows.map(y => svg("text", {x: 8, y: at(y)}, String(y))),
      coreColumns.map(([x, own]) => svg("text.own", {x: at(x), y: at(height - 0.2)}, String(own))),
      coreRows.map(([y, own]) => svg("text.own", {x: at(width - 0.2), y: at(y)}, String(own))),
      svg("path.idle", {d: mesh.join("")}),
      namedLinks.map(found => svg("path.named", {d: course(found).d}, svg("title", {}, named.name))),
      links.map(wire),
      nodes.map(node),
      namedNodes.map(([x, y]) => svg("circle.named", {cx: at(x), cy: at(y), r: NODE}, svg("title", {}, named.name))),
    ),
  );
}

function chipKey({named}, shadedBy) {
  const sample = (style, rx, text) => [
    svg("svg", {width: 14, height: 14}, svg(`rect.${style}`, {x: 1, y: 1, width: NODE, height: NODE, rx})),
    text,
  ];
  const ramp = el("span.ramp");
  ramp.style.background = `linear-gradient(to right, ${LOADS.map(rgb)})`;
  return el(
    "div.bar.chip-key",
    "Link busy: 0%",
    ramp,
    "100%",
    sample("tensix.active", 2.5, shadedBy ? `core in use, stronger for a greater ${shadedBy}` : "core in use"),
    sample("tensix", 2.5, "idle core"),
    sample("dram.active", 6, "DRAM in use"),
    sample("dram", 6, "idle DRAM"),
    named && el("span.bar", sample("named", 6, named.name)),
    el(
      "span",
      "Router coordinates are at the top and left, and ",
      el("span.own", "cores' own"),
      " at the bottom and right.",
    ),
  );
}
