// Every experiment on every device, the worst first.

import {gainsOf} from "#logic/gains.js";
import {plural, whole} from "#logic/words.js";
import {link} from "#views/address.js";
import {deviceOf, lastRound, TRACKS} from "#views/data.js";
import {badge, card, el, folded, svg} from "#views/elements.js";
import {flagLines, gateBadge} from "#views/flags.js";
import {changeInBrief} from "#views/history.js";
import {pagedTable} from "#views/table.js";

/** @param {Track} track */
function sparkline(track) {
  const gains = gainsOf(track);
  const line = gains.filter(one => one.first === gains.at(-1)?.first);
  if (line.length < 2) return "–";
  const logs = line.map(one => Math.log(one.gain));
  const [least, most] = [Math.min(...logs, -0.05), Math.max(...logs, 0.05)];
  /** @param {number} log */
  const y = log => 22 - (20 * (log - least)) / (most - least);
  const points = logs.map((log, index) => `${2 + (92 * index) / (logs.length - 1)},${y(log)}`).join(" ");
  return el(
    "div.trend",
    svg(
      "svg.spark",
      {width: 96, height: 24, role: "img", "aria-label": "Speed over the rounds"},
      svg("path.base", {d: `M0 ${y(0)}H96`}),
      svg("polyline", {points}),
    ),
    el("small.muted", line.at(-1)?.words),
  );
}

/** Regressions come first, then points that have always failed, then what the gate could not cover. @param {Track} track */
function placeOf(track) {
  const [worst] = track.flags;
  if (worst && worst.kind !== "uncovered") return [0, ...worst.gravity];
  return [lastRound(track).sides[0].failures.length ? 1 : worst ? 2 : 3, 0, 0];
}

export const WORST_FIRST = TRACKS.toSorted((one, other) => {
  const [a, b] = [one, other].map(placeOf);
  return a[0] - b[0] || a[1] - b[1] || a[2] - b[2];
});

/** Beside a regression, the change against the round before alone would mislead. @param {Track} track */
function change(track) {
  const hasRegressed = track.flags.some(flag => flag.failsGate && flag.kind !== "uncovered");
  return [flagLines(track), !hasRegressed && el("p", changeInBrief(track, lastRound(track)))];
}

/** @param {Track} track */
function failures(track) {
  const [side] = lastRound(track).sides;
  const [failed, all] = [side.failures.length, plural(side.results.length, "point")];
  return failed ? badge(`${whole(failed)} of ${all} failed`, "bad") : el("span.muted", `none in ${all}`);
}

/** @param {Track} track @param {string} place @param {Content[]} content */
export const trackLink = (track, place, ...content) =>
  link({track, round: lastRound(track)}, `${place} ${TRACKS.indexOf(track)}`, content);

export function overviewCard() {
  /** @type {Column<Track>[]} */
  const columns = [
    {title: "Experiment", style: ".key.untitled", cell: track => trackLink(track, "overview", el("b", track.exp))},
    {
      title: "Device",
      style: ".untitled",
      cell: track => [
        el("span", {title: track.description}, deviceOf(track)),
        " ",
        track.modelled && badge("modelled", "modelled"),
      ],
    },
    {
      title: "Last round",
      cell: track => [el("b", lastRound(track).name), " ", el("span.muted", folded(lastRound(track).note, 60))],
    },
    {title: "Gate", cell: gateBadge},
    {title: "Change", style: ".long", cell: change},
    {title: "Failures", style: ".whole", cell: failures},
    {title: "Trend", style: ".long", cell: sparkline},
  ];
  const table = pagedTable(columns, WORST_FIRST, {
    size: 50,
    decorate: (line, track) => line.setAttribute("data-track", String(TRACKS.indexOf(track))),
  });
  return card("overview", "Overview", null, table);
}
