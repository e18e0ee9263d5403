// Tables draw one page of rows at a time, so that any number of them stays quick. Their buttons are made once, so they
// keep the keyboard's focus. On a narrow screen, a row becomes a block of titled cells.

import {distinct} from "#logic/collections.js";
import {byValue, figure, spaced, whole} from "#logic/words.js";
import {menu, recall, remember} from "#views/address.js";
import {el, replace} from "#views/elements.js";

/**
 * @template T
 * @typedef {object} Options
 * @property {string} [key] under which the address holds its order, its page and its filter
 * @property {number} [size] of a page
 * @property {number} [start] a row whose page is shown at first
 * @property {(line: HTMLElement, row: T) => void} [decorate]
 */

/** @template T @param {string} title @param {(row: T) => number | null | undefined} value @param {(value: number) => Content} shown @returns {Column<T>} */
export const numberColumn = (title, value, shown = figure) => ({
  title,
  style: ".number",
  order: value,
  cell(row) {
    const own = value(row);
    return own == null ? "–" : shown(own);
  },
});

/** Rows without a value come last either way. @template T @param {T[]} rows @param {Column<T>} column @param {number} sign */
function sorted(rows, column, sign) {
  return rows
    .map(row => ({row, value: column.order?.(row)}))
    .sort(({value: a}, {value: b}) => {
      if (a == null || b == null) return +(a == null) - +(b == null);
      return sign * (typeof a === "string" ? byValue(a, String(b)) : +a - +b);
    })
    .map(({row}) => row);
}

/** @template T @param {Column<T>[]} columns @param {T[]} allRows @param {Options<T>} options @param {(row: T) => boolean} passes */
function table(columns, allRows, {key, size = 15, start = 0, decorate}, passes) {
  const recalled = (key && recall(`${key}.sort`)) ?? "";
  let sortedBy = columns.find(column => column.order && column.title === recalled.slice(1));
  let sign = recalled.startsWith("-") ? -1 : 1;
  const arranged = () => (sortedBy ? sorted(allRows.filter(passes), sortedBy, sign) : allRows.filter(passes));
  let rows = arranged();
  const last = () => Math.max(Math.ceil(rows.length / size) - 1, 0);
  const named = Number.parseInt((key && recall(`${key}.page`)) ?? "", 10) - 1;
  let page = Math.min(
    named >= 0 ? named : Math.floor(Math.max(start && rows.indexOf(allRows[start]), 0) / size),
    last(),
  );

  /** @param {number} to */
  function turn(to) {
    page = to;
    if (key) remember(`${key}.page`, String(page + 1));
    draw();
  }
  function refresh() {
    rows = arranged();
    turn(0);
  }
  /** @param {Column<T>} column */
  function sort(column) {
    sign = sortedBy === column ? -sign : 1;
    sortedBy = column;
    if (key) remember(`${key}.sort`, `${sign < 0 ? "-" : "_"}${column.title}`);
    refresh();
  }
  const titles = columns.map(column =>
    el(
      `th${column.style ?? ""}`,
      column.order ? el("button", {onclick: () => sort(column)}, column.title) : column.title,
    ),
  );
  /** @param {string} name @param {() => number} to */
  function move(name, to) {
    const leadsOn = () => to() >= 0 && to() <= last() && to() !== page;
    return {leadsOn, button: el("button", {onclick: () => leadsOn() && turn(to())}, name)};
  }
  const moves = [
    move("First", () => 0),
    move("Previous", () => page - 1),
    move("Next", () => page + 1),
    move("Last", last),
  ];
  const body = el("tbody");
  const range = el("span", {"aria-live": "polite"});
  const pager = el(
    "div.bar.pager",
    range,
    moves.map(move => move.button),
  );
  const empty = el("p.muted", "No point matches.");

  function draw() {
    const lines = rows.slice(page * size, (page + 1) * size).map(row => {
      const cells = columns.map(one => el(`td${one.style ?? ""}`, {"data-title": one.title}, one.cell(row)));
      const line = el("tr", cells);
      decorate?.(line, row);
      return line;
    });
    replace(body, lines);
    range.textContent = `${whole(page * size + 1)}–${whole(page * size + lines.length)} of ${whole(rows.length)}`;
    pager.hidden = !last();
    empty.hidden = rows.length > 0 || !allRows.length;
    for (const {button, leadsOn} of moves) button.setAttribute("aria-disabled", String(!leadsOn()));
    columns.forEach((column, index) => {
      const order = column !== sortedBy ? "none" : sign > 0 ? "ascending" : "descending";
      if (column.order) titles[index].setAttribute("aria-sort", order);
    });
  }
  draw();
  return {node: el("div", el("div.scroll", el("table", el("thead", el("tr", titles)), body)), empty, pager), refresh};
}

/** @template T @param {Column<T>[]} columns @param {T[]} rows @param {Options<T>} options */
export const pagedTable = (columns, rows, options) => table(columns, rows, options, () => true).node;

/**
 * A table under a search box and a menu of its rows' kinds.
 * @template T @param {Column<T>[]} columns @param {T[]} rows
 * @param {Options<T> & {key: string, kind: string, kindOf(row: T): string, textOf(row: T): string}} options
 */
export function filteredTable(columns, rows, options) {
  const {key, kindOf, textOf} = options;
  const kinds = ["(all)", ...distinct(rows.map(kindOf))];
  const wanted = menu(`${key}.kind`, options.kind, kinds.map(spaced), 0, () => shown.refresh());
  // name=value must match whole, or n=1 would find n=10.
  const typedWords = () =>
    (recall(`${key}.filter`)?.toLowerCase().match(/\S+/g) ?? []).map(word => (/=./.test(word) ? ` ${word} ` : word));
  let words = typedWords();
  const search = el("input", {
    type: "search",
    value: recall(`${key}.filter`) ?? "",
    placeholder: "Filter, as name=value",
    "aria-label": "Filter",
    oninput(/** @type {{target: HTMLInputElement}} */ event) {
      remember(`${key}.filter`, event.target.value);
      words = typedWords();
      shown.refresh();
    },
  });
  /** @param {T} row */
  function passes(row) {
    const text = words.length ? ` ${textOf(row)} `.toLowerCase() : "";
    return (!wanted.position || kindOf(row) === kinds[wanted.position]) && words.every(word => text.includes(word));
  }
  const shown = table(columns, rows, options, passes);
  const isOffered = rows.length > 1 || words.length > 0;
  return {tools: isOffered && el("div.bar.push", kinds.length > 2 && wanted.node, search), body: shown.node};
}
