#include "checks/deadlock.h"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "base/text.h"
#include "checks/mail.h"
#include "checks/tile_registers.h"
#include "machine/loops.h"

namespace xbench::checks {
namespace {

// How far off a kernel's count of acknowledgements can be, for a message to give the number.
constexpr int32_t kMostMiscounted = 1024;

// A message names this many of the words that a loop polls.
constexpr size_t kPollsShown = 3;

std::string cb_contents(const Processor& processor, uint32_t cb) {
    const CircularBuffer& buffer = processor.core->cbs[cb];
    return text("it holds ", buffer.filled(), " of ", count(buffer.pages, "page"));
}

std::string loop_text(World& world, const Processor& processor, EndlessLoop loop) {
    // The order in which it found them depends on where in its turn the processor was stopped.
    std::ranges::sort(loop.polls, {},
                      [](const auto& it) { return std::tuple(it.node.dram, it.node.index, it.address); });
    std::string polled;
    size_t shown = 0;
    for (const EndlessLoop::Poll& poll : loop.polls) {
        const bool local = poll.node == Node{false, processor.core->number};
        // Of a longer read, the first word says where it comes from.
        if (!local && shown && (&poll - 1)->node == poll.node) continue;
        if (shown++ == kPollsShown) {
            polled += "; and more";
            break;
        }
        uint32_t value;
        std::memcpy(&value, world.memories.to_read(poll.node, {poll.address, poll.address + 4}), sizeof value);
        polled += text(polled.empty() ? "" : "; and ", describe(world, poll.node, poll.address),
                       local ? "" : " of " + world.name(poll.node),
                       poll.relation ? text(" for it to ", poll.relation, " ", word_text(poll.operand)) : "",
                       "; it is ", word_text(value));
    }
    if (loop.polled_cb)
        polled +=
            text(polled.empty() ? "" : "; and ", "CB ", *loop.polled_cb, "; ", cb_contents(processor, *loop.polled_cb));
    if (loop.polls_barrier) polled += polled.empty() ? "a barrier" : "; and a barrier";
    return polled.empty() ? "loops for ever, and reads nothing that could end the loop" : "polls " + polled;
}

// How far the counter would have to move for the barrier to end.
std::optional<int32_t> miscount(const Processor& processor, uint32_t address, uint32_t value) {
    for (int32_t size = 1; size <= kMostMiscounted; ++size)
        for (const int32_t change : {size, -size})
            if (!riscv::foresee(processor, address, value + change).goes_round) return change;
    return std::nullopt;
}

std::string barrier_text(const World& world, const Processor& processor) {
    const auto address = static_cast<uint32_t>(processor.now.wait_detail);
    const Niu::Place place = Niu::place_of(address, world.wormhole);
    const Niu& niu = processor.core->nius[place.noc];
    const Stages stages = place.count->stages;
    const char* kind = processor.now.wait == Wait::kReadBarrier ? "a read"
                       : stages == only(Stage::kAtomicsAcked)   ? "an atomic"
                                                                : "a write";
    const std::string wait = text("waits at ", kind, " barrier on NoC ", int{place.noc});
    if (const uint32_t pending = niu.pending(*place.count)) return text(wait, " for ", count(pending, "request"));

    const auto missing = miscount(processor, address, niu.value(*place.count, 0));
    if (!missing || (stages != only(Stage::kWritesAcked) && stages != only(Stage::kAtomicsAcked)))
        return wait + ", but the kernel's count of its requests is not the NoC's";
    return text(wait, " for ", count(std::abs(*missing), "acknowledgement"), *missing > 0 ? " more" : " fewer",
                " than its multicasts get: num_dests is too ", *missing > 0 ? "large" : "small");
}

// The LLK's names for the semaphores of the three threads.
constexpr const char* kThreadSemaphores[] = {"FPU_SFPU",  "MATH_PACK",   "UNPACK_TO_DEST",   "UNPACK_OPERAND_SYNC",
                                             "PACK_DONE", "UNPACK_SYNC", "UNPACK_MATH_DONE", "MATH_DONE"};

std::string thread_semaphore_text(const Core& core, uint32_t index) {
    return text("waits for another thread to change the Tensix semaphore ", kThreadSemaphores[index], "; it is ",
                core.coprocessor->semaphore(index).value());
}

std::string instruction_text(const Processor& processor, uint32_t word) {
    using tensix::Opcode;
    if (waits_to_acquire(word)) return "waits for tile_regs_release to free the tile registers";
    if (waits_for_commit(word)) return "waits for tile_regs_commit to hand over the tile registers";
    const Opcode opcode = tensix::opcode_of(word);
    if (opcode == Opcode::SEMWAIT && bits(word, 0, 2))
        return thread_semaphore_text(*processor.core, std::countr_zero(bits(word, 2, 8) | 0x80));
    if (opcode == Opcode::ATGETM) return text("waits for another thread to release mutex ", bits(word, 0, 24));
    const bool unpacks = tensix::kUnits[word >> 24] == tensix::Unit::kUnpackers || !processor.thread;
    return unpacks ? "waits for the math thread to take the tile before"
                   : "waits for the unpack thread to give it a tile";
}

// Its thread has run all that it pushed.
std::string compute_text(const Processor& processor) {
    if (const uint32_t mailbox = processor.now.wait_detail)
        return text("waits for a word in its mailbox from ", mail_party_name(bits(mailbox, 12, 2)));
    const uint32_t address = processor.x[processor.next().rs1] + processor.next().imm;
    return thread_semaphore_text(*processor.core, bits(address, 2, 3));
}

std::string wait_text(const World& world, const Processor& processor) {
    const uint32_t first = processor.arg(0), second = processor.arg(1);
    switch (processor.now.wait) {
        case Wait::kSemaphore:
            return text("waits for ", describe(world, *processor.core, first),
                        processor.next().is(abi::Trap::kSemaphoreWait) ? " to equal " : " to be at least ",
                        word_text(second), "; it is ", word_text(processor.l1->word(first)));
        case Wait::kCbData:
            return text("waits for ", count(second, "page"), " in CB ", first, "; ", cb_contents(processor, first));
        case Wait::kCbSpace:
            return text("waits for room for ", count(second, "page"), " in CB ", first, "; ",
                        cb_contents(processor, first));
        case Wait::kIssue:
            return "waits for the NoC to take its request";
        case Wait::kCompute:
            return compute_text(processor);
        default:
            return barrier_text(world, processor);
    }
}

}  // namespace

Finding activity(World& world, const Processor& processor) {
    const bool blocked = processor.now.state == Processor::State::kBlocked && processor.now.wait != Wait::kPolling;
    // A compute processor runs ahead of its instructions.
    if (const auto stuck =
            blocked && processor.computes() ? processor.core->coprocessor->stuck(processor.thread) : std::nullopt) {
        const std::string wait = instruction_text(processor, stuck->word);
        if (!processor.waits_for(Wait::kCompute) || !processor.now.wait_detail) return {stuck->site, wait};
        return {stuck->site, text(wait, ". Further on, ", kMention, " ", compute_text(processor)), {processor.site()}};
    }

    Finding finding{processor.site(), "is running"};
    const auto loop = blocked && !processor.now.in_flight ? std::nullopt : find_endless_loop(world, processor);
    if (loop && (!blocked || loop->reads)) {
        finding.site.pc = riscv::Image::address_of(loop->pc);
        finding.text = loop_text(world, processor, *loop);
    } else if (blocked) {
        finding.text = wait_text(world, processor);
    }
    return finding;
}

}  // namespace xbench::checks
