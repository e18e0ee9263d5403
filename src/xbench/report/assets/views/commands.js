// Commands for the reader to copy.

import {shellWord} from "#logic/words.js";
import {OUTPUTS} from "#views/data.js";
import {el} from "#views/elements.js";

/** @param {string} verb @param {Track} track @param {string[]} words */
export const command = (verb, track, words) =>
  el("code", ["xbench", verb, track.exp, ...words, ...OUTPUTS].map(shellWord).join(" "));

/** By default they run on the last side's device. @param {Track} track @param {string} purpose @param {Side[]} sides */
export const rerunAdvice = (track, purpose, sides, options = sides[sides.length - 1].rerun) => [
  ` ${purpose}: `,
  command("rerun", track, [...sides.map(side => side.round.name), ...options]),
];
