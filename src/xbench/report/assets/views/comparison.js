// Two sides, point by point.

import {present} from "#logic/collections.js";
import {exclusiveAxes} from "#logic/matching.js";
import {resultOf} from "#logic/pairs.js";
import {has, labelOf, namingAxes, valueAt} from "#logic/parameters.js";
import {fixed, percent, plural, spaced} from "#logic/words.js";
import {badge, card, el, folded, svg, TONES} from "#views/elements.js";
import {filteredTable, numberColumn, pagedTable} from "#views/table.js";

/** The ratio and its interval on a logarithmic scale. @param {Pair} pair @param {number} reach the edge */
function intervalBar({ratio, low, high, verdict, caveat}, reach) {
  if (ratio === null) return null;
  /** @param {number} value */
  const x = value => 70 + 64 * Math.max(-1, Math.min(1, Math.log(value) / reach));
  const tone = `var(--${caveat ? "warn" : (TONES[verdict ?? ""] ?? "earlier")})`;
  const width = Math.abs(x(ratio) - 70);
  return svg(
    "svg.interval",
    {width: 140, height: 16},
    svg("rect", {x: Math.min(70, x(ratio)), y: 4, width, height: 8, fill: tone, opacity: 0.22}),
    svg("path", {d: "M70 0V16", stroke: "var(--earlier)"}),
    low !== null && high !== null && svg("path", {d: `M${x(low)} 8H${x(high)}`, stroke: tone, "stroke-width": 2}),
    svg("circle", {cx: x(ratio), cy: 8, r: 3.5, fill: tone}),
  );
}

/** @param {Track} track @param {Comparison} comparison */
export function comparisonNotes(track, {a, b, by, pairs, drift}) {
  const assumed = track.thresholds.drift;
  const interleaved = pairs.filter(pair => pair.interleaved).length;
  const only = exclusiveAxes(track, a.results, b.results, track.ignored).map(axes =>
    axes.map(axis => track.parameters[axis]),
  );
  const holders = [a, b].flatMap((side, index) =>
    only[index].length ? `Only ${side.name} has ${only[index].join(", ")}.` : [],
  );
  const renaming = `That may be a renaming, so points with other values are not matched. To match them, write the report with --ignore ${only.flat()}.`;
  const notes = [
    drift > track.rules.notableDrifts * assumed &&
      `Repeated runs drift by ${percent(drift)}, not the ${percent(assumed)} assumed, so the intervals are wider.`,
    interleaved && `The rounds were run interleaved: only those runs are used for ${plural(interleaved, "point")}.`,
    holders.length &&
      `${holders.join(" ")} ${holders.length > 1 ? renaming : "Points are matched on the other parameters."}`,
    !track.isScripts && !pairs.some(pair => pair.a && pair.b) && "No point has the same parameters on both sides.",
    track.modelled && by?.isOneChip === false && "How often the model picks the quicker of two chips is not known.",
    ...(by ? [] : a.notes),
    ...Object.entries(a.circumstances).map(([kind, own]) => {
      const other = b.circumstances[kind];
      return other && new Set([...own, ...other]).size > 1 && `${kind}: ${own.join(", ")} against ${other.join(", ")}.`;
    }),
  ];
  return present(notes).map(note => el("p.notice", note));
}

/** A column for each parameter that tells the pairs apart. @param {Track} track @param {Pair[]} pairs @param {By} [by] @returns {Column<Pair>[]} */
export function parameterColumns(track, pairs, by) {
  const results = pairs.flatMap(pair => present([pair.a, pair.b]));
  const {program, region} = track.own;
  const isOfTotals = results[0]?.isTotal;
  /** @param {Pair} pair @param {number} axis */
  function shown(pair, axis) {
    const holders = present([pair.a, pair.b]).filter(({point}) => has(track, point, axis));
    const [a, b = a] = holders.map(({point}) => valueAt(track, point, axis));
    return a === b ? (a ?? (isOfTotals && axis === region ? "(whole)" : "–")) : `${a} → ${b}`;
  }
  return namingAxes(track, results)
    .filter(axis => axis !== by?.axis && !(isOfTotals && axis === program))
    .map(axis => ({
      title: track.parameters[axis],
      style: ".key",
      cell: pair => shown(pair, axis),
      order: pair => shown(pair, axis),
    }));
}

/** @param {Track} track @param {Comparison} comparison @param {Pair[]} pairs @returns {Column<Pair>[]} */
function columnsOf(track, {a, b, by}, pairs) {
  const reach = pairs.reduce(
    (most, {ratio, low, high}) =>
      ratio ? Math.max(most, Math.abs(Math.log(ratio)) + Math.log((high ?? 1) / (low ?? 1)) / 2) : most,
    0.1,
  );
  const [before, after] = [a, b].map(
    (side, index) =>
      `${by ? side.name : ["Before", "After"][index]} (${side.times === "modelled" ? "modelled " : ""}µs)`,
  );
  const onlyOne = by ? [`only ${a.name}`, `only ${b.name}`] : ["only before", "only after"];
  /** @param {boolean} isGood @param {string} text */
  const flagged = (isGood, text) => el(isGood ? "span" : "span.warn", text);
  /** @param {Pair} pair */
  const verified = pair => +Boolean(pair.a?.verified) + 2 * +Boolean(pair.b?.verified);
  /** @type {(Column<Pair> | false)[]} */
  const columns = [
    ...parameterColumns(track, pairs, by),
    {
      title: "Verdict",
      style: ".key.untitled",
      cell: ({verdict, caveat}) =>
        caveat ? badge(`${verdict}?`, "warn") : verdict ? badge(spaced(verdict), TONES[verdict]) : "–",
      order: pair => pair.verdict,
    },
    numberColumn(before, pair => pair.times[0]?.time),
    numberColumn(after, pair => pair.times[1]?.time),
    numberColumn(
      "Ratio",
      pair => pair.ratio,
      ratio => el("b", fixed(ratio, 3)),
    ),
    pairs.some(pair => pair.low !== pair.high) && {
      title: "Interval",
      style: ".whole.muted",
      cell: ({low, high}) => low !== null && high !== null && low !== high && `${fixed(low, 3)}–${fixed(high, 3)}`,
    },
    {title: "", style: ".roomy", cell: pair => intervalBar(pair, reach)},
    {
      title: "Output",
      style: ".whole",
      order: pair => pair.identical,
      cell: ({identical}) => (identical === null ? "–" : flagged(identical, identical ? "bit-identical" : "differs")),
    },
    {
      title: "Verified",
      order: verified,
      cell: pair => flagged(verified(pair) > 1, ["no", ...onlyOne, "both"][verified(pair)]),
    },
    pairs.some(pair => pair.remarks.length) && {
      title: "Message",
      style: ".muted.long",
      cell: pair => folded(pair.remarks.join("; ")),
    },
  ];
  return present(columns);
}

/** The totals of scripts, if there are any, and the points. @param {Track} track @param {Comparison} comparison @param {string} key */
export function comparisonTables(track, comparison, key) {
  const {pairs} = comparison;
  const totals = comparison.totals.filter(pair => pair.a?.status === "ok" || pair.b?.status === "ok");
  /** @param {Pair} pair */
  const kindOf = pair => pair.verdict ?? "no verdict";
  const {tools, body} = filteredTable(columnsOf(track, comparison, pairs), pairs, {
    key,
    kind: "Verdict",
    kindOf,
    textOf: pair => `${labelOf(track, resultOf(pair).point)} ${spaced(kindOf(pair))} ${pair.remarks.join(" ")}`,
  });
  const ofTotals = totals.length > 0 && [
    el("h3", "Totals"),
    el("div.totals", pagedTable(columnsOf(track, comparison, totals), totals, {key: `${key}.totals`, size: 8})),
  ];
  return [ofTotals, el("div.bar", ofTotals && el("h3", "Programs"), tools), el("div.pairs", body)];
}

/** @param {Track} track @param {Comparison} comparison */
export const comparisonCard = (track, comparison) =>
  card(
    "comparison",
    `Round ${comparison.b.round.name} against ${comparison.a.name}`,
    null,
    comparisonNotes(track, comparison),
    comparisonTables(track, comparison, "comparison"),
  );
