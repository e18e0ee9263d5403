// A track over its rounds: the speed-up so far, and the rounds at which points stepped.

// Each round against the first of its line, directly: a product of steps would mix sets of points. Where the two
// cannot be compared, a new line starts.
const gainsOf = memoized(
  track => {
    const gains = new Map();
    for (const round of track.rounds) {
      const side = round.sides[0];
      if (!quantityOf(side, "total_us")) continue;
      let earlier = round.before;
      while (earlier && !gains.has(earlier)) earlier = earlier.before;
      const first = gains.get(earlier)?.first;
      const comparison = first && compareRounds(track, first, round);
      gains.set(
        round,
        comparison?.ratio
          ? {round, first, gain: 1 / comparison.ratio, over: coverage(comparison), isPartial: isPartial(comparison)}
          : {round, first: round, gain: 1, over: plural(side.good.length, "point"), isPartial: false},
      );
    }
    return [...gains.values()];
  },
  track => track,
);
const isPartial = ({pairs}) => pairs.some(pair => pair.times[0] && !isJudged(pair));

const stepsByRound = memoized(
  track => grouped(track.steps, step => track.rounds[step.after]),
  track => track,
);

function stepBadges(track, round) {
  const steps = stepsByRound(track).get(round) ?? [];
  return [
    [steps.filter(step => step.ratio > 1).length, "▲", "slower"],
    [steps.filter(step => step.ratio < 1).length, "▼", "faster"],
  ].map(([amount, arrow, word]) => amount > 0 && badge(`${arrow} ${whole(amount)} stepped ${word}`, TONES[word]));
}

// A chart over the rounds. A mark is {round, value, text, error?, isPartial?}, or null for a break in the line.
function roundsChart(track, title, remark, marks, chosen, steps, yaxis) {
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
  const shapes = [...grouped(steps, step => step.after)].slice(-MAX_STEP_MARKS).map(([x, own]) => ({
    type: "line",
    x0: x,
    x1: x,
    yref: "paper",
    y0: 0,
    y1: 1,
    layer: "below",
    line: {width: 1.5, dash: "dot", color: colour(own.some(step => step.ratio > 1) ? "bad" : "good")},
  }));
  return chart(
    track,
    title,
    [remark, shapes.length && "dotted where a time stepped"].filter(Boolean).join(" · "),
    [trace],
    {
      xaxis: axisStyle("round", {
        tickvals: ticks.map(round => round.index),
        ticktext: distinctLabels(
          ticks.map(round => round.name),
          14,
        ).map(plain),
        showgrid: false,
      }),
      yaxis,
      shapes,
    },
  );
}
const MAX_STEP_MARKS = 200;

function gainChart(track, chosen) {
  const gains = gainsOf(track);
  const marks = gains.flatMap(({round, first, gain, over, isPartial}, index) => {
    const mark = {
      round,
      isPartial,
      value: gain,
      text: `${gain.toFixed(2)}× the speed of round ${first.name}, over ${over}`,
    };
    return index && first !== gains[index - 1].first ? [null, mark] : mark;
  });
  const remarks = [
    marks.includes(null) ? "starts again where rounds are not comparable" : "against the first round",
    gains.some(one => one.isPartial) && "hollow where points are missing",
  ];
  const yaxis = axisStyle("", {ticksuffix: "×", rangemode: "tozero"});
  return roundsChart(track, "Speed-up so far", remarks.filter(Boolean).join(" · "), marks, chosen, track.steps, yaxis);
}

function changeCell(track, round) {
  if (!round.before) return "–";
  const comparison = compareRounds(track, round.before, round),
    [words, tone, isClose] = headline(track, comparison);
  const isWhole =
    !comparison.ratio || words !== speedUp(comparison.ratio) || comparison.judged === comparison.pairs.length;
  return [
    el(`b.${tone}`, words),
    !isWhole && el("small.muted", ` over ${coverage(comparison)}`),
    isClose && el("small.muted", " (too close to trust)"),
  ];
}

function historyCard(track, chosen) {
  const axes = varyingAxes(track, [...track.points.keys()]);
  const bests = [...new Set(track.rounds.flatMap(round => round.sides[0].best.map(([name]) => name)))].slice(0, 2);
  // With its point, since rounds may have swept different ones.
  function best({sides: [side]}, name) {
    const [, value, point] = side.best.find(found => found[0] === name) ?? [];
    if (value === undefined) return "–";
    const tied = side.ties[name] && `, tied with ${whole(side.ties[name].points.length)} more`;
    return [figure4(value), " ", el("small.muted.below", labelOf(track, point, axes), tied)];
  }
  const okCount = ({sides: [side]}) =>
    el(side.failures.length ? "span.bad" : "span", `${whole(side.good.length)}/${whole(side.results.length)}`);
  const columns = [
    {title: "Round", style: ".key", cell: round => link({track, round}, `round ${round.name}`, el("b", round.name))},
    {title: "Note", style: ".long", cell: round => folded(round.note)},
    {title: "Started", style: ".whole.muted", cell: round => round.date},
    track.rounds.some(round => round.sides[0].model !== track.rounds[0].sides[0].model) && {
      title: "Model",
      style: ".muted",
      cell: round => round.sides.map(side => side.model).join(", "),
    },
    {title: "Ok", style: ".number", cell: okCount},
    ...bests.map(name => ({title: `Best ${name}`, cell: round => best(round, name)})),
    {title: "Change", cell: round => [changeCell(track, round), " ", stepBadges(track, round)]},
  ].filter(Boolean);
  const table = pagedTable(columns, track.rounds.toReversed(), {
    size: 6,
    start: track.rounds.length - 1 - chosen.index,
    decorate(line, round) {
      line.className = round === chosen ? "choice chosen" : "choice";
      line.onclick = event => event.target.closest("a, details") || go({track, round});
    },
  });
  const stepped = [...stepsByRound(track)].sort(([a], [b]) => a.index - b.index);
  const stepLink = ([round, [step]]) => [
    link({track, round, earlier: track.rounds[step.before], point: step.point}, `step ${round.name}`, round.name),
    stepBadges(track, round),
  ];
  return card(
    "history",
    "History",
    track.modelled && el("span.muted", "All times are modelled."),
    gainsOf(track).some(one => one.first !== one.round)
      ? el("div.split.short", gainChart(track, chosen), table)
      : table,
    track.rounds.length > 6 &&
      stepped.length > 0 &&
      el("div.bar.steps", "Times stepped in round", stepped.map(stepLink)),
  );
}
