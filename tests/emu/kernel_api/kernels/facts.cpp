// Args, coordinates, the clock and small helpers.
#include "api/alignment.h"
#include "api/numeric/bfloat16.h"
#include "api/numeric/float32.h"
#include "api/numeric/int32.h"
#include "ckernel.h"
#include "harness.h"
#include "hostdevcommon/common_values.hpp"
#include "tt-metalium/buffer_types.hpp"
#include "tt-metalium/constants.hpp"

uint32_t launches = 0;

void test() {
    expect(++launches == 1);  // statics are each core's own
    expect(get_arg_val<int32_t>(1) == -7 && get_arg_val<uint32_t>(2) == 0x3FC00000);
    expect(words(get_arg_addr(0))[1] == uint32_t(-7) && *words(get_common_arg_addr(1)) == l1_address());
    expect(get_compile_time_arg_val(1) == kPage && get_ct_arg<0>() == 2 && kernel_compile_time_args[2] == 0);
    constexpr uint32_t answer = get_named_compile_time_arg_val("answer");
    expect(answer == 42 && get_named_compile_time_arg_val("large") == 0xFFFFFFFF);
    expect(SUM_DEFINE == 5 && make_array<uint8_t>(1, 2, 3)[2] == 3);

    expect(get_absolute_logical_x() == me() && get_absolute_logical_y() == 0);
    expect(get_relative_logical_x() == me() && get_relative_logical_y() == 0);
    expect(my_x[noc_index] == x_of(me()) && my_y[noc_index] == row_y());
    expect(get_virtual_coord_from_worker_logical_coord(7, 9).x == 10 && worker_logical_row_to_virtual_row[9] == 11);
    expect(is_l1_address(on(1, 64)) && !is_l1_address(RISCV_DEBUG_REG_WALL_CLOCK_L));
    expect(DYNAMIC_NOC_X(1, 3) == 3 && DYNAMIC_NOC_Y(1, 4) == 4 && NOC_LOCAL_ADDR_OFFSET(on(1, 64)) == 64);
    expect(get_num_threads() == 1 && get_my_thread_id() == 0);
    expect(get_noc_addr(64) == on(me(), 64) && NOC_XY_ADDR(NOC_X(3), NOC_Y(4), 64) == get_noc_addr(3, 4, 64));
    expect(get_noc_addr(3, 4, 64) == 0x1030'0000'0040 && get_noc_addr_helper(4 * 64 + 3, 64) == 0x1030'0000'0040);
    expect(NOC_UNICAST_ADDR_X(on(1, 0)) == x_of(1) && NOC_UNICAST_ADDR_Y(on(1, 0)) == row_y());
    expect(get_noc_multicast_addr(1, 2, 3, 4, 64) == 0x81'1030'0000'0040);
    expect(NOC_MULTICAST_ADDR(1, 2, 3, 4, 64) == 0x81'1030'0000'0040);
#ifdef COMPILE_FOR_NCRISC
    constexpr uint32_t usual_noc = 0;
#elif defined(COMPILE_FOR_BRISC)
    constexpr uint32_t usual_noc = 1;
#endif
    expect(noc_index == usual_noc);

    const uint64_t before = get_timestamp();
    const uint32_t before_low = get_timestamp_32b();
    riscv_wait(100);
    expect(c_tensix_core::read_wall_clock() >= before + 100);
    expect(c_tensix_core::read_wall_clock_l() - before_low >= 100);
    expect(reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L) - before_low >= 100);

    expect(align(13, 6) == 18 && align(12, 6) == 12 && align_power_of_2(17, 16) == 32 && align_power_of_2(0, 16) == 0);
    expect(is_power_of_2(64) && !is_power_of_2(0) && !is_power_of_2(65));
    expect(mulsi3(6, 7) == 42 && udivsi3_const_divisor<120>(250) == 2 && umodsi3_const_divisor<7>(30) == 2);
    expect(tt::constants::TILE_HW == 1024 && ckernel::FACE_R_DIM == 16 && VALID == 1 && INVALID == 0);
    expect(uint32_t(tt::tt_metal::TensorMemoryLayout::BLOCK_SHARDED) == 4 && tt::CBIndex::c_24 == tt::CB::c_intermed0);

    zero_l1_buf(reinterpret_cast<uint32_t*>(filled(0, 1)), 8);
    clobber_all_memory();
    expect(words(slot(0))[1] == 0 && words(slot(0))[2] == 1002);
    ckernel::store_blocking(words(slot(0)), 5);
    expect(ckernel::load_blocking(words(slot(0))) == 5);

    expect(fp32_to_bf16(1.00390625f) == 0x3F80 && fp32_to_bf16(1.01171875f) == 0x3F82);  // both ties
    expect(fp32_to_bf16_truncate(1.01171875f) == 0x3F81 && fp32_to_bf16(bf16_to_fp32(0xC049)) == 0xC049);
    expect(bfloat16_greater(0xBF80, 0xC000) && bfloat16_greater(0, 0x8000) && !bfloat16_greater(0x3F80, 0x3F80));
    expect(float32_greater(0x3F800000, NEG_INF_FLOAT32) && float32_greater(0xBF800000, 0xC0000000));
    expect(!float32_greater(0, 0x80000000) && !float32_greater(NAN_FLOAT32, 0) && int32_greater(-1, NEG_INF_INT32));
}
