#include "machine/accesses.h"

#include <cstring>

#include "base/text.h"
#include "machine/loops.h"

namespace xbench {
namespace {

// An access this little below a processor's RAM comes from its stack pointer.
constexpr uint32_t kOverflowBytes = 1 << 20;
constexpr Range kBelowStack{abi::kRamBase - kOverflowBytes, abi::kRamBase};
constexpr size_t kLongestText = 4096;

MemoryAccess next_access(const Processor& processor, const uint8_t* stored) {
    const riscv::Instruction& instruction = processor.next();
    return {processor.x[instruction.rs1] + instruction.imm, access_bytes(instruction), stored};
}

// Memory for an access outside L1, or null if it goes nowhere.
uint8_t* private_memory(Processor& processor, uint32_t address) {
    if (const uint32_t offset = address - abi::kRamBase; offset < sizeof processor.local)
        return reinterpret_cast<uint8_t*>(&processor.local) + offset;
    if (!is_below_stack(processor, address)) return nullptr;
    processor.below_stack.resize(kOverflowBytes);
    return &processor.below_stack[address - kBelowStack.start];
}

}  // namespace

bool is_below_stack(const Processor& processor, uint32_t address) {
    return kBelowStack.contains(address) && address >= processor.x[riscv::kSp];
}

std::string read_text(const Processor& processor, uint32_t address) {
    std::string result;
    for (const uint8_t* byte; result.size() < kLongestText && (byte = processor.readable(address++, 1)) && *byte;)
        result += static_cast<char>(*byte);
    return result;
}

bool load(World& world, riscv::Bus& bus, Processor& processor) {
    const riscv::Instruction& instruction = processor.next();
    const MemoryAccess access = next_access(processor, nullptr);
    const uint32_t address = access.range().start;
    uint32_t value = 0;
    if (riscv::kBusAddresses.contains(address)) {
        if (!bus.load(processor, address & ~3u, value)) return false;
        value >>= address % 4 * 8;
    } else {
        const bool in_l1 = address < world.chip.arch.l1_bytes;
        const bool is_settled = std::exchange(processor.now.settled_word, std::nullopt) == address;
        if (in_l1 && !is_settled && !kArgs.contains(address)) {
            if (!world.scheduler.catch_up(processor)) return false;
            const bool may_poll = !processor.is_aside() && (instruction.polls || kSemaphores.contains(address));
            if (may_poll && sleeps_in_loop(world, processor)) return false;
        }
        if (!is_settled) world.observers.tell(&Observer::accesses, processor, access);
        const uint8_t* source = in_l1                   ? processor.l1->load(access.range())
                                : address >= L1::kBytes ? processor.readable(address, access.bytes)
                                                        : nullptr;
        if (source || (source = private_memory(processor, address))) std::memcpy(&value, source, access.bytes);
        if (in_l1) processor.time += instruction.stall;
    }
    processor.x[instruction.rd] = evaluate(instruction, value);
    ++processor.time;
    return true;
}

bool store(World& world, riscv::Bus& bus, Processor& processor) {
    const uint32_t value = processor.x[processor.next().rs2];
    const MemoryAccess access = next_access(processor, reinterpret_cast<const uint8_t*>(&value));
    const Range range = access.range();
    if (riscv::kBusAddresses.contains(range.start)) {
        if (access.bytes < 4) throw Unsupported("storing to part of the hardware register at " + hex(range.start));
        if (!bus.store(processor, range.start, value)) return false;
    } else if (range.start >= world.chip.arch.l1_bytes) {
        world.observers.tell(&Observer::accesses, processor, access);
        if (uint8_t* destination = private_memory(processor, range.start))
            std::memcpy(destination, &value, access.bytes);
    } else {
        if (!world.scheduler.catch_up(processor)) return false;
        world.observers.tell(&Observer::accesses, processor, access);
        const bool changes = std::memcmp(processor.l1->to_read(range), &value, access.bytes);
        processor.l1->store(range, &value);
        if (changes) world.scheduler.l1_changed(*processor.core, range, processor.time);
        processor.time += processor.stores.add(processor.time, range.start, access.bytes);
    }
    ++processor.time;
    return true;
}

}  // namespace xbench
