import subprocess
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from xbench.analysis.diffs import unified_diff

FILES = st.dictionaries(
    st.sampled_from(["k.cpp", "e.yaml"]), st.lists(st.sampled_from("abc"), min_size=1, max_size=12), min_size=2
)


def encoded(files):
    return {name: "".join(line + "\n" for line in lines).encode() for name, lines in files.items()}


@settings(max_examples=15)
@given(FILES, FILES)
def test_git_turns_one_version_into_the_other_with_the_diff(old, new):
    with tempfile.TemporaryDirectory() as folder:
        for name, content in encoded(old).items():
            Path(folder, name).write_bytes(content)
        if patch := "".join(line + "\n" for line in unified_diff(encoded(old), encoded(new))):
            subprocess.run(["git", "apply"], input=patch, text=True, cwd=folder, check=True)
        assert {path.name: path.read_bytes() for path in Path(folder).iterdir()} == encoded(new)


def test_a_file_that_replaces_another_reads_as_an_edit_and_binary_files_are_only_named():
    lines = list(unified_diff({"v1.cpp": b"a\nb\n", "w.npy": b"\0a"}, {"v2.cpp": b"a\n\xff\n", "w.npy": b"\0b"}))
    assert lines[:2] == ["--- a/v1.cpp", "+++ b/v2.cpp"] and lines[3:6] == [" a", "-b", "+\N{REPLACEMENT CHARACTER}"]
    assert lines[6:] == ["Files a/w.npy and b/w.npy differ, and are binary or too long to compare."]
