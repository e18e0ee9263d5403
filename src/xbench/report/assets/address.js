// The address names the experiment, the device, the rounds and the point, so a link outlives a rewrite of the page:
// #exp=bres&device=emu&chip=p150&grid=12x10&a=1&b=2&point=height%3D30

const PLACE = ["device", "chip", "grid", "dispatch", "instruments"];

// A view is {track, earlier?, round?, point?}.
function addressOf({track, earlier, round, point}) {
  const names = {
    exp: track.exp,
    ...Object.fromEntries(PLACE.map(key => [key, track.setup[key] === "none" ? null : track.setup[key]])),
    a: earlier?.name,
    b: round?.name,
    point: point == null ? null : labelOf(track, point),
  };
  return `#${new URLSearchParams(Object.entries(names).filter(([, name]) => name))}`;
}

// What the address names. Whatever the page lacks is listed in `missing`, and the default stands in for it.
function viewOf(address, defaultTrack) {
  const names = new URLSearchParams(address.slice(1)),
    missing = [];
  function find(key, what, candidates, isIt) {
    const found = names.has(key) ? candidates.find(one => isIt(one, names.get(key))) : undefined;
    if (names.has(key) && found === undefined) missing.push(`${what} '${names.get(key)}'`);
    return found;
  }
  const isThere = (track, exp) =>
    track.exp === exp && PLACE.every(key => !names.has(key) || track.setup[key] === names.get(key));
  const track = find("exp", "such device for experiment", TRACKS, isThere);
  if (!track)
    return {
      track: defaultTrack,
      round: defaultTrack.rounds.at(-1),
      earlier: defaultTrack.rounds.at(-1).before,
      missing,
    };
  const [a, b] = ["a", "b"].map(key => find(key, "round", track.rounds, (round, name) => round.name === name));
  const round = b ?? track.rounds.at(-1);
  const points = round.sides.flatMap(side => pointsOf(side.results));
  const point = find("point", "point", points, (one, label) => labelOf(track, one) === label);
  return {track, round, earlier: a && a !== round ? a : round.before, point, missing};
}

function go(view) {
  location.hash = addressOf(view);
  showAddress();
}

// `name` lets the link get the keyboard's focus back when the page has been drawn again.
const link = (view, name, ...content) => el("a", {href: addressOf(view), "data-name": name}, content);

const shellWord = word => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);
function rerunAdvice(track, words, rounds, options = track.rerun) {
  const command = ["xbench", "rerun", track.exp, ...rounds.map(round => round.name), ...options];
  return [` ${words}: `, el("code", command.map(shellWord).join(" "))];
}
