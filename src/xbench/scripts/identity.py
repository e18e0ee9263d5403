"""What a script's program is, by which it is found again in another round."""

import re
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

from xbench.analysis.programs import LINE, OP_SUFFIX, Identity
from xbench.analysis.signatures import Signature, signature_of
from xbench.digests import digest_of
from xbench.hardware.program import Kernel
from xbench.inputs.watcher import is_users
from xbench.scripts.files import Source
from xbench.scripts.fingerprint import LONG_NUMBER, LOWEST_ADDRESS
from xbench.scripts.reading import ROLES, Call

# Each of a kernel's first args is a trait, and the rest are one more.
SINGLE_ARGS = 32
Trait = tuple[str, object]


def identify(call: Call, name_of: Callable[[Path], str]) -> Identity:
    """Its traits come in the order in which a person would name what tells programs apart."""
    if call.op:
        return _of_a_stock_op(call, call.op)
    kernels = [
        (name_of(source.path) if source.path in source.kept else f"inline {ROLES[kernel.config.processor]}")
        for kernel, source in zip(call.program.kernels, call.sources, strict=True)
    ]
    traits = _Traits(call)
    found = (*traits.of_builds(), *traits.of_the_program(), *traits.of_args(), *traits.of_inline_code())
    return Identity(sorted(set(kernels)), [list(each.shape) for each in call.operands], {k: str(v) for k, v in found})


def _of_a_stock_op(call: Call, op: str) -> Identity:
    traits = _Traits(call)
    # The compute kernel says most about which part of the op it is.
    main = max(call.program.kernels, key=lambda kernel: kernel.config.processor == "trisc")
    found = (
        ("kernel", main.name),
        *traits.of_the_program(),
        *traits.of_builds(),
        ("args", _short([*traits.of_args()])),
    )
    return Identity([op + OP_SUFFIX], [list(each.shape) for each in call.operands], {k: str(v) for k, v in found})


def sign(call: Call) -> Signature:
    tensors = [(each.shape, each.form) for each in call.operands]
    return signature_of(call.program.kernels, tensors, () if call.op else tensors[-1:])


class _Traits:
    def __init__(self, call: Call) -> None:
        self._call, self._kernels = call, call.program.kernels

    def of_builds(self) -> Iterator[Trait]:
        for kernel, source in zip(self._kernels, self._call.sources, strict=True):
            for name, value in (*kernel.defines.items(), *kernel.named_args.items()):
                yield self._own(kernel, name), self._text(str(value))
            if source.of_ttnn:
                yield self._own(kernel, "bindings"), _short(source.of_ttnn)
            elif source.generated:
                yield self._own(kernel, "source"), _variable_that_holds(source) or source.path.name

    def of_the_program(self) -> Iterator[Trait]:
        yield "tensors", ", ".join(dict.fromkeys(operand.form for operand in self._call.operands))
        for kernel in self._kernels:
            yield self._own(kernel, "cores"), len(kernel.cores)
            yield from ((self._own(kernel, key), value) for key, value in vars(kernel.config).items())
            yield self._own(kernel, "opt_level"), kernel.opt_level
        for cb in self._call.program.cbs:
            yield from ((f"{cb.name} {key}", getattr(cb, key)) for key in ("pages", "page_bytes", "dtype"))
        callers = (frame.f_code for frame, _ in traceback.walk_stack(None))
        yield "caller", " < ".join(code.co_name for code in callers if is_users(code.co_filename))

    def of_args(self) -> Iterator[Trait]:
        for kernel in self._kernels:
            by_core = list(kernel.runtime_args.values())
            for kind, lists in (
                ("compile", [kernel.compile_args]),
                ("common", [kernel.common_args]),
                ("runtime", by_core),
            ):
                for slot in range(min(max(map(len, lists), default=0), SINGLE_ARGS + 1)):
                    end = slot + 1 if slot < SINGLE_ARGS else None
                    words = [self._word(word) for args in lists for word in args[slot:end]]
                    yield self._own(kernel, f"{kind} arg {slot}"), words[0] if len(set(words)) == 1 else _short(words)
            yield self._own(kernel, "grid"), _short([tuple(core) for core in kernel.cores])
        yield "semaphores", _short([(each.id, each.initial) for each in self._call.program.semaphores])

    def of_inline_code(self) -> Iterator[Trait]:
        """A line's numbers are a trait by themselves, which an edit to another line leaves alone."""
        for kernel, source in zip(self._kernels, self._call.sources, strict=True):
            text = self._text(b"\n".join(source.generated.values()).decode(errors="replace"))
            for line in text.splitlines():
                if numbers := re.findall(r"\b\d[\w.]*", line):
                    yield LINE + repr(" ".join(re.sub(r"\b\d[\w.]*", "#", line).split())), ",".join(numbers)
            if text:
                yield self._own(kernel, "code"), _short(text)

    def _own(self, kernel: Kernel, name: str) -> str:
        return f"{kernel.name} {name}" if len(self._kernels) > 1 else name

    def _word(self, word: int) -> str:
        """An address says only how far into its buffer it points."""
        places = (at for _, at in self._call.regions) if word >= LOWEST_ADDRESS else ()
        offsets = [word - at.address for at in places if 0 <= word - at.address < at.bank_bytes]
        return f"@{min(offsets)}" if offsets else str(word)

    def _text(self, text: str) -> str:
        return LONG_NUMBER.sub(lambda number: self._word(int(number[1], 0)).encode(), text.encode()).decode()


def _short(value: object) -> str:
    return f"#{digest_of(value)[:6]}"


def _variable_that_holds(source: Source) -> str | None:
    text = source.generated.get(source.path.name, b"").decode(errors="replace")
    modules = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
    own = (names for names in modules if isinstance(file := names.get("__file__"), str) and is_users(file))
    return next((name for names in own for name, value in names.items() if type(value) is str and value == text), None)
