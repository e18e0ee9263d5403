// Every experiment on every device, regressions first.

// The largest group of points that left their best level in one round, and have not come back to it.
function lastingSlowdown(track) {
  const round = gainsOf(track).at(-1)?.round;
  const groups = [...grouped(track.slowdowns, step => `${step.before} ${step.after}`).values()];
  const steps = groups.filter(([step]) => step.after < round.index).sort((a, b) => b.length - a.length)[0];
  if (!steps) return null;
  const [earlier, since] = [steps[0].before, steps[0].after].map(index => track.rounds[index]);
  const points = new Set(steps.map(step => step.point));
  const pairs = compareRounds(track, earlier, round).pairs.filter(pair => pair.ratio && points.has(pair.b.point));
  const ratio = geometricMean(pairs.map(pair => pair.ratio));
  const isClose = pairs.every(pair => pair.caveat);
  return ratio > 1 ? {earlier, since, round, ratio, count: pairs.length, isClose} : null;
}

function sparkline(track) {
  const gains = gainsOf(track);
  const line = gains.filter(one => one.first === gains.at(-1).first);
  if (line.length < 2) return "–";
  const logs = line.map(one => Math.log(one.gain));
  const [least, most] = [Math.min(...logs, -0.05), Math.max(...logs, 0.05)];
  const y = log => 22 - (20 * (log - least)) / (most - least);
  const {gain, first, over} = line.at(-1);
  return el(
    "div.trend",
    svg(
      "svg.spark",
      {width: 96, height: 24, role: "img", "aria-label": "Speed over the rounds"},
      svg("path.base", {d: `M0 ${y(0)}H96`}),
      svg("polyline", {
        points: logs.map((log, index) => `${2 + (92 * index) / (logs.length - 1)},${y(log)}`).join(" "),
      }),
    ),
    el("small.muted", `${gain.toFixed(2)}× the speed of round ${first.name}, over ${over}`),
  );
}

const STANDINGS = TRACKS.map(track => {
  const round = track.rounds.at(-1),
    counts = round.before ? compareRounds(track, round.before, round).counts : {};
  const slowdown = lastingSlowdown(track);
  const troubles = [
    counts.newly_failing && round.before,
    counts.slower,
    slowdown,
    round.sides[0].failures.length,
    true,
  ];
  return {track, round, slowdown, rank: troubles.findIndex(Boolean)};
}).sort((a, b) => a.rank - b.rank);

// With all that sets it apart from the experiment's other tracks.
function deviceOf(track) {
  const shortly = ({setup}) => [setup.device ?? "unknown", setup.chip].filter(Boolean).join(" ");
  const hasTwin = TRACKS.some(other => other !== track && other.exp === track.exp && shortly(other) === shortly(track));
  return hasTwin ? track.description : shortly(track);
}

function overviewCard() {
  const change = ({track, round, slowdown}) => [
    el("p", round.before ? changeCell(track, round) : el("span.muted", "First round")),
    slowdown &&
      el(
        "p",
        link(
          {track, ...slowdown},
          "slowdown",
          el("b.bad", `Slower since round ${slowdown.since.name}`),
          `: ${plural(slowdown.count, "point")} still ${speedUp(slowdown.ratio)} than in round ${slowdown.earlier.name}`,
          slowdown.isClose && " (too close to trust)",
        ),
      ),
  ];
  function failures({round: {sides}}) {
    const failed = sides[0].failures.length,
      all = plural(sides[0].results.length, "point");
    return failed ? badge(`${whole(failed)} of ${all} failed`, "bad") : el("span.muted", `none in ${all}`);
  }
  const columns = [
    {
      title: "Experiment",
      style: ".key.untitled",
      cell: ({track}) => link({track}, addressOf({track}), el("b", track.exp)),
    },
    {
      title: "Device",
      style: ".untitled.whole",
      cell: ({track}) => [
        el("span", {title: track.description}, deviceOf(track)),
        " ",
        track.modelled && badge("modelled", "modelled"),
      ],
    },
    {title: "Last round", cell: ({round}) => [el("b", round.name), " ", el("span.muted", folded(round.note, 60))]},
    {title: "Change", style: ".long", cell: change},
    {title: "Failures", style: ".whole", cell: failures},
    {title: "Trend", style: ".long", cell: ({track}) => sparkline(track)},
  ];
  const decorate = (line, {track}) => (line.dataset.track = TRACKS.indexOf(track));
  return card("overview", "Overview", null, pagedTable(columns, STANDINGS, {size: 50, decorate}));
}
