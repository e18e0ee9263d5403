// What is compiled: the tree's own file for this processor, which includes the kernel, and a call of the kernel.

#if defined(COMPILE_FOR_BRISC)
#include "brisck.cc"
#elif defined(COMPILE_FOR_NCRISC)
#include "ncrisck.cc"
#else
#include "trisck.cc"
#endif

#include "internal/circular_buffer_interface.h"

// The core fills in the firmware's variables, so the tree must lay them out as abi.h does.
#define XBENCH_SAME_PLACE(field)                                                                  \
    static_assert(offsetof(LocalCBInterface, field) == offsetof(xbench::abi::CbInterface, field), \
                  "this tt-metal lays out a CB's interface in a way that the emulator does not know")
XBENCH_SAME_PLACE(fifo_size);
XBENCH_SAME_PLACE(fifo_limit);
XBENCH_SAME_PLACE(fifo_page_size);
XBENCH_SAME_PLACE(fifo_num_pages);
XBENCH_SAME_PLACE(fifo_rd_ptr);
XBENCH_SAME_PLACE(fifo_wr_ptr);
XBENCH_SAME_PLACE(tiles_acked);
XBENCH_SAME_PLACE(tiles_received);
XBENCH_SAME_PLACE(fifo_wr_tile_ptr);
static_assert(sizeof(CBInterface) == sizeof(xbench::abi::CbInterface) && NUM_CIRCULAR_BUFFERS <= xbench::abi::kMaxCbs &&
                  sizeof(l1_bank_to_noc_xy[0][0]) == sizeof(xbench::abi::Firmware::l1_bank_to_noc_xy[0]) &&
                  L1_ALIGNMENT == xbench::abi::kSemaphoreStride,
              "this tt-metal lays out its firmware's variables in a way that the emulator does not know");

// For Binary.firmware_memory.
[[gnu::used, gnu::section(".firmware_memory")]] static const uint32_t xbench_firmware_memory[3][2] = {
    {MEM_ZEROS_BASE, MEM_ZEROS_BASE + MEM_ZEROS_SIZE},
    {MEM_NOC_COUNTER_BASE, MEM_NOC_COUNTER_BASE + MEM_NOC_COUNTER_L1_SIZE},
#ifdef MEM_L1_INLINE_BASE
    // Each of two processors has a place for each NoC.
    {MEM_L1_INLINE_BASE, MEM_L1_INLINE_BASE + 2 * xbench::abi::kNocs * MEM_L1_INLINE_SIZE_PER_NOC},
#endif
};

extern "C" void xbench_main() {
#ifdef COMPILE_FOR_TRISC
    run_kernel();
#else
    // Not inlined, so that the kernel's last instruction is its own.
    [[clang::noinline]] kernel_main();
#endif
}
