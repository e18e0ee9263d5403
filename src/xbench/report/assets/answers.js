// The three answers at the top of a round: what changed, did it help, and is it still right?

const answer = (question, ...content) => el("div.card.answer", el("h2", question), content);

function speedUp(ratio) {
  if (Math.abs(ratio - 1) < 0.0005) return "no change";
  const factor = Math.max(ratio, 1 / ratio);
  return `${factor.toFixed(factor < 1.01 ? 3 : 2)}× ${ratio < 1 ? "faster" : "slower"}`;
}

// A comparison in a few words, and their tone. A gain is green only if no point got slower, broke or went missing.
// A change whose every verdict is too close to trust is neither green nor red.
function headline(track, comparison) {
  const [words, tone] = changeInWords(track, comparison);
  const behind = comparison.pairs.filter(pair => pair.verdict === {good: "faster", bad: "slower"}[tone]);
  const isClose = !comparison.counts.newly_failing && behind.length > 0 && behind.every(pair => pair.caveat);
  return [words, isClose ? "warn" : tone, isClose];
}

function changeInWords(track, {ratio, counts}) {
  const {faster, slower, unsure, gone, failing, newly_failing: broken} = counts;
  if (broken) return [`${plural(broken, "point")} newly failing`, "bad"];
  if (!ratio) return ["Not compared", "muted"];
  const isClear = Math.abs(ratio - 1) > track.thresholds.min_change;
  if (slower) return [isClear && ratio > 1 ? speedUp(ratio) : `${plural(slower, "point")} slower`, "bad"];
  if (faster && isClear && ratio < 1) return [speedUp(ratio), gone || failing ? "muted" : "good"];
  return [faster ? "Little change overall" : unsure ? "No clear change" : "No change", "muted"];
}

const coverage = ({judged, pairs}) =>
  judged < pairs.length ? `${whole(judged)} of ${plural(pairs.length, "point")}` : plural(judged, "point");

function gain(track, comparison) {
  if (!comparison)
    return [el("p.lead.muted", "First round"), el("p.muted", "Change a kernel and run it again to compare.")];
  const {ratio, obstacle, counts, a, b} = comparison,
    [words, tone, isClose] = headline(track, comparison);
  const basis = `geometric mean of ${track.modelled ? "modelled " : ""}total_us over ${coverage(comparison)}`;
  const why = obstacle
    ? [`The rounds differ in ${obstacle}.`, rerunAdvice(track, "This runs both again, alike", [a.round, b.round])]
    : "No point has comparable times in both rounds.";
  const badges = Object.entries(counts).map(([name, amount]) => badge(`${whole(amount)} ${spaced(name)}`, TONES[name]));
  const close = comparison.pairs.filter(pair => pair.caveat).length;
  return [
    el(`p.lead.${tone}`, words, isClose && "?"),
    el("p.muted", !ratio ? why : words === speedUp(ratio) ? basis : `${basis}: ratio ${ratio.toFixed(3)}`),
    el("div.bar", badges),
    close > 0 &&
      el(
        "p.muted",
        el("span.warn", `${plural(close, "verdict")} too close to trust.`),
        rerunAdvice(track, "A card settles it", [a.round, b.round], [RULES.onACard]),
      ),
  ];
}

const statusBadge = (status, text = spaced(status)) =>
  badge(text, {ok: "good", skipped: "", not_run: "warn", unverified: "warn", warning: "warn"}[status] ?? "bad");

function correctness(side, comparison) {
  const failed = side.failures.length,
    ok = side.good.length,
    unverified = side.good.filter(result => !result.verified).length;
  const verdict = failed
    ? el("p.lead.bad", `${plural(failed, "point")} failed`)
    : !ok
      ? el("p.lead.muted", "No point ran")
      : unverified
        ? el("p.lead.warn", `${plural(unverified, "point")} not verified`)
        : el("p.lead.good", ok > 1 ? `All ${whole(ok)} points verified` : "Verified");
  const [identical, differing] = [true, false].map(
    value => comparison?.pairs.filter(pair => pair.identical === value).length,
  );
  const outputs = differing
    ? el("p.warn", `The output changed at ${plural(differing, "point")}.`)
    : identical
      ? el("p.muted", `Bit-identical to round ${comparison.a.round.name} at ${plural(identical, "point")}.`)
      : el("p.muted", "No earlier output to compare with.");
  const statuses = [...grouped(side.results, result => result.status)].map(([status, results]) =>
    statusBadge(status, `${whole(results.length)} ${spaced(status)}`),
  );
  return [verdict, outputs, el("div.bar", statuses)];
}

function answers(track, side, comparison, changes) {
  const {note} = side.round,
    total = key => sum(changes.files.map(file => file[key]));
  const sources = !comparison
    ? "Nothing to compare it with."
    : (changes.problem ??
      (changes.files.length
        ? [plural(changes.files.length, "file"), lineCounts(total("added"), total("removed"))]
        : "The sources are the same."));
  return el(
    "div.answers",
    answer("What changed?", el(`p.lead.words${note ? "" : ".muted"}`, note || "No note"), el("p.muted", sources)),
    answer("Did it help?", gain(track, comparison)),
    answer("Is it still right?", correctness(side, comparison)),
  );
}
