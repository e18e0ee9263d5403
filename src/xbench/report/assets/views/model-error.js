// For a round that ran both on a card and on the emulator of that chip.

import jStat from "jstat";
import {isTimed, timesOf} from "#logic/compare.js";
import {match} from "#logic/matching.js";
import {pairUp} from "#logic/pairs.js";
import {twinsOf} from "#logic/splits.js";
import {percent, plural} from "#logic/words.js";
import {parameterColumns} from "#views/comparison.js";
import {TRACKS} from "#views/data.js";
import {card, el} from "#views/elements.js";
import {numberColumn, pagedTable} from "#views/table.js";

/** @param {Pair} pair */
function errorOf(pair) {
  const [measured, modelled] = timesOf(pair);
  return modelled.time / measured.time - 1;
}

/** @param {number} error */
const signed = error => `${error < 0 ? "−" : "+"}${percent(Math.abs(error))}`;

/** @param {Track} track @param {Side} side */
export function modelErrorCard(track, side) {
  const twins = twinsOf(TRACKS, track, side.round).filter(
    twin => twin.track.modelled !== track.modelled && twin.side.times !== "absent",
  );
  if (side.times === "absent" || !twins.length) return null;
  const twin = twins.find(({track: {setup}}) =>
    ["chip", "arch", "grid"].every(key => !track.setup[key] || !setup[key] || track.setup[key] === setup[key]),
  );
  if (!twin) {
    const reason = `This round also ran on ${twins[0].track.description}, whose chip or grid differs, so no error is given.`;
    return card("no-model-error", "The model's error", null, el("p.muted", reason));
  }
  const [measured, modelled] = track.modelled ? [twin.side, side] : [side, twin.side];
  const pairs = match(track, measured.good, modelled.good, track.ignored)
    .map(two => pairUp(track, two, new Set()))
    .filter(isTimed);
  if (!pairs.length) return null;
  const errors = pairs.map(errorOf);
  const worst = errors.reduce((most, error) => (Math.abs(error) > Math.abs(most) ? error : most));
  const typical = jStat.median(errors.map(Math.abs));
  const summary = `Over ${plural(pairs.length, "point")}: ${percent(typical)} at the median, and ${signed(worst)} at worst (+ where the modelled time is longer).`;
  /** @type {Column<Pair>[]} */
  const columns = [
    ...parameterColumns(track, pairs),
    numberColumn("Measured (µs)", pair => pair.times[0]?.time),
    numberColumn("Modelled (µs)", pair => pair.times[1]?.time),
    numberColumn("Error", errorOf, signed),
  ];
  const table = pagedTable(columns, pairs, {key: "error", size: 8});
  return card("model-error", "The model's error", el("span.muted", summary), table);
}
