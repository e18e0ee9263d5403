"""Where the emulator joins a tree's code: in place of its firmware, and with the traps of abi.h."""

from xbench.emu.toolchain.overlay import Edit

FIRMWARE = "tt_metal/hw/firmware/src/tt-1xx"
_DATAFLOW = "tt_metal/hw/inc/api/dataflow/dataflow_api.h"
_LLK_IO = "tt_metal/hw/ckernels/{arch}/metal/llk_io/llk_io_*pack.h"
_NOC = "tt_metal/hw/inc/internal/tt-1xx/{family}/noc_nonblocking_api.h"


def _trap(name: str, arguments: str) -> str:
    return f"::xbench::trap<::xbench::Trap::{name}>({arguments});"


def _on_entry(file: str, function: str, trap: str) -> Edit:
    """The trap gets the function's first two parameters."""
    return Edit(
        file, rf"\bvoid {function}\([^,()]*?(\w+),[^,()]*?(\w+)(?:,[^()]*)?\) \{{", r"\g<0> " + _trap(trap, r"\1, \2")
    )


def _on_multicast(function: str, required: bool = True, condition: str = "mcast") -> Edit:
    pattern = rf"\bvoid {function}\([^(){{}}]*\bnum_dests\b[^(){{}}]*\) \{{"
    return Edit(_NOC, pattern, rf"\g<0> if ({condition}) " + _trap("kDestinations", "num_dests"), required)


EDITS = (
    # entry.cpp calls the kernel. The tree's own start is then unused, and its NoC counts are those that the core sees.
    *(
        Edit(
            f"{FIRMWARE}/{name}",
            r'^extern "C"[^\n(]*(\(".start"\)\]\]\s+)?uint32_t \w+\(',
            "inline uint32_t unused_start(",
        )
        for name in ("brisck.cc", "ncrisck.cc", "trisck.cc")
    ),
    Edit(f"{FIRMWARE}/ncrisck.cc", r"^uint32_t noc_\w+\[NUM_NOCS\];", r"extern \g<0>", required=False),
    _on_entry(_DATAFLOW, "cb_reserve_back", "kCbReserve"),
    _on_entry(_DATAFLOW, "cb_push_back", "kCbPush"),
    _on_entry(_DATAFLOW, "cb_wait_front", "kCbWait"),
    _on_entry(_DATAFLOW, "cb_pop_front", "kCbPop"),
    _on_entry(_LLK_IO, "llk_wait_for_free_tiles", "kCbReserve"),
    _on_entry(_LLK_IO, "llk_push_tiles", "kCbPush"),
    _on_entry(_LLK_IO, "llk_wait_tiles", "kCbWait"),
    _on_entry(_LLK_IO, "llk_pop_tiles", "kCbPop"),
    _on_entry(_DATAFLOW, "noc_semaphore_wait", "kSemaphoreWait"),
    _on_entry(_DATAFLOW, "noc_semaphore_wait_min", "kSemaphoreWaitMin"),
    Edit(_NOC, r"\(len_bytes > NOC_MAX_BURST_SIZE\) \{", r"\g<0> " + _trap("kLongTransfer", "len_bytes")),
    _on_multicast("ncrisc_noc_fast_write"),
    _on_multicast("ncrisc_noc_fast_write_loopback_src"),
    _on_multicast("noc_fast_write_dw_inline_impl", required=False),
    _on_multicast("noc_fast_multicast_atomic_increment", required=False, condition="true"),
    Edit(
        _NOC,
        r"\bvoid noc_fast_spoof_write_dw_inline\([^(){}]*\) \{",
        r"\g<0> " + _trap("kByteEnables", "be"),
        required=False,
    ),
    Edit(
        "tt_metal/hw/inc/internal/dataflow/dataflow_api_addrgen.h",
        r"\breturn ([^;{}]*\+ this->bank_base_address \+[^;{}]*);",
        r"return ::xbench::page_address(\1, this->bank_base_address);",
    ),
    Edit(
        "tt_metal/hw/inc/api/tensor/tensor_accessor.h",
        r"\breturn (bank_start \+ bank_base_address \+[^;{}]*);",
        r"return ::xbench::page_noc_address(\1, bank_base_address);",
    ),
    Edit(_NOC, r"NOC_AT_INS\(NOC_AT_INS_INCR_GET\)", r"(::xbench::trap<::xbench::Trap::kIncrement>(), \g<0>)"),
    # Blackhole's switch for a processor's cache of L1, which the emulator does not have.
    Edit("tt_metal/hw/inc/internal/tt-1xx/risc_common.h", r"\bcsrr[cs] zero, 0x7c0, t1", "nop", required=False),
    # This tells xbench/debug.h that DPRINT is a stream.
    Edit(
        "tt_metal/hw/inc/api/debug/dprint.h",
        r"^#define DPRINT \\\n.*\n.*DebugPrinter.*",
        r"#define XBENCH_PRINTS_STREAMS\n#define DPRINT if (0) DebugPrinter()",
        required=False,
    ),
)
