"""A launch of a stock op on the emulator, as a Call."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from xbench.digests import digest_of
from xbench.emu.host.builds import Build
from xbench.emu.host.launches import Placed, Started, decode
from xbench.hardware.program import CircularBuffer, Kernel, Program
from xbench.scripts.files import KernelFiles, Source
from xbench.scripts.fingerprint import Fingerprint
from xbench.scripts.reading import Call, Names, Operand, Region
from xbench.scripts.real.bridge import Bridge

UNNAMED = "ttnn"  # launched by a call that is no registered op


class StockCalls:
    def __init__(self, bridge: Bridge, files: KernelFiles) -> None:
        self._bridge, self._files = bridge, files
        self._source_of = cache(self._read_source)
        self.earlier: list[Region] = []  # which the op may have freed by now

    def read(self, started: Sequence[Started], op: str, operands: tuple[Operand, ...]) -> Call:
        bridge, names = self._bridge, Names()
        placed, cbs, semaphores = decode(started, bridge.emulator.info, bridge.build_of)
        sources = tuple(self._source(each.build) for each in placed)
        kernels = tuple(_kernel(each, source, names) for each, source in zip(placed, sources, strict=True))
        call = Call(Program(kernels, tuple(cbs), tuple(semaphores)), sources, operands, (), op)

        pointers = {*Fingerprint(call).large.tolist(), *(cb.address or 0 for cb in cbs)}
        for region in self.earlier:
            if region.placement.address in pointers:
                bridge.blocks.add_freed(region)
        regions = bridge.blocks.regions(pointers, {})
        self.earlier = [region for region in regions if region.placement.address in pointers]
        backed = tuple(replace(cb, tensor=_holder(cb, regions)) for cb in cbs)
        return call._replace(program=replace(call.program, cbs=backed), regions=regions)

    def _source(self, build: Build) -> Source:
        return self._source_of(build.source, build.include_paths, build.preamble, tuple(build.defines.items()))

    def _read_source(
        self, path: Path, folders: tuple[Path, ...], preamble: Path, defines: tuple[tuple[str, str], ...]
    ) -> Source:
        """It keeps only the files that the user has changed, or added."""
        tree = self._bridge.tree
        source = self._files.from_file(str(path), list(map(str, folders)), dict(defines))
        own = {
            file: text
            for file, text in source.kept.items()
            if file.parent != preamble.parent and not tree.has_unchanged(file)
        }
        name = path.relative_to(tree.root) if path.is_relative_to(tree.root) else path.name
        of_ttnn = f"{name} {preamble.parent.name}"
        return source._replace(
            root=tree.root, kept=own, generated={}, digest=digest_of(source.digest, of_ttnn), of_ttnn=of_ttnn
        )


def _kernel(placed: Placed, source: Source, names: Names) -> Kernel:
    build = placed.build
    return Kernel(
        name=names.unique(build.name),
        source=source.path,
        digest=source.digest,
        config=build.config,
        cores=tuple(placed.runtime_args),
        defines=build.defines,
        compile_args=build.compile_args,
        named_args=build.named_args,
        common_args=placed.common_args,
        runtime_args=placed.runtime_args,
        include_paths=build.include_paths,
        root=source.root,
        opt_level=build.opt_level,
        preamble=build.preamble,
        is_stock=not source.kept,
    )


def _holder(cb: CircularBuffer, regions: Sequence[Region]) -> str | None:
    in_l1 = (region for region in regions if region.spec.memory == "l1")
    return next((spec.name for spec, at in in_l1 if 0 <= (cb.address or 0) - at.address < at.bank_bytes), None)
