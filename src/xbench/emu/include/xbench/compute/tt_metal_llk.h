// tt-metal's own low-level library, from device.tt_metal, with each Tensix instruction handed to the emulator. Vector
// code runs from there. The rest builds, and stops the kernel at its first instruction. This file is precompiled.
#pragma once

// clang-format off
#include "xbench/std.h"
#include <dev_mem_map.h>  // first, so that the emulator's own addresses win
#include "xbench/chip.h"
#include "xbench/debug.h"

constexpr uint32_t MaxDMProcessorsPerCoreType = 2;

#include <ckernel_ops.h>
#include "xbench/vector_instruction.h"
#undef TTI_INSN
#undef TT_INSN
#define TTI_INSN(word) XBENCH_TENSIX(word)
#define TT_INSN(word) XBENCH_TENSIX(word)

// The emulator has its own of these.
#define reg_read tt_metal_reg_read
#define tensix_sync tt_metal_tensix_sync
#define mailbox_read tt_metal_mailbox_read
#define mailbox_write tt_metal_mailbox_write
#include <ckernel.h>
#undef reg_read
#undef tensix_sync
#undef mailbox_read
#undef mailbox_write
#include "xbench/compute/threads.h"

using namespace ckernel;

#include <ckernel_globals.h>
#include <ckernel_include.h>
#include <ckernel_template.h>
#include <llk_sfpu_types.h>
#include <tensor_shape.h>
#include <sanitizer/api.h>

// The unpacker and math each have a function of this name, and on a card they never meet.
#define is_32bit_input unpacker_is_32bit_input
#include <llk_unpack_common.h>
#include <llk_unpack_A.h>
#include <llk_unpack_AB.h>
#include <llk_unpack_AB_matmul.h>
#include <llk_unpack_AB_reduce.h>
#include <llk_unpack_tilize.h>
#undef is_32bit_input

#include <llk_pack.h>
#include <llk_pack_common.h>
#include <llk_pack_rows.h>
#include <llk_pack_untilize.h>

#include <llk_math_common.h>
#include <llk_math_eltwise_binary.h>
#include <llk_math_eltwise_unary_datacopy.h>
#include <llk_math_matmul.h>
#include <llk_math_reduce.h>
#include <llk_math_transpose_dest.h>
// clang-format on

// Math has a template of this name, which would hide the packer's function and the unpacker's.
namespace ckernel {
using ::set_dst_write_addr;
using unpacker::set_dst_write_addr;
}  // namespace ckernel

// What the firmware defines on a card. An address in Dst counts from the half in use, so the offset stays zero.
namespace ckernel {
uint32_t cfg_state_id = 0, dest_offset_id = 0;
volatile uint32_t* reg_base = reinterpret_cast<volatile uint32_t*>(0xFFB1'0000);
volatile uint32_t* pc_buf_base = reinterpret_cast<volatile uint32_t*>(PC_BUF_BASE);
volatile uint32_t* regfile = reinterpret_cast<volatile uint32_t*>(REGFILE_BASE);
}  // namespace ckernel
uint32_t unp_cfg_context = 0, pack_sync_tile_dst_ptr = 0, math_sync_tile_dst_index = 0;
