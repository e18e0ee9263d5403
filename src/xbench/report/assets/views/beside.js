// One round as two sides: two chips, two regions, or two values of a parameter.

import {compareSides} from "#logic/compare.js";
import {headline} from "#logic/headline.js";
import {splitsOf} from "#logic/splits.js";
import {speedUp} from "#logic/words.js";
import {menu} from "#views/address.js";
import {basisInWords, verdictBadges} from "#views/answers.js";
import {command} from "#views/commands.js";
import {comparisonNotes, comparisonTables} from "#views/comparison.js";
import {TRACKS} from "#views/data.js";
import {card, el, MAX_CHOICES, replace} from "#views/elements.js";

/** @import {Split} from "#logic/splits.js" */

/** @param {Split} split @param {string[]} values */
function sideBySide(split, values) {
  if (values[0] === values[1]) return el("p.muted", "Choose two different values.");
  const [{side: a}, {track, side: b}] = values.map(split.sideAt);
  const comparison = compareSides(track, a, b, split.by);
  const {ratio} = comparison;
  const doubt = headline(track, comparison).isClose ? " (too close to trust)" : "";
  const {device, chip} = track.setup;
  const where = [...(device ? ["--device", device] : []), ...(chip && split.by.isOneChip ? ["--chip", chip] : [])];
  return [
    el(
      "div.bar",
      el("b", `${b.name} against ${a.name}: ${ratio ? speedUp(ratio) + doubt : "not compared"}`),
      el("span.muted", basisInWords(track, comparison)),
      verdictBadges(comparison),
    ),
    comparisonNotes(track, comparison),
    comparisonTables(track, comparison, "beside"),
    el("p.muted", command("compare", track, [...values, "--by", split.name, "--round", b.round.name, ...where])),
  ];
}

/** @param {Track} track @param {Side} side */
export function besideCard(track, side) {
  const splits = splitsOf(TRACKS, track, side);
  if (!splits.length) return null;
  const names = splits.map(split => split.name);
  const by = menu("beside.by", "By", names, 0, offerValues);
  const valueMenus = el("div.bar");
  const body = el("div.stack.tight");

  function offerValues() {
    const split = splits[by.position];
    const values = split.values.slice(0, MAX_CHOICES);
    const draw = () =>
      replace(
        body,
        sideBySide(
          split,
          choices.map(choice => values[choice.position]),
        ),
      );
    const choices = ["A", "B"].map((name, usual) => menu(`beside.${split.name}.${name}`, name, values, usual, draw));
    replace(valueMenus, ...choices.map(choice => choice.node));
    draw();
  }
  offerValues();
  return card("beside", `Side by side, within ${side.name}`, el("div.bar.push", by.node, valueMenus), body);
}
