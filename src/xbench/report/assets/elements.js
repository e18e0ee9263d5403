// Building the page. Text always goes in as text nodes, never as markup.

const DATA = JSON.parse(document.getElementById("data").textContent);
const TONES = {faster: "good", fixed: "good", slower: "bad", newly_failing: "bad", failing: "bad", unsure: "warn"};
const natural = new Intl.Collator("en", {numeric: true}).compare;

function fill(node, classes, attributes, children) {
  if (classes.length) node.setAttribute("class", classes.join(" "));
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

// el("p.muted", {title: "optional attributes"}, ...children). False, null and "" are left out.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  return fill(document.createElement(tag), classes, attributes, children);
}

function svg(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, attributes, children);
}

function replace(node, ...children) {
  for (const plot of node.querySelectorAll(".js-plotly-plot")) Plotly.purge(plot);
  node.replaceChildren();
  return fill(node, [], {}, children);
}

const whole = value => value.toLocaleString("en", {maximumFractionDigits: 0});
const figure4 = value => (value == null ? "–" : Math.abs(value) >= 1000 ? whole(value) : String(+value.toPrecision(4)));
const plural = (amount, noun) => `${whole(amount)} ${noun}${amount === 1 ? "" : "s"}`;
const spaced = word => word.replaceAll("_", " ");
const badge = (text, tone) => el(`span.badge${tone ? "." + tone : ""}`, text);
const card = (name, title, tools, ...body) => el(`div.card.${name}`, el("div.bar", el("h2", title), tools), body);

// `options` are texts; `onChange` gets the chosen one's position.
function select(name, options, chosen, onChange) {
  const box = el(
    "select",
    {"aria-label": name, onchange: () => onChange(box.selectedIndex)},
    options.map(text => el("option", text)),
  );
  box.selectedIndex = chosen;
  return el("label", name, " ", box);
}

// Draws one page of rows at a time, so that any number of them stays quick.
// A column is {title, cell(row), style?, order?(row)}; a click on its title sorts by `order`.
function pagedTable(columns, rows, {size = 15, decorate = () => {}, start = 0} = {}) {
  const root = el("div");
  let page = Math.floor(start / size),
    sortedBy = null,
    sign = 1;

  function sort(column) {
    sign = sortedBy === column ? -sign : 1;
    sortedBy = column;
    rows = rows
      .map(row => [column.order(row), row])
      .sort(([a], [b]) => (a == null) - (b == null) || sign * (a < b ? -1 : +(a > b)))
      .map(([, row]) => row);
    turn(0);
  }
  function heading(column) {
    const arrow = sortedBy === column ? (sign > 0 ? " ↑" : " ↓") : "";
    return column.order ? el("button", {onclick: () => sort(column)}, column.title, arrow) : column.title;
  }
  function turn(to) {
    page = to;
    const last = Math.ceil(rows.length / size) - 1;
    const button = (text, target) =>
      Object.assign(el("button", {onclick: () => turn(target)}, text), {
        disabled: target < 0 || target > last || target === page,
      });
    const lines = rows.slice(page * size, (page + 1) * size).map(row => {
      const line = el(
        "tr",
        columns.map(column => el(`td${column.style ?? ""}`, column.cell(row))),
      );
      decorate(line, row);
      return line;
    });
    const titles = columns.map(column => el(`th${column.style ?? ""}`, heading(column)));
    replace(
      root,
      el("div.scroll", el("table", el("thead", el("tr", titles)), el("tbody", lines))),
      last > 0 &&
        el(
          "div.bar.pager",
          `${whole(page * size + 1)}–${whole(page * size + lines.length)} of ${whole(rows.length)}`,
          button("First", 0),
          button("Previous", page - 1),
          button("Next", page + 1),
          button("Last", last),
        ),
    );
  }
  turn(page);
  return root;
}

// A point is a number into track.points, which holds for each parameter a number into track.values, or -1.
const valueOf = (track, point, axis) => track.values[axis][track.points[point][axis]] ?? "–";
const labelOf = (track, point, axes) =>
  axes
    .filter(axis => track.points[point][axis] >= 0)
    .map(axis => `${track.parameters[axis]}=${valueOf(track, point, axis)}`)
    .join(" ");
const isNumber = text => text.trim() !== "" && Number.isFinite(+text);
const byValue = (a, b) => (isNumber(a) && isNumber(b) ? a - b : natural(a, b));

function varyingAxes(track, points) {
  return [...track.parameters.keys()].filter(axis =>
    points.some(p => track.points[p][axis] !== track.points[points[0]][axis]),
  );
}

const pointsOf = round => round.ok.concat(round.others.map(([point]) => point));
const failuresOf = round => round.others.filter(([, status]) => status !== "skipped" && status !== "not_run");
