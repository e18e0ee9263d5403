// A round's time and metrics against each swept axis.

const MAX_CHARTS = 6; // with more, one quantity is shown at a time
const MAX_MARKS = 1500; // in one series; the browser slows down past this
const MAX_SIDE = 250; // cells along one side of a heat map
const MAX_CHOICES = 500; // in a menu

// Parameters that move together (a zipped sweep) are one axis, which the first of them names.
function independentAxes(track, points) {
  const distinct = (...axes) => new Set(points.map(point => axes.map(axis => track.points[point][axis]).join())).size;
  const axes = [];
  for (const axis of varyingAxes(track, points)) {
    const size = distinct(axis);
    if (!axes.some(other => other.size === size && distinct(axis, other.axis) === size)) axes.push({axis, size});
  }
  return axes.sort((a, b) => b.size - a.size).map(({axis}) => axis);
}

// A quantity's marks in the earlier round and in this one. An earlier mark stands at its partner's place, and only if
// the two were compared. Where the verdict rests on other runs than the rounds' own figures do, so do the marks.
function marksOf(side, comparison, name) {
  const marks = new Map(quantityOf(side, name).readings),
    before = comparison && quantityOf(comparison.a, name)?.readings;
  const earlier = [];
  for (const pair of before ? comparison.pairs : []) {
    if (!marks.has(pair.b?.point) || !before.has(pair.a?.point)) continue;
    const {point} = pair.b;
    if (!quantityOf(side, name).timed || (isJudged(pair) && pair.isPlain))
      earlier.push({point, ...before.get(pair.a.point)});
    else if (isJudged(pair) && name === "total_us") {
      earlier.push({point, value: pair.times[0].time, error: before.get(pair.a.point).error});
      marks.set(point, {...marks.get(point), value: pair.times[1].time});
    }
  }
  return [comparison?.obstacle ? [] : earlier, [...marks].map(([point, reading]) => ({point, ...reading}))];
}

function sweepCard(track, side, comparison) {
  if (!side.quantities.length) return null;
  const points = pointsOf(side.good);
  const labelled = varyingAxes(track, points),
    axes = independentAxes(track, points);
  const nameOf = axis => track.parameters[axis];
  const anchor = side.best.at(-1)?.[2] ?? points[0];
  // While one axis is drawn, each of the others is held at a value, or shown whole (null). They start at the best point.
  const held = new Map(axes.map(axis => [axis, track.points[anchor][axis]]));
  const passes = (point, free) =>
    axes.every(axis => free.includes(axis) || held.get(axis) === null || track.points[point][axis] === held.get(axis));
  const isSparse = axes.some(axis => points.filter(point => passes(point, [axis])).length < 2);
  if (isSparse) for (const axis of axes) held.set(axis, null);
  const plane = axes.slice(0, 2);
  const several = side.quantities.length * (axes.length + (axes.length > 1)) > MAX_CHARTS;
  let shown = several ? [side.quantities[0]] : side.quantities;

  const holding = free =>
    axes
      .filter(axis => !free.includes(axis) && held.get(axis) !== null)
      .map(axis => `${nameOf(axis)}=${track.values[axis][held.get(axis)] ?? "–"}`)
      .join(" ");
  const placed = (marks, [x, y]) =>
    marks.map(mark => ({
      ...mark,
      label: labelOf(track, mark.point, labelled),
      x: valueOf(track, mark.point, x),
      y: y === undefined ? null : valueOf(track, mark.point, y),
    }));

  function chartsOf(quantity) {
    const [before, after] = marksOf(side, comparison, quantity.name);
    const all = [
      {name: `round ${comparison?.a.round.name}`, earlier: true, marks: before},
      {name: `round ${side.round.name}`, marks: after},
    ].filter(one => one.marks.length);
    if (!axes.length) {
      const series = all.map(one => ({...one, marks: one.marks.map(mark => ({...mark, x: "", label: ""}))}));
      const which = labelOf(track, points[0], varyingAxes(track, pointsOf(side.results)));
      return axisChart(track, quantity, "round", series, which, true);
    }
    const lines = axes.map(axis => {
      let step = 1;
      const series = all.map(one => {
        const marks = one.marks.filter(mark => passes(mark.point, [axis]));
        step = Math.ceil(marks.length / MAX_MARKS);
        return {
          ...one,
          marks: placed(
            marks.filter((_, position) => position % step === 0),
            [axis],
          ),
        };
      });
      return axisChart(
        track,
        quantity,
        nameOf(axis),
        series,
        [holding([axis]), step > 1 && `1 point in ${step}`].filter(Boolean).join(" · "),
      );
    });
    if (plane.length < 2 || !all.length) return lines;
    const marks = placed(
      all.at(-1).marks.filter(mark => passes(mark.point, plane)),
      plane,
    );
    const cells = new Set(marks.map(mark => mark.x)).size * new Set(marks.map(mark => mark.y)).size;
    if (plane[0] === plane[1] || !cells || cells > MAX_SIDE ** 2) return lines;
    return [lines, heatMap(track, quantity, ...plane.map(nameOf), marks, holding(plane))];
  }

  const charts = el("div.charts");
  const draw = () => replace(charts, shown.map(chartsOf));
  const menu = (name, options, chosen, change) =>
    select(name, options, chosen, position => {
      change(position);
      draw();
    });
  const holders =
    axes.length < 2
      ? []
      : axes.map(axis => {
          const codes = [...new Set(points.map(point => track.points[point][axis]))],
            text = code => track.values[axis][code] ?? "–";
          const offered = codes.filter((code, position) => position < MAX_CHOICES || code === held.get(axis));
          const choices = [null, ...offered.sort((a, b) => byValue(text(a), text(b)))];
          return menu(
            nameOf(axis),
            choices.map(code => (code === null ? "(all)" : text(code))),
            choices.indexOf(held.get(axis)),
            position => held.set(axis, choices[position]),
          );
        });
  const tools = [
    el(
      "span.muted",
      side.times === "modelled"
        ? "Modelled times have no noise, so no error bars."
        : side.times === "absent"
          ? ""
          : `Times are ${side.times}. Error bars are ${+(track.thresholds.confidence * 100).toFixed(2)}% intervals.`,
    ),
    el(
      "div.bar.push",
      several &&
        menu(
          "Show",
          side.quantities.map(q => q.name),
          0,
          position => {
            shown = [side.quantities[position]];
          },
        ),
      axes.length > 2 &&
        ["Map", "by"].map((name, edge) =>
          menu(name, axes.map(nameOf), edge, position => {
            plane[edge] = axes[position];
          }),
        ),
      holders,
    ),
  ];
  draw();
  return card("sweep", "Time and metrics", tools, charts);
}
