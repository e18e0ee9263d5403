// The contract between a compiled kernel and the emulator's core. Both include this file.
//
// A kernel is RV32IM with the chip's own `.ttinsn`, plus two instructions of ours: the trap, and the step of
// vector_abi.h. It starts at its ELF entry with all registers zero, sets its own stack pointer, and ends with
// Trap::kExit. `fence` does nothing. `ecall`, `ebreak` and `unimp` are faults.
//
// API calls are inlined into the kernel, so a pc names the kernel's own line. Only leaf routines such as memcpy are
// not, so whoever reports a pc should report `ra` with it.
#pragma once

#include <stdint.h>

namespace xbench::abi {

// ---- Memory map ----

// L1 starts at address 0 and is shared by a core's processors. The tree lays out its start for the firmware, and the
// core puts these between that and the first CB.
constexpr uint32_t kSemaphoreBase = 0xC000;
constexpr uint32_t kSemaphoreStride = 16;
constexpr uint32_t kArgsBase = 0xC400;  // then kArgsBytes for each kernel, holding its common and runtime args
constexpr uint32_t kArgsBytes = 0x4100;

// The pointers of a CB that is not declared lead to a place of its own beyond L1, which gives it away when it is used.
constexpr uint32_t kUndeclaredBase = 0x1C'0000, kUndeclaredStride = 0x1000;

// Instructions, then string literals. Kernels may load from it but not store.
constexpr uint32_t kCodeBase = 0x1000'0000;
constexpr uint32_t kCodeBytes = 0x10'0000;

// Each processor's own RAM. Statics sit at its top and the stack grows down from them, so an access just below
// kRamBase is a stack overflow. The Firmware follows it directly. The NoC reaches neither.
constexpr uint32_t kRamBase = 0xFFB0'0000;
constexpr uint32_t kRamBytes = 8192;
constexpr uint32_t kFirmwareBase = kRamBase + kRamBytes;
constexpr uint32_t kFirmwareBytes = 4096;

// A store here pushes a Tensix instruction.
constexpr uint32_t kPushAddress = 0xFFE4'0000;

constexpr uint32_t kCoordinateBits = 6;
constexpr uint16_t pack_xy(uint32_t x, uint32_t y) { return static_cast<uint16_t>(y << kCoordinateBits | x); }

// ---- The firmware's variables ----

enum class Processor : uint32_t { kBrisc, kNcrisc, kTrisc };

constexpr uint32_t kNocs = 2;
constexpr uint32_t kMaxCbs = 64;
constexpr uint32_t kMaxDramBanks = 12;
constexpr uint32_t kMaxL1Banks = 140;

// One processor's view of a CB. A compute thread's is in units of 16 bytes, and the others' in bytes.
struct CbInterface {
    uint32_t fifo_size;
    uint32_t fifo_limit;  // one past the last byte
    uint32_t fifo_page_size;
    uint32_t fifo_num_pages;
    uint32_t fifo_rd_ptr;
    uint32_t fifo_wr_ptr;
    uint16_t tiles_acked, tiles_received;  // a compute thread's own counts
    uint32_t fifo_wr_tile_ptr;
};

// The core fills these in before each launch, as the firmware would. They have tt-metal's names, by which kernels are
// linked to them. A table of banks has a row for each NoC, as long as there are banks.
// clang-format off
#define XBENCH_FIRMWARE_VARIABLES(X)                             \
    X(CbInterface, cb_interface, [kMaxCbs])                      \
    X(uint32_t, rta_l1_base, )                                   \
    X(uint32_t, crta_l1_base, )                                  \
    X(uint32_t, sem_l1_base, [8])                                \
    X(uint32_t, noc_reads_num_issued, [kNocs])                   \
    X(uint32_t, noc_nonposted_writes_num_issued, [kNocs])        \
    X(uint32_t, noc_nonposted_writes_acked, [kNocs])             \
    X(uint32_t, noc_nonposted_atomics_acked, [kNocs])            \
    X(uint32_t, noc_posted_writes_num_issued, [kNocs])           \
    X(int32_t, bank_to_dram_offset, [kMaxDramBanks])             \
    X(int32_t, bank_to_l1_offset, [kMaxL1Banks])                 \
    X(uint16_t, dram_bank_to_noc_xy, [kNocs * kMaxDramBanks])    \
    X(uint16_t, l1_bank_to_noc_xy, [kNocs * kMaxL1Banks])        \
    X(uint8_t, worker_logical_col_to_virtual_col, [20])          \
    X(uint8_t, worker_logical_row_to_virtual_row, [12])          \
    X(uint8_t, my_x, [kNocs])                                    \
    X(uint8_t, my_y, [kNocs])                                    \
    X(uint8_t, my_logical_x_, )                                  \
    X(uint8_t, my_logical_y_, )                                  \
    X(uint8_t, my_relative_x_, )                                 \
    X(uint8_t, my_relative_y_, )
// clang-format on

struct Firmware {
#define XBENCH_MEMBER(type, name, size) type name size;
    XBENCH_FIRMWARE_VARIABLES(XBENCH_MEMBER)
#undef XBENCH_MEMBER
};
static_assert(sizeof(Firmware) <= kFirmwareBytes);

// ---- Traps ----

// Registers do not show what a call is for, so a few of the tree's functions get a trap that says. It takes no time.
//
// A trap is two words. The first is an R-type instruction with this opcode (custom-0), and its number in funct7. Its
// two arguments are rs1 plus the low half of the second word, and rs2 plus the high half.
constexpr uint32_t kTrapOpcode = 0x0B;

enum class Trap : uint8_t {
    kExit,

    // These return when the code after them has no need to wait.
    kCbReserve,         // CB, pages
    kCbWait,            // CB, pages
    kSemaphoreWait,     // the L1 address of any word, value: until equal
    kSemaphoreWaitMin,  // the same: until at least, unsigned

    // These only tell the checks what comes next.
    kCbPush,        // CB, pages
    kCbPop,         // CB, pages
    kDestinations,  // how many the next multicast is said to have
    kByteEnables,   // of an inline write that Blackhole sends as a plain one
    kIncrement,     // an atomic request. A launch with none is never run twice for the race detector.
    kPageAddress,   // the low word of a page's NoC address, its tensor's address. rd gets the first.
    kLongTransfer,  // how many bytes are left of a transfer that takes several packets
    kInit,          // a Family, a variant: an init has ended
    kOperation,     // the same, of what needs that init
    kUninit,        // a Family, or none for the call that configures the thread's engine afresh
    kOperands,      // the CBs that SrcA and SrcB are about to read, or that the packer writes. kNoCb ends that.
    kAnyOperands,   // the same, where either unpacker may read either
    kMailed,        // two words that say which value the unpack thread mails to the others here
    kPackedTile,    // to the math thread: the register that the packer's thread packs here
    kHandOver,      // to the math thread: 1 at a commit of the registers, and 0 at their release
    kStartup,       // to the math thread: compute_kernel_hw_startup begins

    // Around a call of one of the compute API's vector functions or inits. Such calls may nest.
    kVectorOption,  // the low and high halves of the next template argument of the call's init, or of kAnyOption
    kVectorCall,    // a VectorCall, the number of the init that it is or needs. That is 0 if none is known.
    kVectorCallEnd,

    // Around what a card compiles out, such as an ASSERT. They nest, and the processor's clock stops between them.
    kStepAside,  // jumps to the address in its second word. To the rest of the code it is as if it did nothing.
    kStepBack,

    // Text is the address of a string that ends in a zero, in any memory that the kernel can load from.
    kAssertFailed,  // text of the condition. Returns if that check is off.
    kPrint,         // text of the format, with {} for each value
    kZoneBegin,     // text of the name. Zones nest.
    kZoneEnd,
    kMark,        // text of the name: an instant on the timeline, with the last value
    kPrintValue,  // plus a PrintKind. The low and high words of a value for the next kPrint or kMark.
};

// kFloat has its bits, and kText its address, in the low word.
enum class PrintKind : uint32_t { kUnsigned, kSigned, kFloat, kDouble, kBool, kChar, kText };

// Operations that need the same init of a thread.
enum class Family : uint32_t {
    kNone,
    kOneOperand,
    kTwoOperands,
    kMatmul,
    kReduce,
    kTilize,
    kFastTilize,
    kUntilize,
    kTranspose,
    kTiles
};

constexpr uint32_t kNoCb = 0xFFFF;

enum class VectorCall : uint32_t { kInit, kFunction };
constexpr uint32_t kAnyOption = 0xFFFF'FFFF;

// A variant has four bits for each of these, which hold one more than its value. Zero is one that the call lacks.
enum class Trait : uint32_t { kOperator, kBroadcast, kReuse, kDimension };
template <typename Value>
constexpr uint32_t trait(Trait which, Value value) {
    return (static_cast<uint32_t>(value) + 1) << 4 * static_cast<uint32_t>(which);
}
// A matmul's variant is its block, and a tilize's is its width.
constexpr uint32_t block_variant(uint32_t rows, uint32_t columns) { return rows << 8 | columns; }

}  // namespace xbench::abi
