"""Arranges what `import ttnn` gives a script: the look-alike, or real ttnn with generic_op wrapped."""

import os
import random
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, closing, suppress
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np
from wrapt import register_post_import_hook

from xbench import backends
from xbench.devices.settings import DeviceSettings
from xbench.emu import backend
from xbench.emu.toolchain import tt_metal
from xbench.errors import UserError
from xbench.scripts.files import OPERATIONS, KernelFiles, tt_metal_trees
from xbench.scripts.recorder import Recorder

# A child that multiprocessing spawns imports the script again, and gets its parent's path.
FOR_CHILDREN = Path(__file__).with_name("for_children")


def seed_generators(seed: int) -> None:
    """So that rounds of a script that seeds nothing can be bit-identical. One that seeds is not affected."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    register_post_import_hook(lambda torch: torch.default_generator.manual_seed(seed), "torch")


def stand_in(
    script: Path, settings: DeviceSettings, logs: Path, profile: bool, recorder: Recorder
) -> AbstractContextManager[object]:
    trees = tt_metal_trees(script)
    # Now, while `ttnn` is still the installed one.
    found = recorder.tt_metal = tt_metal.find(settings.tt_metal) or _among(trees, settings.tt_metal)
    settings = settings.model_copy(update={"tt_metal": str(found.root) if found else "none"})
    watcher = recorder.watcher

    def modules() -> dict[Path, bytes]:
        here = watcher.mirror.inside if watcher.mirror else Path
        return {here(path): read.content or b"" for path, read in watcher.modules.items()}

    files = KernelFiles([*trees, *([found.root] if found else [])], modules)
    if not backends.is_emulated(settings):
        return _real_ttnn(settings, logs, profile, recorder, files, trees)

    from xbench.scripts.lookalike import Session, installed

    sys.path.insert(0, str(FOR_CHILDREN))
    return installed(Session(backend.describe(settings), partial(backend.open_chip, settings), files, recorder), trees)


def _among(trees: Sequence[Path], setting: str | None) -> tt_metal.TtMetal | None:
    for tree in trees if setting != "none" else ():
        with suppress(UserError):
            return tt_metal.find(tree)
    return None


def _real_ttnn(
    settings: DeviceSettings, logs: Path, profile: bool, recorder: Recorder, files: KernelFiles, trees: Sequence[Path]
) -> AbstractContextManager[object]:
    from xbench.devices.ttnn.backend import prepare
    from xbench.devices.ttnn.variables import drop_operation_timeout

    if settings.kind == "ttnn" and settings.dispatch == "auto" and "TT_METAL_SLOW_DISPATCH_MODE" not in os.environ:
        # The script chooses its own dispatch, and Ethernet's would set a grid that it did not ask for.
        settings = settings.model_copy(update={"dispatch": "worker"})
    prepare(settings, logs, profile)
    recorder.limit.may_be_queued = settings.kind == "ttnn"

    def wrap(ttnn: ModuleType) -> None:
        from xbench.scripts.wrapping import Wrapper

        drop_operation_timeout()
        # As the look-alike does, since the wheel lacks a checkout's harnesses.
        ttnn.operations.__path__ += [str(tree / OPERATIONS) for tree in trees]
        Wrapper(settings, profile, recorder, files).install()

    # Scripts set variables that must precede the import.
    register_post_import_hook(wrap, "ttnn")
    return closing(files)
