// Keeps weight tiles and input blocks in direct-mapped L1 caches, and reads only the misses from DRAM.
#include <cstdint>

#include "api/dataflow/dataflow_api.h"
#include "reading.h"

constexpr uint32_t kWeightCacheCb = 3;
constexpr uint32_t kInputCacheCb = 4;
constexpr uint32_t kTagsCb = 5;
constexpr uint32_t kWeightSlots = get_named_compile_time_arg_val("weight_slots");
constexpr uint32_t kInputSlots = get_named_compile_time_arg_val("input_slots");

template <uint32_t kSlots, uint32_t kTiles>
class Cache {
public:
    // L1 keeps the last launch's data, so the tags must be cleared.
    Cache(uint32_t cb, tt_l1_ptr uint32_t* tags) : base_(get_write_ptr(cb)), tags_(tags) {
        for (uint32_t slot = 0; slot < kSlots; ++slot) {
            tags_[slot] = kEmpty;
        }
    }

    template <typename Tensor>
    void fetch(const Tensor& tensor, uint32_t block) {
        if (tags_[block % kSlots] != block) {
            tags_[block % kSlots] = block;
            read_block<kTiles>(tensor, block, address_of(block));
        }
    }

    void copy(uint32_t block, uint32_t address) const {
        noc_async_read(get_noc_addr(address_of(block)), address, kTiles * kTileBytes);
    }

private:
    static constexpr uint32_t kEmpty = 0xFFFFFFFF;

    uint32_t address_of(uint32_t block) const { return base_ + block % kSlots * kTiles * kTileBytes; }

    uint32_t base_;
    tt_l1_ptr uint32_t* tags_;
};

void kernel_main() {
    const auto weights = weight_tensor();
    const auto inputs = input_tensor();
    tt_l1_ptr uint32_t* tags = reinterpret_cast<tt_l1_ptr uint32_t*>(get_write_ptr(kTagsCb));
    Cache<kWeightSlots, 1> weight_cache(kWeightCacheCb, tags);
    Cache<kInputSlots, kBlockTiles> input_cache(kInputCacheCb, tags + kWeightSlots);

    for_each_row([&](Row row) {
        // The host chose the slot counts so that none of these fetches evicts another.
        for (uint32_t entry = 0; entry < row.entries(); ++entry) {
            weight_cache.fetch(weights, row.weight(entry));
            input_cache.fetch(inputs, row.input(entry));
        }
        noc_async_read_barrier();
        for (uint32_t entry = 0; entry < row.entries(); ++entry) {
            push_entry([&](uint32_t weight_address, uint32_t input_address) {
                weight_cache.copy(row.weight(entry), weight_address);
                input_cache.copy(row.input(entry), input_address);
            });
        }
    });
}
