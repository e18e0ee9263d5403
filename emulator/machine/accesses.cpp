#include "machine/accesses.h"

#include <bit>
#include <cstring>

#include "checks/loops.h"
#include "machine/compute_processor.h"
#include "machine/text.h"
#include "races/detector.h"

namespace xbench {
namespace {

// An access this little below a processor's RAM comes from its stack pointer.
constexpr uint32_t kOverflowBytes = 1 << 20;
constexpr Range kBelowStack{abi::kRamBase - kOverflowBytes, abi::kRamBase};
// Silicon has the registers of the NoC interfaces, the streams and the Tensix here.
constexpr Range kRegisters{0xFFB1'1000, 0xFFF0'0000};
constexpr size_t kLongestText = 4096;

struct Access {
    const char* verb;
    uint32_t address, bytes;

    Range range() const { return {address, address + bytes}; }
    std::string what() const { return text(verb, " ", count(bytes, "byte"), " at ", hex(address)); }
};

Access next_access(const World& world, const Processor& processor, const char* verb) {
    const riscv::Instruction& instruction = processor.next();
    Access access{verb, processor.x[instruction.rs1] + instruction.imm, access_bytes(instruction)};
    if (access.address % access.bytes && applies(world, Check::Alignment, processor))
        fail(world, Check::Alignment, processor,
             text(access.what(), ", which is not a multiple of ", access.bytes,
                  ". A card would round the address down"));
    access.address -= access.address % access.bytes;
    return access;
}

// Memory for an access outside L1, or null if it goes nowhere and may.
uint8_t* private_memory(const World& world, Processor& processor, const Access& access) {
    if (const uint32_t offset = access.address - abi::kRamBase; offset < sizeof processor.local)
        return reinterpret_cast<uint8_t*>(&processor.local) + offset;
    const uint32_t sp = processor.x[riscv::kSp];
    const bool overflowed = sp < abi::kRamBase && access.address >= sp && access.address < abi::kRamBase;
    if (overflowed && kBelowStack.contains(access.address)) {
        processor.below_stack.resize(kOverflowBytes);
        return &processor.below_stack[access.address - kBelowStack.start];
    }
    if (kRegisters.contains(access.address))
        throw Fault{{processor.site(),
                     access.what() + ", a hardware register that the emulator does not have. Use a card or ttsim"},
                    std::nullopt,
                    true};
    if (applies(world, Check::L1Bounds, processor))
        fail(world, Check::L1Bounds, processor,
             text(access.what(), ", outside L1, which ends at ", hex(world.chip.arch.l1_bytes)));
    return nullptr;
}

uint32_t read_clock(Processor& processor, uint32_t address) {
    // Of a compute kernel's threads, the last to get here.
    const Cycle now = processor.compute ? std::ranges::max(processor.compute->thread_times()) : processor.time;
    const uint64_t clock = processor.tensix->clock_epoch + now;
    if (address == abi::kClockHighLatched) return processor.now.latched_clock;
    if (address == abi::kClockHigh) return clock >> 32;
    processor.now.latched_clock = clock >> 32;
    return static_cast<uint32_t>(clock);
}

}  // namespace

const uint8_t* readable(const Processor& processor, uint32_t address, uint32_t bytes) {
    const auto within = [&](uint32_t base, const void* start, size_t size) {
        return uint64_t{address - base} + bytes <= size ? static_cast<const uint8_t*>(start) + (address - base)
                                                        : nullptr;
    };
    if (address >= abi::kRamBase) return within(abi::kRamBase, &processor.local, sizeof processor.local);
    if (address >= abi::kCodeBase)
        return within(abi::kCodeBase, processor.image->code.data(), processor.image->code.size());
    return within(0, processor.l1->bytes, L1::kBytes);
}

std::string read_text(const Processor& processor, uint32_t address) {
    std::string result;
    for (const uint8_t* byte; result.size() < kLongestText && (byte = readable(processor, address++, 1)) && *byte;)
        result += static_cast<char>(*byte);
    return result;
}

void check_stack(const World& world, const Processor& processor) {
    const noc::Arch& arch = world.chip.arch;
    const uint32_t floor = abi::kContextBase - arch.ram_bytes;
    if (const uint32_t sp = processor.x[riscv::kSp]; sp < floor && applies(world, Check::Stack, processor))
        fail(world, Check::Stack, processor,
             text("overflows its stack by ", count(floor - sp, "byte"), ". On ", arch.label,
                  ", stack and statics share ", arch.ram_bytes, " bytes: keep large arrays in a CB"));
}

bool sleeps_in_loop(World& world, Processor& processor) {
    // A loop that cannot sleep, such as one with a time limit, is examined ever more rarely.
    const uint32_t polls = ++processor.now.polls;
    if (polls < 2 || !std::has_single_bit(polls)) return false;
    const auto loop = find_idle_loop(world, processor);
    if (!loop) return false;
    for (const EndlessLoop::Poll& poll : loop->polls) processor.watched.push_back(poll.address);
    processor.now.polls = 0;
    world.scheduler.block(processor, Wait::kPolling, processor.watched.empty() ? 0 : processor.watched[0]);
    return true;
}

bool load(World& world, Processor& processor) {
    const riscv::Instruction& instruction = processor.next();
    const Access access = next_access(world, processor, "loads");
    const bool in_l1 = access.address < world.chip.arch.l1_bytes;
    if (in_l1) {
        if (!world.scheduler.catch_up(processor)) return false;
        if ((instruction.polls || kSemaphores.contains(access.address)) && sleeps_in_loop(world, processor))
            return false;
        if (world.races) world.races->load(processor, access.range());
        processor.time += instruction.stall;
    }
    uint32_t value = 0;
    const uint8_t* source =
        in_l1 || access.address >= L1::kBytes ? readable(processor, access.address, access.bytes) : nullptr;
    if (is_clock(access.address))
        value = read_clock(processor, access.address & ~3u) >> access.address % 4 * 8;
    else if (source || (source = private_memory(world, processor, access)))
        std::memcpy(&value, source, access.bytes);
    processor.x[instruction.rd] = evaluate(instruction, value);
    ++processor.time;
    return true;
}

bool store(World& world, Processor& processor) {
    const Access access = next_access(world, processor, "stores");
    const uint32_t value = processor.x[processor.next().rs2];
    if (access.address >= world.chip.arch.l1_bytes) {
        if (uint8_t* destination = private_memory(world, processor, access))
            std::memcpy(destination, &value, access.bytes);
    } else {
        if (!world.scheduler.catch_up(processor)) return false;
        uint8_t* destination = processor.l1->bytes + access.address;
        const bool changes = std::memcmp(destination, &value, access.bytes);
        if (world.is_firmware(access.range()) && (changes || !kZeros.contains(access.address)) &&
            applies(world, Check::L1Bounds, processor))
            fail(world, Check::L1Bounds, processor,
                 text(access.what(), ", but L1 below ", hex(world.cb_base), " belongs to the firmware"));
        if (world.races) world.races->store(processor, access.range(), reinterpret_cast<const uint8_t*>(&value));
        if (changes) {
            std::memcpy(destination, &value, access.bytes);
            world.scheduler.l1_changed(*processor.tensix, access.range(), processor.time);
        }
        processor.time += processor.stores.add(processor.time, access.address, access.bytes);
    }
    ++processor.time;
    return true;
}

}  // namespace xbench
