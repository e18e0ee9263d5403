#include "tensix/scalar.h"

#include <bit>

#include "base/text.h"

namespace xbench::tensix {
namespace {

using enum Opcode;

constexpr uint32_t kRegistersBase = 0xFFB0'0000;  // of STOREREG

// Python finds the fields' names in the tree's cfg_defines.h, by these words.
[[noreturn]] void refuse(const char* kind, uint32_t index, uint32_t unknown) {
    throw Unsupported(text("setting bits ", hex(unknown), " of ", kind, " register ", index));
}

uint32_t index_for(const State& state, const Thread& thread, uint32_t word) {
    if (word >= state.fields.words) throw Mistake(text("there is no configuration register ", word));
    return thread.config[state.fields.state] * state.fields.words + word;
}

void copy_to_config(State& state, const Thread& thread, uint32_t to, uint32_t from, bool four) {
    const uint32_t count = four ? 4 : 1;
    for (uint32_t n = 0; n < count; ++n)
        write_config(state, index_for(state, thread, (to & -count) + n), thread.registers[(from & -count) + n]);
}

void set_thread_config(State& state, Thread& thread, uint32_t index, uint32_t value) {
    const uint32_t known = index < kThreadWords ? state.fields.known_to_threads[index] : 0;
    if (value & ~known) refuse("thread configuration", index, value & ~known);
    if (known) state.version += std::exchange(thread.config.own[index], value) != value;
    if (const uint32_t mode = index - state.fields.dst_modes; mode < 8)
        state.set_piece(thread, vector::kFirstAddressMode + mode, value & vector::kDstStepMask);
    thread.config.state = state.config[thread.config[state.fields.state]];
}

uint32_t combined_with_scratch(const State& state, const Thread& thread, uint32_t word, uint32_t old) {
    const uint32_t chosen = bits(word, 8, 2), mask = (2u << bits(word, 15, 5)) - 1, turn = bits(word, 10, 5);
    const uint32_t scratch =
        thread.config[state.fields.scratch[chosen < kThreads ? chosen : thread.origin.site.thread]];
    const uint32_t x = std::rotr(scratch & mask, turn), y = bit(word, 23) ? old : old & ~std::rotr(mask, turn);
    const uint32_t results[] = {y | x, y & x, y ^ x, y + x, y | ~x, y & ~x, y ^ ~x, y - x};
    return results[bits(word, 20, 3)];
}

}  // namespace

void write_config(State& state, uint32_t index, uint32_t value) {
    const Fields& fields = state.fields;
    const uint32_t word = index % fields.words;
    if (value & ~fields.known[word]) refuse("configuration", word, value & ~fields.known[word]);
    state.version += std::exchange(state.config[index / fields.words][word], value) != value;
    if (word >= fields.first_global) state.config[0][word] = state.config[1][word] = value;
    if (word == fields.seed.word) state.new_seed = true;
}

void execute_scalar(State& state, Thread& thread, uint32_t word) {
    auto& registers = thread.registers;
    switch (const Opcode opcode = opcode_of(word)) {
        case DMANOP:
            return;
        case SETDMAREG: {
            if (bit(word, 7)) throw Unsupported("SETDMAREG of the packers' state");
            const uint32_t shift = 16 * bit(word, 0);
            uint32_t& target = registers[bits(word, 1, 6)];
            target = (target & ~(0xFFFF << shift)) | bits(word, 8, 16) << shift;
            return;
        }
        case REG2FLOP:
            if (bits(word, 20, 2)) throw Unsupported("REG2FLOP to anything but configuration");
            copy_to_config(state, thread, state.fields.first_thcon + bits(word, 6, 10), bits(word, 0, 6),
                           !bits(word, 22, 2));
            thread.now += state.costs->instruction;
            return;
        case STOREREG:
            thread.stored = thread.now + state.costs->publish;
            state.host.store_register(thread.origin, kRegistersBase + 4 * bits(word, 0, 18),
                                      registers[bits(word, 18, 6)], thread.stored);
            break;
        default: {
            const uint32_t a = registers[bits(word, 0, 6)];
            const uint32_t b = bit(word, 23) ? bits(word, 6, 6) : registers[bits(word, 6, 6)];
            registers[bits(word, 12, 6)] = opcode == ADDDMAREG   ? a + b
                                           : opcode == SUBDMAREG ? a - b
                                                                 : (a & 0xFFFF) * (b & 0xFFFF);
        }
    }
    thread.now += state.costs->scalar;
}

void execute_config(State& state, Thread& thread, uint32_t word) {
    const Opcode opcode = opcode_of(word);
    if (opcode == SETC16) return set_thread_config(state, thread, bits(word, 16, 8), bits(word, 0, 16));
    if (opcode == WRCFG) return copy_to_config(state, thread, bits(word, 0, 11), bits(word, 16, 6), bit(word, 15));

    const uint32_t number = bits(word, 0, opcode == RDCFG ? 11 : 8), index = index_for(state, thread, number);
    const uint32_t old = thread.config.state[number];
    if (opcode == RDCFG) return void(thread.registers[bits(word, 16, 6)] = old);
    if (opcode == CFGSHIFTMASK) {
        if (state.wormhole) throw Mistake("Wormhole has no CFGSHIFTMASK");
        return write_config(state, index, combined_with_scratch(state, thread, word, old));
    }
    const uint32_t shift = 8 * (static_cast<int>(opcode) - static_cast<int>(RMWCIB0)), mask = bits(word, 16, 8)
                                                                                              << shift;
    write_config(state, index, (old & ~mask) | (bits(word, 8, 8) << shift & mask));
}

}  // namespace xbench::tensix
