#include "checks/buffers.h"

#include "base/text.h"
#include "checks/accesses.h"

namespace xbench::checks {

using abi::Trap;

void Buffers::call(const Processor& processor, Trap trap, const CbCall& call) {
    const Site site = processor.site();
    if (!check_declared(judge_, site, core_, call.cb)) return;
    filler(processor).named.set(call.cb);
    if (const auto pop = if_used_.find(call.cb); trap != Trap::kCbPop && pop != if_used_.end())
        judge_.fail(if_used_.extract(pop).mapped());
    if (trap == Trap::kCbPush) {
        // A compute thread's push takes place when its instructions get there.
        if (!processor.computes()) check_room(site, call, false);
        move_on(processor, "pushes", call);
        if_reserved_.erase(call.cb);
    } else if (trap == Trap::kCbPop) {
        check_pop(processor, call);
        move_on(processor, "pops", call);
    } else {
        cbs_[call.cb].is_unpacked |= processor.computes() && !call.at_back;
        if (const uint32_t pages = core_.cbs[call.cb].pages; call.pages > pages)
            reject(Check::CbCapacity, site, call.at_back ? "reserves" : "waits for", call,
                   text("it holds only ", pages));
    }
}

void Buffers::grant(const CbCall& call) {
    if (call.pages > covered(call)) end_of(call).granted = call.count + call.pages;
    if (const auto overrun = if_reserved_.find(call.cb); call.at_back && overrun != if_reserved_.end())
        judge_.fail(if_reserved_.extract(overrun).mapped());
}

void Buffers::publish(Site site, uint32_t cb) {
    const uint32_t total = core_.cbs[cb].pushed.total(), before = std::exchange(published_[cb], total);
    if (core_.cbs[cb].pages) check_room(site, {cb, total - before, true, before, 0, 0, 0}, true);
}

uint32_t Buffers::covered(const CbCall& call) const {
    const Ends& ends = cbs_[call.cb];
    return std::max<int32_t>((call.at_back ? ends.back : ends.front).granted - call.count, 0);
}

int32_t Buffers::room(uint32_t cb, uint32_t pushed, bool for_packer) const {
    const CircularBuffer& buffer = core_.cbs[cb];
    const uint32_t popped = buffer.popped.total();
    const uint32_t held = for_packer && cbs_[cb].is_unpacked ? covered({cb, 0, false, popped, 0, 0, 0}) : 0;
    return buffer.pages - (pushed - popped) + held;
}

bool Buffers::is_reserved(uint32_t cb) const { return covered({cb, 0, true, core_.cbs[cb].pushed.total(), 0, 0, 0}); }

void Buffers::reject(Check check, Site site, const char* verb, const CbCall& call, const std::string& reason) {
    if (judge_.applies(check, site))
        judge_.fail(check, site, text(verb, " ", count(call.pages, "page"), " of CB ", call.cb, ", but ", reason));
}

// Readers of sharded tensors push without reserving, which is right as long as there is room.
void Buffers::check_room(Site site, const CbCall& call, bool for_packer) {
    if (const int32_t free = room(call.cb, call.count, for_packer); int64_t{call.pages} > free)
        reject(Check::CbCapacity, site, "pushes", call,
               text("it has room for ", free, " of its ", core_.cbs[call.cb].pages, "\nCall cb_reserve_back() first"));
}

void Buffers::check_pop(const Processor& processor, const CbCall& call) {
    if (call.pages <= covered(call)) return;
    const CircularBuffer& buffer = core_.cbs[call.cb];
    const Processor* producer = cbs_[call.cb].back.owner;
    const Cycle time = processor.computes() ? processor.time : noc::kNever;
    const auto filled = static_cast<int32_t>(buffer.pushed.at(time).total - call.count);
    // A kernel need not wait for what it has pushed itself, nor for a tensor's shard, which is there from the start.
    if (producer ? producer->kernel == processor.kernel && int64_t{call.pages} <= filled : buffer.backed_by_tensor)
        return;
    const Site site = processor.site();
    if (producer || !processor.computes()) {
        return reject(Check::CbPop, site, "pops", call,
                      text("has waited for ", covered(call), " (it holds ", filled, ")\nCall cb_wait_front() first"));
    }
    // Compute kernels often end by popping a CB that only some of their configurations use.
    if (!judge_.applies(Check::CbPop, site)) return;
    const std::string deed = text("pops ", count(call.pages, "page"), " of CB ", call.cb);
    judge_.note(Check::CbPop, site, deed + ", which nothing uses");
    if_used_.try_emplace(
        call.cb,
        Violation{{site, deed + ", but has waited for 0 (it holds 0)\nCall cb_wait_front() first"}, Check::CbPop});
}

void Buffers::move_on(const Processor& processor, const char* verb, const CbCall& call) {
    const Site site = processor.site();
    End& end = end_of(call);
    if (end.owner && end.owner != &processor && judge_.applies(Check::CbOwner, site) &&
        judge_.applies(Check::CbOwner, end.site))
        judge_.fail(
            Check::CbOwner, site,
            text(verb, " CB ", call.cb, ", and so does ", kMention,
                 ". Each processor keeps its own pointer and count, so only one may\nGive each a CB of its own"),
            end.site);
    end.owner = &processor;
    end.site = site;

    if (call.pointer + uint64_t{call.pages} * call.page_bytes <= call.limit) return;
    const int64_t left = (int64_t{call.limit} - call.pointer) / std::max(call.page_bytes, 1u);
    reject(Check::CbWrap, site, verb, call,
           text("its pointer is ", count(left, "page"), " from the end of its ", core_.cbs[call.cb].pages,
                ". A call cannot wrap\nMake the CB a multiple of ", call.pages, " pages"));
}

}  // namespace xbench::checks
