"""The other paths under which kernels include the API: older ones, and parts of headers that we keep whole."""

from pathlib import Path

from xbench.emu.toolchain.compute_aliases import COMPUTE_DROPPED, COMPUTE_REPLACED
from xbench.emu.toolchain.vector_aliases import VECTOR_FALLBACKS

API = Path(__file__).resolve().parent.parent / "include"

# Each table gives a header, and the paths that forward to it. These win over tt-metal's files of the same names.
REPLACED: dict[str, tuple[str, ...]] = {
    **COMPUTE_REPLACED,
    "xbench/common.h": (
        "api/compile_time_args.h",
        "hostdevcommon/kernel_structs.h",
        "internal/circular_buffer_interface.h",
        "circular_buffer_interface.h",
    ),
    "xbench/chip.h": (
        "api/alignment.h",
        "api/kernel_thread_globals.h",
        "c_tensix_core.h",
        "core_config.h",
        "hostdevcommon/common_values.hpp",
        "internal/firmware_common.h",
        "internal/mod_div_lib.h",
        "internal/risc_attribs.h",
        "internal/tt-1xx/cache.h",
        "internal/tt-1xx/risc_common.h",
        "mod_div_lib.h",
        "noc/noc_parameters.h",
        "noc_parameters.h",
        "risc_attribs.h",
        "risc_common.h",
    ),
    "xbench/debug.h": (
        "api/debug/assert.h",
        "api/debug/device_print.h",
        "api/debug/dprint.h",
        "api/debug/dprint_pages.h",
        "api/debug/dprint_tensix.h",
        "api/debug/dprint_tile.h",
        "api/debug/kernel_profiler.hpp",
        "api/debug/ring_buffer.h",
        "api/debug/waypoint.h",
        "tools/profiler/kernel_profiler.hpp",
        "tt_metal/tools/profiler/kernel_profiler.hpp",
    ),
    "api/dataflow/dataflow_api.h": (
        "api/remote_circular_buffer.h",  # matmul's readers include it without calling it; a call is still refused
        "internal/dataflow/dataflow_api_addrgen.h",
        "internal/dataflow/dataflow_api_common.h",
        "noc_nonblocking_api.h",
    ),
    "api/dataflow/noc.h": ("api/tensor/noc_traits.h",),
    "api/semaphore.h": ("api/dataflow/noc_semaphore.h",),
}
# For a compute kernel, tt-metal's files win over these.
FALLBACKS: dict[str, tuple[str, ...]] = {
    **VECTOR_FALLBACKS,
    "xbench/ckernel.h": ("ckernel.h", "ckernel_defs.h", "llk_defs.h"),
    "xbench/chip.h": ("dev_mem_map.h", "tensix.h"),
    "xbench/numeric.h": ("api/numeric/bfloat16.h", "api/numeric/float32.h", "api/numeric/int32.h"),
    "stdint.h": ("sys/_stdint.h",),
    "api/semaphore.h": ("api/dataflow/semaphore_binding_token.h",),
    "xbench/cbs.h": ("tensix_types.h",),
}
# ttnn 0.81.1 has no files of these names.
DROPPED: dict[str, tuple[str, ...]] = {
    **COMPUTE_DROPPED,
    "xbench/common.h": (
        "circular_buffer.h",
        "compile_time_args.h",
        "debug/assert.h",
        "debug/dprint.h",
        "debug/ring_buffer.h",
        "debug/waypoint.h",
    ),
    "api/dataflow/dataflow_api.h": (
        "accessor/tensor_accessor.h",
        "accessor/tensor_accessor_args.h",
        "dataflow_api.h",
        "dataflow_api_addrgen.h",
    ),
}
ALIASES = {"replaced": REPLACED, "fallbacks": FALLBACKS, "dropped": DROPPED}


def is_replaced(name: str) -> bool:
    """Whether a kernel that includes this path gets the emulator's header, even where tt-metal's is at hand."""
    return any(name in paths for paths in REPLACED.values()) or (API / name).is_file()


def write(folder: Path) -> None:
    for kind, table in ALIASES.items():
        for header, paths in table.items():
            for path in paths:
                warning = f'#warning "dropped {path}"\n' if table is DROPPED else ""
                (folder / kind / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / kind / path).write_text(f"{warning}#include <{header}>\n")
