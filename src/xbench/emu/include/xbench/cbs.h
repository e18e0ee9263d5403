// Circular buffers, and the formats of their tiles.
#pragma once

#include "xbench/chip.h"

namespace tt {
// clang-format off
enum CBIndex : uint8_t {
    c_0, c_1, c_2, c_3, c_4, c_5, c_6, c_7, c_8, c_9, c_10, c_11, c_12, c_13, c_14, c_15, c_16, c_17, c_18, c_19, c_20,
    c_21, c_22, c_23, c_24, c_25, c_26, c_27, c_28, c_29, c_30, c_31, c_32, c_33, c_34, c_35, c_36, c_37, c_38, c_39,
    c_40, c_41, c_42, c_43, c_44, c_45, c_46, c_47, c_48, c_49, c_50, c_51, c_52, c_53, c_54, c_55, c_56, c_57, c_58,
    c_59, c_60, c_61, c_62, c_63
};
enum CB : uint8_t {
    c_in0, c_in1, c_in2, c_in3, c_in4, c_in5, c_in6, c_in7, dataflow0, dataflow1, dataflow2, dataflow3, dataflow4,
    dataflow5, dataflow6, dataflow7, c_out0, c_out1, c_out2, c_out3, c_out4, c_out5, c_out6, c_out7, c_intermed0,
    c_intermed1, c_intermed2, c_intermed3, c_intermed4, c_intermed5, c_intermed6, c_intermed7
};
// clang-format on
}  // namespace tt

#ifdef XBENCH_TT_METAL
#include <tensix_types.h>
#else
enum class DataFormat : uint8_t {
    Float32 = 0,
    Float16 = 1,
    Bfp8 = 2,
    Bfp4 = 3,
    Tf32 = 4,
    Float16_b = 5,
    Bfp8_b = 6,
    Bfp4_b = 7,
    Int32 = 8,
    UInt16 = 9,
    Lf8 = 10,
    Bfp2 = 11,
    Int8 = 14,
    Bfp2_b = 15,
    UInt32 = 24,
    Fp8_e4m3 = 26,
    UInt8 = 30,
    Invalid = 255,
};
#endif

#define DATA_FORMATS_DEFINED

namespace xbench {

XBENCH_API constexpr uint32_t tile_bytes(DataFormat format, uint32_t values = 1024) {
    const uint32_t exponents = align(values / 16, L1_ALIGNMENT);
    switch (format) {
        case DataFormat::Float32:
        case DataFormat::Tf32:
        case DataFormat::Int32:
        case DataFormat::UInt32:
            return values * 4;
        case DataFormat::Float16:
        case DataFormat::Float16_b:
        case DataFormat::UInt16:
            return values * 2;
        case DataFormat::Lf8:
        case DataFormat{26}:  // Fp8_e4m3, which Wormhole's headers do not name
        case DataFormat::Int8:
        case DataFormat::UInt8:
            return values;
        case DataFormat::Bfp4:
        case DataFormat::Bfp4_b:
            return values / 2 + exponents;
        case DataFormat::Bfp2:
        case DataFormat::Bfp2_b:
            return values / 4 + exponents;
        default:
            return values + exponents;
    }
}

}  // namespace xbench

template <uint32_t TileValues = 1024>
XBENCH_API constexpr uint32_t MUL_WITH_TILE_SIZE(uint32_t format, uint32_t tiles) {
    return xbench::tile_bytes(static_cast<DataFormat>(format), TileValues) * tiles;
}

// The tables that tt-metal generates for a kernel, by CB.
XBENCH_CB_TABLES

XBENCH_API constexpr DataFormat get_dataformat(int32_t cb) { return static_cast<DataFormat>(unpack_src_format[cb]); }
XBENCH_API constexpr int32_t get_tile_size(int32_t cb) { return unpack_tile_size[cb]; }
XBENCH_API constexpr uint32_t get_tile_hw(int32_t cb) { return unpack_tile_r_dim[cb] * unpack_tile_c_dim[cb]; }
XBENCH_API constexpr uint32_t get_tile_num_faces(int32_t cb) { return unpack_tile_num_faces[cb]; }

namespace xbench {
XBENCH_API abi::CbInterface& fifo(uint32_t cb) {
    return *reinterpret_cast<abi::CbInterface*>(look_up<Trap::kCbAddress>(cb));
}
}  // namespace xbench

#ifdef COMPILE_FOR_TRISC
#include "xbench/compute/cb_interface.h"
#else
using LocalCBInterface = xbench::abi::CbInterface;
constexpr uint32_t cb_addr_shift = 0;
XBENCH_API uint32_t get_write_ptr(uint32_t cb) { return xbench::fifo(cb).fifo_wr_ptr; }
XBENCH_API uint32_t get_read_ptr(uint32_t cb) { return xbench::fifo(cb).fifo_rd_ptr; }
#endif
XBENCH_API LocalCBInterface& get_local_cb_interface(uint32_t cb) {
    return reinterpret_cast<LocalCBInterface&>(xbench::fifo(cb));
}

XBENCH_API void cb_reserve_back(int32_t cb, int32_t pages) { xbench::trap<xbench::Trap::kCbReserve>(cb, pages); }
XBENCH_API void cb_push_back(int32_t cb, int32_t pages) { xbench::trap<xbench::Trap::kCbPush>(cb, pages); }
XBENCH_API void cb_wait_front(int32_t cb, int32_t pages) { xbench::trap<xbench::Trap::kCbWait>(cb, pages); }
XBENCH_API void cb_pop_front(int32_t cb, int32_t pages) { xbench::trap<xbench::Trap::kCbPop>(cb, pages); }

XBENCH_API bool cb_pages_reservable_at_back(int32_t cb, int32_t pages) {
    return xbench::trap_result<xbench::Trap::kCbCanReserve>(cb, pages);
}
XBENCH_API bool cb_pages_available_at_front(int32_t cb, int32_t pages) {
    return xbench::trap_result<xbench::Trap::kCbCanWait>(cb, pages);
}
