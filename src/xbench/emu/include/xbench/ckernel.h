// The part of tt-metal's low-level ckernel headers that readers and writers share with compute kernels. With
// device.tt_metal, a compute kernel gets tt-metal's own instead.
#pragma once

#include "xbench/chip.h"

namespace ckernel {

enum class MathFidelity : uint8_t { LoFi = 0, HiFi2 = 2, HiFi3 = 3, HiFi4 = 4 };
enum class DstSync { SyncHalf, SyncFull };
enum class BroadcastType : uint8_t { NONE, COL, ROW, SCALAR };
enum class EltwiseBinaryType : uint8_t { ELWMUL = 0, ELWADD = 2, ELWSUB = 3 };
enum class EltwiseBinaryReuseDestType { NONE, DEST_TO_SRCA, DEST_TO_SRCB };
enum class PoolType : uint8_t { SUM, AVG, MAX, MIN };
enum class ReduceDim : uint8_t { REDUCE_ROW, REDUCE_COL, REDUCE_SCALAR };
enum class VectorMode : uint8_t { None = 0, R = 1, C = 2, RC = 4, RC_custom = 6 };
enum class DataCopyType : uint8_t { A2D, B2D };
enum class Transpose : uint8_t { None, IntraFace, InterFace, Both };
enum class PackMode : uint8_t { Default, Untilize, Tilize };
enum class ReluType : uint8_t { NO_RELU, ZERO_RELU, MIN_THRESHOLD_RELU, MAX_THRESHOLD_RELU };
enum ThreadId { BriscThreadId, UnpackThreadId, MathThreadId, PackThreadId };
constexpr bool UnpackToDestEn = true, UnpackToDestDis = false;

constexpr uint32_t TILE_R_DIM = 32, TILE_C_DIM = 32, FACE_R_DIM = 16, FACE_C_DIM = 16, TILE_NUM_FACES = 4;
constexpr uint32_t TILE_HEIGHT = 32, TILE_WIDTH = 32, FACE_HEIGHT = 16, FACE_WIDTH = 16;

// Thresholds are the bits of a bfloat16.
class ReluConfig {
public:
    static constexpr ReluConfig from_packed(uint32_t word) { return ReluConfig(word); }
    static constexpr ReluConfig none() { return ReluConfig(0); }
    static constexpr ReluConfig zero() { return ReluConfig(1); }
    static constexpr ReluConfig min_threshold(uint32_t threshold) { return ReluConfig(threshold << 16 | 2); }
    static constexpr ReluConfig max_threshold(uint32_t threshold) { return ReluConfig(threshold << 16 | 3); }

    constexpr ReluType get_mode() const { return static_cast<ReluType>(word_ & 3); }
    constexpr uint32_t get_threshold() const { return word_ >> 16; }

private:
    constexpr explicit ReluConfig(uint32_t word) : word_(word) {}

    uint32_t word_;
};

// The emulator finishes each load and store before the next instruction, so these have nothing more to wait for.
template <typename T>
XBENCH_API T load_blocking(volatile T* address) {
    return *address;
}
template <typename T, typename Value>
XBENCH_API void store_blocking(volatile T* address, Value value) {
    *address = value;
}

#ifndef COMPILE_FOR_TRISC
// Never defined, so that only a kernel that really uses the mailboxes is refused: ttnn's matmul readers have them in
// a branch that is usually compiled out.
void mailbox_write(uint8_t thread, uint32_t value);
#endif

}  // namespace ckernel
