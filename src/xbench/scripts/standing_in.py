"""Arranges what `import ttnn` gives a script: the look-alike, or real ttnn with generic_op wrapped."""

import importlib.util
import os
import random
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import replace
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from xbench.emu import backend
from xbench.emu.toolchain import tt_metal
from xbench.errors import UserError
from xbench.scripts.files import OPERATIONS, KernelFiles, tt_metal_trees
from xbench.scripts.messages import Order
from xbench.scripts.recorder import Recorder


class AfterImport:
    """A finder that calls back once a module has loaded. Scripts set variables that must precede the import."""

    def __init__(self, name: str, callback: Callable[[ModuleType], object]) -> None:
        self._name, self._callback = name, callback
        self._is_finding = False
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        if name != self._name or self._is_finding:
            return None
        self._is_finding = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_finding = False
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_call(module: ModuleType) -> None:
                load(module)
                self._callback(module)

            spec.loader.exec_module = load_and_call  # type: ignore[method-assign]
        return spec


def seed_generators(seed: int) -> None:
    """So that rounds of a script that seeds nothing can be bit-identical. One that seeds is not affected."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


def stand_in(order: Order, recorder: Recorder) -> AbstractContextManager[object]:
    AfterImport("torch", lambda torch: torch.default_generator.manual_seed(order.seed))
    trees = tt_metal_trees(order.script or Path.cwd())
    settings = order.settings
    # Now, while `ttnn` is still the installed one.
    found = tt_metal.find(settings.tt_metal) or _among(trees, settings.tt_metal)
    settings = settings.model_copy(update={"tt_metal": str(found.root) if found else "none"})
    files = KernelFiles([*trees, *([found.root] if found else [])])
    if settings.kind != "emu":
        return _real_ttnn(replace(order, settings=settings), recorder, files, trees)

    from xbench.scripts.lookalike import Session, installed

    def open_emulator(info: Any) -> Any:
        emulator: Any = backend.open_device(settings, order.request.file_stem.parent, order.request.profile)[0]
        emulator.info = info
        emulator.allocate([])
        return emulator

    session = Session(
        backend.describe(settings), open_emulator, files, recorder.launch, recorder.note, recorder.watching
    )
    return installed(session, trees)


def _among(trees: Sequence[Path], setting: str | None) -> tt_metal.TtMetal | None:
    for tree in trees if setting != "none" else ():
        with suppress(UserError):
            return tt_metal.find(tree)
    return None


def _real_ttnn(
    order: Order, recorder: Recorder, files: KernelFiles, trees: Sequence[Path]
) -> AbstractContextManager[object]:
    from xbench.devices.ttnn.backend import prepare

    settings = order.settings
    if settings.kind == "ttnn" and settings.dispatch == "auto" and "TT_METAL_SLOW_DISPATCH_MODE" not in os.environ:
        # The script chooses its own dispatch, and Ethernet's would set a grid that it did not ask for.
        order = replace(order, settings=settings.model_copy(update={"dispatch": "worker"}))
    prepare(order.settings, order.request.file_stem.parent, order.request.profile)

    def wrap_generic_op(ttnn: ModuleType) -> None:
        from xbench.scripts.wrapping import wrap

        # As the look-alike does, since the wheel lacks a checkout's harnesses.
        ttnn.operations.__path__ += [str(tree / OPERATIONS) for tree in trees]
        wrap(order, recorder, files)

    AfterImport("ttnn", wrap_generic_op)
    return closing(files)
