// Where the total of a script, a test or an imported file goes.

import {figure, percent, whole} from "#logic/words.js";
import {menu} from "#views/address.js";
import {card, el, replace} from "#views/elements.js";
import {numberColumn, pagedTable} from "#views/table.js";

/** @param {Track} track @param {Side} side */
export function sharesCard(track, side) {
  if (!side.shares.length) return null;
  const unit = track.modelled ? "modelled µs" : "µs";
  const names = side.shares.map(one => one.about);
  const chosen = menu("shares.of", "Of", names, 0, draw);
  const body = el("div.stack");
  function draw() {
    const {total, isWhole, tables} = side.shares[chosen.position];
    const shown = tables.map(([by, parts]) => {
      /** @type {Column<SharePart>[]} */
      const columns = [
        {title: by, style: ".long", cell: ([name]) => name, order: ([name]) => name},
        numberColumn("Launches", part => part[1], whole),
        numberColumn(unit, part => part[2]),
        {title: "Share", style: ".number", cell: part => el("b", percent(part[2] / total))},
      ];
      return pagedTable(columns, parts, {key: `shares.${by}`, size: 10});
    });
    const about = isWhole ? "The total is" : "Some launches have no time. The others take";
    replace(body, el("p", `${about} ${figure(total)} ${unit}.`), el("div.halves", shown));
  }
  draw();
  return card("shares", "Where the total goes", names.length > 1 && el("div.bar.push", chosen.node), body);
}
