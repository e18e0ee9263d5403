"""What changed in the sources from one round to another."""

import difflib
from collections.abc import Iterator, Mapping
from posixpath import splitext

# difflib's time grows with the square of the length.
MAX_FILE_LINES = 20_000


def source_lines(content: bytes) -> list[str] | None:
    """None for a file that is not text, or is too long to compare."""
    lines = content.splitlines()
    return (
        None if b"\0" in content or len(lines) > MAX_FILE_LINES else [line.decode(errors="replace") for line in lines]
    )


def unified_diff(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> Iterator[str]:
    """The lines of a patch, kernels first."""
    origins = {name: name for name in (*before, *after)}
    gone, added = ([name for name in one if name not in other] for one, other in ((before, after), (after, before)))
    # reader_v2.cpp in place of reader_v1.cpp reads best as an edit.
    if len(gone) == len(added) == 1 and splitext(gone[0])[1] == splitext(added[0])[1]:
        origins[added[0]] = origins.pop(gone[0])
    for name, origin in sorted(origins.items(), key=lambda names: (names[0].endswith(".yaml"), names[0])):
        if origin == name and before.get(name) == after.get(name):
            continue
        titles = f"a/{origin}" if origin in before else "/dev/null", f"b/{name}" if name in after else "/dev/null"
        old, new = source_lines(before.get(origin, b"")), source_lines(after.get(name, b""))
        if old is None or new is None:
            yield f"Files {titles[0]} and {titles[1]} differ, and are binary or too long to compare."
        elif old == new:
            yield f"Files {titles[0]} and {titles[1]} differ only in their names or line endings."
        else:
            yield from difflib.unified_diff(old, new, *titles, lineterm="")
