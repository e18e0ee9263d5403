"""Arranges what `import ttnn` gives a script: the look-alike, or real ttnn with its launches wrapped."""

import os
import random
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np
from wrapt import register_post_import_hook

from xbench import backends
from xbench.devices.settings import DeviceSettings
from xbench.emu import backend
from xbench.emu.toolchain import tt_metal
from xbench.scripts.choosing import LOOKALIKE, staged
from xbench.scripts.files import OPERATIONS, KernelFiles, tt_metal_trees
from xbench.scripts.recorder import Recorder

if TYPE_CHECKING:
    from xbench.scripts.real.wrapping import Wrapper

Wrapping = Callable[[], "Wrapper"]
# A child that multiprocessing spawns imports the script again, and gets its parent's path.
FOR_CHILDREN = Path(__file__).with_name("for_children")


def seed_generators(seed: int) -> None:
    """So that rounds of a script that seeds nothing can be bit-identical. One that seeds is not affected."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    register_post_import_hook(lambda torch: torch.default_generator.manual_seed(seed), "torch")


def stand_in(
    script: Path,
    tree: tt_metal.TtMetal,
    settings: DeviceSettings,
    logs: Path,
    profile: bool,
    recorder: Recorder,
    ttnn: str,
) -> AbstractContextManager[object]:
    trees = tt_metal_trees(script)
    recorder.tt_metal = tree
    settings = settings.model_copy(update={"tt_metal": str(tree.root)})
    watcher = recorder.watcher

    def modules() -> dict[Path, bytes]:
        here = watcher.mirror.inside if watcher.mirror else Path
        return {here(path): read.content or b"" for path, read in watcher.modules.items()}

    files = KernelFiles([*trees, tree.root], modules)
    if not backends.is_emulated(settings):
        return _on_import(_for_a_card(settings, logs, profile, recorder, files), files, trees)
    if ttnn != LOOKALIKE:
        return _on_import(_for_the_emulator(settings, recorder, files), files, trees)

    from xbench.scripts.lookalike import Session, installed

    sys.path.insert(0, str(FOR_CHILDREN))
    return installed(Session(backend.describe(settings), partial(backend.open_chip, settings), files, recorder), trees)


def _for_a_card(
    settings: DeviceSettings, logs: Path, profile: bool, recorder: Recorder, files: KernelFiles
) -> Wrapping:
    from xbench.devices.ttnn.backend import prepare
    from xbench.devices.ttnn.variables import drop_operation_timeout

    is_card = settings.kind == "ttnn"
    if is_card and settings.dispatch == "auto" and "TT_METAL_SLOW_DISPATCH_MODE" not in os.environ:
        # The script chooses its own dispatch, and Ethernet's would set a grid that it did not ask for.
        settings = settings.model_copy(update={"dispatch": "worker"})
    # Only the device profiler can time stock ops, and a total needs one method for all its launches.
    profile |= is_card and settings.timing == "auto"
    prepare(settings, logs, profile)
    recorder.limit.may_be_queued = is_card

    def wrapper() -> "Wrapper":
        from xbench.scripts.real.on_card import CardWrapper

        drop_operation_timeout()
        return CardWrapper(settings, profile, recorder, files)

    return wrapper


def _for_the_emulator(settings: DeviceSettings, recorder: Recorder, files: KernelFiles) -> Wrapping:
    bridge = staged(settings)
    recorder.stock_tree = tt_metal.installed()

    def wrapper() -> "Wrapper":
        made = bridge()
        from xbench.scripts.real.on_emulator import EmulatorWrapper

        return EmulatorWrapper(made, recorder, files)

    return wrapper


def _on_import(wrapper: Wrapping, files: KernelFiles, trees: Sequence[Path]) -> AbstractContextManager[object]:
    def wrap(ttnn: ModuleType) -> None:
        # As the look-alike does, since the wheel lacks a checkout's harnesses.
        ttnn.operations.__path__ += [str(tree / OPERATIONS) for tree in trees]
        wrapper().install()

    # Scripts set variables that must precede the import.
    register_post_import_hook(wrap, "ttnn")
    return closing(files)
