"""The other paths under which kernels include the API: older ones, and parts of headers that we keep whole."""

from pathlib import Path

from xbench.emu.toolchain.compute_aliases import COMPUTE_ALIASES

API = Path(__file__).resolve().parent.parent / "include"

# Our header -> the paths that forward to it.
ALIASES: dict[str, tuple[str, ...]] = {
    **COMPUTE_ALIASES,
    "xbench/common.h": (
        "api/alignment.h",
        "api/compile_time_args.h",
        "api/debug/assert.h",
        "api/debug/device_print.h",
        "api/debug/dprint.h",
        "api/debug/dprint_pages.h",
        "api/debug/dprint_tile.h",
        "api/debug/kernel_profiler.hpp",
        "api/debug/ring_buffer.h",
        "api/debug/waypoint.h",
        "api/kernel_thread_globals.h",
        "c_tensix_core.h",
        "circular_buffer.h",
        "compile_time_args.h",
        "core_config.h",
        "debug/assert.h",
        "debug/dprint.h",
        "debug/ring_buffer.h",
        "debug/waypoint.h",
        "dev_mem_map.h",
        "hostdevcommon/common_values.hpp",
        "hostdevcommon/kernel_structs.h",
        "internal/circular_buffer_interface.h",
        "internal/firmware_common.h",
        "internal/mod_div_lib.h",
        "internal/risc_attribs.h",
        "internal/tt-1xx/risc_common.h",
        "mod_div_lib.h",
        "risc_attribs.h",
        "risc_common.h",
        "tensix.h",
        "tensix_types.h",
        "tools/profiler/kernel_profiler.hpp",
        "tt_metal/tools/profiler/kernel_profiler.hpp",
    ),
    "api/dataflow/dataflow_api.h": (
        "accessor/tensor_accessor.h",
        "accessor/tensor_accessor_args.h",
        "api/remote_circular_buffer.h",  # matmul's readers include it without calling it; a call is still refused
        "dataflow_api.h",
        "dataflow_api_addrgen.h",
        "internal/dataflow/dataflow_api_addrgen.h",
        "internal/dataflow/dataflow_api_common.h",
        "noc/noc_parameters.h",
        "noc_nonblocking_api.h",
        "noc_parameters.h",
    ),
    "api/dataflow/noc.h": ("api/tensor/noc_traits.h",),
    "api/semaphore.h": ("api/dataflow/noc_semaphore.h", "api/dataflow/semaphore_binding_token.h"),
    "xbench/ckernel.h": ("ckernel.h", "ckernel_defs.h", "llk_defs.h"),
    "xbench/numeric.h": ("api/numeric/bfloat16.h", "api/numeric/float32.h", "api/numeric/int32.h"),
}


def is_replaced(name: str) -> bool:
    """Whether a kernel that includes this path gets the emulator's header, even where tt-metal's is at hand."""
    return any(name == header or name in paths for header, paths in ALIASES.items()) or (API / name).is_file()


def write(folder: Path) -> None:
    for header, paths in ALIASES.items():
        for path in paths:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(f"#include <{header}>\n")
