// Numbers and texts as people read them.

import {distinct, memoized} from "#logic/collections.js";

/**
 * It rounds as Python does, so that a figure here is the one that `compare` prints: from the exact value, ties to even.
 * @param {Intl.NumberFormatOptions} digits
 * @returns {(value: number) => string}
 */
function rounding(digits) {
  const {format} = new Intl.NumberFormat("en", {roundingMode: "halfEven", ...digits});
  return value => format(/** @type {`${number}`} */ (value.toPrecision(100)));
}
const fourDigits = rounding({maximumSignificantDigits: 4});
const toPlaces = memoized((/** @type {number} */ places) =>
  rounding({minimumFractionDigits: places, maximumFractionDigits: places}),
);

/** @param {number} value @param {number} places */
export const fixed = (value, places) => toPlaces(places)(value);
/** @param {number} value */
export const whole = value => fixed(value, 0);
/** @param {number | null | undefined} value */
export const figure = value => (value == null ? "–" : Math.abs(value) >= 1000 ? whole(value) : fourDigits(value));
/** @param {number} share */
export const percent = (share, places = 1) => `${fixed(share * 100, places)}%`;
/** @param {number} amount @param {string} noun */
export const plural = (amount, noun) => `${whole(amount)} ${noun}${amount === 1 ? "" : "s"}`;
/** @param {string} word */
export const spaced = word => word.replaceAll("_", " ");

/** @param {number} ratio */
export function speedUp(ratio) {
  if (Math.abs(ratio - 1) < 0.0005) return "no change";
  const factor = Math.max(ratio, 1 / ratio);
  return `${fixed(factor, factor < 1.01 ? 3 : 2)}× ${ratio < 1 ? "faster" : "slower"}`;
}

export const natural = new Intl.Collator("en", {numeric: true}).compare;
/** @param {string} text */
export const isNumber = text => text.trim() !== "" && Number.isFinite(+text);
/** @param {string} a @param {string} b */
export const byValue = (a, b) => (isNumber(a) && isNumber(b) ? +a - +b : natural(a, b));

/** @param {string} word */
export const shellWord = word => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);

/**
 * Short forms of some texts, as distinct as the texts are. Each keeps its start, and the place where it parts from the
 * text that is most like it.
 * @param {string[]} texts @param {number} length
 */
export function distinctLabels(texts, length) {
  const sorted = distinct(texts).sort();
  /** @param {string} one */
  function shared(one, other = "") {
    let count = 0;
    while (count < one.length && one[count] === other[count]) count++;
    return count;
  }
  /** @param {string} text @param {number} index @param {number} room */
  function shorten(text, index, room) {
    if (text.length <= room) return text;
    const parting = Math.max(shared(text, sorted[index - 1]), shared(text, sorted[index + 1]));
    if (parting < room - 4) return `${text.slice(0, room - 1)}…`;
    const head = Math.floor(room / 3);
    const tail = room - head - 1;
    const from = Math.max(head, Math.min(parting - (tail >> 1), text.length - tail));
    return `${text.slice(0, head)}…${text.slice(from, from + tail)}${from + tail < text.length ? "…" : ""}`;
  }
  for (let room = length; ; room += 8) {
    const labels = new Map(sorted.map((text, index) => [text, shorten(text, index, room)]));
    if (new Set(labels.values()).size === sorted.length) return texts.map(text => labels.get(text) ?? text);
  }
}
