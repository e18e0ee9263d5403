// The page: the overview, and below it the track, rounds and point that the address names.

const section = document.getElementById("track");
const pointCards = el("div.stack");
let shown = null,
  shownAddress = null;

function roundMenus(view) {
  const {track, round, earlier} = view,
    rounds = track.rounds.toReversed();
  const others = [...(round.before ? [] : [undefined]), ...rounds.filter(one => one !== round)];
  const names = list => list.map(one => one?.name ?? "(none)");
  return el(
    "div.bar.push",
    select("Round", names(rounds), rounds.indexOf(round), position => go({track, round: rounds[position]})),
    rounds.length > 1 &&
      select("Against", names(others), others.indexOf(earlier), position => go({...view, earlier: others[position]})),
  );
}

function showRounds(view) {
  const {track, round, earlier} = view;
  const comparison = earlier && compareRounds(track, earlier, round),
    side = comparison?.b ?? round.sides[0];
  const changes = comparison && sourceChanges(track, comparison.a, side);
  replace(
    section,
    view.missing.map(what => el("p.notice", `This report has no ${what}, which the address names.`)),
    el(
      "div.title",
      el("h1", track.exp),
      track.modelled && badge("Modelled times, not measured", "modelled"),
      el("span.muted", track.description),
      roundMenus(view),
    ),
    answers(track, side, comparison, changes),
    side.notes.map(note => el("p.notice", note)),
    failuresCard(view, side),
    historyCard(track, round),
    sharesCard(track, side),
    sweepCard(track, side, comparison),
    comparison && [
      comparisonCard(track, comparison),
      diffCard(comparison, changes, el("aside.answer", el("h2", "What it bought"), gain(track, comparison))),
    ],
    pointsCard(view, side),
    pointCards,
    modelErrorCard(track, side),
    remarksCard(view, side),
  );
  for (const line of document.querySelectorAll("[data-track]"))
    line.classList.toggle("chosen", TRACKS[line.dataset.track] === track);
  return side;
}

function showAddress() {
  if (location.hash === shownAddress) return;
  shownAddress = location.hash;
  const view = viewOf(location.hash, STANDINGS[0].track),
    focused = document.activeElement?.dataset.name;
  const isSame = key => shown?.[key] === view[key];
  const isInPlace = ["track", "round", "earlier"].every(isSame) && !view.missing.length && !shown.missing.length;
  const [isNewPoint, isNewTrack] = [!isSame("point") && view.point !== undefined, !isSame("track")];
  const side = isInPlace ? shown.side : showRounds(view);
  replace(pointCards, pointCard(view, side, view.point ?? side.best[0]?.[2]), profileCard(view, side, view.point));
  shown = {...view, side};

  const regained = [...section.querySelectorAll("[data-name]")].find(node => node.dataset.name === focused);
  regained?.focus({preventScroll: true});
  if (regained?.matches("select")) return;
  if (isNewPoint) pointCards.scrollIntoView();
  else if (location.hash && (isNewTrack || !regained)) section.scrollIntoView();
}

document
  .querySelector("nav")
  .append(
    el("a", {href: "#", onclick: () => scrollTo(0, 0)}, "Overview"),
    ...TRACKS.map(track => link({track}, addressOf({track}), track.exp, " ", el("small", deviceOf(track)))),
  );
document.getElementById("overview").append(overviewCard());
showAddress();
addEventListener("hashchange", showAddress);
// Charts hold their colours, so they are drawn again when the system changes its theme.
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => location.reload());
