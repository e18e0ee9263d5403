// What Python put in the page.

import {present} from "#logic/collections.js";
import {unpack} from "#logic/unpack.js";

const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const TRACKS = unpack(data);

/** The words by which a command finds the folder of these results. @type {string[]} */
export const OUTPUTS = data.outputs;

/** With all that sets it apart from the experiment's other tracks. @param {Track} track */
export function deviceOf(track) {
  /** @param {Track} one */
  const shortly = ({setup}) => present([setup.device ?? "unknown", setup.chip]).join(" ");
  const hasTwin = TRACKS.some(other => other !== track && other.exp === track.exp && shortly(other) === shortly(track));
  return hasTwin ? track.description : shortly(track);
}

/** @param {Track} track */
export const lastRound = track => track.rounds[track.rounds.length - 1];
