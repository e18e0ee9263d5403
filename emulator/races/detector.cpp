#include "races/detector.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <stdexcept>

#include "base/text.h"
#include "races/report.h"

namespace xbench::races {
namespace {

using Kind = Access::Kind;

// A loop may poll a flag for each core in turn.
constexpr uint32_t kLongestScan = 1024;

constexpr size_t kMailboxWords = 4;

// Blackhole's matmul_block asks here whether the chip's power manager wants it to slow down.
constexpr Range kThrottle{16, 20};

// The engines follow a compute kernel's last processor.
uint16_t thread_count(const Processor* processor) {
    return processor->thread == tensix::kThreads - 1 ? 1 + Pipeline::kThreads - tensix::kThreads : 1;
}

}  // namespace

Detector::Detector(World& world, Judge& judge, const Strays& strays, std::span<Processor* const> processors,
                   Hindsight hindsight)
    : world_(world),
      judge_(judge),
      strays_(strays),
      hindsight_(std::move(hindsight)),
      processors_(processors.size()),
      locals_(world.cores.size()),
      core_flags_(world.cores.size()),
      bank_flags_(world.chip.banks.size()),
      shadows_(scene_, [this](const Access& send) { return goes_to_flag(send); }) {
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
            processors_[processor->number] = &threads_[id];
            processor->trail = &core.trail;
            for (int n = 0; n < thread_count(processor); ++n, ++id) {
                Thread& thread = threads_[id];
                thread.id = id;
                thread.kernel = processor->kernel;
                thread.core = core.number;
                thread.computes = processor->computes();
                thread.clock = clock;
            }
        }
        if (!core.coprocessor) continue;
        const std::span<Thread, Pipeline::kThreads> threads(&thread_of(*core.threads[0]), Pipeline::kThreads);
        locals_[core.number].pipeline = std::make_unique<Pipeline>(core, threads);
    }
}

void Detector::tell_stream(const Processor& processor) {
    if (processor.computes()) locals_[processor.core->number].pipeline->tell_stream(processor);
}

void Detector::follows(Core& core) {
    Processor& processor = *core.last_to_run;
    Thread& thread = thread_of(processor);
    std::vector<Ref<Access>> unordered;
    size_t count = 0;
    for (const riscv::Run& run : core.trail.runs()) {
        const bool is_in_order = count++ < riscv::Trail::kMostInOrder;
        if (world_.firmware_memory.is_scratch(run.range.start) || run.range == kThrottle) continue;
        const Place place{riscv::Image::address_of(run.index), run.ra, processor.thread};
        if (run.kind == riscv::Run::kLoad) {
            scalar_load(thread, place, run.range, processor.image->instructions[run.index].steers);
            continue;
        }
        const auto change = run.kind == riscv::Run::kStore ? Bytes::Change::kDifferent : Bytes::Change::kSame;
        Ref<Access> store = scalar_store(thread, place, run.range, {core.l1->to_read(run.range), change});
        if (!is_in_order) unordered.push_back(std::move(store));
    }
    // Any of these may have come last, and turn out to be a flag that tells of the rest.
    for (const Ref<Access>& store : unordered) store->own_setting().clock.set(thread.now());
    core.trail.clear();
    tell_stream(processor);
}

void Detector::accesses(Processor& processor, const MemoryAccess& access) {
    const Range range = access.range();
    if (range.start >= world_.chip.arch.l1_bytes || world_.firmware_memory.is_scratch(range.start)) return;
    if (access.stored)
        scalar_store(thread_of(processor), place_of(processor.site()), range, {access.stored, Bytes::Change::kCompare});
    else if (!kArgs.contains(range.start))
        load(processor, range);
    tell_stream(processor);
}

void Detector::load(Processor& processor, Range range) {
    const Node node{false, processor.core->number};
    const Place place = place_of(processor.site());
    const riscv::Instruction& instruction = processor.next();
    Thread& thread = thread_of(processor);
    if (!instruction.polls && !kSemaphores.contains(range.start))
        return scalar_load(thread, place, range, instruction.steers);
    uint32_t value = 0;
    std::memcpy(&value, processor.l1->load(range), range.size());
    const riscv::Look seen = riscv::examine_look(processor, range.start, value);
    if (seen.shows_nothing) return void(flag(node, range));
    const bool over_noc = look(thread, place, node, range, seen.wanted);
    if (over_noc && instruction.polls && !instruction.fenced && !world_.wormhole)
        judge_.note(Check::L1Cache, processor.site(),
                    text("polls ", describe(world_, node, range.start),
                         ", which the NoC writes, with no invalidate_l1_cache() in the loop. That would never end with "
                         "the L1 data cache on; ttnn leaves it off"));
}

// Loads that steer the kernel, against writes of a few bytes, are polls that the binary did not show.
void Detector::scalar_load(Thread& thread, Place place, Range range, bool steers) {
    constexpr uint32_t kWord = sizeof(uint32_t);
    const Node node{false, thread.core};
    const bool polls = steers && range.size() <= kLongestScan;
    const auto is_flag = [&](Range word) {
        if (has_flag(node, word)) return true;
        const Cell* cell = polls ? shadows_.find(node, word.start) : nullptr;
        const Access* writer = cell ? cell->writer() : nullptr;
        return writer && writer->range.size() <= kUnitBytes && writer->kind != Kind::kRead &&
               !writer->is_known(thread.clock);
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

Ref<Access> Detector::scalar_store(Thread& thread, Place place, Range range, Bytes bytes) {
    const Node node{false, thread.core};
    const bool signals = has_flag(node, range);
    const Ref<Access> access = signals ? thread.begin(Kind::kStore, place) : thread.repeat(Kind::kStore, place);
    if (signals) thread.signal(place);
    access->range = range;
    write(node, range, access, bytes);
    return access;
}

void Detector::traps(Processor& processor, abi::Trap trap) {
    using abi::Trap;
    const uint32_t core = processor.core->number;
    if (trap == Trap::kSemaphoreWait || trap == Trap::kSemaphoreWaitMin) {
        // A word is a flag from the start of a wait on it.
        if (const uint32_t address = processor.arg(0); address % 4 == 0 && world_.memories.contains({}, address, 4))
            flag({false, core}, {address, address + 4});
    } else if (trap == Trap::kLongTransfer) {
        thread_of(processor).long_transfer.bytes_left = processor.arg(0);
    } else if (processor.computes() && processor.thread == checks::kUnpack &&
               (trap == Trap::kOperation || trap == Trap::kInit || trap == Trap::kUninit)) {
        const auto family = static_cast<abi::Family>(processor.arg(0));
        locals_[core].untilizes.set(processor, trap == Trap::kOperation && family == abi::Family::kUntilize);
    }
}

void Detector::ends_wait(Processor& processor, uint32_t address, riscv::Wanted wanted) {
    look(thread_of(processor), place_of(processor.site()), {false, processor.core->number}, {address, address + 4},
         wanted);
    tell_stream(processor);
}

void Detector::mails(Processor& processor, tensix::Signal signal, bool sends) {
    Thread& thread = thread_of(processor);
    std::deque<Clock>& letters = locals_[thread.core].mailboxes[signal.channel];
    if (sends) {
        thread.tick();
        thread.signal(place_of(processor.site()));
        return letters.push_back(thread.clock);
    }
    if (letters.size() > kMailboxWords && thread.clock.covers(letters[kMailboxWords]))
        judge_.note(Check::Mailbox, processor.site(),
                    text("reads its mailbox only after the sender has put over ", kMailboxWords,
                         " words in it. That is all that a card's holds, and a sender that it stalls would hang\nPass "
                         "the words through a CB"));
    thread.learn_near(letters.front());
    letters.pop_front();
    thread.waits.any = place_of(processor.site());
    tell_stream(processor);
}

bool Detector::read(Node node, Range range, const Ref<Access>& access) {
    uint32_t blank_bytes = 0;
    for (const Range blank : shadows_.read(node, range, access)) {
        if (judge_.is_on(Check::Unwritten)) suspect(node, blank, *access);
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
