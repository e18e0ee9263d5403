"""What a ttnn can do. It is asked, since the version of a source build says little."""

from functools import cache
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from xbench.errors import Invalid

OLDEST = "0.68.0"
ESSENTIAL = (
    "generic_op",
    "KernelDescriptor.named_compile_time_args",
    "CBDescriptor.address_offset",
    "CBDescriptor.set_buffer_from_cb",
    "CBDescriptor.buffer_address",
    "CBFormatDescriptor.data_format_as_uint8",
    "Tensor.tensor_id",
    "get_memory_view",
    "_ttnn.get_device_operation_id",
)
Ability = Literal[
    "host access", "include paths", "cache keys", "opt_level", "enable_trisc2_rvv", "face_geometry", "int8", "fp8_e4m3"
]


class Test(NamedTuple):
    name: str  # that a ttnn with the ability has
    otherwise: str = "it is refused"


TESTS: dict[Ability, Test] = {
    "host access": Test("_ttnn.cluster.get_dram_bank_table", "a kernel carries stamps and poison, which is slower"),
    "include paths": Test("KernelDescriptor.compiler_include_paths", "kernels are built from a folder of links"),
    "cache keys": Test("ProgramDescriptor.custom_program_hash", "a kernel is built again for each length of its args"),
    "opt_level": Test("_ttnn.operations.experimental.fabric_mux.KernelBuildOptLevel"),  # its only name in Python
    "enable_trisc2_rvv": Test("ComputeConfigDescriptor.enable_trisc2_rvv"),
    "face_geometry": Test("CBFormatDescriptor.face_geometry"),
    "int8": Test("int8"),
    "fp8_e4m3": Test("fp8_e4m3"),
}


@cache
def missing_names() -> frozenset[str]:
    import ttnn

    def has(name: str) -> bool:
        try:
            attrgetter(name)(ttnn)
        except AttributeError:
            return False
        return True

    return frozenset(name for name in (*ESSENTIAL, *(test.name for test in TESTS.values())) if not has(name))


def too_old(missing: frozenset[str]) -> str:
    """Why xbench cannot use a ttnn that lacks these names. Empty if it can."""
    names = [name for name in ESSENTIAL if name in missing]
    return f"It lacks ttnn.{names[0]}. xbench needs ttnn {OLDEST} or later." if names else ""


def can(ability: Ability) -> bool:
    return TESTS[ability].name not in missing_names()


def required(ability: Ability) -> Any:
    """What ttnn has under the ability's name."""
    import ttnn

    if not can(ability):
        raise Invalid(f"this ttnn has no {ability}. `xbench doctor` lists what it can and cannot do.")
    return attrgetter(TESTS[ability].name)(ttnn)


def data_type(name: str) -> Any:
    import ttnn

    return required(name) if name in TESTS else getattr(ttnn, name)
