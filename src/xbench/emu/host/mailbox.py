"""Where a launch lies in a core's L1. It differs between versions, so the compiler reads it from ttnn's headers."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from xbench.emu.toolchain import cache, zig
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.errors import NoDevice
from xbench.hardware.arch import Arch

HEADERS = ("hostdev/dev_msgs.h", "tt-metalium/circular_buffer_constants.h")
FIELDS = [
    "kernel_config_base",
    "sem_offset",
    "local_cb_offset",
    "rta_offset",
    "kernel_text_offset",
    "local_cb_mask",
    "min_remote_cb_start_index",
    "enables",
]
CONSTANTS = {
    "go_address": "MEM_MAILBOX_BASE + offsetof(mailboxes_t, go_messages)",
    "signal_byte": "offsetof(go_msg_t, signal)",
    "go": "RUN_MSG_GO",
    "init": "RUN_MSG_INIT",
    "cb_bytes": "4 * UINT32_WORDS_PER_LOCAL_CIRCULAR_BUFFER_CONFIG",
    "semaphore_bytes": "L1_ALIGNMENT",
}


class Mailbox(NamedTuple):
    go_address: int
    signal_byte: int
    go: int
    init: int
    cb_bytes: int
    semaphore_bytes: int
    fields: dict[str, tuple[int, int]]  # of the launch message: the address, and the size of one element


def mailbox_of(tree: TtMetal, arch: Arch) -> Mailbox:
    wanted = dict(CONSTANTS)
    for field in FIELDS:
        wanted[field] = f"MEM_MAILBOX_BASE + offsetof(mailboxes_t, launch) + offsetof(kernel_config_msg_t, {field})"
        wanted[f"{field}_size"] = f"sizeof(std::remove_extent_t<decltype(kernel_config_msg_t::{field})>)"
    lines = [f'#include "{header}"' for header in HEADERS] + ["#include <type_traits>"]
    # One more than each, since a zero would not be written out.
    text = "\n".join(lines + [f'extern "C" {{ unsigned probe_{name} = 1 + ({it}); }}' for name, it in wanted.items()])

    def probe(output: Path) -> None:
        (source := output.with_suffix(".cpp")).write_text(text)
        macros = (arch.define, "KERNEL_BUILD", "TENSIX_FIRMWARE", "COMPILE_FOR_BRISC", "tt_l1_ptr=")
        flags = [*(f"-I{folder}" for folder in tree.include_folders(arch.name)), *(f"-D{each}" for each in macros)]
        zig.plain_clang([*flags, "-S", "-o", output, source])
        words = re.findall(r"^probe_(\w+):\s+\.word\s+(\d+)", output.read_text(), re.MULTILINE)
        output.write_text(json.dumps({name: int(word) - 1 for name, word in words}))

    headers = cache.digest(*map(str, tree.headers([text.encode()], arch.name).values()))
    try:
        found = json.loads(cache.shared(f"mailbox-{cache.digest(text, arch.name, headers)}.json", probe).read_text())
    except zig.ToolFailed as failure:
        first = next(line for line in str(failure).splitlines() if "error" in line)
        raise NoDevice(f"xbench cannot read this ttnn's launch message ({first}). Use run.ttnn=lookalike.") from None
    fields = {field: (found[field], found[f"{field}_size"]) for field in FIELDS}
    return Mailbox(**{name: found[name] for name in CONSTANTS}, fields=fields)
