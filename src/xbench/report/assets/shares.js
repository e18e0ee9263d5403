// Where the total of a script, a test or an imported file goes.

function sharesCard(track, side) {
  if (!side.shares.length) return null;
  const unit = track.modelled ? "modelled µs" : "µs",
    body = el("div.stack");
  function draw(position) {
    const {total, isWhole, tables} = side.shares[position];
    const table = ([by, parts]) =>
      pagedTable(
        [
          {title: by, style: ".long", cell: ([name]) => name, order: ([name]) => name},
          {title: "Launches", style: ".number", cell: ([, count]) => whole(count), order: ([, count]) => count},
          {title: unit, style: ".number", cell: ([, , time]) => figure4(time), order: ([, , time]) => time},
          {title: "Share", style: ".number", cell: ([, , time]) => el("b", percent(time / total, 1))},
        ],
        parts,
        {size: 10},
      );
    const about = isWhole ? "The total is" : "Some launches have no time. The others take";
    replace(body, el("p", `${about} ${figure4(total)} ${unit}.`), el("div.halves", tables.map(table)));
  }
  draw(0);
  const names = side.shares.map(one => one.about);
  const menu = names.length > 1 && el("div.bar.push", select("Of", names, 0, draw));
  return card("shares", "Where the total goes", menu, body);
}
