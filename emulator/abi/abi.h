// The contract between a compiled kernel and the emulator's core. Both include this file.
//
// A kernel is plain RV32IM plus one instruction, the trap. It starts at its ELF entry with all registers zero, sets its
// own stack pointer, and ends with Trap::kExit. `fence` does nothing. `ecall`, `ebreak` and `unimp` are faults.
//
// Every API call is inlined into the kernel, so a trap's pc names the kernel's own line. Only leaf routines such as
// memcpy are not, so whoever reports a pc should report `ra` with it.
#pragma once

#include <stdint.h>

namespace xbench::abi {

// ---- Memory map ----

// L1 starts at address 0 and is shared by a core's processors. The core lays out what lies below the first CB.
constexpr uint32_t kZerosBase = 0x3200;  // kZerosBytes of zeros, which kernels copy to clear memory
constexpr uint32_t kZerosBytes = 512;
constexpr uint32_t kSemaphoreBase = 0x4000;
constexpr uint32_t kSemaphoreStride = 16;
constexpr uint32_t kArgsBase = 0x5000;  // then kArgsBytes for each Processor, holding its common and runtime args
constexpr uint32_t kArgsBytes = 0x4040;

// Instructions, then string literals. Kernels may load from it but not store.
constexpr uint32_t kCodeBase = 0x1000'0000;
constexpr uint32_t kCodeBytes = 0x10'0000;

// Each processor's own RAM. Statics sit at its top and the stack grows down from them, so an access just below
// kRamBase is a stack overflow. The Context follows it directly. The NoC reaches neither.
constexpr uint32_t kRamBase = 0xFFB0'0000;
constexpr uint32_t kRamBytes = 8192;
constexpr uint32_t kContextBase = kRamBase + kRamBytes;
constexpr uint32_t kContextBytes = 4096;

// The cycle counter, as words that kernels load. Loading the low word latches the high one.
constexpr uint32_t kClockLow = 0xFFB1'21F0;
constexpr uint32_t kClockHigh = 0xFFB1'21F4;
constexpr uint32_t kClockHighLatched = 0xFFB1'21F8;

// ---- NoC addresses ----

// 64 bits: a 36-bit offset, then x and y. A multicast has its end corner there, and its start corner above that.
constexpr uint32_t kOffsetBits = 36;
constexpr uint32_t kCoordinateBits = 6;

constexpr uint16_t pack_xy(uint32_t x, uint32_t y) { return static_cast<uint16_t>(y << kCoordinateBits | x); }

// ---- What a kernel knows without asking ----

enum class Processor : uint32_t { kBrisc, kNcrisc, kTrisc };

constexpr uint32_t kNocs = 2;
constexpr uint32_t kMaxCbs = 64;
constexpr uint32_t kMaxDramBanks = 12;
constexpr uint32_t kMaxL1Banks = 140;

// One processor's view of a CB, in bytes; all zero if it is undeclared. The names are tt-metal's, because kernels
// read them and sometimes move the pointers. So kCbPush and kCbPop advance the pointer that they find here.
struct CbInterface {
    uint32_t fifo_size;
    uint32_t fifo_limit;  // one past the last byte
    uint32_t fifo_page_size;
    uint32_t fifo_num_pages;
    uint32_t fifo_rd_ptr;
    uint32_t fifo_wr_ptr;
    uint32_t unused[2];
};

// The core fills this in at kContextBase before each launch. Banks start at offset 0 of their node.
struct Context {
    uint32_t args;  // L1 addresses, 16-byte aligned
    uint32_t common_args;
    uint8_t noc_x[kNocs];  // the coordinates that kernels use for this core
    uint8_t noc_y[kNocs];
    uint8_t logical_x, logical_y;
    uint8_t relative_x, relative_y;               // logical, less the sub-device's origin: the same values
    uint16_t dram_bank_xy[kNocs][kMaxDramBanks];  // pack_xy
    uint16_t l1_bank_xy[kNocs][kMaxL1Banks];      // pack_xy; there are cols x rows banks
    uint8_t column_noc_x[20];                     // by logical column
    uint8_t row_noc_y[12];                        // by logical row
    CbInterface cbs[kMaxCbs];
};
static_assert(sizeof(Context) <= kContextBytes);

// ---- Traps ----

// A trap is an I-type instruction with this opcode (custom-0), its number in bits 31-20, and zero in bits 19-7.
// Arguments are in a0-a7. A trap changes no register, except a0 where a result is shown.
constexpr uint32_t kTrapOpcode = 0x0B;

enum class Trap : uint32_t {
    kExit = 0,

    // Checked look-ups. They are frequent, never block, touch no shared state and should cost no cycles: they stand
    // for an address that silicon knows already. The compiler drops one whose result is unused.
    kArgAddress = 1,        // a0 index -> Context::args + 4 * index; checks the index
    kCommonArgAddress = 2,  // a0 index -> Context::common_args + 4 * index; checks the index
    kCbAddress = 3,         // a0 CB -> the address of Context::cbs[CB]; checks that the CB is declared
    kSemaphoreAddress = 4,  // a0 id -> kSemaphoreBase + kSemaphoreStride * id
    // a0 the low word of a page's NoC address, a1 its tensor's address -> a0. Tensors are adjacent, so only this tells
    // a page past the end of one from a page of the next.
    kPageAddress = 5,

    // a0 CB, a1 pages. Compute kernels use these too.
    kCbReserve = 8,
    kCbPush = 9,
    kCbWait = 10,
    kCbPop = 11,
    kCbCanReserve = 12,  // -> 0 or 1. A 1 counts as a kCbReserve. Kernels poll it.
    kCbCanWait = 13,     // -> 0 or 1. A 1 counts as a kCbWait. Kernels poll it.

    // a0 the L1 address of any word, a1 value. Setting a local semaphore is an ordinary store.
    kSemaphoreWait = 16,     // until equal
    kSemaphoreWaitMin = 17,  // until at least, unsigned

    // Requests. a1 and a2 are the low and high words of the NoC address, a4 is Options, and a5 is num_dests if
    // kMulticast is set. Each leaves its NoC address, a0, a3, channel and kPosted as its command buffer's state.
    kRead = 24,         // a0 local address, a3 bytes (any number, unless kOnePacket)
    kWrite = 25,        // a0 local address, a3 bytes (any number, unless kOnePacket)
    kAtomicAdd = 26,    // a0 increment
    kInlineWrite = 27,  // a0 value, a3 byte enables (0xF for the word); counted as a write
    kSetState = 28,     // sets that state, and sends nothing
    kSetTrid = 29,      // a0 transaction id (0-15), a4 Options: tags that command buffer's requests from now on

    // a0 Pending bits, a1 transaction id or kAnyTrid, a4 Options (the NoC only).
    kBarrier = 32,
    kBarrierDone = 33,  // -> 0 or 1, without waiting. A 1 counts as a kBarrier. Kernels poll it.

    // Text is the address of a string that ends in a zero, in any memory that the kernel can load from.
    kAssertFailed = 40,  // a0 text of the condition. Returns if that check is off.
    kPrintValue = 41,    // a0 PrintKind, a1 and a2 the low and high words: adds a value to the next kPrint
    kPrint = 42,         // a0 text of the format, with {} for each value
    kZoneBegin = 43,     // a0 text of the name. Zones nest.
    kZoneEnd = 44,
    kMark = 45,   // a0 text of the name, a1 and a2 a 64-bit value: an instant on the timeline
    kDelay = 46,  // a0 cycles to spend

    kFirstCompute = 0x100,  // compute_abi.h defines these
    kLastCompute = 0x7FF,
};

// A request's a4.
namespace options {
constexpr uint32_t kNocMask = 1;
constexpr uint32_t kBufferShift = 1;     // two bits: a CommandBuffer
constexpr uint32_t kChannelShift = 3;    // three bits: the virtual channel
constexpr uint32_t kOnePacket = 1 << 6;  // the call has no loop over packets, so more than one is an error
constexpr uint32_t kPosted = 1 << 7;     // no acknowledgement
constexpr uint32_t kMulticast = 1 << 8;
constexpr uint32_t kLinked = 1 << 9;
constexpr uint32_t kLoopback = 1 << 10;
// What comes from the command buffer's state, in place of the register. Any other request on that buffer overwrites
// the state, as on silicon.
constexpr uint32_t kWithState = 1 << 11;  // a2, the channel and kPosted. Marks the cheaper `with_state` calls.
constexpr uint32_t kStateA0 = 1 << 12;
constexpr uint32_t kStateA1 = 1 << 13;
constexpr uint32_t kStateA3 = 1 << 14;
constexpr uint32_t kNewA2 = 1 << 15;        // a2 is given after all, despite kWithState
constexpr uint32_t kRuntimeSize = 1 << 16;  // on a card the call keeps its loop over packets, which costs time
constexpr uint32_t kToRegister = 1 << 17;   // an inline write that is declared to go to a register
}  // namespace options

// Each processor has these four on each NoC.
enum class CommandBuffer : uint32_t { kWrite, kRead, kSmallWrite, kAtomic };

constexpr uint32_t kUnicastChannel = 1;
constexpr uint32_t kMulticastChannel = 4;

// What a barrier waits for, among this processor's requests on one NoC.
namespace pending {
constexpr uint32_t kReads = 1;             // data has arrived
constexpr uint32_t kWritesSent = 2;        // acknowledged writes have left their source
constexpr uint32_t kWritesAcked = 4;       // and num_dests acknowledgements have come for each
constexpr uint32_t kPostedWritesSent = 8;  // posted writes have left their source
constexpr uint32_t kAtomicsAcked = 16;
}  // namespace pending

constexpr uint32_t kAnyTrid = 0xFFFF'FFFF;

// The value is 64 bits wide, except that kFloat has its bits, and kText its address, in the low word.
enum class PrintKind : uint32_t { kUnsigned, kSigned, kFloat, kDouble, kBool, kChar, kText };

}  // namespace xbench::abi
