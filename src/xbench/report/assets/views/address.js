// The address holds all that the reader has chosen, by name, so a link outlives a rewrite of the page:
// #exp=bres&device=emu&chip=p150&grid=12x10&a=1&b=2&point=height%3D30&points.filter=ok&points.sort=-total_us

import {labelOf, pointsOf} from "#logic/parameters.js";
import {lastRound, TRACKS} from "#views/data.js";
import {el, select} from "#views/elements.js";

const PLACE = ["device", "chip", "grid", "dispatch", "instruments"];

/**
 * `settings` are those of menus, filters and tables, each under a key with a dot. `missing` is what the address names
 * and the page lacks.
 * @typedef {{view: View, settings: Map<string, string>, missing: string[]}} State
 */

/** @type {State} */
let state;
let shownAddress = "";
let show = () => {};

/** @param {Track} track @param {string} key */
const placeOf = ({setup}, key) => (setup[key] === "none" ? null : setup[key]);

/** @param {View} view @param {Iterable<string[]>} settings */
function addressOf({track, round, earlier = round.before, point}, settings = []) {
  const names = [
    ["exp", track.exp],
    ...PLACE.map(key => [key, placeOf(track, key) ?? ""]),
    ["a", earlier?.name ?? ""],
    ["b", round.name],
    ["point", point === undefined ? "" : labelOf(track, point)],
    ...settings,
  ];
  return `#${new URLSearchParams(names.filter(([, name]) => name))}`;
}

/** @param {string} address @param {Track} defaultTrack @returns {State} */
function stateOf(address, defaultTrack) {
  const names = new URLSearchParams(address.slice(1));
  /** @type {string[]} */
  const missing = [];
  /** @template T @param {string} key @param {string} what @param {T[]} candidates @param {(one: T) => string} nameOf */
  function find(key, what, candidates, nameOf) {
    const found = names.has(key) ? candidates.find(one => nameOf(one) === names.get(key)) : undefined;
    if (names.has(key) && found === undefined) missing.push(`${what} '${names.get(key)}'`);
    return found;
  }
  const fitting = TRACKS.filter(track => PLACE.every(key => !names.has(key) || track.setup[key] === names.get(key)));
  const exact = fitting.filter(track => PLACE.every(key => placeOf(track, key) === names.get(key)));
  const track = find("exp", "such device for experiment", [...exact, ...fitting], one => one.exp);
  if (!track) {
    const round = lastRound(defaultTrack);
    return {view: {track: defaultTrack, round, earlier: round.before}, settings: new Map(), missing};
  }
  const [a, b] = ["a", "b"].map(key => find(key, "round", track.rounds, round => round.name));
  const round = b ?? lastRound(track);
  const points = round.sides.flatMap(side => pointsOf(side.results));
  const point = find("point", "point", points, one => labelOf(track, one));
  const settings = new Map([...names].filter(([key]) => key.includes(".")));
  return {view: {track, round, earlier: a && a !== round ? a : round.before, point}, settings, missing};
}

function writeAddress() {
  history.replaceState(null, "", addressOf(state.view, state.settings));
  shownAddress = location.hash;
}

/** Draws what the address names, now and whenever it changes. @param {Track} defaultTrack @param {(now: State, before?: State) => void} draw */
export function followAddress(defaultTrack, draw) {
  show = () => {
    const before = state;
    if (before && location.hash === shownAddress) return;
    state = stateOf(location.hash, defaultTrack);
    shownAddress = location.hash;
    if (location.hash && !state.missing.length) writeAddress(); // which names the rounds, if it did not
    draw(state, before);
  };
  addEventListener("hashchange", () => show());
  show();
}

/** Menus and filters stay within a track, and tables' pages within two rounds. @param {View} view */
export function go(view) {
  const {track, round, earlier} = state.view;
  const isInPlace = view.round === round && (view.earlier ?? round.before) === earlier;
  const kept = [...state.settings].filter(([key]) => view.track === track && (isInPlace || !key.endsWith(".page")));
  location.hash = addressOf(view, kept);
  shownAddress = ""; // also a link to what is shown already takes the reader there
  show();
}

/** `name` lets the link get the keyboard's focus back after a redraw. @param {View} view @param {string} name @param {Content[]} content */
export function link(view, name, ...content) {
  /** @param {MouseEvent} event */
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(view);
  }
  return el("a", {href: addressOf(view), "data-name": name, onclick}, content);
}

/** @param {string} key */
export const recall = key => state.settings.get(key);

/** An empty value forgets it. @param {string} key @param {string} value */
export function remember(key, value) {
  if (value) state.settings.set(key, value);
  else state.settings.delete(key);
  writeAddress();
}

/**
 * A menu whose choice is in the address.
 * @param {string} key @param {string} name @param {string[]} options @param {number} usual @param {() => void} onChange
 */
export function menu(key, name, options, usual, onChange) {
  const recalled = options.indexOf(recall(key) ?? "");
  const choice = {position: recalled < 0 ? usual : recalled, node: el("span")};
  choice.node = select(name, options, choice.position, position => {
    choice.position = position;
    remember(key, options[position]);
    onChange();
  });
  return choice;
}
