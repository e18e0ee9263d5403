"""Seeded histories of edits, partial sweeps, failures and merges. Every figure that `compare` or the page shows must
follow from one build's rows on each side, over the same points."""

import difflib
import itertools
import math
import random
import shutil
from collections import defaultdict
from statistics import geometric_mean

import pandas as pd
import pytest
from scipy import stats

from benchmarks.synthetic_runs import EMULATOR
from tests.stores import Store
from xbench import compare, load
from xbench.analysis.rows import FAILURES
from xbench.analysis.text import number as as_compare_prints

pytestmark = pytest.mark.browser

POINTS = range(4)
# For each pair of rounds in the menus: the rows of the comparison, the headline's basis, and the diff.
READ_PAGE = """exp => {
  const show = names => {
    location.hash = new URLSearchParams({exp, ...names});
    dispatchEvent(new HashChangeEvent("hashchange"));
  };
  const texts = (selector, root = document) => [...root.querySelectorAll(selector)].map(node => node.textContent);
  const whole = cell => (cell.querySelector("pre") ?? cell).textContent;
  show({});
  const rounds = [...document.querySelector("[aria-label=Round]").options].map(option => option.value);
  return rounds.flatMap(a => rounds.filter(b => b !== a).map(b => {
    show({a, b});
    const cells = line => Object.fromEntries([...line.cells].map(cell => [cell.dataset.title, whole(cell)]));
    const rows = [...document.querySelectorAll(".comparison .pairs tbody tr")].map(cells);
    const lines = mark => [...document.querySelectorAll(`.diff .${mark}`)].map(line => line.lastChild.textContent);
    return {a, b, rows, helped: texts(".answers .answer")[1], added: lines("added"), removed: lines("removed")};
  }));
}"""


class History:
    """Two people edit and sweep one experiment, and now and then copy each other's results."""

    def __init__(self, seed, folder):
        self.rng, self.exp = random.Random(seed), f"exp{seed}"
        self.device = EMULATOR if seed % 2 else {}
        self.stores = [Store(folder / f"{seed}-{person}") for person in "ab"]
        self.builds = {}  # each one's source, and each point's time or None
        current = [self.new_build(), self.new_build()]
        for step in range(9):
            person = self.rng.randrange(2) if step > 1 else step
            if step > 1 and self.rng.random() < 0.4:
                current[person] = self.rng.choice([self.new_build(), *self.builds][:3])
            self.sweep(self.stores[person], current[person])
            if step > 1 and self.rng.random() < 0.2:
                shutil.copytree(self.stores[1 - person].outputs, self.stores[person].outputs, dirs_exist_ok=True)

    def new_build(self):
        name = f"build {len(self.builds)}"
        source = [name, *self.rng.choices("abcd", k=6)]
        self.builds[name] = source, [self.rng.choice([None, *range(100, 140, 3)]) for _ in POINTS]
        return name

    def sweep(self, store, build):
        source, times = self.builds[build]
        points = []
        for n in self.rng.sample(POINTS, self.rng.randint(1, len(POINTS))):
            drift = 1 if self.device else self.rng.lognormvariate(0, 0.02)
            points.append(({"n": n}, times[n] * drift) if times[n] else ({"n": n}, None, {"status": "hang"}))
        files = {f"{self.exp}.cpp": "\n".join(source).encode()}
        store.run(None, *points, exp=self.exp, note=build, files=files, seed=self.rng.randrange(2), **self.device)


@pytest.fixture
def histories(store, tmp_path):
    made = [History(seed, tmp_path) for seed in range(8)]
    for person in (person for history in made for person in history.stores):
        shutil.copytree(person.outputs, store.outputs, dirs_exist_ok=True)
    return made


def times_by_round(store, exp):
    """From the stored rows alone. None for a point that fails."""
    found = defaultdict(dict)
    for (name, n), rows in load(store.outputs, exp=exp).groupby(["round", "n"]):
        found[name][n] = None if rows.status.isin(FAILURES).any() else geometric_mean(rows.total_us)
    return found


@pytest.mark.filterwarnings("error")
def test_compare_shows_only_what_one_build_did_on_each_side(store, histories):
    for history in histories:
        rows = load(store.outputs, exp=history.exp)
        assert rows.run_id.nunique() == 9 and (rows.groupby("round").note.nunique() == 1).all()
        rounds = times_by_round(store, history.exp)
        for a, b in itertools.combinations(rounds, 2):
            frame = compare(history.exp, a, b, outputs=store.outputs)
            for side, name in (("total_us_a", a), ("total_us_b", b)):
                shown = {n: time for n, time in zip(frame.n, frame[side], strict=True) if not math.isnan(time)}
                assert shown == pytest.approx({n: time for n, time in rounds[name].items() if time})
            ratios = [rounds[b][n] / rounds[a][n] for n in POINTS if rounds[a].get(n) and rounds[b].get(n)]
            assert frame.attrs["geometric_mean"] == (pytest.approx(geometric_mean(ratios)) if ratios else None)


def number(text):
    return math.nan if text == "\N{EN DASH}" else float(text)


def assert_the_page_agrees(store, exp, seen):
    frame = compare(exp, seen["a"], seen["b"], outputs=store.outputs)
    assert len(frame) == len(seen["rows"])
    for row, point in zip(seen["rows"], frame.itertuples(), strict=True):
        assert row["Verdict"] == ("\N{EN DASH}" if pd.isna(point.verdict) else point.verdict.replace("_", " "))
        before, after = (next(cell for key, cell in row.items() if key.startswith(w)) for w in ("Before", "After"))
        shown = [number(text) for text in (before, after, row["Ratio"])]
        assert shown == pytest.approx([point.total_us_a, point.total_us_b, point.ratio], rel=2e-3, nan_ok=True)
        if point.ratio_low < point.ratio_high:
            limits = [float(text) for text in row["Interval"].split("\N{EN DASH}")]
            assert limits == pytest.approx([point.ratio_low, point.ratio_high], rel=1e-3, abs=1e-3)
        output = (
            "\N{EN DASH}" if pd.isna(point.bit_identical) else "bit-identical" if point.bit_identical else "differs"
        )
        assert (row["Output"], row.get("Message", "")) == (output, point.message)
    if mean := frame.attrs["geometric_mean"]:
        assert f"{mean:.3f}" in seen["helped"] or f"{max(mean, 1 / mean):.2f}" in seen["helped"]


def test_the_page_shows_the_same_for_any_two_rounds(store, histories, report):
    page = report()
    for history in histories:
        notes = load(store.outputs, exp=history.exp).groupby("round").note.first()
        for seen in page.evaluate(READ_PAGE, history.exp)[::2]:
            assert_the_page_agrees(store, history.exp, seen)
            old, new = (history.builds[notes[seen[side]]][0] for side in "ab")
            assert sorted(old + seen["added"]) == sorted(new + seen["removed"])
            assert len(seen["added"]) <= sum(line[0] == "+" for line in difflib.ndiff(old, new))


def test_the_overview_has_the_gates_objections_word_for_word(store, histories, report, capsys):
    page, verdicts = report(), set()
    for history in histories:
        status = store.command("compare", history.exp, "--fail-on-regression")
        said = capsys.readouterr().err
        row = page.locator(f".overview tr:has(b:text-is('{history.exp}'))")
        verdicts.add(verdict := row.locator("[data-title=Gate]").inner_text())
        assert verdict == ("fails" if status else "passes")
        shown = [text for text in row.locator(".flag small").all_text_contents() if text.startswith("Regression")]
        assert len(shown) == said.count("Regression") and all(text in said for text in shown)
    assert verdicts == {"fails", "passes"}


def test_the_page_matches_points_and_weighs_noise_as_compare_does(store, report):
    rng = random.Random(0)
    shapes = [
        {"n": [1, 2], "old": [8, 9]},
        {"n": [1.0, 2.0], "new": [8, 7]},
        {"n": [1, 2]},
        {"n": [1, 3], "old": [8], "k": [0, 1]},
    ]

    def points(shape, **columns):
        for values in itertools.product(*shape.values()):
            own = rng.choice([{}, {}, {"samples_us": [1.0]}, {"timing": "host"}, {"output_digest": "d2"}])
            yield dict(zip(shape, values, strict=True)), 100 * rng.lognormvariate(0, 0.06), own | columns

    for index, shape in enumerate(shapes):
        for _ in range(1 + index):
            store.run(str(index), *points(shape))
        for seed in rng.choices(range(3), k=4):
            failure = {"status": "mismatch", "xb_options": rng.choice(["{}", '{"run.shake": 4}'])}
            own = [({"n": n}, None, failure) if rng.random() < 0.1 else ({"n": n}, 100 + n * seed) for n in range(8)]
            store.run(str(index), *own, exp="seeded", seed=seed, **EMULATOR)
    store.run("2", *[point for index in (2, 3, 3, 2) for point in points(shapes[index], round=str(index))])
    page, messages = report(), ""
    for exp in ("demo", "seeded"):
        for seen in page.evaluate(READ_PAGE, exp):
            assert_the_page_agrees(store, exp, seen)
            messages += str(seen["rows"])
    assert all(words in messages for words in ("seeds that both ran", "does not show that", "'fixed'"))


def test_the_pages_distributions_and_rounding_are_those_of_scipy_and_python(store, report):
    store.run("1", ({}, 1))
    page = report()

    def called(module, function, cases):
        code = f"cases => import('#logic/{module}.js').then(it => cases.map(one => it.{function}(...one)))"
        return page.evaluate(code, [list(case) for case in cases])

    freedoms = (1, 2, 3, 7, 30, 400, 100_000)
    cases = list(itertools.product((0.5, 0.99, 1 - 1e-4, 1 - 2e-7), (*freedoms, math.inf)))
    assert called("statistics", "quantile", cases) == pytest.approx(
        [stats.t.ppf((1 + c) / 2, f) for c, f in cases], 1e-5
    )
    limits = called("statistics", "chiSquaredLimit", [(0.01, freedom) for freedom in freedoms])
    assert limits == pytest.approx([stats.chi2.isf(0.01, freedom) / freedom for freedom in freedoms], 1e-5)

    rng = random.Random(0)
    values = [1.22148, 1.0625, 1000.5, *(round(rng.uniform(0.01, 20), 4) * 10 ** rng.randrange(3) for _ in range(3000))]
    shown = called("words", "figure", zip(values))
    assert [text.replace(",", "") for text in shown] == list(map(as_compare_prints, values))
