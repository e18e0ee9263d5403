// The two stages that turn one of a thread's instructions into many: MOP, which loops, and then REPLAY.
#pragma once

#include <array>
#include <cstdint>

#include "tensix/opcodes.h"
#include "tensix/vector/replay.h"

namespace xbench::tensix {

// What comes out of them.
struct Expanded {
    enum Source : uint8_t { kPushed, kRecorded, kReplayed };

    uint32_t word;  // 0 from a slot that nothing has recorded
    Source source = kPushed;
    uint8_t slot = 0;
    const vector::Instruction* of_sfpi = nullptr;  // if SFPI recorded it
};

class Expanders {
public:
    std::array<uint32_t, 9> loop{};  // what MOP expands, as the processor has stored it
    vector::Replay replay;

    // Calls `emit` with each Expanded. An instruction that is recorded and run as well comes out twice.
    template <typename Emit>
    void expand(uint32_t word, Emit emit) {
        const auto next = [&](uint32_t each) { pass_replay(each, emit); };
        if (opcode_of(word) == Opcode::MOP_CFG)
            high_mask_ = word << 16;
        else if (opcode_of(word) != Opcode::MOP)
            next(word);
        else if (bit(word, 23))
            nested_loops(next);
        else
            masked_loop(high_mask_ | bits(word, 0, 16), bits(word, 16, 7) + 1, next);
    }

private:
    static bool is_nop(uint32_t word) { return opcode_of(word) == Opcode::NOP; }

    template <typename Next>
    void masked_loop(uint32_t skipped, uint32_t turns, Next next) const {
        const bool has_second = bit(loop[1], 0), has_four = bit(loop[1], 1);
        for (; turns--; skipped >>= 1) {
            const bool skips = skipped & 1;
            next(loop[skips ? 7 : 3]);
            for (uint32_t n = 4; has_four && !skips && n < 7; ++n) next(loop[n]);
            if (has_second) next(loop[skips ? 8 : 2]);
        }
    }

    template <typename Next>
    void nested_loops(Next next) const {
        const auto [outer_count, inner_count, start, end, second_end, body, second_body, very_last, last] = loop;
        const bool alternates = !is_nop(second_body);
        const uint32_t inner = inner_count % 128 << alternates;
        const bool slips = outer_count % 128 == 1 && is_nop(start) && !inner && !is_nop(end);  // a fault of the chip
        for (uint32_t outer = outer_count % 128 + (slips ? 128 : 0); outer--;) {
            if (!is_nop(start)) next(start);
            for (uint32_t n = 1; n < inner; ++n) next(alternates && n % 2 == 0 ? second_body : body);
            if (inner) next(outer ? last : very_last);
            if (is_nop(end)) continue;
            next(end);
            if (!is_nop(second_end)) next(second_end);
        }
    }

    template <typename Emit>
    void pass_replay(uint32_t word, Emit emit) {
        if (replay.is_recording()) {
            emit(Expanded{word, Expanded::kRecorded, static_cast<uint8_t>(replay.next_slot())});
            if (replay.record(word)) emit(Expanded{word});
            return;
        }
        if (opcode_of(word) != Opcode::REPLAY) return emit(Expanded{word});
        const uint32_t first = bits(word, 14, 5), count = (bits(word, 4, 6) - 1) % 64 + 1;
        if (bit(word, 0)) return replay.start_recording(first, count, bit(word, 1));
        for (uint32_t n = first; n < first + count; ++n) {
            const vector::Replay::Slot& slot = replay[n];
            emit(Expanded{slot.word, Expanded::kReplayed, static_cast<uint8_t>(n % vector::Replay::kSlots),
                          slot.is_of_sfpi ? &slot.instruction : nullptr});
        }
    }

    uint32_t high_mask_ = 0;
};

}  // namespace xbench::tensix
