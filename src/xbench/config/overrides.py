"""The command line's `key=value` words, in Hydra's grammar, less its traps."""

import math
import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import islice
from typing import Any, cast

from hydra._internal.grammar import grammar_functions
from hydra.core.override_parser.overrides_parser import OverridesParser, create_functions
from hydra.core.override_parser.types import ChoiceSweep, Glob, IntervalSweep, Quote, QuotedString, RangeSweep
from hydra.errors import HydraException

from xbench.config import tree
from xbench.config.axes import MAX_POINTS, Interval, too_many
from xbench.errors import UserError

# Hydra would make `note=fix barrier, retry` a sweep and `round=1.10` a number.
TAKEN_AS_TYPED = ("note", "round", "outputs", "device.path", "device.reset", "device.tt_metal", "run.expect")
_SWITCHES = {"on": True, "yes": True, "off": False, "no": False}
_NOT_TEXT = ("true", "false", "null", "inf", "nan", *_SWITCHES)
_WORD = re.compile(r"(?P<prefix>\+\+|\+|~)?(?P<key>[\w$][\w$./@-]*)(?:=(?P<text>.*))?", re.S)
_HEX_OR_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w./-])(-?0[xX][0-9a-fA-F]+(?:_[0-9a-fA-F]+)*)(?![\w./-])""")


@dataclass(frozen=True)
class Override:
    key: str
    text: str | None  # as typed; None if the value was given in Python
    value: Any = None
    adds: bool = False
    removes: bool = False

    def __str__(self) -> str:
        return f"~{self.key}" if self.removes else f"{self.key}={self.value if self.text is None else self.text}"

    def values(
        self, wants_text: bool = False, options: Sequence[str] = (), keeps_words: bool = False
    ) -> Sequence[Any] | Interval:
        """One value, or a sweep's. `glob` picks among the `options`.

        `off` and its kin are true or false, as in a file, unless the key `wants_text` or `keeps_words`.
        """
        if self.removes:
            return [tree.MISSING]
        if self.text is None:
            return [self.value]
        if self.key in TAKEN_AS_TYPED:
            return [unquoted(self.text)]
        if self.text.startswith("="):
            return [self.text]
        text = (
            self.text if wants_text else _HEX_OR_QUOTED.sub(lambda m: str(int(m[1], 16)) if m[1] else m[0], self.text)
        )
        try:
            parsed = _parser().parse_override(f"key={text}")._value
        except HydraException as error:
            # A path or a label with a character that the grammar lacks.
            if not re.search(r"""[\[\]{}'"]|^(range|choice|glob|interval|sort|shuffle)\(""", text):
                return [item.strip() for item in text.split(",")]
            reason = str(error).strip().partition("\n")[0]
            raise UserError(f"{self}: {reason}. Put text or a formula in quotes: '{self.key}=\"...\"'.") from None
        if wants_text and isinstance(parsed, int | float):
            return [text]
        if (
            wants_text
            and isinstance(parsed, ChoiceSweep)
            and parsed.simple_form
            and not re.search(r"""['"\\$\[{]""", text)
        ):
            return [item.strip() for item in text.split(",")]
        found = self._expanded(parsed, options, not (wants_text or keeps_words))
        if getattr(parsed, "shuffle", False) and not isinstance(found, Interval):
            return random.sample(found, len(found))
        return found

    def _expanded(self, parsed: Any, options: Sequence[str], reads_switches: bool) -> Sequence[Any] | Interval:
        if isinstance(parsed, IntervalSweep):
            assert parsed.start is not None and parsed.end is not None
            return Interval(parsed.start, parsed.end)
        if isinstance(parsed, Glob):
            found: Sequence[Any] = parsed.filter(list(options))
        elif isinstance(parsed, ChoiceSweep):
            found = [_plain(item, reads_switches) for item in parsed.list]
        elif isinstance(parsed, RangeSweep):
            assert parsed.start is not None and parsed.stop is not None
            if parsed.step == 0:
                raise UserError(f"{self}: a range's step cannot be 0.")
            count = (parsed.stop - parsed.start) / parsed.step
            if isinstance(parsed.range(), range) and abs(count) < 2**62 and not parsed.shuffle:
                found = parsed.range()  # type: ignore[assignment]
            elif not count <= MAX_POINTS:
                raise too_many(math.ceil(min(count, 1e30)))
            else:
                found = list(_steps(parsed))
        else:
            return [_plain(parsed, reads_switches)]
        if not found:
            raise UserError(f"{self} gives no values.")
        return found


def parse_override(word: str) -> Override:
    if re.search("[\ud800-\udfff]", word):
        raise UserError(f"{word.encode(errors='replace').decode()} is not UTF-8 text. Set your terminal to UTF-8.")
    match = _WORD.fullmatch(word)
    if not match or (match["text"] is None and match["prefix"] != "~"):
        raise UserError(
            f"'{word}' is not key=value. A value with spaces needs quotes, and a list has no spaces: k=[1,2]."
        )
    key, prefix = match["key"], match["prefix"] or ""
    if re.match(r"hydra[/.]launcher", key):
        raise UserError(f"{word}: xbench has launchers of its own. Use launcher=slurm (see conf/launcher/slurm.yaml).")
    if re.match(r"hydra[/.]sweeper", key):
        raise UserError(f"{word}: xbench has a search of its own. Use search=METRIC.")
    if re.match(r"hydra([/.]|$)", key):
        raise UserError(
            f"{word}: Hydra's own settings have no effect here. To choose where results go, use outputs=DIR."
        )
    return Override(
        "search.metric" if key == "search" else key, match["text"], adds="+" in prefix, removes=prefix == "~"
    )


def unquoted(text: str) -> str:
    enclosed = len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" and text[0] not in text[1:-1]
    return text[1:-1] if enclosed else text


def literal(value: Any) -> Any:
    """Safe from interpolation, to which backslashes before `${` are escapes too."""
    if isinstance(value, list | dict):
        return list(map(literal, value)) if isinstance(value, list) else {k: literal(v) for k, v in value.items()}
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value


def as_override_text(value: Any) -> str:
    """What to type after `key=` to get this value."""
    if isinstance(value, list):
        return f"[{','.join(map(as_override_text, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{as_override_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, str):
        if re.fullmatch(r"[A-Za-z_/][\w./-]*", value, re.A) and value.lower() not in (*_NOT_TEXT, "infinity"):
            return value
        return str(QuotedString(literal(value), Quote.double).with_quotes())
    return "null" if value is None else str(value).lower()


def _steps(sweep: Any) -> Iterable[Any]:
    """In decimal, so that range(0.1,0.4,0.1) holds 0.3 and stops before 0.4."""
    if isinstance(sweep.range(), range):
        return cast(range, sweep.range())
    start, stop, step = (Decimal(str(bound)) for bound in (sweep.start, sweep.stop, sweep.step))
    return (float(start + number * step) for number in range(math.ceil((stop - start) / step)))


@cache
def _parser() -> OverridesParser:
    functions = create_functions()
    functions.functions["sort"] = _sort
    return OverridesParser(functions)


def _sort(*args: Any, **options: Any) -> Any:
    """Hydra's turns a range round by its bounds, which gives other values unless the step divides their distance."""

    def listed(item: Any) -> Any:
        if not isinstance(item, RangeSweep) or not item.step:
            return item
        values = list(islice(_steps(item), MAX_POINTS + 1))
        if len(values) > MAX_POINTS:
            raise ValueError(f"a range to sort has at most {MAX_POINTS:,} values")
        return ChoiceSweep(tags=item.tags, list=values)

    return grammar_functions.sort(*map(listed, args), **{name: listed(item) for name, item in options.items()})


def _plain(value: Any, reads_switches: bool = False) -> Any:
    if isinstance(value, QuotedString):
        return value.text
    if isinstance(value, dict):
        return {str(_plain(key)): _plain(item, reads_switches) for key, item in value.items()}
    if isinstance(value, str) and reads_switches:
        return _SWITCHES.get(value.lower(), value)
    return [_plain(item) for item in value] if isinstance(value, list) else value
