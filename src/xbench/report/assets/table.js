// Draws one page of rows at a time, so that any number of them stays quick. Its buttons are made once, so they keep
// the keyboard's focus.
// A column is {title, cell(row), style?, order?(row)}; a click on its title sorts by `order`. On a narrow screen, a
// row becomes a block of titled cells.
function pagedTable(columns, allRows, {size = 15, decorate = () => {}, start = 0} = {}) {
  let rows = allRows,
    page = Math.floor(Math.max(start, 0) / size),
    sortedBy = null,
    sign = 1;
  const last = () => Math.max(Math.ceil(rows.length / size) - 1, 0);
  const moves = {First: () => 0, Previous: () => page - 1, Next: () => page + 1, Last: last};
  const leadsOn = name => moves[name]() >= 0 && moves[name]() <= last() && moves[name]() !== page;

  function sort(column) {
    sign = sortedBy === column ? -sign : 1;
    sortedBy = column;
    const compare = (a, b) => (typeof a === "string" ? byValue(a, b) : a < b ? -1 : +(a > b));
    rows = allRows
      .map(row => [column.order(row), row])
      .sort(([a], [b]) => (a == null || b == null ? (a == null) - (b == null) : sign * compare(a, b)))
      .map(([, row]) => row);
    turn(0);
  }
  const titles = columns.map(column =>
    el(
      `th${column.style ?? ""}`,
      column.order ? el("button", {onclick: () => sort(column)}, column.title) : column.title,
    ),
  );
  const buttons = Object.keys(moves).map(name =>
    el("button", {onclick: () => leadsOn(name) && turn(moves[name]())}, name),
  );
  const body = el("tbody"),
    range = el("span", {"aria-live": "polite"});

  function turn(to) {
    page = to;
    const lines = rows.slice(page * size, (page + 1) * size).map(row => {
      const cells = columns.map(column =>
        el(`td${column.style ?? ""}`, {"data-title": column.title}, column.cell(row)),
      );
      const line = el("tr", cells);
      decorate(line, row);
      return line;
    });
    replace(body, lines);
    range.textContent = `${whole(page * size + 1)}–${whole(page * size + lines.length)} of ${whole(rows.length)}`;
    for (const button of buttons) button.setAttribute("aria-disabled", !leadsOn(button.textContent));
    columns.forEach((column, index) => {
      if (column.order)
        titles[index].setAttribute("aria-sort", column !== sortedBy ? "none" : sign > 0 ? "ascending" : "descending");
    });
  }
  turn(page);
  return el(
    "div",
    el("div.scroll", el("table", el("thead", el("tr", titles)), body)),
    last() > 0 && el("div.bar.pager", range, buttons),
  );
}

// A table under a search box, and under a menu of the rows' kinds if `kindOf` is given.
function filteredTable(columns, rows, textOf, {kind, kindOf, ...options} = {}) {
  const body = el("div"),
    kinds = ["(all)", ...new Set(kindOf ? rows.map(kindOf) : [])];
  let wanted = 0;
  const search = el("input", {
    type: "search",
    placeholder: "Filter, as name=value",
    "aria-label": "Filter",
    oninput: draw,
  });
  function draw() {
    // name=value must match whole, or n=1 would find n=10.
    const words = search.value
      .toLowerCase()
      .split(/\s+/)
      .filter(Boolean)
      .map(word => (/=./.test(word) ? ` ${word} ` : word));
    const matches = text => words.every(word => text.includes(word));
    const found = rows.filter(
      row => (!wanted || kindOf(row) === kinds[wanted]) && (!words.length || matches(` ${textOf(row)} `.toLowerCase())),
    );
    const start = found.length === rows.length ? options.start : 0;
    replace(body, found.length ? pagedTable(columns, found, {...options, start}) : el("p.muted", "No point matches."));
  }
  draw();
  function chooseKind(position) {
    wanted = position;
    draw();
  }
  const menu = kinds.length > 2 && select(kind, kinds.map(spaced), 0, chooseKind);
  return {tools: rows.length > 1 && el("div.bar.push", menu, search), body};
}
