#include "races/detector.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <stdexcept>

#include "checks/overruns.h"
#include "base/text.h"
#include "races/report.h"

namespace xbench::races {
namespace {

using Kind = Access::Kind;

// A loop may poll a flag for each core in turn.
constexpr uint32_t kLongestScan = 1024;

uint16_t thread_count(const Processor* processor) { return processor->compute ? 3 : 1; }

}  // namespace

Detector::Detector(World& world, std::span<Processor* const> processors, Hindsight hindsight)
    : world_(world),
      hindsight_(std::move(hindsight)),
      core_flags_(world.cores.size()),
      bank_flags_(world.chip.banks.size()),
      shadows_(world) {
    const auto count_threads = [](std::span<Processor* const> some) {
        return std::transform_reduce(some.begin(), some.end(), uint16_t{0}, std::plus{}, thread_count);
    };
    threads_.resize(count_threads(processors));
    uint16_t id = 0;
    for (Core& core : world.cores) {
        const uint16_t count = count_threads(core.processors);
        if (count > kThreadsPerCore) throw std::invalid_argument("a core has too many kernels");
        const Clock clock(id, count, threads_.size());
        for (Processor* processor : core.processors) {
            processor->thread = id;
            processor->trail = &core.trail;
            for (int n = 0; n < thread_count(processor); ++n, ++id) {
                Thread& thread = threads_[id];
                thread.id = id;
                thread.kernel = processor->kernel;
                thread.core = core.number;
                thread.clock = clock;
            }
        }
    }
}

// On a card each of a compute kernel's threads runs its instructions, or whichever one a macro names. So they are taken
// to come after what either engine has waited for, and before what either does next.
Thread& Detector::own_thread(const Processor& processor) {
    Thread& thread = threads_[processor.thread];
    if (processor.compute) {
        thread.start_learning();
        for (const bool packs : {false, true}) {
            Thread& other = engine(processor, packs);
            other.start_learning();
            thread.clock.join(other.clock);
        }
    }
    return thread;
}

Thread& Detector::engine(const Processor& processor, bool packs) {
    return threads_[processor.thread + (processor.compute ? 1 + packs : 0)];
}

void Detector::tell_engines(const Processor& processor, bool all) {
    if (!processor.compute) return;
    const Thread& thread = threads_[processor.thread];
    for (const bool packs : {false, true}) {
        Clock& clock = engine(processor, packs).clock;
        all ? clock.join(thread.clock) : clock.set(thread.now());
    }
}

void Detector::follow(Core& core) {
    Processor& processor = *core.last_to_run;
    Thread& thread = own_thread(processor);
    std::vector<Ref<Access>> unordered;
    size_t count = 0;
    for (const riscv::Run& run : core.trail.runs()) {
        const bool is_in_order = count++ < riscv::Trail::kMostInOrder;
        const Place place{riscv::Image::address_of(run.index), run.ra};
        if (run.kind == riscv::Run::kLoad) {
            scalar_load(thread, place, run.range, processor.image->instructions[run.index].steers);
            continue;
        }
        const auto change = run.kind == riscv::Run::kStore ? Bytes::Change::kDifferent : Bytes::Change::kSame;
        Ref<Access> store = scalar_store(processor, place, run.range, {tensix.l1->bytes + run.range.start, change});
        if (!is_in_order) unordered.push_back(std::move(store));
    }
    // Any of these may have come last, and turn out to be a flag that tells of the rest.
    for (const Ref<Access>& store : unordered) store->clock.set(thread.now());
    core.trail.clear();
    tell_engines(processor, false);
}

void Detector::load(Processor& processor, Range range) {
    const Node node{false, processor.core->number};
    const riscv::Instruction& instruction = processor.next();
    if (kArgs.contains(range.start)) return;
    Thread& thread = own_thread(processor);
    if (!instruction.polls && !kSemaphores.contains(range.start)) {
        scalar_load(thread, place_of(processor), range, instruction.steers);
        return tell_engines(processor, false);
    }
    uint32_t value = 0;
    std::memcpy(&value, processor.l1->bytes + range.start, range.size());
    const riscv::Look seen = riscv::examine_look(processor, range.start, value);
    if (seen.shows_nothing) return void(flag(node, range));
    const bool over_noc = look(thread, place_of(processor), node, range, seen.wanted);
    tell_engines(processor, true);
    if (over_noc && instruction.polls && !instruction.fenced && !world_.chip.arch.is_wormhole())
        note(world_, Check::L1Cache, processor.site(),
             text("polls ", describe(world_, node, range.start),
                  ", which the NoC writes, with no invalidate_l1_cache() in the loop. That would never end with the L1 "
                  "data cache on; ttnn leaves it off"));
}

// Loads that steer the kernel, against writes of a few bytes, are polls that the binary did not show.
void Detector::scalar_load(Thread& thread, Place place, Range range, bool steers) {
    constexpr uint32_t kWord = sizeof(uint32_t);
    const Node node{false, thread.core};
    const bool polls = steers && range.size() <= kLongestScan;
    const auto is_flag = [&](Range word) {
        if (has_flag(node, word)) return true;
        const Cell* cell = polls ? shadows_.find(node, word.start) : nullptr;
        return cell && cell->writer && cell->writer->range.size() <= kUnitBytes && cell->writer->kind != Kind::kRead &&
               !cell->writer->is_known(thread.clock);
    };
    const auto read_up_to = [&](uint32_t end) {
        if (range.start == end) return;
        const Ref<Access> access = thread.repeat(Kind::kLoad, place);
        access->polls = polls;
        read(node, {range.start, end}, access);
    };
    const bool may_look = polls || range.size() <= kWord;
    for (uint32_t at = range.start; may_look && at < range.end; at += kWord) {
        const Range word{at, std::min(at + kWord, range.end)};
        if (!is_flag(word)) continue;
        read_up_to(at);
        look(thread, place, node, word, std::nullopt);
        range.start = word.end;
    }
    read_up_to(range.end);
}

void Detector::store(Processor& processor, Range range, const uint8_t* data) {
    own_thread(processor);
    scalar_store(processor, place_of(processor), range, {data, Bytes::Change::kCompare});
    tell_engines(processor, false);
}

Ref<Access> Detector::scalar_store(Processor& processor, Place place, Range range, Bytes bytes) {
    Thread& thread = threads_[processor.thread];
    const Node node{false, thread.core};
    check_overrun(world_, processor, thread.site(place), range);
    const bool signals = has_flag(node, range);
    const Ref<Access> access = signals ? thread.begin(Kind::kStore, place) : thread.repeat(Kind::kStore, place);
    if (signals) thread.signal(place);
    access->range = range;
    write(node, range, access, bytes);
    return access;
}

// A tile reaches the packer through the registers, and so after all that the unpacker has done.
void Detector::tile(Processor& processor, Range range, bool packs) {
    const Node node{false, processor.core->number};
    Thread &unpacker = engine(processor, false), &packer = engine(processor, true);
    if (processor.next().is(abi::Trap::kCbReserve)) return;  // the unit sets a CB aside, and unpacks nothing
    if (!packs) return void(read(node, range, unpacker.repeat(Kind::kUnpack, place_of(processor))));
    if (!packer.clock.knows(unpacker.now())) {
        packer.start_learning();
        unpacker.start_learning();
        packer.clock.join(unpacker.clock);
    }
    write(node, range, packer.repeat(Kind::kPack, place_of(processor)), {nullptr, Bytes::Change::kDifferent});
}

void Detector::end_wait(Processor& processor, uint32_t address, riscv::Wanted wanted) {
    look(own_thread(processor), place_of(processor), {false, processor.core->number}, {address, address + 4}, wanted);
    tell_engines(processor, true);
}

void Detector::push(Processor& processor, const CircularBuffer& buffer, Range range) {
    Thread& thread = engine(processor, true);
    for (const Processor* other : processor.core->processors)
        if (const Access* read =
                still_open(threads_[other->thread], NocPort::stage(abi::pending::kReads), range, thread.clock);
            read && applies(world_, Check::ReadBarrier, processor) &&
            applies(world_, Check::ReadBarrier, site_of(*read)))
            fail(world_, Check::ReadBarrier, processor,
                 text("pushes ", count(range.size(), "byte"), " at ", describe(world_, *processor.core, range.start),
                      " while a read may still be filling them. That is by ", kMention, ". Call ", barrier_for(*read),
                      " first"),
                 site_of(*read));
    handovers_.give(thread, place_of(processor), buffer, true);
}

// If the pages are filled again too early, that is a race of its own.
void Detector::pop(Processor& processor, const CircularBuffer& buffer, Range range) {
    Thread& thread = engine(processor, false);
    for (const uint32_t sent : {abi::pending::kWritesSent, abi::pending::kPostedWritesSent})
        if (const Access* send = still_open(thread, NocPort::stage(sent), range, thread.clock))
            note(world_, Check::WriteSource, processor.site(),
                 text("pops pages that the write by ", kMention,
                      " may still be sending. That is harmless only while they "
                      "are not filled again. Call ",
                      barrier_for(*send), " first"),
                 site_of(*send));
    handovers_.give(thread, place_of(processor), buffer, false);
}

void Detector::grant(Processor& processor, const CircularBuffer& buffer, uint32_t pages, bool room) {
    Thread& thread = engine(processor, room);
    const Stamp now = thread.start_learning();
    if (!room) thread.last_wait = now.epoch;
    thread.waits.any = place_of(processor);
    handovers_.take(thread, buffer, pages, room);
}

bool Detector::knows_of_room(const Processor& processor, const CircularBuffer& buffer, uint32_t pages) const {
    return handovers_.knows_of_room(threads_[processor.thread + (processor.compute ? 2 : 0)], buffer, pages);
}

bool Detector::read(Node node, Range range, const Ref<Access>& access) {
    uint32_t blank_bytes = 0;
    for (const Range blank : shadows_.read(node, range, access)) {
        if (world_.checks[Check::Unwritten]) suspect(node, blank, *access);
        blank_bytes += blank.size();
    }
    const bool only_moves_junk = access->is_transfer() && blank_bytes == range.size();
    if (blank_bytes && !only_moves_junk) unwritten_.note_use();
    return only_moves_junk;
}

void Detector::suspect(Node node, Range range, const Access& access) {
    const Site site = site_of(access);
    const Core* core = node.dram ? nullptr : &world_.cores[node.index];
    const std::optional<uint32_t> cb = core ? core->cb_at(range.start) : std::nullopt;
    unwritten_.add(site, cb.value_or(abi::kMaxCbs), node, range, [&] {
        Finding finding{
            site, text(deed_of(access), " ", count(range.size(), "byte"), " at ", describe(world_, node, range.start),
                       node == Node{false, site.core} ? "" : " of " + world_.name(node), " that nothing has written")};
        if (const auto push = cb ? handovers_.last_awaited_push(core->cbs[*cb]) : std::nullopt) {
            finding.text += text(". They were pushed by ", kMention);
            finding.mentions.push_back(*push);
        }
        return finding;
    });
}

}  // namespace xbench::races
