// The vector functions that only device.tt_metal supplies. Without it they build, and stop the kernel if it gets to
// one.
#pragma once

#include "api/compute/common_globals.h"

#define LACKS(name)                                                                                   \
    template <auto..., typename... Args>                                                              \
    XBENCH_API uint32_t name(const Args&...) {                                                        \
        ::xbench::trap<::xbench::abi::compute::Trap::kUnsupported>(#name " without device.tt_metal"); \
        return 0;                                                                                     \
    }
#define BOTH(name) LACKS(name##_tile) LACKS(name##_tile_init)

namespace ckernel {

// clang-format off
BOTH(acos) BOTH(acosh) BOTH(add_int) BOTH(addcdiv) BOTH(addcmul) BOTH(alt_complex_rotate90) BOTH(asin) BOTH(asinh)
BOTH(atan2_binary) BOTH(atanh) BOTH(binary_max_int32) BOTH(binary_max_uint32) BOTH(binary_min_int32)
BOTH(binary_min_uint32) BOTH(bitwise_and) BOTH(bitwise_not) BOTH(bitwise_or) BOTH(bitwise_xor) BOTH(cbrt) BOTH(celu)
BOTH(clamped_silu_glu) BOTH(cosh) BOTH(cumsum) BOTH(dequant_int8) BOTH(dequant) BOTH(digamma) BOTH(div_int32_floor)
BOTH(div_int32) BOTH(div_int32_trunc) BOTH(eq_int) BOTH(erfinv) BOTH(exp_packthread) BOTH(fmod_binary) BOTH(fmod_int32)
BOTH(fmod) BOTH(gcd) BOTH(ge_int) BOTH(gelu_derivative) BOTH(gelu_tanh) BOTH(gt_int) BOTH(hardmish) BOTH(hardshrink)
BOTH(i0) BOTH(i1) BOTH(isclose_binary) BOTH(isfinite) BOTH(isinf) BOTH(isnan) BOTH(isneginf) BOTH(isposinf) BOTH(lcm)
BOTH(le_int) BOTH(left_shift) BOTH(lerp) BOTH(lgamma_adjusted) BOTH(lgamma_stirling_float) BOTH(lgamma_stirling)
BOTH(logaddexp2_binary) BOTH(logaddexp_binary) BOTH(logical_not) BOTH(logsigmoid) BOTH(lt_int) BOTH(mac) BOTH(mask)
BOTH(mish) BOTH(mul_int) BOTH(ne_int) BOTH(nextafter_bf16_binary) BOTH(nextafter_binary) BOTH(polygamma)
BOTH(power_iterative) BOTH(prelu) BOTH(quant_int8) BOTH(quant) BOTH(rand) BOTH(rdiv) BOTH(remainder_binary)
BOTH(remainder_int32) BOTH(remainder) BOTH(remainder_uint32) BOTH(requant_int8_in_int8_out) BOTH(requant_int8_in)
BOTH(requant_int8) BOTH(requant) BOTH(reshuffle_rows) BOTH(right_shift) BOTH(rpow) BOTH(rsub_int) BOTH(rsub_unary_int32)
BOTH(selu) BOTH(sinh) BOTH(situ_glu) BOTH(snake_beta) BOTH(softcap) BOTH(softshrink) BOTH(sub_int) BOTH(tanh_derivative)
BOTH(tanhshrink) BOTH(threshold) BOTH(tiled_prod) BOTH(triangle_solve) BOTH(typecast) BOTH(unary_max_int32)
BOTH(unary_max_uint32) BOTH(unary_min_int32) BOTH(unary_min_uint32) BOTH(where) BOTH(xielu) BOTH(xlogy_binary)

LACKS(abs_tile_int32) LACKS(add_unary_tile_int32) LACKS(binary_bitwise_tile_init) LACKS(binary_left_shift_tile)
LACKS(binary_logical_right_shift_tile) LACKS(binary_right_shift_tile) LACKS(binary_shift_tile_init)
LACKS(bitwise_and_binary_tile) LACKS(bitwise_or_binary_tile) LACKS(bitwise_xor_binary_tile) LACKS(clamp_tile_int32)
LACKS(clear_compute_special_value_flags) LACKS(dbg_halt) LACKS(dbg_read_dest_acc_row) LACKS(dbg_unhalt) LACKS(dropout_kernel_init)
LACKS(dropout_tile) LACKS(ema_clear_previous_output) LACKS(ema_init) LACKS(ema_tile) LACKS(eqz_tile_int32) LACKS(eqz_tile_uint16)
LACKS(eqz_tile_uint32) LACKS(fill_tile_int) LACKS(gelu_tanh_tile_init_pack) LACKS(gelu_tanh_tile_pack) LACKS(gelu_tile_init_pack)
LACKS(gelu_tile_pack) LACKS(get_compute_special_value_flags) LACKS(get_compute_special_value_flags_fpu)
LACKS(get_compute_special_value_flags_sfpu) LACKS(gez_tile_int32) LACKS(gtz_tile_int32) LACKS(hardsigmoid_tile_init_pack)
LACKS(hardsigmoid_tile_pack) LACKS(hardtanh_tile_init_pack) LACKS(hardtanh_tile_pack) LACKS(identity_tile_uint32)
LACKS(lez_tile_int32) LACKS(ltz_tile_int32) LACKS(mask_posinf_tile) LACKS(max_reduce_with_indices)
LACKS(max_reduce_with_indices_init) LACKS(negative_tile_int32) LACKS(nez_tile_int32) LACKS(nez_tile_uint16) LACKS(nez_tile_uint32)
LACKS(quant_uint8_tile_init) LACKS(relu_max_tile_init_pack) LACKS(relu_max_tile_int32) LACKS(relu_max_tile_pack)
LACKS(relu_max_tile_uint16) LACKS(relu_max_tile_uint32) LACKS(relu_min_tile_int32) LACKS(relu_min_tile_uint16)
LACKS(relu_min_tile_uint32) LACKS(relu_tile_int32) LACKS(remainder_tile_uint32) LACKS(remainder_tile_uint32_init)
LACKS(requant_int8_in_uint8_out_tile_init) LACKS(requant_uint8_tile_init) LACKS(round_tile) LACKS(selu_tile_init_pack)
LACKS(selu_tile_pack) LACKS(sfpu_add_bcast_col) LACKS(sfpu_add_bcast_col_init) LACKS(sfpu_add_bcast_row)
LACKS(sfpu_add_bcast_row_init) LACKS(sfpu_add_int) LACKS(sfpu_add_top_row) LACKS(sfpu_add_top_row_init) LACKS(sfpu_bcast)
LACKS(sfpu_bcast_col_init) LACKS(sfpu_bcast_init) LACKS(sfpu_bcast_row_init) LACKS(sfpu_mul_bcast_col)
LACKS(sfpu_mul_bcast_col_init) LACKS(sfpu_mul_bcast_row) LACKS(sfpu_mul_bcast_row_init) LACKS(sfpu_normalize_bcast_col)
LACKS(sfpu_normalize_bcast_col_two_tiles) LACKS(sfpu_normalize_bcast_scalar) LACKS(sfpu_normalize_bcast_scalar_init)
LACKS(sfpu_reduce) LACKS(sfpu_reduce_init) LACKS(sfpu_residual_normalize_bcast_col) LACKS(sfpu_sub_bcast_col)
LACKS(sfpu_sub_bcast_col_init) LACKS(sfpu_sub_bcast_row) LACKS(sfpu_sub_bcast_row_init) LACKS(sfpu_sum_int_col)
LACKS(sfpu_sum_int_init) LACKS(sfpu_sum_int_row) LACKS(sigmoid_tile_init_pack) LACKS(sigmoid_tile_pack) LACKS(signbit_tile_int32)
LACKS(signbit_tile_int32_init) LACKS(silu_tile_init_pack) LACKS(silu_tile_pack) LACKS(softplus_tile_init_pack)
LACKS(softplus_tile_pack) LACKS(stochastic_round_tile) LACKS(sub_unary_tile_int32) LACKS(tanh_tile_init_pack)
LACKS(tanh_tile_pack) LACKS(topk_canonicalize_negzero_values) LACKS(topk_defuse_tile) LACKS(topk_finalize_uint16_indices)
LACKS(topk_fuse_tile) LACKS(topk_local_sort) LACKS(topk_merge) LACKS(topk_rebuild) LACKS(topk_stamp_local_positions)
LACKS(topk_stamp_tile_rank_range) LACKS(topk_strip_rank_tags) LACKS(topk_tile_init)
LACKS(topk_uint16_move_dest_tile_to_pack_half) LACKS(topk_uint16_prepare_value_tile_for_pack) LACKS(two_pass_stats_clear)
LACKS(two_pass_stats_combine_block) LACKS(two_pass_stats_finalize_and_combine_to_face)
LACKS(two_pass_stats_finalize_split_mean_to_row) LACKS(two_pass_stats_finalize_to_face) LACKS(two_pass_stats_finalize_to_row)
LACKS(two_pass_stats_finish_shifted_mean) LACKS(two_pass_stats_init_shifted) LACKS(two_pass_stats_restore_anchor)
LACKS(two_pass_stats_restore_anchor_from_state) LACKS(two_pass_stats_save_anchor) LACKS(two_pass_stats_save_anchor_to_state)
LACKS(two_pass_stats_save_state) LACKS(two_pass_stats_switch_group) LACKS(two_pass_stats_update_rows)
LACKS(two_pass_stats_update_shifted_rows) LACKS(unary_eq_tile_int32) LACKS(unary_ge_tile_int32) LACKS(unary_gt_tile_int32)
LACKS(unary_le_tile_int32) LACKS(unary_lt_tile_int32) LACKS(unary_ne_tile_int32) LACKS(welford_clear)
LACKS(welford_finalize_to_face) LACKS(welford_finalize_to_row) LACKS(welford_init) LACKS(welford_reinit)
LACKS(welford_restore_state) LACKS(welford_save_state) LACKS(welford_update) LACKS(welford_update_rows)
// clang-format on

}  // namespace ckernel

#undef BOTH
#undef LACKS
