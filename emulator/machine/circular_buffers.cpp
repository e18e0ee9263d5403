#include "machine/circular_buffers.h"

#include <algorithm>

#include "machine/accesses.h"
#include "machine/compute_processor.h"
#include "machine/text.h"
#include "races/detector.h"

namespace xbench {
namespace {

using abi::Trap;

// One trap on one CB.
class Call {
public:
    Call(World& world, Processor& processor)
        : world_(world),
          races_(world.races.get()),
          processor_(processor),
          cb_(processor.arg(0)),
          pages_(processor.arg(1)),
          buffer_(processor.tensix->cbs[cb_]),
          view_(processor.local.context.cbs[cb_]) {}

    bool wait(bool room) {
        if (pages_ > buffer_.pages && applies(world_, Check::CbCapacity, processor_))
            reject(Check::CbCapacity, room ? "reserves" : "waits for", text("it holds only ", buffer_.pages));
        if (!processor_.now.cb_called) processor_.now.cb_called = processor_.time;
        if (!has_pages(buffer_, room, pages_) && !(room && reserves_before_pop())) {
            world_.scheduler.block(processor_, room ? Wait::kCbSpace : Wait::kCbData, cb_);
            return false;
        }
        granted(room);
        return true;
    }

    bool test(bool room) {
        if (sleeps_in_loop(world_, processor_)) return false;
        const bool ready = has_pages(buffer_, room, pages_);
        if (ready) granted(room);
        processor_.x[riscv::kA0] = ready;
        return true;
    }

    void push() {
        check_sole("pushes", buffer_.producer, buffer_.pushed_at);
        // Readers of sharded tensors push without reserving, which is right as long as there is room.
        const bool reserved = pages_ <= buffer_.reserved;
        if (!reserved && !has_pages(buffer_, true, pages_) && applies(world_, Check::CbCapacity, processor_))
            reject(
                Check::CbCapacity, "pushes",
                text("it has room for ", buffer_.free(), " of its ", buffer_.pages, ". Call cb_reserve_back() first"));
        if (races_ && !reserved && !races_->knows_of_room(processor_, buffer_, pages_) &&
            applies(world_, Check::CbCapacity, processor_))
            reject(Check::CbCapacity, "pushes",
                   "has not waited for the pop that made room. Call cb_reserve_back() first");
        const Range pages = advance(view_.fifo_wr_ptr, "pushes");
        buffer_.pushed += pages_;
        buffer_.reserved -= std::min(pages_, buffer_.reserved);
        buffer_.producer = &processor_;
        buffer_.pushed_at = processor_.site();
        buffer_.fault_if_reserved.reset();
        if (races_) races_->push(processor_, buffer_, pages);
        publish(Trap::kCbPush);
    }

    void pop() {
        check_sole("pops", buffer_.consumer, buffer_.popped_at);
        // A processor need not wait for what it pushed itself. A compute kernel must: it is three threads on a card.
        const bool own = buffer_.producer == &processor_ && !processor_.compute && has_pages(buffer_, false, pages_);
        // Nor for a tensor's shard, which is there from the start.
        const bool present = buffer_.backed_by_tensor && !buffer_.producer;
        if (pages_ > buffer_.awaited && !own && !present && applies(world_, Check::CbPop, processor_))
            reject(Check::CbPop, "pops",
                   text("has waited for ", buffer_.awaited, " (it holds ", buffer_.filled(),
                        "). Call cb_wait_front() first"));
        const Range pages = advance(view_.fifo_rd_ptr, "pops");
        buffer_.awaited -= std::min(pages_, buffer_.awaited);
        buffer_.popped += pages_;
        buffer_.consumer = &processor_;
        buffer_.popped_at = processor_.site();
        if (races_) races_->pop(processor_, buffer_, pages);
        publish(Trap::kCbPop);
    }

private:
    void reject(Check check, const char* verb, const std::string& reason) const {
        fail(world_, check, processor_, text(verb, " ", count(pages_, "page"), " of CB ", cb_, ", but ", reason));
    }

    bool reserves_before_pop() const {
        const auto free = static_cast<int32_t>(buffer_.pages - (buffer_.pushed - buffer_.popped));
        return processor_.compute && processor_.compute->reserve_before_pop(cb_, pages_, free);
    }

    void check_sole(const char* verb, const Processor* last, Site site) const {
        if (last && last != &processor_ && applies(world_, Check::CbOwner, processor_) &&
            applies(world_, Check::CbOwner, site))
            fail(world_, Check::CbOwner, processor_,
                 text(verb, " CB ", cb_, ", and so does ", kMention,
                      ". Each processor keeps its own pointer and count, so only one may. Give each a CB of its own"),
                 site);
    }

    void granted(bool room) {
        if (room && buffer_.fault_if_reserved) fail(world_, *buffer_.fault_if_reserved);
        uint32_t& covered = room ? buffer_.reserved : buffer_.awaited;
        covered = std::max(covered, pages_);
        if (races_) races_->grant(processor_, buffer_, pages_, room);
        const Cycle called = std::exchange(processor_.now.cb_called, std::nullopt).value_or(processor_.time);
        if (processor_.compute) processor_.compute->after_cb_call(room ? Trap::kCbReserve : Trap::kCbWait, called);
    }

    // Moves a pointer past the pages, and gives where they are.
    Range advance(uint32_t& pointer, const char* verb) const {
        const uint64_t start = pointer, end = start + uint64_t{pages_} * view_.fifo_page_size;
        if (end > view_.fifo_limit && applies(world_, Check::CbWrap, processor_))
            reject(Check::CbWrap, verb,
                   text("its pointer is ",
                        count((int64_t{view_.fifo_limit} - pointer) / std::max(view_.fifo_page_size, 1u), "page"),
                        " from the end of its ", buffer_.pages, ". A call cannot wrap: make the CB a multiple of ",
                        pages_, " pages"));
        // As on a card, only a pointer that is exactly at the end goes back.
        pointer = end == view_.fifo_limit ? end - view_.fifo_size : end;
        const auto in_l1 = [](uint64_t address) {
            return static_cast<uint32_t>(std::min<uint64_t>(address, L1::kBytes));
        };
        return {in_l1(start), in_l1(end)};
    }

    void publish(Trap call) {
        const Cycle now = processor_.time,
                    seen = processor_.compute ? processor_.compute->after_cb_call(call, now) : now;
        if (seen > now)
            world_.scheduler.publish_later(*processor_.tensix, cb_, pages_, call == Trap::kCbPush, seen);
        else
            world_.scheduler.publish(*processor_.tensix, cb_, pages_, call == Trap::kCbPush, now);
    }

    World& world_;
    races::Detector* const races_;
    Processor& processor_;
    const uint32_t cb_, pages_;
    CircularBuffer& buffer_;
    abi::CbInterface& view_;
};

}  // namespace

bool check_declared(const World& world, Processor& processor) {
    const Tensix& tensix = *processor.tensix;
    const uint32_t cb = processor.arg(0);
    if (cb < abi::kMaxCbs && tensix.cbs[cb].pages) {
        processor.now.named_cbs.set(cb);
        return true;
    }
    if (!applies(world, Check::CbIndex, processor)) return false;
    std::string declared;
    for (const uint32_t other : tensix.declared_cbs) declared += text(declared.empty() ? "" : ", ", other);
    fail(world, Check::CbIndex, processor,
         text("uses CB ", cb, ", which the program does not declare on this core. ",
              declared.empty() ? "It has no CBs" : "It has " + declared));
}

bool cb_trap(World& world, Processor& processor, Trap trap) {
    if (!world.scheduler.catch_up(processor)) return false;
    if (check_declared(world, processor)) {
        Call call(world, processor);
        if (trap == Trap::kCbPush) {
            call.push();
        } else if (trap == Trap::kCbPop) {
            call.pop();
        } else if (trap == Trap::kCbReserve || trap == Trap::kCbWait) {
            if (!call.wait(trap == Trap::kCbReserve)) return false;
        } else if (!call.test(trap == Trap::kCbCanReserve)) {
            return false;
        }
    }
    // A compute kernel's calls are charged to the thread that makes them.
    if (!processor.compute) processor.time += world.costs.cb_call;
    return true;
}

}  // namespace xbench
