// A profiled point: what bounds it, what to try, its critical path, its cores and its timeline.

import {labelOf, namingAxes} from "#logic/parameters.js";
import {figure, speedUp} from "#logic/words.js";
import {go, menu} from "#views/address.js";
import {chipFigure, chipKey} from "#views/chip.js";
import {card, el, MAX_CHOICES, replace, select} from "#views/elements.js";
import {hotPassages, pathTable} from "#views/path.js";
import {SPAN_KINDS, shadingOf, spanGrid} from "#views/spans.js";
import {pagedTable} from "#views/table.js";

/** @param {CriticalPath} path */
function whatIfTables({cycles, clock, whatIf}) {
  /** @param {string} title @param {CriticalPath["whatIf"]} changes */
  const table = (title, changes) =>
    changes.length > 0 &&
    pagedTable(
      [
        {title, style: ".key.untitled", cell: one => one.change},
        {title: "Modelled µs", style: ".number", cell: one => figure(one.cycles / clock)},
        {title: "Change", style: ".number", cell: one => el("b", speedUp(one.cycles / cycles))},
      ],
      changes,
      {size: 10},
    );
  const stages = whatIf.filter(one => one.isStage);
  const others = whatIf.filter(one => !one.isStage).sort((a, b) => a.cycles - b.cycles);
  return [table("By stage", stages), table("What if", others)];
}

/** @template {object} T @param {T | string | null | undefined} content @param {(content: T) => Content} draw */
const part = (content, draw) => (typeof content === "string" ? el("p.muted", content) : content && draw(content));

/** One menu chooses what the grid holds, and by what the chip's cores are shaded. @param {Track} track @param {Profile} profile */
function coresPart(track, {chip, spans}) {
  const kinds = Object.keys(SPAN_KINDS);
  const known = typeof spans === "object" ? spans : null;
  const chosen = menu("profile.cores", "Each core's", kinds, kinds.indexOf("end"), draw);
  const body = el("div.stack");
  function draw() {
    const kind = kinds[chosen.position];
    const shading = known ? shadingOf(known, kind) : undefined;
    replace(
      body,
      part(spans, own => spanGrid(own, kind)),
      part(chip, drawing => [
        el("div.charts", ...[0, 1].map(noc => chipFigure(track, drawing, noc, shading))),
        chipKey(drawing, shading && kind),
      ]),
    );
  }
  draw();
  return [known && el("div.bar", chosen.node), body];
}

/** @param {string} name @param {string} packed by gzip, in base 64 */
async function save(name, packed) {
  const bytes = Uint8Array.from(atob(packed), character => character.charCodeAt(0));
  const text = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
  el("a", {href: URL.createObjectURL(await text.blob()), download: name.replace(/.*\//, "")}).click();
}

/** @param {Profile} profile */
function timelinePart({timeline}) {
  if (!timeline) return null;
  const {name, packed} = timeline;
  const perfetto = el("a", {href: "https://ui.perfetto.dev", target: "_blank", rel: "noreferrer"}, "Perfetto");
  const how = ["open it in ", perfetto, ', with "Open trace file".'];
  if (!packed) return el("p.timeline", "The timeline is ", el("code", name), " in the outputs folder. You can ", how);
  /** @param {Event} event */
  function onclick(event) {
    event.preventDefault();
    save(name, String(packed));
  }
  return el("p.timeline", el("a", {href: "#", onclick}, "Save the timeline"), ", and then ", how);
}

/** Only ever of this point. @param {View} view @param {Side} side @param {number} [point] */
export function profileCard(view, side, point) {
  if (!side.profiles.length) return null;
  const {track} = view;
  const axes = namingAxes(track, side.results);
  const profile = side.profiles.find(one => one.point === point);
  const offered = side.profiles.filter((one, position) => position < MAX_CHOICES || one === profile);
  const labels = offered.map(one => labelOf(track, one.point, axes));
  const choice = select("Point", labels, profile ? offered.indexOf(profile) : -1, position =>
    go({...view, point: offered[position].point}),
  );
  if (!profile) {
    const words = "This point has no profile. Run its command with prof=1, or choose a point that has one.";
    return card("no-profile", "Where the time goes", el("div.bar.push", choice), el("p.muted", words));
  }
  return card(
    "profile",
    "Where the time goes",
    el("div.bar.push", offered.length > 1 ? choice : el("span.muted", labels[0])),
    profile.bound && el("p.bound", profile.bound),
    part(profile.path, path => [
      path.peaks && el("p.peaks", path.peaks),
      pathTable(track, profile, path),
      hotPassages(track, profile, path),
      el("div.halves", whatIfTables(path)),
    ]),
    timelinePart(profile),
    coresPart(track, profile),
  );
}
