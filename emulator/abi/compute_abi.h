// The traps of compute kernels. Both the core and the kernel headers include this file.
//
// None blocks or has a result. "tile" is an index from a CB's read pointer; "register" is a tile register's index.
#pragma once

#include <stdint.h>

namespace xbench::abi::compute {

enum class Trap : uint32_t {
    // a0 SrcA's CB, a1 SrcB's, a2 the packer's, a3 `config` bits, a4 and a5 a bit for each CB that is unpacked to Dst
    kStartup = 0x100,
    kInit,             // a0 Mode, a1-a4 Details
    kSetFormat,        // a0 Port, a1 old CB or kNoCb, a2 new CB, a3 reconfig:: bits. The old CB may show it needless.
    kSetPackLayout,    // a0 PackLayout
    kSetPackMask,      // a0 Axis
    kSetRelu,          // a0 Relu, a1 the threshold as bfloat16
    kSetL1Accumulate,  // a0 0 or 1
    kSetWide,          // a0 whether the tile registers are 32-bit from now on

    kAcquire,
    kCommit,
    kWait,
    kRelease,

    // a0 Mode, a1 and a2 CBs, a3 and a4 tiles, a5 register, a6 and a7 as Operation says. LLK calls give the two
    // threads' halves apart, in either order.
    kOperate,
    kUnpackHalf,     // all but a5
    kMathHalf,       // a0 and a5
    kTransposeHeld,  // a0 register, a1 whether the faces change places too
    kVectorInit,     // a0 Function
    kVector,         // a0 Function, a1 and a2 registers to read, a3 to write, a4 and a5 parameters, a6 Faces, a7 Store

    kPack,  // a0 register, a1 CB, a2 page or kNextPage
    // a0 register, a1 CB, a2 the block's first page, a3 the tile's column in it, a4 its width in tiles, a5 how many
    // of a tile's columns are kept, or 0 for all
    kPackRows,
    kTilize,    // a0 input CB, a1 width in tiles, a2 output CB, a3 first input tile, a4 first output page
    kUntilize,  // a0 input CB, a1 width in tiles, a2 output CB

    kUnsupported,  // a0 text that says what the emulator lacks
};

namespace reconfig {
constexpr uint32_t kFormat = 1, kShape = 2, kBoth = kFormat | kShape;
}

namespace config {
constexpr uint32_t kWide = 1;  // 32-bit tile registers
constexpr uint32_t kFullSync = 2;
constexpr uint32_t kPreciseBlockFloats = 4;
}  // namespace config

constexpr uint32_t kNoCb = 0xFFFF'FFFF;
constexpr uint32_t kNextPage = 0xFFFF'FFFF;

enum class Port : uint32_t { kSrcA, kSrcB, kPacker };
enum class PackLayout : uint32_t { kTiles, kTilize, kRows };
enum class Relu : uint32_t { kOff, kZero, kAboveThreshold, kUpToThreshold };
enum class Faces : uint32_t { kFirst = 0, kTop = 1, kLeft = 2, kAll = 4 };
enum class Store : uint32_t { kRound, kTruncate };  // how a vector function's result enters a 16-bit register

enum class Family : uint8_t {
    kNone,
    kCopy,
    kBroadcast,
    kTranspose,
    kBinary,
    kMatmul,
    kReduce,
    kTransposeHeld,
    kTilize,
    kUntilize
};
enum class Operator : uint8_t { kNone, kAdd, kSubtract, kMultiply, kMax };
// The part of a tile that is broadcast, or that a reduction leaves: its first column, its first row or its first value.
enum class Axis : uint8_t { kNone, kColumn, kRow, kScalar };
// Which operand comes from the tile register in place of a CB.
enum class Reuse : uint8_t { kNone, kFirst, kSecond };

// What an init sets the unpackers and the matrix unit up for, and what an operation needs them set up for.
struct Mode {
    Family family = Family::kNone;
    Operator op = Operator::kNone;
    Axis axis = Axis::kNone;
    Reuse reuse = Reuse::kNone;

    constexpr uint32_t word() const { return __builtin_bit_cast(uint32_t, *this); }
};

// Work that ends in tile registers. A copy has one operand.
struct Operation {
    Mode mode;
    uint32_t cbs[2], tiles[2];
    uint32_t to;
    uint32_t row;    // to broadcast; or, of a matmul's block, the rows and columns: rows << kRowsShift | columns
    uint32_t depth;  // of a matmul: the first operand's tiles in a row
};
constexpr uint32_t kRowsShift = 16;

// The rest of an init.
struct Details {
    uint32_t flags = 0;
    uint32_t columns = 1;  // of a matmul or tilize block, in tiles
    uint32_t rows = 1;
    uint32_t depth = 1;
};
constexpr uint32_t kAccumulate = 1;
constexpr uint32_t kTransposeFaces = 2;
constexpr uint32_t kTransposeWithinFaces = 4;
constexpr uint32_t kFast = 8;  // the fast tilize, which cuts float32 short on its way in, or the fast untilize
constexpr uint32_t kUnpackOnly = 16;
constexpr uint32_t kMathOnly = 32;
constexpr uint32_t kPhasesShift = 8;  // from here up, the number of fidelity phases

// The vector unit's functions of x and y (registers) and of p and q (parameters, as float bits), one row each:
// its name, its value, and whether its init loads constants that it needs.
// clang-format off
#define XBENCH_VECTOR_FUNCTIONS(F)                                                   \
    F(identity,       x,                                                      false) \
    F(fill,           p,                                                      false) \
    F(abs,            std::fabs(x),                                           false) \
    F(negative,       -x,                                                     false) \
    F(sign,           (x > 0) - (x < 0),                                      false) \
    F(signbit,        std::signbit(x),                                        false) \
    F(square,         x * x,                                                  false) \
    F(heaviside,      x == 0 ? p : x > 0,                                     false) \
    F(relu,           x < 0 ? 0 : x,                                          false) \
    F(relu_max,       x < 0 ? 0 : std::min(x, p),                             false) \
    F(leaky_relu,     x < 0 ? x * p : x,                                      false) \
    F(clamp,          std::min(std::max(x, p), q),                            false) \
    F(hardsigmoid,    std::min(std::max(x / 6 + 0.5f, 0.0f), 1.0f),           false) \
    F(floor,          std::floor(x),                                          false) \
    F(ceil,           std::ceil(x),                                           false) \
    F(trunc,          std::trunc(x),                                          false) \
    F(frac,           x - std::trunc(x),                                      false) \
    F(add,            x + y,                                                  false) \
    F(sub,            x - y,                                                  false) \
    F(rsub,           y - x,                                                  false) \
    F(mul,            x * y,                                                  false) \
    F(max,            std::max(x, y),                                         false) \
    F(min,            std::min(x, y),                                         false) \
    F(eq,             x == y,                                                 false) \
    F(ne,             x != y,                                                 false) \
    F(lt,             x < y,                                                  false) \
    F(le,             x <= y,                                                 false) \
    F(gt,             x > y,                                                  false) \
    F(ge,             x >= y,                                                 false) \
    F(div,            x / y,                                                  true)  \
    F(power,          std::pow(x, y),                                         true)  \
    F(recip,          1 / x,                                                  true)  \
    F(sqrt,           std::sqrt(x),                                           true)  \
    F(rsqrt,          1 / std::sqrt(x),                                       true)  \
    F(exp,            std::exp(x * p),                                        true)  \
    F(exp2,           std::exp2(x),                                           true)  \
    F(expm1,          std::expm1(x),                                          true)  \
    F(log,            std::log(x) * p,                                        true)  \
    F(log1p,          std::log1p(x),                                          true)  \
    F(tanh,           std::tanh(x),                                           true)  \
    F(sigmoid,        1 / (1 + std::exp(-x)),                                 true)  \
    F(silu,           x / (1 + std::exp(-x)),                                 true)  \
    F(gelu,           x * std::erfc(x * -0.70710678f) / 2,                    true)  \
    F(erf,            std::erf(x),                                            true)  \
    F(erfc,           std::erfc(x),                                           true)  \
    F(elu,            x < 0 ? p * std::expm1(x) : x,                          false) \
    F(softplus,       x * p > q ? x : std::log1p(std::exp(x * p)) / p,        false) \
    F(softsign,       x / (1 + std::fabs(x)),                                 true)  \
    F(sin,            std::sin(x),                                            true)  \
    F(cos,            std::cos(x),                                            true)  \
    F(tan,            std::tan(x),                                            true)  \
    F(atan,           std::atan(x),                                           true)
// clang-format on

enum class Function : uint32_t {
#define XBENCH_NAME(name, ...) name,
    XBENCH_VECTOR_FUNCTIONS(XBENCH_NAME)
#undef XBENCH_NAME
};

// As kVector's a2: y is the parameter p.
constexpr uint32_t kScalarOperand = 0xFFFF'FFFF;

}  // namespace xbench::abi::compute
