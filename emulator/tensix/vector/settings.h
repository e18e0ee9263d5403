// The pieces of state that an init leaves for a vector function, by number.
#pragma once

#include <array>
#include <cstdint>

namespace xbench::tensix::vector {

// LRegs 0 to 7, and the programmable constants 11 to 14, go by their own numbers.
enum Piece : uint8_t {
    kLaneSetup = 8,
    kRowCounter,
    kMacroSwitches,
    kFirstConstant,
    kMinusOne = 15,       // the first constant, where SFPI takes it for -1
    kFirstTemplate = 16,  // four of SFPLOADMACRO's, and then its four sequences
    kFirstSequence = 20,
    kFirstAddressMode = 24,  // from here on, each thread has its own
    kFirstReplaySlot = 32,
    kPieces = 64,
};

using Pieces = uint64_t;  // a bit for each
constexpr Pieces piece_bit(uint32_t piece) { return Pieces{1} << piece; }
constexpr uint32_t kRegisterPieces = 0xFF, kConstantPieces = 0xF << kFirstConstant;
// SFPCONFIG takes these from LReg 0, which then holds nothing of use.
constexpr Pieces kSetThroughRegister = kConstantPieces | 0xFF << kFirstTemplate | 1 << kMacroSwitches;
// The part of an address mode that moves Dst's row counter.
constexpr uint32_t kDstStepMask = 0x1FFF;

// A register's value is that of its first lane.
struct Reading {
    uint32_t piece, value;
    bool by_loop = false;  // a MOP has replayed it
};

// The state as a call of the API begins or ends.
struct Bracket {
    std::array<uint32_t, 8> registers{};
};

// What a thread's observers have heard since its last bracket.
struct Told {
    Pieces reads = 0;
    uint32_t writes = 0;  // of registers
    uint32_t vectors_held = 0;
    uint32_t first_row = 0;  // the row counter at the bracket
};

}  // namespace xbench::tensix::vector
