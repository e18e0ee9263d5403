#include "machine/loader.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "machine/compute_processor.h"

namespace xbench {
namespace {

constexpr uint32_t kArgsAlignment = 16;

void require(bool condition, const char* message) {
    if (!condition) throw std::invalid_argument(message);
}

void fill(L1& l1, Range range, uint32_t word) {
    const uint32_t whole = range.size() / 4;
    std::fill_n(reinterpret_cast<uint32_t*>(l1.bytes + range.start), whole, word);
    std::memcpy(l1.bytes + range.start + 4 * whole, &word, range.size() % 4);
}

// Returns the address after them.
uint32_t write_args(L1& l1, uint32_t address, const std::vector<uint32_t>& args) {
    for (const uint32_t arg : args) l1.set_word(std::exchange(address, address + 4), arg);
    return (address + kArgsAlignment - 1) / kArgsAlignment * kArgsAlignment;
}

}  // namespace

Loader::Loader(World& world, std::span<const uint32_t> l1_banks) : world_(world) {
    const noc::Chip& chip = world.chip;
    require(l1_banks.size() <= abi::kMaxL1Banks && chip.banks.size() <= abi::kMaxDramBanks, "the chip is too large");
    const auto pack = [](noc::Coord coord) { return abi::pack_xy(coord.x, coord.y); };
    for (uint32_t noc = 0; noc < abi::kNocs; ++noc) {
        for (size_t bank = 0; bank < chip.banks.size(); ++bank)
            context_.dram_bank_xy[noc][bank] = pack(chip.banks[bank][noc]);
        for (size_t bank = 0; bank < l1_banks.size(); ++bank)
            context_.l1_bank_xy[noc][bank] = pack(chip.cores.at(l1_banks[bank]));
    }
    for (size_t core = 0; core < chip.cores.size(); ++core) {
        context_.column_noc_x[core % world.columns] = chip.cores[core].x;
        context_.row_noc_y[core / world.columns] = chip.cores[core].y;
    }
}

std::vector<Processor*> Loader::load(const Launch& launch) {
    unload();
    for (const Launch::CircularBuffer& cb : launch.cbs) load_cb(cb, launch.poisons_cbs);
    for (const Launch::Semaphore& semaphore : launch.semaphores) {
        require(semaphore.id < kMaxSemaphores, "there is no such semaphore");
        for (const uint32_t core : semaphore.cores) {
            Tensix& tensix = use(core);
            tensix.declared_semaphores |= 1 << semaphore.id;
            tensix.l1->set_word(kSemaphores.start + semaphore.id * abi::kSemaphoreStride, semaphore.initial);
        }
    }
    for (const races::Suspect& suspect : launch.refilled)
        for (const auto& [dram, index, start, end] : suspect.bytes) refill({dram, index}, {start, end});
    std::vector<Processor*> processors;
    for (uint32_t kernel = 0; kernel < launch.kernels.size(); ++kernel)
        for (size_t n = 0; n < launch.kernels[kernel].cores.size(); ++n)
            processors.push_back(&load_processor(launch, kernel, n));
    return processors;
}

void Loader::unload() {
    for (Tensix* tensix : used_) {
        for (Processor* processor : tensix->processors) world_.scheduler.forget_watches(*processor);
        tensix->trail.clear();
        tensix->last_to_run = nullptr;
        for (const uint32_t cb : tensix->declared_cbs) tensix->cbs[cb] = {};
        tensix->declared_cbs.clear();
        tensix->processors.clear();
        tensix->declared_semaphores = 0;
        tensix->used = false;
    }
    used_.clear();
    for (const auto& [node, range] : std::exchange(refilled_, {}))
        std::memset(world_.memories.at(node, range), 0, range.size());
    taken_ = 0;
}

Tensix& Loader::use(uint32_t core) {
    Tensix& tensix = world_.tensixes.at(core);
    if (std::exchange(tensix.used, true)) return tensix;
    used_.push_back(&tensix);
    L1& l1 = *tensix.l1;
    if (!std::exchange(tensix.ever_used, true)) {
        // Semaphores are how cores talk, so each access to one must happen at exactly its time.
        L1::guard(l1.access_guards, kSemaphores, +1);
        for (const Range range : world_.firmware()) L1::guard(l1.store_guards, range, +1);
        L1::guard(l1.access_guards, {world_.chip.arch.l1_bytes, L1::kBytes}, +1);
    }
    fill(l1, kSemaphores, 0);
    fill(l1, kZeros, 0);
    return tensix;
}

void Loader::load_cb(const Launch::CircularBuffer& cb, bool poisons) {
    const uint64_t bytes = uint64_t{cb.pages} * cb.page_bytes;
    require(cb.index < abi::kMaxCbs && cb.address % 4 == 0 && world_.memories.contains({}, cb.address, bytes),
            "a CB is outside L1");
    const Range range{cb.address, static_cast<uint32_t>(cb.address + bytes)};
    for (const uint32_t core : cb.cores) {
        Tensix& tensix = use(core);
        tensix.cbs[cb.index] = {range, cb.pages, cb.backed_by_tensor};
        tensix.declared_cbs.push_back(cb.index);
        if (poisons && !cb.backed_by_tensor) fill(*tensix.l1, range, world_.poison);
    }
}

// The poison is a NaN, or minus infinity to the matrix unit. This is a large positive number in every format, and
// differs from the poison in each byte.
void Loader::refill(Node node, Range range) {
    constexpr uint8_t kOther[] = {0xF2, 0x70, 0x21, 0x71};
    const auto poison = std::bit_cast<std::array<uint8_t, 4>>(world_.poison);
    const bool in_tensor = world_.memories.holds_tensor(node, range.start);
    uint8_t* byte = world_.memories.at(node, range);
    for (uint32_t address = range.start; address < range.end; ++address, ++byte)
        if (in_tensor ? *byte == poison[address % 4] : !kZeros.contains(address)) *byte = kOther[address % 4];
    if (!in_tensor) refilled_.emplace_back(node, range);
}

Processor& Loader::load_processor(const Launch& launch, uint32_t kernel_number, size_t nth_core) {
    const Launch::Kernel& kernel = launch.kernels[kernel_number];
    const std::vector<uint32_t>& args = kernel.args.at(nth_core);
    require(4 * (args.size() + kernel.common_args.size()) + kArgsAlignment <= abi::kArgsBytes, "too many args");
    Tensix& tensix = use(kernel.cores[nth_core]);
    Processor& processor = taken_++ < pool_.size() ? pool_[taken_ - 1] : pool_.emplace_back();
    tensix.processors.push_back(&processor);

    processor.x = {};
    processor.pc = kernel.image->entry;
    processor.time = processor.executed = processor.last_vector_step = 0;
    processor.stores = riscv::StoreQueue(kernel.image->timing);
    processor.image = kernel.image.get();
    processor.l1 = tensix.l1;
    processor.ram_floor = abi::kRamBytes - world_.chip.arch.ram_bytes;
    processor.trail = nullptr;
    processor.tensix = &tensix;
    processor.only_noc = kernel.only_noc;
    processor.kernel = kernel_number;
    processor.arg_count = args.size();
    processor.common_arg_count = kernel.common_args.size();
    processor.now = {};
    processor.below_stack = {};
    processor.print_values.clear();
    processor.open_zones.clear();
    std::ranges::copy(kernel.image->ram, processor.local.ram);

    abi::Context& context = processor.local.context = context_;
    context.common_args = abi::kArgsBase + static_cast<uint32_t>(kernel.processor) * abi::kArgsBytes;
    context.args = write_args(*tensix.l1, context.common_args, kernel.common_args);
    write_args(*tensix.l1, context.args, args);
    std::ranges::fill(context.noc_x, tensix.coord.x);
    std::ranges::fill(context.noc_y, tensix.coord.y);
    context.logical_x = context.relative_x = tensix.core % world_.columns;
    context.logical_y = context.relative_y = tensix.core / world_.columns;
    for (const uint32_t cb : tensix.declared_cbs) {
        const auto [range, pages] = std::pair{tensix.cbs[cb].range, tensix.cbs[cb].pages};
        context.cbs[cb] = {range.size(), range.end, range.size() / pages, pages, range.start, range.start, {}};
    }

    processor.compute.reset();
    if (kernel.processor == abi::Processor::kTrisc) {
        processor.compute = std::make_shared<ComputeProcessor>(world_, processor, launch);
        for (const Launch::CircularBuffer& cb : launch.cbs)
            if (std::ranges::count(cb.cores, tensix.core))
                processor.compute->unit().declare_cb(cb.index, cb.dtype, cb.backed_by_tensor, cb.tile);
    }
    return processor;
}

}  // namespace xbench
