// tt-metal records in a kernel's ELF which of its bound tensors it touches. Nothing here reads that.
#pragma once

namespace tt_buf_rw {
template <uint32_t>
XBENCH_API void note_read_write() {}
}  // namespace tt_buf_rw
