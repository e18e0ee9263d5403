// The chip, with the load on each link and a mark on the resource that bounds the point.

import {el, svg} from "#views/elements.js";

/** @import {Shading} from "#views/spans.js" */

const [PITCH, NODE, EDGE] = [34, 12, 38];
const LOADS = [
  [246, 205, 96],
  [238, 125, 34],
  [196, 28, 48],
];

/** @param {number[]} channels */
const rgb = channels => `rgb(${channels.map(Math.round)})`;
/** @param {number} index */
const at = index => EDGE + index * PITCH;
/** @param {number[]} ends */
const stroke = (...[x1, y1, x2, y2]) => `M${at(x1)} ${at(y1)}L${at(x2)} ${at(y2)}`;
/** @param {ChipLink} link */
const busy = link => `${+(link[4] / 100).toFixed(link[4] < 100 ? 2 : 0)}%`;

/** @param {number} share */
function loadColour(share) {
  const position = share * (LOADS.length - 1);
  const low = Math.min(Math.floor(position), LOADS.length - 2);
  return rgb(LOADS[low].map((channel, index) => channel + (LOADS[low + 1][index] - channel) * (position - low)));
}

/** @param {ChipLink} link @param {number} width @param {number} height */
function course([noc, x, y, vertical], width, height) {
  const way = noc ? -1 : 1;
  const [dx, dy] = vertical ? [0, way] : [way, 0];
  const [toX, toY] = [(x + dx + width) % width, (y + dy + height) % height];
  // The NoC is a torus: a link off one edge comes back in at the other.
  const d =
    toX === x + dx && toY === y + dy
      ? stroke(x, y, toX, toY)
      : stroke(x, y, x + dx / 2, y + dy / 2) + stroke(toX - dx / 2, toY - dy / 2, toX, toY);
  return {d, words: `router (${x}, ${y}) to (${toX}, ${toY})`};
}

/** @param {ChipLink} link @param {number} width @param {number} height */
function wire(link, width, height) {
  const {d, words} = course(link, width, height);
  const share = Math.min(link[4] / 1e4, 1);
  const title = svg("title", {}, `${words}: busy ${busy(link)} of the time`);
  return svg("path.link", {d, stroke: loadColour(share), "stroke-width": 1.2 + 9 * share}, title);
}

/** @param {ChipNode} node @param {boolean} isActive @param {Shading} [shading] */
function nodeShape([x, y, kind, label, ...core], isActive, shading) {
  const isKnown = kind === "tensix" || kind === "dram";
  const size = isKnown ? NODE : NODE / 2;
  const own = shading?.get(core.join());
  const box = {x: at(x) - size / 2, y: at(y) - size / 2, width: size, height: size};
  return svg(
    `rect.${isKnown ? kind : "other"}${isActive ? ".active" : ""}`,
    {...box, rx: kind === "tensix" ? 2.5 : size / 2, ...(own && {style: `fill: ${own.colour}`})},
    svg("title", {}, `${label || kind} at router (${x}, ${y})`, own && `: ${own.words}`),
  );
}

/** @param {Track} track @param {Drawing} drawing @param {number} noc @param {Shading} [shading] */
export function chipFigure(track, drawing, noc, shading) {
  const [width, height, nodes] = track.layouts[drawing.layout];
  const links = drawing.links.filter(link => link[0] === noc).sort((a, b) => a[4] - b[4]);
  const busiest = links.at(-1);
  const active = new Set(drawing.active);
  const {named} = drawing;
  // A name such as "NoC 1's link into core (0, 0)" is about that NoC alone.
  const namedNodes = named && !named.name.startsWith(`NoC ${1 - noc}`) ? named.nodes : [];
  const namedLinks = named?.links.filter(link => link[0] === noc) ?? [];
  // Sentences name links by their routers' coordinates, and cores by their own. The map has both.
  const cores = nodes.filter(node => node.length > 4);
  const coreColumns = [...new Map(cores.map(core => [core[0], core[4]]))];
  const coreRows = [...new Map(cores.map(core => [core[1], core[5]]))];
  const [columns, rows] = [[...Array(width).keys()], [...Array(height).keys()]];
  const mesh = [
    ...columns.map(x => stroke(x, -0.5, x, height - 0.5)),
    ...rows.map(y => stroke(-0.5, y, width - 0.5, y)),
  ];
  const flow = `flows ${noc ? "left and up" : "right and down"}`;
  return el(
    "figure",
    el(
      "figcaption",
      el("b", `NoC ${noc}`),
      el("span.muted", `${flow} · ${busiest ? `busiest link ${busy(busiest)}` : "idle"}`),
      track.modelled && el("span.badge.modelled.push", "modelled"),
    ),
    svg(
      "svg.chip",
      {viewBox: `0 0 ${at(width + 0.1)} ${at(height + 0.1)}`, role: "img", "aria-label": `Link loads of NoC ${noc}`},
      columns.map(x => svg("text", {x: at(x), y: 9}, x)),
      rows.map(y => svg("text", {x: 8, y: at(y)}, y)),
      coreColumns.map(([x, own]) => svg("text.own", {x: at(x), y: at(height - 0.2)}, own)),
      coreRows.map(([y, own]) => svg("text.own", {x: at(width - 0.2), y: at(y)}, own)),
      svg("path.idle", {d: mesh.join("")}),
      namedLinks.map(link => svg("path.named", {d: course(link, width, height).d}, svg("title", {}, named?.name))),
      links.map(link => wire(link, width, height)),
      nodes.map((node, index) => nodeShape(node, active.has(index), shading)),
      namedNodes.map(([x, y]) => svg("circle.named", {cx: at(x), cy: at(y), r: NODE}, svg("title", {}, named?.name))),
    ),
  );
}

/** @param {Drawing} drawing @param {string} [shadedBy] */
export function chipKey({named}, shadedBy) {
  /** @param {string} style @param {number} rx @param {string} text */
  const sample = (style, rx, text) => [
    svg("svg", {width: 14, height: 14}, svg(`rect.${style}`, {x: 1, y: 1, width: NODE, height: NODE, rx})),
    text,
  ];
  const own = el("span.own", "cores' own");
  return el(
    "div.bar.chip-key",
    "Link busy: 0%",
    el("span.ramp", {style: `background: linear-gradient(to right, ${LOADS.map(rgb)})`}),
    "100%",
    sample("tensix.active", 2.5, shadedBy ? `core in use, stronger for a greater ${shadedBy}` : "core in use"),
    sample("tensix", 2.5, "idle core"),
    sample("dram.active", 6, "DRAM in use"),
    sample("dram", 6, "idle DRAM"),
    named && el("span.bar", sample("named", 6, named.name)),
    el("span", "Router coordinates are at the top and left, and ", own, " at the bottom and right."),
  );
}
