import pytest
from hypothesis import given
from hypothesis import strategies as st

from xbench.errors import UserError
from xbench.results.snapshots import read_snapshot, save_snapshot, snapshot_digest, snapshot_path

FILES = {"kernels/a b/k.cpp": b"int x;\r\n", "experiments/e.yaml": b""}
TREES = st.dictionaries(st.text("ab", min_size=1, max_size=2), st.sampled_from([b"", b"a", b"b"]), max_size=2)


@given(TREES, TREES)
def test_digests_are_equal_only_for_equal_files(one, other):
    assert (snapshot_digest(one) == snapshot_digest(dict(reversed(other.items())))) == (one == other)


def test_an_edited_snapshot_is_refused_and_saving_mends_it(tmp_path):
    digest = save_snapshot(tmp_path, FILES)
    (snapshot_path(tmp_path, digest) / "kernels/a b/k.cpp").write_text("int y;")
    with pytest.raises(UserError, match=r"has been changed.*: kernels/a b/k\.cpp differs"):
        read_snapshot(tmp_path, digest)
    assert save_snapshot(tmp_path, FILES) == digest
    assert read_snapshot(tmp_path, digest) == FILES
    with pytest.raises(UserError, match="is missing"):
        read_snapshot(tmp_path, "0" * 16)


@pytest.mark.parametrize("has_manifest", [True, False])
def test_what_other_programs_leave_in_a_snapshot_is_ignored_unless_it_could_be_built(tmp_path, has_manifest):
    digest = save_snapshot(tmp_path, FILES)
    folder = snapshot_path(tmp_path, digest)
    if not has_manifest:
        (tmp_path / f"manifests/{digest}.json").unlink()
    for name in (".DS_Store", "kernels/._k.cpp", "kernels/a b/k.cpp~", *["cache.npy"] * has_manifest):
        (folder / name).touch()
    assert read_snapshot(tmp_path, digest) == FILES
    (folder / "kernels/tune.h").touch()
    for use in (lambda: read_snapshot(tmp_path, digest), lambda: save_snapshot(tmp_path, FILES)):
        with pytest.raises(UserError, match=r"kernels/tune\.h"):
            use()


@pytest.mark.parametrize("name", ["../x", "kernels/../../x", ""])
def test_no_name_leads_outside(tmp_path, name):
    with pytest.raises(UserError, match="leads outside"):
        save_snapshot(tmp_path / "out", {name: b""})
    with pytest.raises(UserError, match="is not a source_digest"):
        snapshot_path(tmp_path / "out", name)
    assert not list(tmp_path.iterdir())
