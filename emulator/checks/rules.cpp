#include "checks/rules.h"

#include "base/text.h"
#include "checks/deadlock.h"
#include "machine/accesses.h"

namespace xbench::checks {

using abi::Trap;

Rules::Rules(World& world, const Launch& launch, Judge& judge, const InitProbe& probe) : world_(world), judge_(judge) {
    cores_.resize(world.cores.size());
    for (const Core& core : world.cores) {
        if (core.processors.empty()) continue;
        OfCore& own = *(cores_[core.number] = std::make_unique<OfCore>(core, judge));
        if (core.coprocessor)
            own.compute = std::make_unique<OfCompute>(world, core, own.buffers, strays_, judge, probe);
        for (const Processor* processor : core.processors) {
            if (processor->number >= senders_.size()) senders_.resize(processor->number + 1);
            senders_[processor->number].only_noc = launch.kernels[processor->kernel].only_noc;
        }
    }
}

void Rules::explain_deadlock() {
    for (const auto& core : cores_) {
        if (core) core->mail.explain_deadlock();
        if (core && core->compute) core->compute->registers.explain_deadlock();
    }
}

Finding Rules::activity(const Processor& processor) {
    Finding finding = checks::activity(world_, processor);
    buffers(processor).explain_wait(processor, finding);
    for (const auto& chain : senders_[processor.number].chains) {
        if (!chain) continue;
        finding.text += text(". It has a linked multicast open, sent by ", kMention);
        finding.mentions.push_back(chain->site);
    }
    return finding;
}

void Rules::follows(Core& core) {
    const Processor& processor = *core.last_to_run;
    for (const riscv::Run& run : core.trail.runs()) {
        if (run.kind == riscv::Run::kLoad) continue;
        const Site site{processor.kernel, processor.thread, core.number, riscv::Image::address_of(run.index), run.ra};
        buffers(processor).fill(processor, site, run.range);
    }
}

void Rules::accesses(Processor& processor, const MemoryAccess& access) {
    check_access(world_, judge_, processor, access);
    if (access.stored && access.address < L1::kBytes)
        buffers(processor).fill(processor, processor.site(), access.range());
}

void Rules::traps(Processor& processor, Trap trap) {
    switch (trap) {
        case Trap::kSemaphoreWait:
        case Trap::kSemaphoreWaitMin:
            return check_semaphore(world_, judge_, processor.site(), "waits on", *processor.core, processor.arg(0));
        case Trap::kAssertFailed:
            if (!judge_.applies(Check::Assert, processor.site())) return;
            return judge_.fail(Check::Assert, processor.site(),
                               text("fails ASSERT(", read_text(processor, processor.arg(0)), ")"));
        case Trap::kDestinations:
        case Trap::kByteEnables:
        case Trap::kPageAddress:
        case Trap::kLongTransfer:
            return senders_[processor.number].hear(trap, processor.arg(0), processor.arg(1));
        case Trap::kInit:
        case Trap::kOperation:
        case Trap::kUninit:
        case Trap::kStartup:
            if (processor.computes()) compute(processor.site()).inits.hear(processor, trap);
            return;
        case Trap::kVectorOption:
        case Trap::kVectorCall:
        case Trap::kVectorCallEnd:
            if (!processor.computes()) return;
            if (trap == Trap::kVectorCall) compute(processor.site()).inits.hear(processor, trap);
            return compute(processor.site()).vector_inits.hear(processor, trap);
        case Trap::kOperands:
        case Trap::kAnyOperands:
            if (processor.computes()) compute(processor.site()).tiles.name(processor, trap == Trap::kAnyOperands);
            return;
        case Trap::kMailed:
            if (processor.computes()) mail(processor).hear(processor);
            return;
        case Trap::kPackedTile:
        case Trap::kHandOver:
            if (processor.computes()) compute(processor.site()).registers.hear(processor, trap);
            return;
        default:
            return;
    }
}

void Rules::sets_loop(Processor& processor) { compute(processor.site()).inits.forget(processor); }

void Rules::ends(Processor& processor) {
    if (!processor.computes()) check_nothing_left(judge_, processor, senders_[processor.number]);
    mail(processor).end(processor);
}

void Rules::mails(Processor& processor, tensix::Signal signal, bool sends) {
    mail(processor).pass(processor, signal.channel, sends);
}

void Rules::calls(Processor& processor, Trap trap, const CbCall& call) {
    check_stack(world_, judge_, processor);
    buffers(processor).call(processor, trap, call);
}

void Rules::grants(Processor& processor, const CbCall& call) { buffers(processor).grant(call); }

void Rules::counts(const tensix::Origin& origin, tensix::Party party, uint32_t cb, bool pushed) {
    if (pushed && party == tensix::Party::kThread) cores_[origin.site.core]->buffers.publish(origin.site, cb);
}

void Rules::requests(Processor& processor, const Request& request, std::span<const Node> targets) {
    check_stack(world_, judge_, processor);
    check_request(world_, judge_, processor, senders_[processor.number], buffers(processor), strays_, request, targets);
}

void Rules::joins(const tensix::Origin& origin, tensix::Party waiter, tensix::Party party) {
    compute(origin.site).registers.join(origin, waiter, party);
}

void Rules::synchronises(const tensix::Origin& origin, uint32_t word) {
    compute(origin.site).inits.check_started(origin);
    compute(origin.site).registers.synchronise(origin, word);
}

void Rules::touches(const tensix::Origin& origin, const tensix::TileAccess& access) {
    OfCompute& own = compute(origin.site);
    own.inits.touch(origin, access, own.registers.packed_content());
    own.tiles.touch(origin, access, own.inits.family_at(origin));
}

void Rules::uses(const tensix::Origin& origin, const tensix::DstAccess& access) {
    compute(origin.site).registers.use(origin, access, compute(origin.site).inits.family_at(origin));
}

void Rules::passes(const tensix::Origin& origin, const tensix::vector::Bracket& bracket) {
    compute(origin.site).vector_inits.pass(origin, bracket);
}

void Rules::sets_piece(const tensix::Origin& origin, uint32_t piece, uint32_t value) {
    compute(origin.site).vector_inits.set(origin, piece, value);
}

void Rules::reads_piece(const tensix::Origin& origin, const tensix::vector::Reading& reading) {
    compute(origin.site).vector_inits.read(origin, reading, compute(origin.site).inits.family_at(origin));
}

void Rules::holds_vectors(const tensix::Origin& origin, uint32_t count) {
    compute(origin.site).vector_inits.hold(origin, count);
}

}  // namespace xbench::checks
