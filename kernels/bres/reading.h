// What both readers of bres share: the tensors, the table, and handing an entry to the compute kernel.
#pragma once

#include <cstdint>

#include "api/dataflow/dataflow_api.h"
#include "blocks.h"

constexpr uint32_t kTableCb = 2;
constexpr uint32_t kTileBytes = 2048;
constexpr uint32_t kRowBytes = get_named_compile_time_arg_val("row_bytes");

constexpr auto kInputArgs = TensorAccessorArgs<0>();
constexpr auto kWeightArgs = TensorAccessorArgs<kInputArgs.next_compile_time_args_offset()>();
constexpr auto kTableArgs = TensorAccessorArgs<kWeightArgs.next_compile_time_args_offset()>();

inline auto input_tensor() { return TensorAccessor(kInputArgs, get_common_arg_val<uint32_t>(0), kTileBytes); }
inline auto weight_tensor() { return TensorAccessor(kWeightArgs, get_common_arg_val<uint32_t>(1), kTileBytes); }

// The entries of one output block.
struct Row {
    volatile tt_l1_ptr uint32_t* words;

    uint32_t entries() const { return words[0]; }
    uint32_t input(uint32_t entry) const { return words[1 + 2 * entry]; }
    uint32_t weight(uint32_t entry) const { return words[2 + 2 * entry]; }
};

// Fetches this core's rows of the table, then visits them in order.
template <typename Visit>
void for_each_row(Visit visit) {
    const auto table = TensorAccessor(kTableArgs, get_common_arg_val<uint32_t>(2), kRowBytes);
    const uint32_t first = get_arg_val<uint32_t>(0);
    const uint32_t count = get_arg_val<uint32_t>(1);
    const uint32_t rows = get_write_ptr(kTableCb);
    for (uint32_t row = 0; row < count; ++row) {
        noc_async_read(table.get_noc_addr(first + row), rows + row * kRowBytes, kRowBytes);
    }
    noc_async_read_barrier();
    for (uint32_t row = 0; row < count; ++row) {
        visit(Row{reinterpret_cast<volatile tt_l1_ptr uint32_t*>(rows + row * kRowBytes)});
    }
}

template <uint32_t kTiles, typename Tensor>
void read_block(const Tensor& tensor, uint32_t block, uint32_t address) {
    for (uint32_t tile = 0; tile < kTiles; ++tile) {
        noc_async_read(tensor.get_noc_addr(block * kTiles + tile), address + tile * kTileBytes, kTileBytes);
    }
}

// `read` starts the reads of a weight tile and an input block to the two addresses that it is given.
template <typename Read>
void push_entry(Read read) {
    cb_reserve_back(kWeightCb, 1);
    cb_reserve_back(kInputCb, kBlockTiles);
    read(get_write_ptr(kWeightCb), get_write_ptr(kInputCb));
    noc_async_read_barrier();
    cb_push_back(kWeightCb, 1);
    cb_push_back(kInputCb, kBlockTiles);
}
