#include "machine/loader.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "machine/registers.h"
#include "machine/start.h"

namespace xbench {
namespace {

constexpr uint32_t kArgsAlignment = 16;

void require(bool condition, const char* message) {
    if (!condition) throw std::invalid_argument(message);
}

void fill(L1& l1, Range range, uint32_t word) {
    const uint32_t whole = range.size() / 4;
    fill_words(l1.bytes + range.start, whole, word);
    std::memcpy(l1.bytes + range.start + 4 * whole, &word, range.size() % 4);
}

Range write_args(L1& l1, uint32_t address, const std::vector<uint32_t>& args) {
    std::ranges::copy(args, reinterpret_cast<uint32_t*>(l1.bytes + address));
    return {address, static_cast<uint32_t>(address + 4 * args.size())};
}

}  // namespace

Loader::Loader(World& world, std::span<const uint32_t> l1_banks) : world_(world) {
    const noc::Chip& chip = world.chip;
    require(l1_banks.size() <= abi::kMaxL1Banks && chip.banks.size() <= abi::kMaxDramBanks, "the chip is too large");
    // Wormhole's registers have the coordinates above four bits of the address.
    const auto pack = [&](noc::Coord coord) { return abi::pack_xy(coord.x, coord.y) << (world.wormhole ? 4 : 0); };
    for (uint32_t noc = 0; noc < abi::kNocs; ++noc) {
        for (size_t bank = 0; bank < chip.banks.size(); ++bank)
            firmware_.dram_bank_to_noc_xy[noc * chip.banks.size() + bank] = pack(chip.banks[bank][noc]);
        for (size_t bank = 0; bank < l1_banks.size(); ++bank)
            firmware_.l1_bank_to_noc_xy[noc * l1_banks.size() + bank] = pack(chip.cores.at(l1_banks[bank]));
    }
    std::copy_n(chip.arch.bank_offsets.begin(), chip.banks.size(), firmware_.bank_to_dram_offset);
    for (size_t core = 0; core < chip.cores.size(); ++core) {
        firmware_.worker_logical_col_to_virtual_col[core % world.columns] = chip.cores[core].x;
        firmware_.worker_logical_row_to_virtual_row[core / world.columns] = chip.cores[core].y;
    }
    firmware_.sem_l1_base[0] = abi::kSemaphoreBase;
}

std::vector<Processor*> Loader::load(const Launch& launch) {
    unload();
    const FirmwareMemory& low = world_.firmware_memory = launch.firmware_memory;
    require(std::max({low.zeros.end, low.counters.end, low.inline_words.end}) <= kSemaphores.start,
            "the firmware takes too much of L1");
    for (const Launch::CircularBuffer& cb : launch.cbs) load_cb(cb, launch.poisons_cbs);
    for (const Launch::Semaphore& semaphore : launch.semaphores) {
        require(semaphore.id < kMaxSemaphores, "there is no such semaphore");
        for (const uint32_t number : semaphore.cores) {
            Core& core = use(number);
            core.declared_semaphores |= 1 << semaphore.id;
            const uint32_t address = kSemaphores.start + semaphore.id * abi::kSemaphoreStride;
            fill(*core.l1, {address, address + 4}, semaphore.initial);
        }
    }
    for (const auto& [node, range] : launch.refilled) refill(node, range);
    for (uint16_t kernel = 0; kernel < launch.kernels.size(); ++kernel)
        for (size_t n = 0; n < launch.kernels[kernel].cores.size(); ++n) load_kernel(launch, kernel, n);
    set_starts(world_, taken_);
    return taken_;
}

void Loader::unload() {
    for (Core* core : used_) {
        for (Processor* processor : core->processors) world_.scheduler.forget_watches(*processor);
        core->trail.clear();
        core->last_to_run = nullptr;
        core->cbs = {};
        core->declared_cbs.clear();
        core->processors.clear();
        core->coprocessor.reset();
        core->mailboxes.clear();
        core->declared_semaphores = 0;
        core->used = false;
    }
    used_.clear();
    for (const auto& [node, range] : std::exchange(refilled_, {}))
        std::memset(world_.memories.to_write(node, range), 0, range.size());
    for (const auto& [l1, range] : std::exchange(past_args_, {})) L1::guard(l1->access_guards, range, -1);
    taken_.clear();
}

Core& Loader::use(uint32_t number) {
    Core& core = world_.cores.at(number);
    if (std::exchange(core.used, true)) return core;
    used_.push_back(&core);
    L1& l1 = *core.l1;
    if (!std::exchange(core.ever_used, true)) {
        // Semaphores are how cores talk, so each access to one must happen at exactly its time.
        L1::guard(l1.access_guards, kSemaphores, +1);
        for (const Range range : world_.firmware()) L1::guard(l1.store_guards, range, +1);
        L1::guard(l1.access_guards, {world_.chip.arch.l1_bytes, L1::kBytes}, +1);
    }
    fill(l1, kSemaphores, 0);
    fill(l1, world_.firmware_memory.zeros, 0);
    fill(l1, world_.firmware_memory.counters, 0);
    for (uint8_t noc = 0; noc < abi::kNocs; ++noc) core.nius[noc].reset(noc, core.coord, world_.wormhole);
    return core;
}

void Loader::load_cb(const Launch::CircularBuffer& cb, bool poisons) {
    const uint64_t bytes = uint64_t{cb.pages} * cb.page_bytes;
    require(cb.index < abi::kMaxCbs && cb.address % 4 == 0 && world_.memories.contains({}, cb.address, bytes),
            "a CB is outside L1");
    const Range range{cb.address, static_cast<uint32_t>(cb.address + bytes)};
    for (const uint32_t number : cb.cores) {
        Core& core = use(number);
        core.cbs[cb.index] = {range, cb.pages, cb.backed_by_tensor, cb.format, cb.face_rows, cb.faces, {}, {}};
        core.declared_cbs.push_back(cb.index);
        if (poisons && !cb.backed_by_tensor) fill(*core.l1, range, world_.poison);
    }
}

// The poison is a NaN, or minus infinity to the matrix unit. This is a large positive number in every format, and
// differs from the poison in each byte.
void Loader::refill(Node node, Range range) {
    constexpr uint8_t kOther[] = {0xF2, 0x70, 0x21, 0x71};
    const auto poison = std::bit_cast<std::array<uint8_t, 4>>(world_.poison);
    const bool in_tensor = world_.memories.holds_tensor(node, range.start);
    uint8_t* byte = world_.memories.to_write(node, range);
    for (uint32_t address = range.start; address < range.end; ++address, ++byte)
        if (in_tensor ? *byte == poison[address % 4] : !world_.firmware_memory.zeros.contains(address))
            *byte = kOther[address % 4];
    if (!in_tensor) refilled_.emplace_back(node, range);
}

void Loader::load_kernel(const Launch& launch, uint16_t number, size_t nth_core) {
    const Launch::Kernel& kernel = launch.kernels[number];
    const bool computes = kernel.processor == abi::Processor::kTrisc;
    require(kernel.images.size() == (computes ? tensix::kThreads : 1), "a kernel has an image for each thread");
    Core& core = use(kernel.cores[nth_core]);

    // The room that is left over lies half behind the common args, and half behind the others.
    const std::vector<uint32_t>& own = kernel.args.at(nth_core);
    const size_t bytes = 4 * (own.size() + kernel.common_args.size());
    require(bytes + 4 * kArgsAlignment <= abi::kArgsBytes, "too many args");
    const uint32_t start = abi::kArgsBase + static_cast<uint32_t>(kernel.processor) * abi::kArgsBytes;
    const Range common_args = write_args(*core.l1, start, kernel.common_args);
    const Range args = write_args(*core.l1, (common_args.end + (abi::kArgsBytes - bytes) / 2) & -kArgsAlignment, own);
    for (const Range past : {Range{common_args.end, args.start}, Range{args.end, start + abi::kArgsBytes}}) {
        L1::guard(core.l1->access_guards, past, +1);
        past_args_.emplace_back(core.l1, past);
    }

    if (computes) core.coprocessor = make_coprocessor(world_, core);
    for (uint16_t thread = 0; thread < kernel.images.size(); ++thread) {
        Processor& processor = load_processor(core, *kernel.images[thread]);
        processor.kernel = number;
        processor.thread = thread;
        processor.kind = kernel.processor;
        processor.args = args;
        processor.common_args = common_args;
        load_firmware(processor);
        if (computes) core.threads[thread] = &processor;
    }
}

Processor& Loader::load_processor(Core& core, const riscv::Image& image) {
    Processor& processor = taken_.size() < pool_.size() ? pool_[taken_.size()] : pool_.emplace_back();
    processor.number = taken_.size();
    taken_.push_back(&processor);
    core.processors.push_back(&processor);

    processor.x = {};
    processor.pc = image.entry;
    processor.time = processor.executed = 0;
    processor.stores = riscv::StoreQueue(image.timing);
    processor.image = &image;
    processor.l1 = core.l1;
    processor.ram_floor = abi::kRamBytes - image.ram.size();
    processor.trail = nullptr;
    processor.core = &core;
    processor.now = {};
    processor.below_stack = {};
    processor.print_values.clear();
    processor.open_zones.clear();
    std::ranges::copy(image.ram, std::fill_n(processor.local.ram, processor.ram_floor, 0));
    return processor;
}

void Loader::load_firmware(Processor& processor) const {
    const Core& core = *processor.core;
    abi::Firmware& firmware = processor.local.firmware = firmware_;
    firmware.rta_l1_base = processor.args.start;
    firmware.crta_l1_base = processor.common_args.start;
    std::ranges::fill(firmware.my_x, core.coord.x);
    std::ranges::fill(firmware.my_y, core.coord.y);
    firmware.my_logical_x_ = firmware.my_relative_x_ = core.number % world_.columns;
    firmware.my_logical_y_ = firmware.my_relative_y_ = core.number / world_.columns;

    const uint32_t unit = processor.computes() ? 16 : 1;
    for (uint32_t cb = 0; cb < abi::kMaxCbs; ++cb) {
        const CircularBuffer& it = core.cbs[cb];
        const uint32_t nowhere = (abi::kUndeclaredBase + cb * abi::kUndeclaredStride) / unit;
        const uint32_t start = it.pages ? it.range.start / unit : nowhere, size = it.range.size() / unit;
        // The firmware gives only the unpack thread a read pointer, and only the pack thread a write pointer.
        const uint32_t read = !processor.computes() || processor.thread == 0 ? start : nowhere;
        const uint32_t write = !processor.computes() || processor.thread == 2 ? start : nowhere;
        firmware.cb_interface[cb] = {size, start + size, it.page_bytes() / unit, it.pages, read, write, 0, 0, 0};
    }
}

}  // namespace xbench
