// The detector's part that knows which words are flags.
#include <algorithm>
#include <cstring>

#include "races/detector.h"

namespace xbench::races {
namespace {

constexpr uint32_t kWordBytes = sizeof(uint32_t);

bool in_semaphores(Node node, Range range) { return !node.dram && kSemaphores.overlaps(range); }

template <typename Flags>
auto first_overlapping(Flags& flags, Range range) {
    auto flag = flags.lower_bound(range.start / kWordBytes * kWordBytes);
    while (flag != flags.end() && flag->second.range().end <= range.start) ++flag;
    return flag;
}

}  // namespace

Flag& Detector::flag(Node node, Range range) {
    auto& flags = (node.dram ? bank_flags_ : core_flags_)[node.index];
    if (const auto found = flags.find(range.start); found != flags.end()) return found->second;
    uint32_t value = 0;
    std::memcpy(&value, world_.memories.load(node, range), range.size());
    const Cell untouched, *found = shadows_.find(node, range.start), &cell = found ? *found : untouched;
    const bool fresh = !cell.is_rewritten() && cell.uses().empty();
    Flag& flag = flags.try_emplace(range.start, scene_, node, range, value, Ref(cell.writer()), fresh).first->second;
    if (const auto doubts = hindsight_.find({node.dram, node.index, range.start}); doubts != hindsight_.end())
        flag.doubt(&doubts->second);
    return flag;
}

bool Detector::has_flag(Node node, Range range) const {
    if (in_semaphores(node, range)) return true;
    const auto& flags = (node.dram ? bank_flags_ : core_flags_)[node.index];
    const auto flag = first_overlapping(flags, range);
    return flag != flags.end() && flag->first < range.end;
}

bool Detector::goes_to_flag(const Access& send) const {
    return send.landing && has_flag(send.landing->node(), send.landing->range);
}

void Detector::write(Node node, Range range, const Ref<Access>& access, Bytes bytes) {
    if (!node.dram) finish_unpacking(node.index);
    const bool small = bytes.data && (range.size() <= kUnitBytes || in_semaphores(node, range));
    if (small && (access->kind == Access::Kind::kAdd || in_semaphores(node, range)))
        for (uint32_t word = range.start / kWordBytes * kWordBytes; word < range.end; word += kWordBytes)
            flag(node, {word, word + kWordBytes});

    bool to_flag = false;
    auto& flags = (node.dram ? bank_flags_ : core_flags_)[node.index];
    for (auto it = first_overlapping(flags, range); it != flags.end() && it->first < range.end;) {
        // Under a longer write a word is plain data, until something looks at it again.
        if (!small) {
            it = flags.erase(it);
            continue;
        }
        Flag& flag = it++->second;
        uint32_t value = flag.value();
        const uint32_t start = std::max(range.start, flag.range().start), end = std::min(range.end, flag.range().end);
        std::memcpy(reinterpret_cast<uint8_t*>(&value) + (start - flag.range().start),
                    bytes.data + (start - range.start), end - start);
        access->kind == Access::Kind::kAdd ? flag.add(access, value - flag.value()) : flag.set(access, value);
        to_flag = true;
    }
    shadows_.write(node, range, access, bytes, to_flag);
}

bool Detector::look(Thread& thread, Place place, Node node, Range range, std::optional<riscv::Wanted> wanted) {
    const Stamp now = thread.start_learning();
    thread.waits = {place, place};
    thread.last_wait = now.epoch;
    bool over_noc = false;
    for (const Ref<Access>& write : flag(node, range).look(thread, place, wanted)) {
        if (!thread.clock.knows({write->begun.thread, write->epoch_of(write->begun.thread)}))
            thread.clock.join(write->clock());
        if (!write->is_transfer()) continue;
        over_noc = true;
        write->witness_those_ahead(now, thread.clock);
        if (write->is_one_unit()) {
            if (!write->is_known(thread.clock)) write->witness(now);
            continue;
        }
        const Ref<Access> piece(new Access(*write));
        const uint32_t unit = range.start / kUnitBytes * kUnitBytes;
        piece->route = nullptr;
        piece->witness(now);
        write->own_setting().polled_at = thread.site(place);
        shadows_.replace_writer(node, {unit, unit + kUnitBytes}, *write, piece);
        flag(node, range).replace(*write, piece);
    }
    return over_noc;
}

void Detector::check_left_state() const {
    for (const Ref<Access>& request : left_to_receivers_) {
        bool is_seen = request->seen.epoch;
        for (const Access& landing : request->landings()) is_seen |= landing.seen.epoch != 0;
        if (!is_seen) fail_in_flight(*request);
    }
    for (const auto& flags : core_flags_)
        for (const auto& [address, flag] : flags) flag.check_left_state();
}

Hindsight Detector::hindsight() const {
    Hindsight hindsight;
    for (uint32_t core = 0; core < core_flags_.size(); ++core)
        for (const auto& [address, flag] : core_flags_[core])
            if (Doubts doubts = flag.doubts(); !doubts.empty()) hindsight[{false, core, address}] = std::move(doubts);
    return hindsight;
}

}  // namespace xbench::races
