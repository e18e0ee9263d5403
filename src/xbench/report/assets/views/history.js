// A track over its rounds: the speed-up so far, and the rounds at which points stepped.

import {distinct, memoized, present, sum} from "#logic/collections.js";
import {compareRounds, isJudged} from "#logic/compare.js";
import {gainsOf} from "#logic/gains.js";
import {coverage, headline} from "#logic/headline.js";
import {timeBy} from "#logic/pairs.js";
import {isWhole, labelOf, pointsOf, varyingAxes} from "#logic/parameters.js";
import {distinctLabels, figure, plural, whole} from "#logic/words.js";
import {go, link} from "#views/address.js";
import {axisStyle, chart, clipped, colour, plain} from "#views/charts.js";
import {badge, card, el, folded} from "#views/elements.js";
import {pagedTable} from "#views/table.js";

const MAX_STEP_MARKS = 200;
const ROUNDS_A_PAGE = 6;

/** @typedef {{round: Round, value: number, text: string, error?: number | null, isPartial?: boolean}} RoundMark */

const stepsByRound = memoized(
  (/** @type {Track} */ track) =>
    Map.groupBy(
      track.steps.filter(step => !step.isTotal),
      step => track.rounds[step.after],
    ),
  track => track,
);

/** @param {Track} track @param {Round} round */
function stepBadges(track, round) {
  const steps = stepsByRound(track).get(round) ?? [];
  const slower = steps.filter(step => step.ratio > 1).length;
  return [
    slower > 0 && badge(`▲ ${whole(slower)} stepped slower`, "bad"),
    steps.length > slower && badge(`▼ ${whole(steps.length - slower)} stepped faster`, "good"),
  ];
}

/**
 * A null among the marks is a break in the line.
 * @param {View} view @param {string} title @param {(string | false)[]} remarks @param {(RoundMark | null)[]} marks
 * @param {Step[]} steps @param {object} yaxis
 */
export function roundsChart({track, round: chosen}, title, remarks, marks, steps, yaxis) {
  /** @template T @param {(mark: RoundMark) => T} take */
  const each = take => marks.map(mark => mark && take(mark));
  const ticks = track.rounds.filter(round => round.index % Math.ceil(track.rounds.length / 8) === 0);
  const trace = {
    x: each(mark => mark.round.index),
    y: each(mark => mark.value),
    error_y: {array: each(mark => mark.error ?? 0), visible: marks.some(mark => mark?.error), thickness: 1, width: 0},
    mode: "lines+markers",
    line: {color: colour("accent"), width: 2},
    marker: {
      color: colour("accent"),
      opacity: 1,
      line: {width: 1.5, color: colour("accent")},
      symbol: marks.map(mark => (mark?.isPartial ? "circle-open" : "circle")),
      size: marks.map(mark => (mark?.round === chosen ? 11 : marks.length > 40 ? 2 : 6)),
    },
    hoverinfo: "text",
    hovertext: each(
      ({round, text}) => `round ${plain(round.name)} ${clipped(round.note, 60)}<br><b>${plain(text)}</b>`,
    ),
  };
  const shapes = [...Map.groupBy(steps, step => step.after)].slice(-MAX_STEP_MARKS).map(([x, own]) => ({
    ...{type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, layer: "below"},
    line: {width: 1.5, dash: "dot", color: colour(own.some(step => step.ratio > 1) ? "bad" : "good")},
  }));
  const names = ticks.map(round => round.name);
  const xaxis = axisStyle("round", {
    tickvals: ticks.map(round => round.index),
    ticktext: distinctLabels(names, 14).map(plain),
    showgrid: false,
  });
  const all = [...remarks, shapes.length > 0 && "dotted where a time stepped"];
  return chart(track, title, all, [trace], {xaxis, yaxis, shapes});
}

/** @param {View} view */
function gainChart(view) {
  const gains = gainsOf(view.track);
  const marks = gains.flatMap(({round, first, gain, words, isPartial}, index) => {
    const mark = {round, isPartial, value: gain, text: words};
    return index && first !== gains[index - 1].first ? [null, mark] : mark;
  });
  const remarks = [
    marks.includes(null) ? "starts again where rounds are not comparable" : "against the first round",
    gains.some(one => one.isPartial) && "hollow where a point keeps an earlier time",
  ];
  const yaxis = axisStyle("", {ticksuffix: "×", rangemode: "tozero"});
  return roundsChart(view, "Speed-up so far", remarks, marks, view.track.steps, yaxis);
}

/** Against the round before. @param {Track} track @param {Round} round */
export function changeInBrief(track, round) {
  if (!round.before) return el("span.muted", "First round");
  const comparison = compareRounds(track, round.before, round);
  const {words, tone, isClose} = headline(track, comparison);
  const isPartial = comparison.ratio && comparison.basis.some(pair => !isJudged(track, pair));
  return [
    el(`b.${tone}`, words),
    Boolean(isPartial) && el("small.muted", ` over ${coverage(track, comparison)}`),
    isClose && el("small.muted", " (too close to trust)"),
  ];
}

/** Of all its scripts or tests together. @param {Track} track @param {Side} side */
function totalInWords(track, side) {
  const wholes = side.totals.filter(total => isWhole(track, total));
  const times = present(wholes.map(total => timeBy(total.rows)?.time));
  if (!wholes.length || times.length < wholes.length) return "–";
  return [figure(sum(times)), wholes.length > 1 && el("small.muted.below", `of ${plural(wholes.length, "run")}`)];
}

/** With its point, since rounds may have swept different ones. @param {Track} track @param {Round} round @param {string} name @param {number[]} axes */
function bestInBrief(track, round, name, axes) {
  const [side] = round.sides;
  const found = side.best.find(([quantity]) => quantity === name);
  if (!found) return "–";
  const [, value, point] = found;
  const tied = side.ties[name] && `, tied with ${whole(side.ties[name].points.length)} more`;
  const label = link({track, round, point}, `best ${name} of ${round.name}`, labelOf(track, point, axes));
  return [figure(value), " ", el("small.muted.below", label, tied)];
}

/** @param {Track} track @returns {Column<Round>[]} */
function historyColumns(track) {
  const sides = track.rounds.map(round => round.sides[0]);
  const axes = varyingAxes(track, distinct(sides.flatMap(side => pointsOf(side.results))));
  const hasTotals = sides.some(side => side.totals.length);
  const bests = hasTotals ? [] : distinct(sides.flatMap(side => side.best.map(([name]) => name))).slice(0, 2);
  /** @type {(Column<Round> | false)[]} */
  const columns = [
    {title: "Round", style: ".key", cell: round => link({track, round}, `round ${round.name}`, el("b", round.name))},
    {title: "Note", style: ".long", cell: round => folded(round.note)},
    {title: "Started", style: ".whole.muted", cell: round => round.date},
    sides.some(side => side.model !== sides[0].model) && {
      title: "Model",
      style: ".muted",
      cell: round => round.sides.map(side => side.model).join(", "),
    },
    {
      title: "Ok",
      style: ".number",
      cell: ({sides: [side]}) =>
        el(side.failures.length ? "span.bad" : "span", `${whole(side.good.length)}/${whole(side.results.length)}`),
    },
    hasTotals && {
      title: `Total (${track.modelled ? "modelled " : ""}µs)`,
      style: ".number",
      cell: round => totalInWords(track, round.sides[0]),
    },
    ...bests.map(name => ({
      title: `Best ${name}`,
      cell: (/** @type {Round} */ round) => bestInBrief(track, round, name, axes),
    })),
    {title: "Change", cell: round => [changeInBrief(track, round), " ", stepBadges(track, round)]},
  ];
  return present(columns);
}

/** @param {View} view */
export function historyCard(view) {
  const {track} = view;
  const table = pagedTable(historyColumns(track), track.rounds.toReversed(), {
    key: "history",
    size: ROUNDS_A_PAGE,
    start: track.rounds.length - 1 - view.round.index,
    decorate(line, round) {
      line.className = round === view.round ? "choice chosen" : "choice";
      line.onclick = ({target}) => {
        if (target instanceof Element && !target.closest("a, details")) go({track, round});
      };
    },
  });
  const stepLinks = [...stepsByRound(track)]
    .sort(([a], [b]) => a.index - b.index)
    .map(([round, [{before, point}]]) => [
      link({track, round, earlier: track.rounds[before], point}, `step ${round.name}`, round.name),
      stepBadges(track, round),
    ]);
  const hasGains = gainsOf(track).some(one => one.first !== one.round);
  const hasPages = track.rounds.length > ROUNDS_A_PAGE;
  return card(
    "history",
    "History",
    track.modelled && el("span.muted", "All times are modelled."),
    hasGains ? el("div.split.short", gainChart(view), table) : table,
    hasPages && stepLinks.length > 0 && el("div.bar.steps", "Times stepped in round", stepLinks),
  );
}
