// A round's failures, skipped points and warnings. Points with the same message are listed together.

import {labelOf, namingAxes} from "#logic/parameters.js";
import {plural, whole} from "#logic/words.js";
import {link} from "#views/address.js";
import {card, el, LISTED, replace, statusBadge} from "#views/elements.js";
import {pagedTable} from "#views/table.js";

/** @typedef {{point: number, status: string, message: string}} Entry */

/** @param {View} view @param {Side} side @param {string} name @param {string} title @param {Entry[]} entries */
function messagesCard(view, side, name, title, entries) {
  if (!entries.length) return null;
  const {track} = view;
  const axes = namingAxes(track, side.results);
  /** @param {Entry} entry */
  const line = ({point}) =>
    el("p", link({...view, point}, `${name} ${point}`, labelOf(track, point, axes) || "the only point"));
  /** @param {Entry[]} group */
  function listed(group) {
    const others = el("div.others");
    const fill = () => others.firstChild || replace(others, group.slice(LISTED).map(line));
    const summary = el("summary", `Show the other ${whole(group.length - LISTED)}`);
    return [
      group.slice(0, LISTED).map(line),
      group.length > LISTED && el("details", {onclick: fill, ontoggle: fill}, summary, others),
    ];
  }
  /** @type {Column<Entry[]>[]} */
  const columns = [
    {title: "Status", style: ".key.untitled", cell: ([one]) => statusBadge(one.status), order: ([one]) => one.status},
    {title: "Points", style: ".untitled", cell: listed},
    {title: "Message", style: ".wide.long", cell: ([one]) => el("pre", one.message)},
  ];
  const groups = [...Map.groupBy(entries, ({status, message}) => `${status} ${message}`).values()];
  const count = el("span.muted", plural(entries.length, "point"));
  return card(name, title, count, pagedTable(columns, groups, {key: name, size: 8}));
}

/** @param {View} view @param {Side} side */
export const failuresCard = (view, side) => messagesCard(view, side, "failures", "Failures", side.failures);

/** @param {View} view @param {Side} side */
export function remarksCard(view, side) {
  const idle = side.results.filter(({status}) => status !== "ok" && !view.track.rules.failures.includes(status));
  const warned = side.results.flatMap(({point, warning}) =>
    warning ? {point, status: "warning", message: warning} : [],
  );
  return messagesCard(view, side, "remarks", "Skipped, not run and warnings", [...idle, ...warned]);
}
