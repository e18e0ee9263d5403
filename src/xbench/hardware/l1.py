"""Whether a program's CBs fit in L1 beside the tensors, and where they go."""

from collections.abc import Iterable, Mapping

from xbench.errors import Refused
from xbench.hardware import ttnn_words
from xbench.hardware.device_info import DeviceInfo, Placement
from xbench.hardware.program import Program
from xbench.hardware.tensors import TensorSpec


def l1_floor(info: DeviceInfo, specs: Iterable[TensorSpec], placements: Mapping[str, Placement]) -> int:
    """The lowest address that tensors take, which is where the room for CBs ends."""
    in_l1 = (placements[spec.name].address for spec in specs if spec.memory == "l1")
    return min(in_l1, default=info.l1_bytes - info.l1_small_bytes)


def cb_addresses(
    program: Program, info: DeviceInfo, specs: Iterable[TensorSpec], placements: Mapping[str, Placement]
) -> dict[str, int]:
    """By the CB's name. `specs` are all the tensors on the device. Raises Invalid if a CB does not fit."""
    in_l1 = {spec.name: spec for spec in specs if spec.memory == "l1"}
    floor = l1_floor(info, in_l1.values(), placements)
    addresses = {}
    spans = program.cb_spans(info.cb_base, info.arch.dram_alignment)
    end = max((span.stop for span in spans.values()), default=0)
    for name, span in spans.items():
        if span.stop > floor and not any(cb.address for cb in program.cbs):
            cores = next(cb.cores for cb in program.cbs if cb.name == name)
            is_beyond = end > info.l1_bytes
            raise Refused(
                ttnn_words.beyond_l1(cores, end, info.l1_bytes) if is_beyond else ttnn_words.clash(cores, end, floor),
                f"L1 overflow: with CB '{name}', CBs take {span.stop - info.cb_base:,} bytes of a core, "
                f"which has {floor - info.cb_base:,} free. Give the CBs fewer pages"
                + (", or keep less in L1 tensors" if in_l1 else ""),
            )
        addresses[name] = span.start
    for cb in program.cbs:
        if cb.address:
            addresses[cb.name] = cb.address
        elif cb.tensor is not None:
            room = placements[cb.tensor].bank_bytes if cb.tensor in in_l1 else 0
            if cb.offset + cb.total_bytes > room:
                raise Refused(
                    ttnn_words.past_shard(cb.offset + cb.total_bytes, room),
                    f"CB '{cb.name}' takes {cb.offset + cb.total_bytes:,} bytes, but a shard of tensor '{cb.tensor}' "
                    f"has {room:,} in L1",
                )
            addresses[cb.name] = placements[cb.tensor].address + cb.offset
    return {cb.name: addresses[cb.shares or cb.name] for cb in program.cbs}
