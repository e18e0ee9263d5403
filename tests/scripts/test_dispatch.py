"""The modelled time with dispatch, beside a script's totals."""

import json

import pytest

import xbench

OWN, OF_REGION, OF_RUN = (f"xb_{scope}modelled_with_dispatch_us" for scope in ("", "region_", "run_"))
WORDS = "Modelled with dispatch in a trace: "


def test_regions_have_it_beside_their_totals_in_every_format(user, run):
    done = run("""
    import tracy
    tracy.signpost("apart")
    bump(x), bump(x), bump(x)
    tracy.signpost("fused")
    assert bump(zeros(device), 3) == first(x)
    """)
    apart, fused = done.rows
    assert apart[OF_REGION] == pytest.approx(3 * apart[OWN]) and fused[OF_REGION] == fused[OWN] > fused["time_us"]
    assert apart[OF_RUN] == fused[OF_RUN] == pytest.approx(apart[OF_REGION] + fused[OF_REGION])
    assert done.out.count(WORDS) == 3
    (pair,) = xbench.compare("bench", "apart", "fused", by="region").to_dict("records")
    assert (pair[f"{OWN}_a"], pair[f"{OWN}_b"]) == pytest.approx((apart[OF_REGION], fused[OF_REGION]))
    assert pair["total_us_a"] == pytest.approx(3 * apart["time_us"])
    words = ("compare", "bench", "apart", "fused", "--by", "region", "--format")
    for form in ("table", "markdown"):
        assert "modelled us with dispatch" in (out := user.xbench(*words, form).out) and "(B/A 0.333)" in out
    assert json.loads(user.xbench(*words, "json").out)[0]["xb_modelled_with_dispatch_ratio"] == pytest.approx(1 / 3)
    assert f"{OWN}_b" in user.xbench(*words, "csv").out


def test_rounds_compare_by_it_and_a_total_with_an_untimed_launch_has_none(user, run):
    (before,) = run("bump(x), bump(x)\nassert first(x) == 2").rows
    run("assert bump(x, 2) == 2")
    assert WORDS in user.xbench("compare", "bench").out.splitlines()[2]
    frame = xbench.compare("bench")
    assert list(frame.xb_total_modelled_with_dispatch_us_a) == pytest.approx([before[OF_RUN]] * len(frame))
    assert list(frame.xb_total_modelled_with_dispatch_ratio) == pytest.approx([0.5] * len(frame))
    done = run("""
    import tracy
    tracy.signpost("mine")
    assert bump(x, 2) == 2
    tracy.signpost("mixed")
    bump(x, 2), ttnn.add(x, 1)
    """)
    assert [(bool(row.get(OF_REGION)), row.get(OF_RUN)) for row in done.rows] == [(True, None), (False, None)]
    assert done.out.count(WORDS) == 1
    assert xbench.compare("bench").xb_total_modelled_with_dispatch_us_b.isna().all()
