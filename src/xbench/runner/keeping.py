"""Storing what a point turned out to read: its snapshot, its inputs and the round that they belong to."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from xbench.digests import content_hash, digest_of
from xbench.inputs.ignored import Ignored
from xbench.inputs.names import GENERATED, is_code, name_of
from xbench.inputs.reads import Reads
from xbench.inputs.record import Inputs
from xbench.results.ledger import VARIANT
from xbench.results.rounds import Joined, join_round
from xbench.results.snapshots import read_snapshot, save_snapshot
from xbench.runner.jobs import AsStored, Job, Run
from xbench.runner.rows import declared_inputs
from xbench.runner.today import variable_hash
from xbench.terminal import say


class Kept(NamedTuple):
    inputs: Inputs
    source_digest: str
    round: Joined


class NotAsStored(Exception):
    """A stored round's point read something else this time. The message names what."""


class Keeper:
    def __init__(self, run: Run) -> None:
        self._outputs, self._ignored = run.outputs, Ignored()
        self._declared = lru_cache(8)(partial(read_snapshot, run.outputs))
        self._saved: dict[str, str] = {}
        self._round: Joined | None = None  # once a late reading has added to it, or has opened the next

    def keep(self, job: Job, reads: Reads, setting: tuple[object, ...]) -> Kept:
        """`setting` starts with the test's name, if any, and tells this run of a script from the round's others."""
        filed, inputs = job.filed, replace(declared_inputs(job), arguments=reads.arguments, lacks=reads.lacks)
        round = filed.round if filed.stored else self._round or filed.round
        if reads == Reads():
            return Kept(inputs, filed.snapshot.name, round)
        declared, copies = self._declared(filed.snapshot.name), dict(reads.generated)
        ignored = self._ignored.among(path for path, read in reads.files.items() if read.content is not None)
        for path, (kind, hashed, content) in reads.files.items():
            name = name_of(path, filed.roots)
            if kind == "module" and not job.point.is_script and declared.get(name) == content:
                continue
            # A file that holds an inline kernel's text is code, whatever its name.
            body = (content or b"").strip()
            is_inline = b"kernel_main" in body and any(body in text for text in reads.generated.values())
            (inputs.code if kind != "data" or is_code(name) or is_inline else inputs.data)[name] = hashed
            if content is not None and (kind == "named" or name in declared or path not in ignored):
                copies[name] = content
        inputs.folders.update({name_of(path, filed.roots): hashed for path, hashed in reads.folders.items()})
        inputs.environment.update({name: variable_hash(name) for name in sorted(reads.variables)})
        inputs.headers.update(reads.headers)
        generated = {name: content_hash(text) for name, text in reads.generated.items()}
        if filed.stored:
            if reads.overwrites:
                raise NotAsStored(f"it would write over {reads.overwrites}")
            if foreign := list(_foreign(inputs, generated, filed.stored, setting[0])):
                raise NotAsStored(f"{', '.join(foreign)} is not as it was in that round")
        else:
            # What a script writes may differ with its arguments and its chip, within one round.
            variant = VARIANT + digest_of(
                job.point.parameters, job.point.changed_sections, inputs.conditions(with_data=True), *setting
            )
            learnt = {name: hashed for name, hashed in (inputs.code | inputs.data | inputs.headers).items() if hashed}
            round = self._joined(job, round, learnt | {name + variant: hashed for name, hashed in generated.items()})
        key = digest_of(filed.snapshot.name, inputs.digest, generated)
        if key not in self._saved:
            self._saved[key] = save_snapshot(self._outputs, declared | copies)
        return Kept(inputs, self._saved[key], round)

    def _joined(self, job: Job, round: Joined, learnt: dict[str, str]) -> Joined:
        if learnt.items() <= round.hashes.items():
            return round
        options, workspace = job.point.options, job.filed.roots[0]
        self._round = join_round(self._outputs, round.hashes | learnt, options.round, options.note, workspace, round.id)
        if self._round.changed:
            say(self._round.opening)
        return self._round


def _foreign(now: Inputs, generated: Mapping[str, str], stored: AsStored, test: object) -> Iterator[str]:
    then = stored.inputs.get(test)  # type: ignore[call-overload]
    known = {**stored.files, **(then.code | then.data if then else {})}
    # Other modules may be loaded when tests run by themselves, but no other kernels.
    yield from (n for n, hashed in now.code.items() if known.get(n, hashed if n.endswith(".py") else None) != hashed)
    yield from (name for name, hashed in now.data.items() if known.get(name, None if then else hashed) != hashed)
    if then:
        yield from (f"${name}" for name, hashed in now.environment.items() if then.environment.get(name) != hashed)
    yield from (name.removeprefix(GENERATED) for name, hashed in generated.items() if hashed not in known)
