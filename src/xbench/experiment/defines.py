"""Defines and named args that a kernel's own text ignores, overrides or reads otherwise than they were meant."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from xbench.errors import suggest
from xbench.hardware.program import Kernel
from xbench.inputs.names import INCLUDE

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.S)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w+)(.*)", re.M)
_TEST = re.compile(r"(?:#[ \t]*(?:el)?ifn?def|\bdefined)[ \t(]*(\w+)")
# The standard library and the dataflow API read no define of a user's. tt-metal's other headers read many.
_READS_NO_DEFINE = re.compile(r"[\w.]+|.*(dataflow|tensor|debug)/.*")
_SOUNDS_OFF = ("0", "off", "false", "no")


class _Text(NamedTuple):
    words: frozenset[str]
    only_tested: frozenset[str]  # by #ifdef or defined(), and never used for their value
    overridden: Mapping[str, str]  # where a #define or #undef stands that no test of the same name guards
    has_unseen_headers: bool


def doubts(kernels: Sequence[Kernel], files: Sequence[Mapping[str, bytes]]) -> Iterator[str]:
    """`files` holds each kernel's own. Kernels often share their defines, so one reader among them is enough."""
    texts = [_read(tuple(own.items())) for own in files]
    words = frozenset().union(*(text.words for text in texts))
    words |= {word for kernel in kernels for value in kernel.defines.values() for word in re.findall(r"\w+", value)}
    for kernel, text in zip(kernels, texts, strict=True):
        for name, value in kernel.defines.items():
            if name in text.overridden:
                yield f"{name} may have no effect: {text.overridden[name]} redefines it. Guard that with #ifndef."
            elif name in text.only_tested and value.lower() in _SOUNDS_OFF:
                yield f"{name}={value} switches {name} on: kernel '{kernel.name}' tests it with #ifdef. Give it false."
        for name in sorted({*kernel.defines, *kernel.named_args} - words):
            hint = suggest(name, (word for word in words if word.isupper() == name.isupper()))
            if name.isidentifier() and (hint or not text.has_unseen_headers):
                yield f"{name} has no effect, unless tt-metal's headers read it: no kernel's file names it.{hint}"


@lru_cache(maxsize=64)
def _read(files: tuple[tuple[str, bytes], ...]) -> _Text:
    code = {
        name: _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), content.decode("utf-8-sig", "replace"))
        for name, content in files
    }
    whole = "\n".join(code.values())
    used = set(re.findall(r"\w+", _TEST.sub("", whole)))
    tested = set(_TEST.findall(whole))
    included = {header.decode(errors="replace") for _, content in files for header in INCLUDE.findall(content)}
    return _Text(
        frozenset(used | tested),
        frozenset(tested - used),
        {macro: f"{name}:{line}" for name, text in code.items() for macro, line in _overridden(text)},
        any(not _READS_NO_DEFINE.fullmatch(h) and not any(name.endswith(h) for name in code) for h in included),
    )


def _overridden(text: str) -> Iterator[tuple[str, int]]:
    conditions: list[set[str]] = []
    for match in _DIRECTIVE.finditer(text):
        directive, words = match[1], re.findall(r"\w+", match[2])
        if directive.startswith("if"):
            conditions.append(set(words))
        elif directive.startswith("elif") and conditions:
            conditions[-1].update(words)
        elif directive == "endif" and conditions:
            conditions.pop()
        elif directive in ("define", "undef") and words and not any(words[0] in names for names in conditions):
            yield words[0], text.count("\n", 0, match.start(1)) + 1
