// The detector's part that follows the pages of CBs.
#include <algorithm>

#include "base/text.h"
#include "races/detector.h"
#include "races/report.h"

namespace xbench::races {

// A push or a pop takes effect when its count is stored, which a compute kernel's stream does later.
void Detector::calls(Processor& processor, abi::Trap trap, const CbCall& call) {
    const bool is_declared = call.cb < abi::kMaxCbs && processor.core->cbs[call.cb].pages;
    if (is_declared && (trap == abi::Trap::kCbPush || trap == abi::Trap::kCbPop))
        thread_of(processor).uncounted.push_back(call);
    if (is_declared && call.pages && trap == abi::Trap::kCbPop) check_pushed(processor, call);
    if (is_declared && call.pages && trap == abi::Trap::kCbWait) check_wait(processor, call.cb);
}

// A pop that overtakes its push makes the count of pages wrap round, so that a wait ends at once. Compute kernels often
// end by popping what they have not used, and a shard needs no push, so those pops are wrong only if a wait follows.
void Detector::check_pushed(const Processor& processor, const CbCall& call) {
    const CircularBuffer& buffer = processor.core->cbs[call.cb];
    const Clock& clock = thread_of(processor).clock;
    if (handovers_.knows_of_pages(clock, buffer, call)) return;
    const EarlyPop pop{processor.site(), call};
    const bool takes_over = buffer.popped.writer && buffer.popped.writer != &processor;  // cb_owner speaks of that
    if (processor.computes() || buffer.backed_by_tensor || takes_over)
        locals_[processor.core->number].early_pops[call.cb] = pop;
    else
        reject_pop(buffer, pop, clock, std::nullopt);
}

void Detector::check_wait(const Processor& processor, uint32_t cb) {
    const CircularBuffer& buffer = processor.core->cbs[cb];
    Thread& thread = thread_of(processor);
    std::map<uint32_t, EarlyPop>& early_pops = locals_[thread.core].early_pops;
    if (const auto pop = early_pops.find(cb); pop != early_pops.end() && pop->second.site.kernel == processor.kernel) {
        if (!handovers_.knows_of_pages(thread.clock, buffer, pop->second.call))
            reject_pop(buffer, pop->second, thread.clock, processor.site());
        early_pops.erase(pop);
    }
    // A data-movement kernel's wait counts from all pops so far, whoever made them. A compute kernel's, from its own.
    if (processor.computes()) return;
    if (const auto pop = handovers_.begin_wait(thread, processor.site(), buffer))
        reject_rivals(cb, processor.site(), *pop);
}

void Detector::reject_pop(const CircularBuffer& buffer, const EarlyPop& pop, const Clock& clock,
                          std::optional<Site> wait) {
    if (!judge_.applies(Check::CbPop, pop.site) || (wait && !judge_.applies(Check::CbPop, *wait))) return;
    CbCall known = pop.call;
    while (known.pages && !handovers_.knows_of_pages(clock, buffer, known))
        known.pages = std::min(known.pages - 1, buffer.pages);
    judge_.fail(
        Check::CbPop, pop.site,
        text("pops ", count(pop.call.pages, "page"), " of CB ", pop.call.cb, ", but has waited for ", known.pages,
             wait ? text(". If that overtakes the push, the wait by ", kMention, " ends at once") : "",
             "\nCall cb_wait_front() first"),
        wait);
}

void Detector::reject_rivals(uint32_t cb, Site wait, Site pop) {
    if (!judge_.applies(Check::CbOwner, wait) || !judge_.applies(Check::CbOwner, pop)) return;
    const std::string words = text(
        "waits for pages of CB ", cb, " that ", kMention,
        " may pop before it looks, and then the wait is for later pages or never ends\nGive each processor a CB of "
        "its own, or pop only after a signal that this wait is over");
    // A processor that waits for its own push has a head start of all the other's work on those pages.
    const Core& core = world_.cores[wait.core];
    if (core.cbs[cb].pushed.writer == &core.processor_at(wait))
        judge_.note(Check::CbOwner, wait, words, pop);
    else
        judge_.fail(Check::CbOwner, wait, words, pop);
}

void Detector::grants(Processor& processor, const CbCall& call) {
    Thread& thread = thread_of(processor);
    const Stamp now = thread.start_learning();
    if (!call.at_back) thread.last_wait = now.epoch;
    thread.waits.any = place_of(processor.site());
    handovers_.take(thread, processor.core->cbs[call.cb], call);
    tell_stream(processor);
}

void Detector::counts(const tensix::Origin& origin, tensix::Party party, uint32_t cb, bool pushed) {
    const Site site = origin.site;
    const Core& core = world_.cores[site.core];
    const Processor& processor = core.processor_at(site);
    Thread& thread = thread_of(processor);
    const bool is_direct = party == tensix::Party::kProcessor;
    if (is_direct) thread.tick(), thread.signal(place_of(site));
    const Clock& clock = is_direct ? thread.clock : locals_[site.core].pipeline->count(origin, pushed);

    const auto is_this = [&](const CbCall& call) { return call.cb == cb && call.at_back == pushed; };
    if (const auto call = std::ranges::find_if(thread.uncounted, is_this); call != thread.uncounted.end()) {
        pushed ? check_push(site, *call, clock) : check_pop(thread, site, *call);
        thread.uncounted.erase(call);
    }
    if (const auto wait = pushed ? std::nullopt : handovers_.unseen_wait(clock, site, core.cbs[cb]))
        reject_rivals(cb, *wait, site);
    handovers_.give(clock, site, core.cbs[cb], pushed);
}

void Detector::check_push(Site site, const CbCall& call, const Clock& clock) {
    const Core& core = world_.cores[site.core];
    // Readers of sharded tensors push without reserving, which is right as long as there is room.
    if (!handovers_.knows_of_room(clock, site, core.cbs[call.cb], call) && judge_.applies(Check::CbCapacity, site))
        judge_.fail(Check::CbCapacity, site,
                    text("pushes ", count(call.pages, "page"), " of CB ", call.cb,
                         ", but has not waited for the pop that made room\nCall cb_reserve_back() first"));
    const Range range = call.range();
    for (const Processor* other : core.processors)
        if (const Access* read = thread_of(*other).still_open(Stage::kReads, range, clock);
            read && judge_.applies(Check::ReadBarrier, site) && judge_.applies(Check::ReadBarrier, site_of(*read)))
            judge_.fail(Check::ReadBarrier, site,
                        text("pushes ", count(range.size(), "byte"), " at ", describe(world_, core, range.start),
                             " while a read may still be filling them. That is by ", kMention, "\nCall ",
                             barrier_for(*read), " first"),
                        site_of(*read));
}

// If the pages are filled again too early, that is a race of its own. After a CB's last pop they are not.
// Nor are they behind a linked multicast, if the refill needs a later request.
void Detector::check_pop(Thread& thread, Site site, const CbCall& call) {
    if (auto earlier = thread.early_pops.extract(call.cb)) {
        const auto [pop, send, barrier] = earlier.mapped();
        judge_.note(Check::WriteSource, pop,
                    text("pops pages that the write by ", kMention,
                         " may still be sending. That is harmless only while they are not filled again\nCall ", barrier,
                         " first"),
                    send);
    }
    for (const Stage sent : {Stage::kWritesSent, Stage::kPostedWritesSent})
        if (const Access* send = thread.still_open(sent, call.range(), thread.clock); send && !send->linked)
            thread.early_pops[call.cb] = {site, site_of(*send), barrier_for(*send)};
}

}  // namespace xbench::races
