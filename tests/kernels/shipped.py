"""The shipped experiments: their host files as modules, and runs of them, as they are or with a file edited."""

import xbench
from xbench.experiment.host import load_host
from xbench.paths import BUNDLED


def shipped_host(experiment):
    return load_host(BUNDLED / "kernels" / experiment / "host.py")


def edit_copy(workspace, name, old, new):
    """Puts an edited copy of a file under kernels/ in a workspace, where it hides the shipped one."""
    copy = workspace / "kernels" / name
    text = (copy if copy.exists() else BUNDLED / "kernels" / name).read_text()
    assert old in text, f"{name} no longer holds {old!r}"
    (workspace / "conf").mkdir(exist_ok=True)
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_text(text.replace(old, new))


def run(workspace, experiment, *overrides, device="emu", **values):
    (workspace / "conf").mkdir(exist_ok=True)  # or the workspace itself would be taken for it, outputs/ and all
    return xbench.run(
        experiment, *overrides, workspace=workspace, outputs=workspace / "outputs", device=device, **values
    )


def assert_verified(rows, *checks):
    assert len(rows) > 0
    for row in rows.itertuples():
        assert row.status == "ok", f"{row.xb_params}: {row.message}"
        assert set(checks) <= set(row.verified)


def failure(rows):
    """The status and message of a run's one point, which must have no time."""
    (row,) = rows.itertuples()
    assert rows["time_us"].isna().all()
    return row.status, row.message
