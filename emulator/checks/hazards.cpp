#include "checks/hazards.h"

#include "machine/text.h"

namespace xbench {
namespace {

std::string span(const World& world, const Processor& processor, Range range) {
    return text(count(range.size(), "byte"), " at ", describe(world, *processor.tensix, range.start));
}

const char* remedy(const Claim& claim) {
    if (claim.ended_by & abi::pending::kReads) return "noc_async_read_barrier()";
    if (claim.ended_by & abi::pending::kPostedWritesSent) return "noc_async_posted_writes_flushed()";
    return "noc_async_write_barrier() or noc_async_writes_flushed()";
}

}  // namespace

void fail_on_claim(const World& world, const Processor& processor, const char* action, Range range,
                   const Claim& claim) {
    const bool source = claim.role == Claim::Role::kSource;
    const char* request = claim.ended_by & abi::pending::kReads ? "read" : "write";
    fail(source ? Check::WriteSource : Check::ReadBarrier, processor,
         text(action, " ", span(world, processor, range), " while a ", request, " may still be ",
              source ? "sending " : "filling ", range == claim.range ? "them" : span(world, processor, claim.range),
              ". Call ", remedy(claim), " first"),
         claim.site);
}

// A kernel's end has no line of its own, so these name the request's.
void check_nothing_in_flight(World& world, const Processor& processor) {
    for (const NocPort& port : processor.now.ports)
        if (port.chain && world.checks[Check::LinkedChain])
            throw Fault{{port.chain->site,
                         "ends with this linked multicast open, which keeps its path for ever. The last multicast of a "
                         "chain must not be linked"},
                        Check::LinkedChain};
    if (!world.checks[Check::InFlight]) return;
    for (const bool reads : {true, false})
        if (const Claim* claim = processor.tensix->claims.oldest(processor, reads))
            throw Fault{{claim->site,
                         text("ends with this ", reads ? "read" : "write", " of ", span(world, processor, claim->range),
                              " in flight. Call ", remedy(*claim), " first")},
                        Check::InFlight};
    // Many kernels that run well on cards end like this, so it is not a fault.
    for (const NocPort& port : processor.now.ports)
        if (port.pending[NocPort::stage(abi::pending::kAtomicsAcked)].all)
            world.journal.warnings.push_back(
                {*port.unawaited_atomic,
                 "ends before this semaphore increment is acknowledged. Call noc_async_atomic_barrier() first"});
}

}  // namespace xbench
