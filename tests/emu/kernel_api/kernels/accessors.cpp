// Where pages are.
#include "harness.h"

constexpr uint32_t kLog2Page = 8;

void interleaved() {
    expect(kDramArgs.is_dram && !kL1Args.is_dram && !kL1Args.is_sharded && kDramArgs.num_compile_time_args() == 2);
    expect(kDramArgs.get_aligned_page_size() == kPage && dram().get_aligned_page_size() == kPage);
    expect(kDramArgs.crta_offset() == 0 && kDramArgs.num_common_runtime_args() == 0);
    expect(TensorAccessorArgs<0>(3).next_common_runtime_args_offset() == 3);
    expect(dram().get_bank_base_address() == dram_address());
    expect(interleaved_addr_gen::get_allocator_alignment<true>() == 64);
    expect(MUL_WITH_TILE_SIZE(uint32_t(DataFormat::Bfp4_b), 2) == 1152 &&
           MUL_WITH_TILE_SIZE<512>(uint32_t(DataFormat::Float16_b), 3) == 3072);
    for (uint32_t page : {0, 7, 19}) {
        const uint64_t address = dram().get_noc_addr(page);
        expect(is_at(address, page) && dram().get_noc_addr(page, 64) == address + 64);
        expect(InterleavedAddrGen<true>{dram_address(), kPage - 60}.get_noc_addr(page) == address);
        const InterleavedAddrGenFast<true, 64> fast{dram_address(), kPage, DataFormat::UInt32};
        expect(get_noc_addr(page, fast) == address);
        expect(get_noc_addr(page, InterleavedPow2AddrGen<true>{dram_address(), kLog2Page}, 64) == address + 64);
        expect(InterleavedPow2AddrGenFast<true>{dram_address(), kLog2Page}.get_noc_addr(page) == address);
        expect(get_interleaved_addr_gen<true, kPage>(dram_address()).get_noc_addr(page) == address);
        expect(get_interleaved_addr_gen<true, true>(dram_address(), kLog2Page).get_noc_addr(page) == address);
        expect(get_dram_noc_addr(page, kPage, dram_address()) == address);
        using namespace interleaved_addr_gen;
        const uint32_t earlier = get_bank_offset_index<true>(page), bank = get_bank_index<true>(page, earlier);
        expect(get_noc_addr_helper(get_noc_xy<true>(bank),
                                   dram_address() + get_bank_offset<true>(bank) + earlier * kPage) == address);
        const uint32_t in_bank = dram_address() + page / NUM_DRAM_BANKS * kPage;
        expect(get_noc_addr_from_bank_id<true>(page % NUM_DRAM_BANKS, in_bank) == address);
    }
    for (uint32_t page : {0, 13, 149}) {
        expect(is_at(l1().get_noc_addr(page), page));
    }
    expect(get_l1_noc_addr(3, kPage, l1_address()) == l1().get_noc_addr(3));
    const auto tensor = dram();
    uint32_t next = 6;
    for (const auto& page : tensor.pages(6, 9)) expect(page.page_id() == next && is_at(page.noc_addr(), next++));
    expect(next == 9);
}

void shards() {
    const auto tensor = sharded();
    const auto& spec = tensor.dspec();
    expect(kShardedArgs.is_sharded && kShardedArgs.get_rank() == 2 && kShardedArgs.get_num_banks() == 6);
    expect(spec.rank() == 2 && spec.num_banks() == 6 && spec.num_shards() == 6);
    expect(spec.tensor_shape_static && spec.shard_shape_static);
    expect(spec.tensor_volume() == 18 && spec.tensor_shape()[0] == 6 && spec.tensor_strides()[0] == 3);
    expect(spec.shard_volume() == 4 && spec.shard_shape()[0] == 4 && spec.shard_strides()[0] == 1);
    expect(spec.shard_grid()[0] == 2 && spec.shard_grid_strides()[0] == 3);
    expect(spec.packed_xy_coords()[1] == (x_of(1) << 8 | row_y()));

    uint32_t next = 0;
    for (const auto& page : tensor.pages()) expect(page.page_id() == next && is_at(page.noc_addr(), next++));
    expect(next == 18);
    // Shard 4 holds pages 13 and 16, then padding.
    next = 13;
    for (const auto& page : tensor.shard_pages(4)) {
        expect(page.page_id() == next && is_at(page.noc_addr(), next));
        next += 3;
    }
    expect(next == 19);

    const std::array<uint32_t, 2> page_16{5, 1}, shard_4{1, 1};
    expect(tensor.get_noc_addr(page_16) == tensor.get_noc_addr(16));
    expect(tensor.get_bank_and_offset(16).bank_id == 4 && tensor.get_bank_and_offset(16).bank_page_offset == 1);
    expect(tensor.get_shard_noc_addr(4, kPage) == tensor.get_noc_addr(16));
    expect(tensor.get_shard_noc_addr(shard_4) == tensor.get_noc_addr(13));
    expect(tensor.is_local_page(3) && !tensor.is_local_page(4) && tensor.is_local_shard(0) &&
           !tensor.is_local_shard(3));
    expect(tensor.is_local_addr(on(0, 0)) && !tensor.is_local_bank(x_of(1), row_y()));
}

void several() {
    constexpr auto args = make_tensor_accessor_args_tuple<3, 0>();
    const auto tensors = make_tensor_accessor_tuple(args, 3);
    const auto any = make_abstract_tensor_accessor_wrappers(tensors);
    for (const AbstractTensorAccessorWrapper& tensor : any) expect(is_at(tensor.get_noc_addr(11), 11));
    expect(any[2].get_noc_addr(11) == sharded().get_noc_addr(11));
}

void test() {
    if (me() != 0) return;
    interleaved();
    shards();
    several();
}
