"""ttnn's settings, events and marks for Tracy. tt-metal's conftest files use them, and none changes a result."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from xbench.scripts.lookalike.binding import Explained
from xbench.scripts.lookalike.device import MeshDevice

_OFF = """
    enable_model_cache enable_logging enable_graph_report enable_detailed_buffer_report enable_detailed_tensor_report
    enable_comparison_mode throw_exception_on_fallback
"""


class Config(Explained):
    def __init__(self, arg: "Config | None" = None) -> None:
        defaults = dict.fromkeys(_OFF.split(), False) | {"enable_fast_runtime_mode": True, "report_name": None}
        vars(self).update(vars(arg) if arg else defaults)


@contextmanager
def manage_config(name: str, value: Any) -> Iterator[None]:
    config = sys.modules["ttnn"].CONFIG  # which scripts replace
    before = getattr(config, name)
    setattr(config, name, value)
    try:
        yield
    finally:
        setattr(config, name, before)


def using_distributed_env() -> bool:
    return False


class MeshEvent:
    """It has always happened, since every command has ended by the time that it returns."""


def record_event(
    mesh_device: MeshDevice, cq_id: int | None = None, sub_device_ids: Sequence[Any] = (), device_range: Any = None
) -> MeshEvent:
    return MeshEvent()


def wait_for_event(cq_id: int | None = None, mesh_event: MeshEvent | None = None) -> None:
    pass


def event_synchronize(mesh_event: MeshEvent) -> None:
    pass


def tracy_message(source: str, color: int = 0) -> None:
    """As in a ttnn that was built without Tracy, marks go nowhere."""


def tracy_frame() -> None:
    pass


def start_tracy_zone(source: str, functName: str, lineNum: int, color: int = 0) -> None:
    pass


def stop_tracy_zone(name: str = "", color: int = 0) -> None:
    pass
