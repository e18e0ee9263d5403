// Threaded code: each handler jumps straight to the next one's, which gives the host a branch history per handler.
// Instructions are counted at taken jumps only, from how far the last one's target lies behind.
#include "riscv/interpreter.h"

#include <cstring>
#include <utility>

namespace xbench::riscv {

namespace {

// `kDirect` if L1's bytes are as they seem, and nobody need hear of them.
template <bool kDirect>
bool run(Hart& hart, uint64_t cycles) {
#define LABEL(name, ...) &&name,
#define IMMEDIATE_LABEL(name, ...) &&name##I,
    // clang-format off
    static const void* const handlers[] = {
        XBENCH_ALU_OPS(LABEL)
        XBENCH_MULTIPLY_OPS(LABEL)
        XBENCH_ALU_OPS(IMMEDIATE_LABEL)
        XBENCH_BRANCH_OPS(LABEL)
        XBENCH_LOAD_OPS(LABEL)
        XBENCH_STORE_OPS(LABEL)
        &&Push, &&Jal, &&Jalr, &&Vector, &&stop, &&stop};
    // clang-format on
    static_assert(std::size(handlers) == static_cast<size_t>(Op::Illegal) + 1);

    // Counting in bytes of Instruction saves a division at every jump.
    constexpr int64_t kUnit = sizeof(Instruction);
    uint32_t* const x = hart.x.data();
    L1& l1 = *hart.l1;
    uint8_t* const local = reinterpret_cast<uint8_t*>(&hart.local) + hart.ram_floor;
    const uint32_t local_base = abi::kRamBase + hart.ram_floor, local_bytes = sizeof hart.local - hart.ram_floor;
    const Instruction* const first = hart.image->instructions.data();
    const Instruction *ip = first + hart.pc, *landed = ip;
    const Instruction* warm_until = first + hart.cache.warm_until(hart.pc);
    int64_t left = static_cast<int64_t>(cycles) * kUnit;  // stalls aside
    int64_t stalls = 0;
    bool out_of_time = false;

#define EXECUTED (cycles - (left - (ip - landed) * kUnit) / kUnit)
#define NOW (hart.time + EXECUTED + stalls)
#define INDEX(instruction) static_cast<uint32_t>((instruction) - first)
// Fetches are paid for late, but before anything that depends on the time.
#define FETCH                                                     \
    if (ip >= warm_until) [[unlikely]] {                          \
        stalls += hart.cache.fetch(INDEX(warm_until), INDEX(ip)); \
        warm_until = first + hart.cache.warm_until(INDEX(ip));    \
    }
#define DISPATCH goto* handlers[static_cast<uint8_t>(ip->op)]
#define NEXT \
    ++ip;    \
    DISPATCH
#define JUMP(target)                                       \
    FETCH                                                  \
    left -= (ip + 1 - landed) * kUnit;                     \
    if (left <= stalls * kUnit) [[unlikely]] {             \
        hart.last_block = {INDEX(landed), INDEX(ip)};      \
        landed = ip = (target);                            \
        goto yield;                                        \
    }                                                      \
    landed = ip = (target);                                \
    warm_until = first + hart.cache.warm_until(INDEX(ip)); \
    DISPATCH

#define ON_BUS(call)                                     \
    {                                                    \
        if (!hart.bus) goto stop;                        \
        FETCH                                            \
        const uint64_t began = hart.time, now = NOW;     \
        hart.pc = INDEX(ip);                             \
        hart.time = now;                                 \
        const bool done = hart.bus->call;                \
        stalls += std::exchange(hart.time, began) - now; \
        if (!done) goto stop;                            \
    }
#define RANGE (Range{address, address + uint32_t{sizeof value}})
// Many processors take turns at streaming through their L1s, which is more than the host's own prefetcher can follow.
#define LEAVE_TRAIL(kind)                                                     \
    if (hart.ends[kind] == address) [[likely]]                                \
        hart.ends[kind] = address + sizeof value, l1.prefetch_after(address); \
    else if (hart.trail)                                                      \
    hart.trail->add(hart.ends, kind, address, sizeof value, ip - first, x[kRa], ip->steers)

#define ALU(name, expression)                          \
    name:                                              \
    {                                                  \
        const uint32_t a = x[ip->rs1], b = x[ip->rs2]; \
        x[ip->rd] = static_cast<uint32_t>(expression); \
        NEXT;                                          \
    }                                                  \
    name##I : {                                        \
        const uint32_t a = x[ip->rs1], b = ip->imm;    \
        x[ip->rd] = static_cast<uint32_t>(expression); \
        NEXT;                                          \
    }
#define MULTIPLY(name, expression)                                               \
    name:                                                                        \
    {                                                                            \
        const uint32_t a = x[ip->rs1], b = x[ip->rs2];                           \
        stalls += Op::name < Op::Div ? ip->stall : divide_stall(Op::name, a, b); \
        x[ip->rd] = static_cast<uint32_t>(expression);                           \
        NEXT;                                                                    \
    }
#define BRANCH(name, condition)                        \
    name:                                              \
    {                                                  \
        const uint32_t a = x[ip->rs1], b = x[ip->rs2]; \
        if (condition) {                               \
            JUMP(ip + ip->imm);                        \
        }                                              \
        NEXT;                                          \
    }
#define LOAD(name, type)                                                                      \
    name:                                                                                     \
    {                                                                                         \
        const uint32_t address = x[ip->rs1] + ip->imm;                                        \
        type value;                                                                           \
        if (address % sizeof value) [[unlikely]]                                              \
            goto stop;                                                                        \
        if (address < L1::kBytes) [[likely]] {                                                \
            if (l1.access_guards[address / L1::kLineBytes] || ip->polls) [[unlikely]]         \
                goto stop;                                                                    \
            std::memcpy(&value, kDirect ? l1.bytes + address : l1.load(RANGE), sizeof value); \
            LEAVE_TRAIL(Run::kLoad);                                                          \
            stalls += ip->stall;                                                              \
        } else if (address - local_base < local_bytes) [[likely]] {                           \
            std::memcpy(&value, local + (address - local_base), sizeof value);                \
            stalls += ip->ram_stall;                                                          \
        } else if (kBusAddresses.contains(address)) {                                         \
            uint32_t word;                                                                    \
            ON_BUS(load(hart, address & ~3u, word))                                           \
            value = word >> address % 4 * 8;                                                  \
        } else {                                                                              \
            goto stop;                                                                        \
        }                                                                                     \
        x[ip->rd] = value;                                                                    \
        NEXT;                                                                                 \
    }
#define STORE(name, type)                                                                                            \
    name:                                                                                                            \
    {                                                                                                                \
        const uint32_t address = x[ip->rs1] + ip->imm;                                                               \
        const type value = static_cast<type>(x[ip->rs2]);                                                            \
        if (address % sizeof value) [[unlikely]]                                                                     \
            goto stop;                                                                                               \
        if (address < L1::kBytes) {                                                                                  \
            if (l1.access_guards[address / L1::kLineBytes] | l1.store_guards[address / L1::kLineBytes]) [[unlikely]] \
                goto stop;                                                                                           \
            const auto kind = std::memcmp(kDirect ? l1.bytes + address : l1.to_read(RANGE), &value, sizeof value)    \
                                  ? Run::kStore                                                                      \
                                  : Run::kSameStore;                                                                 \
            kDirect ? void(std::memcpy(l1.bytes + address, &value, sizeof value)) : l1.store(RANGE, &value);         \
            FETCH                                                                                                    \
            stalls += hart.stores.add(NOW, address, sizeof value);                                                   \
            LEAVE_TRAIL(kind);                                                                                       \
        } else if (address - local_base < local_bytes) [[likely]] {                                                  \
            std::memcpy(local + (address - local_base), &value, sizeof value);                                       \
        } else if (sizeof value == 4 && kBusAddresses.contains(address)) {                                           \
            ON_BUS(store(hart, address, value))                                                                      \
        } else {                                                                                                     \
            goto stop;                                                                                               \
        }                                                                                                            \
        NEXT;                                                                                                        \
    }

    DISPATCH;
    XBENCH_ALU_OPS(ALU)
    XBENCH_MULTIPLY_OPS(MULTIPLY)
    XBENCH_BRANCH_OPS(BRANCH)
    XBENCH_LOAD_OPS(LOAD)
    XBENCH_STORE_OPS(STORE)
Jal:
    x[ip->rd] = Image::address_of(ip + 1 - first);
    JUMP(ip + ip->imm);
Jalr:
    {
        const uint32_t target = hart.image->index_of((x[ip->rs1] + ip->imm) & ~1u);
        if (target == hart.image->outside()) goto stop;
        x[ip->rd] = Image::address_of(ip + 1 - first);
        JUMP(first + target);
    }
Push:
    ON_BUS(push(hart, ip->imm))
    NEXT;
Vector:
    ON_BUS(step(hart, INDEX(warm_until)))
    // A step is two words long, and its time is the vector unit's.
    stalls -= hart.pc + 2 - INDEX(ip);
    ip = first + hart.pc + 2;
    DISPATCH;
yield:
    out_of_time = true;
stop:
    if (!out_of_time) {
        FETCH
        hart.last_block = {INDEX(landed), INDEX(ip - (ip > landed))};
    }
    const uint64_t executed = EXECUTED;
    hart.pc = ip - first;
    hart.executed += executed;
    hart.time += executed + stalls;
    return out_of_time;
}

}  // namespace

bool interpret(Hart& hart, uint64_t cycles) {
    return hart.l1->debtor || hart.l1->witness ? run<false>(hart, cycles) : run<true>(hart, cycles);
}

}  // namespace xbench::riscv
