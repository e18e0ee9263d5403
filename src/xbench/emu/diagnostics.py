"""Words for what the core found: which cores, which processor, and where in the kernel's own source."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from xbench.emu._core import CALL, MAX_PRINTS, MENTION, MENTIONED_CALL
from xbench.emu._core import Fault as MachineFault
from xbench.emu.cures import ending
from xbench.emu.dprint import format_print
from xbench.emu.places import named, text_at
from xbench.emu.refusals import name_refusal
from xbench.emu.toolchain import Binary, largest_local
from xbench.emu.toolchain.recipe import THREADS
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.emu.waivers import check_bits, excused_at, waived_at
from xbench.errors import Fault, Hang, PointFailure, Unsupported
from xbench.findings import quoted
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import CircularBuffer, Program
from xbench.hardware.tensors import Core, rectangles

# These keep a message about 120 cores readable. The rarest cases come first, since they are usually the cause.
MAX_GROUPS = 12
MAX_RECTANGLES = 4
# By check and line, in the words of the first launch that had one, so that a run shows it once.
_notes_on_stock: dict[tuple[str, str], str] = {}


class UnsupportedCall(Unsupported):
    """A compute kernel reached what the emulator cannot run. As after a CompileError, a card may well run it."""

    status = "fault"


def decode(raw: bytes) -> str:
    return raw.decode(errors="replace")


def name_cores(cores: Iterable[Core]) -> str:
    """Such as "core (1, 0)" or "13 cores (0, 0), (0, 1)-(11, 1)", where a dash joins a rectangle's corners."""
    distinct = tuple(set(cores))
    total, parts = len(distinct), [str(a) if a == b else f"{a}-{b}" for a, b in rectangles(distinct)]
    listed = ", ".join(parts[:MAX_RECTANGLES]) + (", ..." if len(parts) > MAX_RECTANGLES else "")
    return f"core {listed}" if total == 1 else f"{total} cores {listed}"


def _sentence(words: str) -> str:
    return words if words.endswith((".", "?")) else f"{words}."


class Narrator:
    """Knows one launch's kernels. Findings, faults and sites are the core's, from emulator/base/fault.h."""

    def __init__(self, program: Program, binaries: Sequence[Sequence[Binary]], info: DeviceInfo, tree: TtMetal) -> None:
        self.tree = tree
        self.program = program
        self.info = info
        self.binaries = binaries
        self._unfinished_lines: dict[tuple[int, int, int], str] = {}

    def core(self, number: int) -> Core:
        return Core(number % self.info.cols, number // self.info.cols)

    def processor(self, kernel: int, thread: int | None = None) -> str:
        """Such as "ncrisc 'reader'", "trisc 'compute'" or, of one thread, "trisc 'compute' (math)"."""
        named = f"{self.program.kernels[kernel].config.processor} '{self.program.kernels[kernel].name}'"
        return named if thread is None or len(self.binaries[kernel]) == 1 else f"{named} ({THREADS[thread]})"

    def binary(self, site: Any) -> Binary:
        return self.binaries[site.kernel][site.thread]

    def is_by_hand(self, site: Any) -> bool:
        return self.binary(site).is_by_hand(site.pc)

    def cb(self, core: int, index: int) -> CircularBuffer | None:
        return next((cb for cb in self.program.cbs if cb.index == index and self.core(core) in cb.cores), None)

    def waivers(self, site: Any) -> tuple[int, int, str]:
        """The checks that a comment waives there, those that are only notes as the code is tt-metal's, and where."""
        kernel, places = self.program.kernels[site.kernel], self._places(site)
        waived = frozenset(name for place in places for name in waived_at(place, kernel))
        return check_bits(waived), check_bits(excused_at(places, kernel, self.tree)), " ".join(places)

    def finding(self, finding: Any, check: str | None = None) -> str:
        return self._whole(self._who(finding.site), finding, check, with_cores=True)

    def fault(self, fault: Any, cause: Any) -> PointFailure:
        if isinstance(fault, MachineFault) and fault.unsupported:
            site = fault.finding.site
            words, *rest = self.finding(fault.finding).partition("\n")
            message, call = name_refusal(words, self.tree, self.info.arch), self._call(site)
            if call and call not in message:
                message += f" The kernel called {call} there."
            message += "".join(rest)
            is_compute = self.program.kernels[site.kernel].config.processor == "trisc"
            return (UnsupportedCall if is_compute else Unsupported)(message)
        message = self._checked(fault)
        return Fault(f"{message}\nThat may follow from this race: {self._checked(cause)}" if cause else message)

    def deadlock(self, activities: Sequence[Any]) -> Hang:
        stuck = "1 processor" if len(activities) == 1 else f"{len(activities)} processors"
        return Hang(self._report(f"deadlock: {stuck} can never finish.", activities) + ending("", "deadlock"))

    def timed_out(self, timeout: Hang, cycles: int, activities: Sequence[Any]) -> Hang:
        reached = f"{cycles / self.info.clock_mhz:,.1f} us"
        report = self._report(f"{str(timeout).rstrip('.')}. The emulator had modelled {reached}.", activities)
        return Hang(report + ending("Raise `timeout` if the launch is only long, or see why it never ends.", None))

    def notes(self, harmless: Sequence[Any], printed: int) -> tuple[str, ...]:
        """One for each check and line, in the first core's words."""
        groups: dict[tuple[str, str], list[Any]] = {}
        for fault in harmless:
            groups.setdefault((fault.check, self._where(fault.finding.site)), []).append(fault)
        notes = []
        for (check, where), (first, *rest) in groups.items():
            cores = name_cores(self.core(each.finding.site.core) for each in (first, *rest))
            note = self._whole(f"{cores} {where}", first.finding, check)
            if first.excused or self.program.kernels[first.finding.site.kernel].is_stock:
                key = check, self._places(first.finding.site)[0]
                note = _notes_on_stock.setdefault(key, f"In tt-metal's own kernel, which is taken to be right: {note}")
            notes.append(note)
        if printed:
            kept = f" Only the first {MAX_PRINTS:,} prints of a launch are kept." if printed > MAX_PRINTS else ""
            notes.append(f"A kernel's DPRINT output is in the run's log.{kept}")
        return tuple(notes)

    def printed_lines(self, prints: Iterable[Any]) -> str:
        """The lines that these prints complete, each after its processor's name."""
        lines = []
        for site, template, raw_values in prints:
            who = site.kernel, site.thread, site.core
            values = [(kind, decode(value) if isinstance(value, bytes) else value) for kind, value in raw_values]
            text = self._unfinished_lines.pop(who, "") + format_print(decode(template), values)
            *whole, self._unfinished_lines[who] = text.split("\n")
            lines += [self._printed(*who, line) for line in whole]
        return "".join(lines)

    def unfinished_lines(self) -> str:
        return "".join(self._printed(*who, line) for who, line in self._unfinished_lines.items() if line)

    def _printed(self, kernel: int, thread: int, core: int, line: str) -> str:
        return f"core {self.core(core)} {self.processor(kernel, thread)}: {line}\n"

    def _report(self, headline: str, activities: Sequence[Any]) -> str:
        unfinished = {(activity.site.kernel, self.core(activity.site.core)) for activity in activities}
        lines, sites = self._grouped(activities)
        for number, kernel in enumerate(self.program.kernels):
            if done := [core for core in kernel.cores if (number, core) not in unfinished]:
                lines.append(f"{name_cores(done)} {self.processor(number)}: finished.")
        return "\n  ".join([headline, *lines]) + self._quoted(sites)

    def _grouped(self, findings: Iterable[Any]) -> tuple[list[str], list[Any]]:
        """A line for each thing that one or more cores have in common, and the sites that those name."""
        groups: dict[tuple[str, str], list[Core]] = {}
        sites: dict[tuple[str, str], list[Any]] = {}
        for finding in findings:
            key = self._where(finding.site), " ".join(self._text(finding)).rstrip()
            sites.setdefault(key, [finding.site, *finding.mentions])
            groups.setdefault(key, []).append(self.core(finding.site.core))
        # Every place gets a line before any gets a second.
        seen: Counter[str] = Counter()
        ranked = []
        for (where, text), cores in sorted(groups.items(), key=lambda group: len(group[1])):
            ranked.append((seen[where], len(cores), f"{name_cores(cores)} {where}: {text}", sites[where, text]))
            seen[where] += 1
        ranked.sort(key=lambda entry: entry[0])
        lines = [line for *_, line, _ in ranked[:MAX_GROUPS]]
        if rest := ranked[MAX_GROUPS:]:
            lines.append(f"... and {sum(size for _, size, *_ in rest)} more, in {len(rest)} other states.")
        return lines, [site for *_, its in ranked[:MAX_GROUPS] for site in its]

    def _checked(self, fault: Any) -> str:
        check = None if isinstance(fault, MachineFault) else fault.check
        words, *rest = self.finding(fault.finding, check).partition("\n")
        return "".join([words, self._about_stack(fault.finding.site) if check == "stack" else "", *rest])

    def _about_stack(self, site: Any) -> str:
        """The line that finds the stack too deep may be any of its function's, or of one that it calls."""
        kernel = self.program.kernels[site.kernel]
        local = largest_local(kernel, self.program, self.info, self.tree, site.thread)
        return (
            f" Its largest variable is '{local.name}' at {named(local.place, kernel)}, of {local.size:,} bytes."
            if local
            else ""
        )

    def _whole(self, who: str, finding: Any, check: str | None, with_cores: bool = False) -> str:
        words, cure = self._text(finding, with_cores)
        return f"{who}: {words}{self._quoted([finding.site, *finding.mentions])}{ending(cure, check)}"

    def _quoted(self, sites: Iterable[Any]) -> str:
        places = ((place, self.program.kernels[site.kernel]) for site in sites for place in self._places(site))
        return quoted((named(*each), text_at(*each)) for each in places)

    def _text(self, finding: Any, with_cores: bool = False) -> tuple[str, str]:
        """What is wrong, and the cure if the core gave one."""
        mentions = iter(finding.mentions)

        def fill(mark: re.Match[str]) -> str:
            site = finding.site if mark[0] == CALL else next(mentions, None)
            if site is None:
                return ""
            if mark[0] != MENTION:
                return self._call(site) or "a call"
            return self._who(site) if with_cores or site.core != finding.site.core else self._where(site)

        words, _, cure = re.sub(f"[{MENTION}{MENTIONED_CALL}{CALL}]", fill, decode(finding.text)).partition("\n")
        return _sentence(words), cure and _sentence(cure.replace("\n", ". "))

    def _call(self, site: Any) -> str | None:
        return self.binary(site).api_call(site.pc, site.ra)

    def _who(self, site: Any) -> str:
        return f"core {self.core(site.core)} {self._where(site)}"

    def _where(self, site: Any) -> str:
        place, *callers = (named(each, self.program.kernels[site.kernel]) for each in self._places(site))
        called = f" (called from {', '.join(callers)})" if callers else ""
        return f"{self.processor(site.kernel, site.thread)} at {place}{called}"

    def _places(self, site: Any) -> list[str]:
        binary = self.binary(site)
        return list(dict.fromkeys([binary.locate(site.pc, site.ra), *binary.callers(site.pc, site.ra)]))
