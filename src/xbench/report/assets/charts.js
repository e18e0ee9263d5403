// Charts, drawn by plotly.js.

const colour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

// plotly reads tags and entities in its labels, and %{...} in its hover texts.
const plain = text => String(text).replace(/[&<>%$]/g, character => `&#${character.charCodeAt(0)};`);
const clipped = (text, length = 22) => plain(text.length > length ? text.slice(0, length - 1) + "…" : text);

function axisStyle(title, more) {
  return {
    title: {text: clipped(title, 48), standoff: 8, font: {size: 12}},
    gridcolor: colour("soft"),
    linecolor: colour("line"),
    zeroline: false,
    automargin: true,
    fixedrange: true,
    exponentformat: "SI",
    ...more,
  };
}

// Charts are drawn one at a time between events, so that the page answers at once.
const waiting = [];
function drawNext() {
  const [node, traces, layout] = waiting[0];
  try {
    if (node.isConnected) Plotly.newPlot(node, traces, layout, {displayModeBar: false, responsive: true});
  } finally {
    waiting.shift();
    if (waiting.length) setTimeout(drawNext);
    else document.body.removeAttribute("aria-busy");
  }
}

// The mark of modelled numbers is inside the chart too, so that it survives a screenshot.
function chart(track, title, remark, traces, layout) {
  const node = el("div.plot");
  const mark = {
    text: "modelled",
    xref: "paper",
    yref: "paper",
    x: 1,
    y: 1,
    xanchor: "right",
    yanchor: "bottom",
    showarrow: false,
    font: {size: 11, color: colour("warn")},
    bgcolor: colour("warn-soft"),
    borderpad: 2,
  };
  document.body.setAttribute("aria-busy", "true");
  const full = {
    margin: {l: 8, r: 8, t: 28, b: 8},
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: {family: colour("sans"), size: 12, color: colour("muted")},
    hovermode: "closest",
    dragmode: false,
    legend: {orientation: "h", x: 0, y: 1, yanchor: "bottom"},
    annotations: track.modelled ? [mark] : [],
    ...layout,
  };
  if (waiting.push([node, traces, full]) === 1) setTimeout(drawNext);
  return el("figure", el("figcaption", el("b", title), el("span.muted", remark)), node);
}

// Places an axis's values: numbers to scale (logarithmic where they double), anything else evenly.
function scaleOf(title, texts, evenly = false) {
  const values = [...new Set(texts)].sort(byValue);
  const every = Math.ceil(values.length / 12);
  const ticks = values.filter((_, index) => index % every === 0);
  if (evenly || !values.every(isNumber)) {
    const places = new Map(values.map((value, index) => [value, index]));
    return {
      values,
      place: value => places.get(value),
      ordered: false,
      style: axisStyle(title, {
        tickvals: ticks.map(value => places.get(value)),
        ticktext: distinctLabels(ticks, 22).map(plain),
        range: [-0.5, values.length - 0.5],
        showgrid: false,
      }),
    };
  }
  const [least, middle, most] = [values[0], values[(values.length - 1) >> 1], values.at(-1)].map(Number);
  const logarithmic = values.length > 2 && least > 0 && most / least >= 8 && middle < 0.3 * most;
  const marks = every === 1 ? {tickvals: values.map(Number), ticktext: values.map(value => clipped(value))} : {};
  return {
    values,
    place: Number,
    ordered: true,
    style: axisStyle(title, {type: logarithmic ? "log" : "linear", ...marks}),
  };
}

const named = quantity => quantity.name + (quantity.unit ? ` (${quantity.unit})` : "");
const direction = quantity => (quantity.better ? `${quantity.better} is better` : "");
const reading = (quantity, {value, error}) =>
  `${figure4(value)}${error ? ` ± ${+error.toPrecision(2)}` : ""} ${plain(quantity.unit)}`;

// A series is {name, earlier, marks: [{x, value, error, label}]}.
function axisChart(track, quantity, axisName, series, remark, evenly = false) {
  const scale = scaleOf(
    axisName,
    series.flatMap(one => one.marks.map(mark => mark.x)),
    evenly,
  );
  const values = series.flatMap(one => one.marks.map(mark => mark.value));
  const logarithmic = Math.min(...values) > 0 && Math.max(...values) / Math.min(...values) > 50;
  const alone = series.every(one => new Set(one.marks.map(mark => mark.x)).size === one.marks.length);
  const bars = !scale.ordered && alone && !logarithmic && scale.values.length <= 24;
  const names = distinctLabels(
    series.map(one => one.name),
    22,
  );
  const traces = series.map(({name, earlier, marks}, index) => {
    marks = marks.toSorted((a, b) => scale.place(a.x) - scale.place(b.x));
    const color = colour(earlier ? "earlier" : "accent");
    return {
      name: plain(names[index]),
      x: marks.map(mark => scale.place(mark.x)),
      y: marks.map(mark => mark.value),
      ...(bars
        ? {type: "bar", marker: {color, cornerradius: 3}}
        : {
            mode: scale.ordered && alone ? "lines+markers" : "markers",
            marker: {color, size: marks.length > 40 ? 4 : 7},
            line: {color, width: 2, dash: earlier ? "dot" : "solid"},
          }),
      error_y: {
        array: marks.map(mark => mark.error ?? 0),
        visible: marks.some(mark => mark.error),
        thickness: 1.2,
        width: marks.length > 40 ? 0 : 3,
        color: bars ? colour("ink") : color,
      },
      hovertext: marks.map(mark => `${plain(name)} ${plain(mark.label)}<br><b>${reading(quantity, mark)}</b>`),
      hoverinfo: "text",
    };
  });
  return chart(
    track,
    `${quantity.name} by ${axisName}`,
    [direction(quantity), remark].filter(Boolean).join(" · "),
    traces,
    {
      xaxis: scale.style,
      showlegend: series.length > 1,
      bargap: 0.45,
      bargroupgap: 0.08,
      yaxis: axisStyle(named(quantity), logarithmic ? {type: "log", dtick: "D2"} : {rangemode: "tozero"}),
    },
  );
}

// Marks have an `x` and a `y`. Where several share a cell, it shows the best.
function heatMap(track, quantity, xName, yName, marks, remark) {
  const xs = scaleOf(
      xName,
      marks.map(mark => mark.x),
      true,
    ),
    ys = scaleOf(
      yName,
      marks.map(mark => mark.y),
      true,
    );
  const cells = ys.values.map(() => xs.values.map(() => null));
  const sign = quantity.better === "lower" ? -1 : 1;
  let crowded = false;
  for (const mark of marks) {
    const row = cells[ys.place(mark.y)],
      column = xs.place(mark.x);
    crowded ||= row[column] !== null;
    if (!row[column] || sign * mark.value > sign * row[column].value) row[column] = mark;
  }
  const each = take => cells.map(row => row.map(mark => mark && take(mark)));
  // One large cell would otherwise wash out all the others.
  const values = cells
      .flat()
      .filter(Boolean)
      .map(mark => mark.value),
    least = Math.min(...values),
    most = Math.max(...values);
  const logarithmic = least > 0 && most / least > 10;
  const ticks = [least, Math.sqrt(least * most), most];
  const trace = {
    type: "heatmap",
    z: each(mark => (logarithmic ? Math.log(mark.value) : mark.value)),
    colorscale: [
      [0, colour("accent-soft")],
      [1, colour("accent")],
    ],
    hoverongaps: false,
    hoverinfo: "text",
    hovertext: each(mark => `${plain(mark.label)}<br><b>${reading(quantity, mark)}</b>`),
    colorbar: {
      thickness: 8,
      outlinewidth: 0,
      xpad: 6,
      ypad: 0,
      title: {text: clipped(quantity.unit), side: "right"},
      ...(logarithmic && {tickvals: ticks.map(Math.log), ticktext: ticks.map(figure4)}),
    },
    ...(xs.values.length <= 8 &&
      ys.values.length <= 10 && {
        xgap: 2,
        ygap: 2,
        text: each(mark => figure4(mark.value)).map(row => row.map(text => text ?? "")),
        texttemplate: "%{text}",
        textfont: {size: 11},
      }),
  };
  const remarks = [direction(quantity), crowded && `each cell's ${sign > 0 ? "highest" : "lowest"}`, remark];
  return chart(track, `${quantity.name} by ${xName} and ${yName}`, remarks.filter(Boolean).join(" · "), [trace], {
    xaxis: xs.style,
    yaxis: ys.style,
  });
}
