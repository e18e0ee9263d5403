#include "races/shadows.h"

#include <algorithm>
#include <cstring>

#include "races/report.h"
#include "races/thread.h"

namespace xbench::races {
namespace {

using Kind = Access::Kind;

// Of an input that every core reads, only the latest readers are kept.
constexpr size_t kInputReaders = 8;

// Whatever shows that `later` is over shows the same of `earlier`.
bool supersedes(const Access& later, const Cell::Use& earlier, bool writes) {
    const Access& it = *earlier;
    if (earlier.mark() != writes || it.begun.thread != later.begun.thread) return false;
    const bool alike =
        it.kind == later.kind && it.noc == later.noc && it.trid == later.trid && it.posted == later.posted;
    return (alike && it.polls == later.polls) || it.is_known(later);
}

// Of a thread's equal writes the first stays too, since a reader needs only one of them behind it.
void add_use(Cell& cell, const Ref<Access>& access, bool writes) {
    const auto superseded = [&](const Cell::Use& use) { return supersedes(*access, use, writes); };
    const auto uses = cell.uses();
    auto use = std::ranges::find_if(uses, superseded);
    if (writes && use != uses.end() && use->get() != access.get()) use = std::find_if(use + 1, uses.end(), superseded);
    use == uses.end() ? cell.add({*access, writes}) : cell.replace(use - uses.begin(), {*access, writes});
}

bool has_value_before(const Cell& cell, const Access& read) {
    const auto gave_it = [&](const Cell::Use& use) { return use.mark() && use->is_before(read); };
    return cell.writer()->is_before(read) || std::ranges::any_of(cell.uses(), gave_it);
}

// Of the writes that it has had, or of all its accesses.
bool is_all_before(const Cell& cell, const Access& access, bool only_writes) {
    const auto is_before = [&](const Cell::Use& use) { return (only_writes && !use.mark()) || use->is_before(access); };
    return (!cell.writer() || cell.writer()->is_before(access)) && std::ranges::all_of(cell.uses(), is_before);
}

}  // namespace

Shadows::Shadows(Scene scene, std::function<bool(const Access&)> goes_to_flag)
    : scene_(scene),
      goes_to_flag_(std::move(goes_to_flag)),
      cores_(world_.cores.size()),
      banks_(world_.chip.banks.size()) {}

const std::vector<Range>& Shadows::read(Node node, Range range, const Ref<Access>& access) {
    blanks_.clear();
    of(node).update(range, [&](Range part, Cell& cell) {
        if (!is_all_before(cell, *access, true)) {
            relies_on_equal_writes_ |= std::ranges::any_of(cell.uses(), &Cell::Use::mark);
            if (cell.writer() && !has_value_before(cell, *access) &&
                !raises_a_count(node, *access, *cell.writer(), world_.memories.load(node, part)))
                Race(scene_, node, part, {*cell.writer(), true}, {*access, false}).fail();
        }
        if (cell.rival()) Race(scene_, node, part, {*cell.rival(), true}, {*cell.writer(), true}).fail();
        if (is_blank(node, part, cell)) blanks_.push_back(part);
        add_use(cell, access, false);
        if (node.dram && !cell.writer() && cell.uses().size() > kInputReaders) cell.drop_oldest();
    });
    return blanks_;
}

void Shadows::write(Node node, Range range, const Ref<Access>& access, Bytes bytes, bool to_flag) {
    of(node).update(range, [&](Range part, Cell& cell) {
        const uint8_t* data = bytes.data ? bytes.data + (part.start - range.start) : nullptr;
        if (changes(node, part, cell, *access, {data, bytes.change}))
            return overwrite(node, part, cell, access, data, to_flag);
        if (cell.writer() == access.get()) return;
        if (on_equal_write) {
            relies_on_equal_writes_ |= !to_flag && !is_all_before(cell, *access, false);
            if (access->is_transfer() && !access->junk) on_equal_write(node, part);
        }
        add_use(cell, access, true);
    });
}

void Shadows::replace_writer(Node node, Range unit, const Access& whole, const Ref<Access>& piece) {
    of(node).update(unit, [&](Range, Cell& cell) {
        if (cell.writer() == &whole) cell.set_writer(*piece, cell.is_rewritten());
    });
}

// The host fills outputs with the poison, and that defines nothing.
bool Shadows::host_wrote(Node node, Range range) const {
    const Range zeros = world_.firmware_memory.zeros;
    if (!node.dram && range.start < kArgs.end)
        return kSemaphores.contains(range.start) || kArgs.contains(range.start) ||
               (zeros.contains(range.start) && range.end <= zeros.end);
    if (!world_.memories.holds_tensor(node, range.start)) return false;
    const uint32_t aligned = range.start & ~3u;
    uint32_t word;
    std::memcpy(&word, world_.memories.to_read(node, {aligned, aligned + 4}), sizeof word);
    return word != world_.poison;
}

bool Shadows::is_blank(Node node, Range part, const Cell& cell) const {
    return cell.writer() ? cell.writer()->junk : !host_wrote(node, part);
}

// Bytes that nothing wrote equal only each other, whatever they happen to be.
bool Shadows::changes(Node node, Range part, const Cell& cell, const Access& access, Bytes bytes) const {
    if (cell.rival()) return true;
    if (bytes.change == Bytes::Change::kOwn)
        return std::memcmp(world_.memories.to_read(node, part), bytes.data, part.size());
    if (access.junk) return !is_blank(node, part, cell);
    if (bytes.change == Bytes::Change::kDifferent) return true;
    if (bytes.change == Bytes::Change::kCompare &&
        std::memcmp(world_.memories.to_read(node, part), bytes.data, part.size()))
        return true;
    return is_blank(node, part, cell);
}

void Shadows::overwrite(Node node, Range part, Cell& cell, const Ref<Access>& access, const uint8_t* data,
                        bool to_flag) {
    Ref<Access> rival;
    // Bandwidth tests land many transfers on one scratch buffer. That is a fault only once something reads it.
    const auto against_write = [&](Access* other) {
        if (!other || to_flag || other->is_before(*access)) return;
        const Race race(scene_, node, part, {*other, true}, {*access, true});
        if (!other->is_transfer() || !access->is_transfer() || world_.memories.holds_tensor(node, part.start))
            return race.fail();
        // A multicast's rectangle often has cores that take no part.
        if (!other->multicast || !access->multicast)
            race.note("That is harmless here, since nothing reads those bytes");
        rival = Ref(other);
    };
    against_write(cell.rival());
    against_write(cell.writer());
    bool is_rewritten = cell.writer();
    for (const Cell::Use& use : cell.uses()) {
        is_rewritten |= use.mark();
        if (access->slides_down && use->begun.thread == access->begun.thread && use->begun.epoch == access->begun.epoch)
            continue;
        if (use.mark())
            against_write(use.get());
        else if (!use->is_before(*access) && !(use->polls && access->range.size() <= kUnitBytes && data) &&
                 !raises_a_count(node, *use, *access, data))
            Race(scene_, node, part, {*use, false}, {*access, true}).fail();
    }
    cell.set_writer(*access, is_rewritten);
    cell.start_again(std::move(rival));
}

// A count may grow while it is being sent to a flag: at worst the newer value goes twice. But that value must not
// stand for data which is behind it on the way.
bool Shadows::raises_a_count(Node node, Access& send, const Access& write, const uint8_t* word) {
    if (send.kind != Kind::kSend || send.range.size() != 4 || !word || !goes_to_flag_(send)) return false;
    uint32_t value;
    std::memcpy(&value, word, sizeof value);
    if (send.value == 0 || value < send.value) return false;
    Thread& sender = send.thread();
    for (const Thread::Open& open : sender.open[send.noc])
        for (const Ref<Access>& later : open.accesses)
            if (later->kind == Kind::kLand && later->begun.epoch > send.begun.epoch && later->range.size() > 4 &&
                !later->is_known(write))
                return false;
    const Race race(scene_, node, send.range, {send, false}, {write, true});
    race.note("That is harmless here, since the count only grows");
    sender.if_data_follows = race.violation();
    for (Access& landing : send.landings()) landing.own_setting().clock.join(write.clock());
    return true;
}

}  // namespace xbench::races
