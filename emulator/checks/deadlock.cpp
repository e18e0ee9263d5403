#include "checks/deadlock.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "machine/loops.h"
#include "base/text.h"

namespace xbench {
namespace {

using State = Processor::State;

// A message names this many of the words that a loop polls.
constexpr size_t kPollsShown = 3;

std::string cb_contents(const Processor& processor, uint32_t cb) {
    const CircularBuffer& buffer = processor.core->cbs[cb];
    return text("it holds ", buffer.filled(), " of ", count(buffer.pages, "page"));
}

std::string loop_text(World& world, const Processor& processor, const EndlessLoop& loop) {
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
        std::memcpy(&value, world.memories.at(poll.node, {poll.address, poll.address + 4}), sizeof value);
        polled +=
            text(polled.empty() ? "" : "; and ",
                 poll.node.dram ? hex(poll.address) : describe(world, world.cores[poll.node.index], poll.address),
                 local ? "" : " of " + world.name(poll.node),
                 poll.relation ? text(" for it to ", poll.relation, " ", word_text(poll.operand)) : "", "; it is ",
                 word_text(value));
    }
    if (loop.polled_cb)
        polled +=
            text(polled.empty() ? "" : "; and ", "CB ", *loop.polled_cb, "; ", cb_contents(processor, *loop.polled_cb));
    if (loop.polls_barrier) polled += polled.empty() ? "a barrier" : "; and a barrier";
    return polled.empty() ? "loops for ever, and reads nothing that could end the loop" : "polls " + polled;
}

std::string barrier_text(const Processor& processor) {
    const uint32_t bits = processor.arg(0), trid = processor.arg(1), noc = processor.arg(4) & abi::options::kNocMask;
    const NocPort& port = processor.now.ports[noc];
    int32_t requests = 0;
    for (int stage = 0; stage < NocPort::kStages; ++stage)
        if (bits >> stage & 1) requests = std::max(requests, port.pending[stage].of(trid));
    const int32_t missing = (bits & abi::pending::kWritesAcked ? port.missing_write_acks : 0) +
                            (bits & abi::pending::kAtomicsAcked ? port.missing_atomic_acks : 0);
    const char* kind = bits == abi::pending::kReads          ? "a read"
                       : bits == abi::pending::kAtomicsAcked ? "an atomic"
                                                             : "a write";
    const std::string wait = text("waits at ", kind, " barrier on NoC ", noc);
    if (!missing) return text(wait, " for ", count(requests, "request"));
    return text(wait, " for ", count(std::abs(missing), "acknowledgement"), missing > 0 ? " more" : " fewer",
                " than its multicasts get: num_dests is too ", missing > 0 ? "large" : "small");
}

std::string wait_text(const World& world, const Processor& processor) {
    const uint32_t a0 = processor.arg(0), a1 = processor.arg(1);
    switch (processor.now.wait) {
        case Wait::kSemaphore: {
            const bool exact = static_cast<abi::Trap>(processor.next().imm) == abi::Trap::kSemaphoreWait;
            return text("waits for ", describe(world, *processor.core, a0), exact ? " to equal " : " to be at least ",
                        word_text(a1), "; it is ", word_text(processor.l1->word(a0)));
        }
        case Wait::kCbData:
            return text("waits for ", count(a1, "page"), " in CB ", a0, "; ", cb_contents(processor, a0));
        case Wait::kCbSpace:
            return text("waits for room for ", count(a1, "page"), " in CB ", a0, "; ", cb_contents(processor, a0));
        case Wait::kIssue:
            return "waits for the NoC to take its request";
        default:
            return barrier_text(processor);
    }
}

}  // namespace

Finding activity(World& world, const Processor& processor) {
    Finding finding{processor.site(), "is running"};
    const bool blocked = processor.now.state == State::kBlocked && processor.now.wait != Wait::kPolling;
    const auto loop = blocked && !processor.now.in_flight ? std::nullopt : find_endless_loop(world, processor);
    if (loop && (!blocked || loop->reads)) {
        finding.site.pc = riscv::Image::address_of(loop->pc);
        finding.text = loop_text(world, processor, *loop);
    } else if (blocked) {
        finding.text = wait_text(world, processor);
        if (processor.now.wait == Wait::kIssue) finding.site.pc -= 4;  // its pc has moved on already
    }
    for (const NocPort& port : processor.now.ports)
        if (port.chain)
            finding = {finding.site,
                       finding.text + ". It has a linked multicast open, sent by " + kMention,
                       {port.chain->site}};
    return finding;
}

}  // namespace xbench
