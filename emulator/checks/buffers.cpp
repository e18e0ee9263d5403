#include "checks/buffers.h"

#include "base/text.h"
#include "checks/accesses.h"
#include "machine/circular_buffers.h"

namespace xbench::checks {

using abi::Trap;

void Buffers::call(const Processor& processor, Trap trap, const CbCall& call) {
    const Site site = processor.site();
    if (!check_declared(judge_, site, core_, call.cb)) return;
    filler(processor).named.set(call.cb);
    if (trap == Trap::kCbPush) {
        // A compute thread's push takes place when its instructions get there.
        const Processor* last = end_of(call).owner;
        if (!processor.computes()) check_room(site, call, false, last && last != &processor);
        move_on(processor, "pushes", call);
        if_reserved_.erase(call.cb);
    } else if (trap == Trap::kCbPop) {
        hint_at_pop(site, call);
        move_on(processor, "pops", call);
    } else {
        cbs_[call.cb].is_awaited |= !call.at_back;
        if (auto overflow = if_used_.extract(call.cb)) judge_.fail(overflow.mapped());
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
    if (core_.cbs[cb].pages) check_room(site, {cb, total - before, true, before, 0, 0, 0}, true, false);
}

void Buffers::explain_wait(const Processor& processor, Finding& finding) const {
    const bool reserves = processor.waits_for(Wait::kCbSpace);
    if (!reserves && !processor.waits_for(Wait::kCbData)) return;
    const Ends& ends = cbs_[processor.now.wait_detail];
    const End& end = reserves ? ends.back : ends.front;
    if (!end.owner || end.owner == &processor) return;
    finding.text += text(". CB ", processor.now.wait_detail, " is ", reserves ? "pushed" : "popped", " by ", kMention);
    finding.mentions.push_back(end.site);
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
void Buffers::check_room(Site site, const CbCall& call, bool for_packer, bool takes_over) {
    const int32_t free = room(call.cb, call.count, for_packer);
    if (int64_t{call.pages} <= free || !judge_.applies(Check::CbCapacity, site)) return;
    const Violation overflow{
        {site, text("pushes ", count(call.pages, "page"), " of CB ", call.cb, ", but it has room for ", free,
                    " of its ", core_.cbs[call.cb].pages, "\nCall cb_reserve_back() first")},
        Check::CbCapacity};
    // Two kernels that share a scratch CB may each end with a push. Its count matters only to a wait or a reserve.
    if (takes_over && !cbs_[call.cb].is_awaited)
        if_used_.try_emplace(call.cb, overflow);
    else
        judge_.fail(overflow);
}

// Whether such a pop can do harm is a matter of order, which the race detector knows.
void Buffers::hint_at_pop(Site site, const CbCall& call) {
    if (call.pages <= covered(call) || core_.cbs[call.cb].backed_by_tensor) return;
    judge_.hint(Check::CbPop, site, [&] {
        return text("pops ", count(call.pages, "page"), " of CB ", call.cb, ", but has waited for ", covered(call));
    });
}

void Buffers::move_on(const Processor& processor, const char* verb, const CbCall& call) {
    const Site site = processor.site();
    End& end = end_of(call);
    if (end.owner && end.owner != &processor && judge_.applies(Check::CbOwner, site) &&
        judge_.applies(Check::CbOwner, end.site)) {
        const std::string deed = text(verb, " CB ", call.cb, ", and so does ", kMention);
        // After turns of the whole CB the two pointers agree. The race detector sees to it that they are turns.
        if (cb_call(*end.owner, call.cb, 0, call.at_back).pointer == call.pointer)
            judge_.note(Check::CbOwner, site,
                        deed +
                            ". Each keeps its own pointer, and a compute kernel its own count, so that works only "
                            "in turns of the whole CB",
                        end.site);
        else
            judge_.fail(
                Check::CbOwner, site,
                deed + ". Each processor keeps its own pointer and count, so only one may\nGive each a CB of its own",
                end.site);
    }
    end.owner = &processor;
    end.site = site;

    if (call.pointer + uint64_t{call.pages} * call.page_bytes <= call.limit) return;
    const int64_t left = (int64_t{call.limit} - call.pointer) / std::max(call.page_bytes, 1u);
    reject(Check::CbWrap, site, verb, call,
           text("its pointer is ", count(left, "page"), " from the end of its ", core_.cbs[call.cb].pages,
                ". A call cannot wrap\nMake the CB a multiple of ", call.pages, " pages"));
}

}  // namespace xbench::checks
