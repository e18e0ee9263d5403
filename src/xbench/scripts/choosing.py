"""Which ttnn a script or an op gets: the user's own, or the look-alike."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from xbench import backends
from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn import abilities, installation
from xbench.emu.toolchain import tt_metal
from xbench.errors import NoDevice, UserError

if TYPE_CHECKING:
    from xbench.scripts.real.bridge import Bridge

LOOKALIKE = "lookalike"


def chosen_ttnn(settings: DeviceSettings, wanted: str) -> str:
    """As rows store it. Nothing is imported."""
    is_installed = tt_metal.installed() is not None
    if backends.is_emulated(settings) and (wanted == LOOKALIKE or not is_installed):
        if wanted == "real":
            raise UserError(f"run.ttnn=real: ttnn is not installed for this Python. {installation.INSTALL_ADVICE}")
        return LOOKALIKE
    return f"real {installation.version()}"


def announcement(chosen: str, wanted: str) -> str:
    if chosen != LOOKALIKE:
        return f"run.ttnn={wanted}: using ttnn {chosen.removeprefix('real ')} on the emulator."
    why = "as asked" if wanted == LOOKALIKE else "since ttnn is not installed"
    return f"run.ttnn={wanted}: using xbench's look-alike of ttnn, {why}. Stock ops get no time."


def staged(settings: DeviceSettings) -> Callable[[], "Bridge"]:
    """Sets the environment in which ttnn must be imported. Gives what makes the bridge, once it has been."""
    from loguru import logger

    from xbench.emu import backend
    from xbench.emu.host.stage import Stage

    tree = tt_metal.installed()
    assert tree
    stage = Stage(tree, backend.chip_of(settings))
    stage.set_environment()
    logger.disable("ttnn")

    def bridge() -> "Bridge":
        if lack := abilities.too_old(abilities.missing_names()):
            raise NoDevice(f"This ttnn is too old. {lack} Use run.ttnn=lookalike.")
        from xbench.scripts.real.bridge import Bridge

        return Bridge(settings, tree, stage)

    return bridge
