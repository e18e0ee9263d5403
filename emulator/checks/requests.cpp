#include "checks/requests.h"

#include <algorithm>

#include "base/text.h"
#include "checks/accesses.h"

namespace xbench::checks {
namespace {

std::string point(noc::Coord coord) { return text("(", int{coord.x}, ", ", int{coord.y}, ")"); }

// The part of a transfer's end that is outside its tensor.
struct Excess {
    Range range;
    std::string reason;
};

// One call of the API, whose request may be several packets long.
struct RequestRules {
    void run(uint32_t packet_bytes) const {
        own_noc();
        chain();
        if (!(transfer.multicast ? rectangle() : destination()) || !within_memories()) return;
        shape(packet_bytes);
        if (!world.wormhole) inline_write();
        if (transfer.bytes == 0)
            return judge.note(Check::EmptyTransfer, site,
                              "makes a transfer of 0 bytes. Cards survive that, but the watcher aborts on it");
        for (const Node target : targets) far_end(target);
        if (request.has_buffer() && !intent.byte_enables) near_end();
    }

    bool on(Check check) const { return judge.applies(check, site); }

    std::string far_place() const {
        if (transfer.multicast)
            return text(hex(request.offset), " of NoC ", point(transfer.peer), " to ", point(transfer.end));
        return text(hex(request.offset), " of ",
                    targets.empty() ? "NoC " + point(transfer.peer) : world.name(targets[0]));
    }

    std::string action() const {
        const std::string bytes = count(transfer.bytes, "byte");
        const std::string local = describe(world, core, request.local);
        if (request.is_read()) return text("reads ", bytes, " from ", far_place(), " to ", local);
        if (transfer.op == noc::Op::Atomic) return "increments " + far_place();
        const char* verb = transfer.multicast ? "multicasts " : "writes ";
        return text(verb, bytes, request.has_buffer() && !intent.byte_enables ? " from " + local : "", " to ",
                    far_place());
    }

    void reject(Check check, const std::string& reason, std::optional<Site> mention = {}) const {
        judge.fail(check, site, text(action(), ", but ", reason), mention);
    }

    std::string grid() const {
        return text("the cores are at NoC ", point(world.chip.cores.front()), " to ", point(world.chip.cores.back()),
                    world.wormhole ? "" : ", less x 8 and 9", ". Kernels take NoC coordinates, not logical ones");
    }

    void own_noc() const {
        if (const auto own = sender.only_noc; own && *own != transfer.noc && on(Check::OwnNoc))
            reject(Check::OwnNoc, text("that is on NoC ", int{transfer.noc}, ", and this processor's is NoC ",
                                       int{*own}, ". The counters that barriers read are set up for that one alone"));
    }

    // Of Blackhole.
    void inline_write() const {
        const auto& overwriter = sender.overwriters[transfer.noc][transfer.buffer];
        if (transfer.op == noc::Op::Write && request.relies_on_state && overwriter && on(Check::InlineWrite) &&
            judge.applies(Check::InlineWrite, *overwriter))
            reject(Check::InlineWrite,
                   text("on Blackhole the inline write by ", kMention,
                        " has overwritten the state that this call relies on\nSet the state again"),
                   overwriter);
        if (transfer.op == noc::Op::InlineWrite && on(Check::InlineWrite))
            reject(Check::InlineWrite,
                   "on Blackhole a true inline write to memory can hang the NoC\nUse "
                   "noc_inline_dw_write<InlineWriteDst::L1>()");
        if (intent.byte_enables.value_or(0xF) != 0xF && on(Check::InlineWrite))
            reject(Check::InlineWrite, text("Blackhole ignores the byte enables, ", hex(*intent.byte_enables),
                                            ", and writes the whole word"));
    }

    void chain() const {
        const auto& open = sender.chains[transfer.noc];
        if (open && (!transfer.multicast || open->corners != request.corners) && on(Check::LinkedChain))
            reject(
                Check::LinkedChain,
                text(
                    "a linked multicast is still open, sent by ", kMention,
                    ". The request after it must go to the same rectangle, and the last of a chain must not be linked"),
                open->site);
    }

    bool destination() const {
        if (targets.empty() && on(Check::GridBounds)) reject(Check::GridBounds, "nothing is there: " + grid());
        return !targets.empty();
    }

    bool rectangle() const {
        const noc::Coord start = transfer.peer, end = transfer.end;
        const noc::Coord first = world.chip.cores.front(), last = world.chip.cores.back();
        for (const noc::Coord corner : {start, end}) {
            if (corner.x >= first.x && corner.x <= last.x && corner.y >= first.y && corner.y <= last.y) continue;
            if (on(Check::GridBounds))
                reject(Check::GridBounds, text("the corner ", point(corner), " is outside the grid: ", grid()));
            if (corner.x >= world.chip.router_x.size() || corner.y >= world.chip.router_y.size()) return false;
        }
        const auto [low, high] = transfer.noc == 0 ? std::pair{start, end} : std::pair{end, start};
        if ((low.x > high.x || low.y > high.y) && on(Check::MulticastCorners))
            reject(Check::MulticastCorners,
                   text("on NoC ", int{transfer.noc}, " the start corner must have the ",
                        transfer.noc == 0 ? "smaller" : "larger", " x and y. This order wraps round the chip and hits ",
                        count(targets.size(), "core")));
        destination_count(low, high);
        if (targets.size() == 1 && targets[0].index == core.number && on(Check::LoopbackAlone))
            reject(Check::LoopbackAlone, "that reaches only the sender, which can hang\nUse noc_async_write()");
        return !targets.empty();
    }

    void destination_count(noc::Coord low, noc::Coord high) const {
        const noc::Coord self = transfer.issuer;
        const bool inside = low.x <= self.x && self.x <= high.x && low.y <= self.y && self.y <= high.y;
        const char* itself = !inside             ? ""
                             : transfer.loopback ? ", the sender included"
                                                 : ", since only the _loopback_src calls include the sender";
        if (targets.empty() && on(Check::NumDests)) reject(Check::NumDests, text("that reaches no core", itself));
        if (!transfer.posted && intent.destinations.value_or(targets.size()) != targets.size() && on(Check::NumDests))
            reject(Check::NumDests, text("num_dests is ", *intent.destinations, " and it reaches ",
                                         count(targets.size(), "core"), itself, ". A barrier would never return"));
    }

    bool within_memories() const {
        const bool far_fits = world.memories.contains(targets[0], request.offset, transfer.bytes);
        if (far_fits && (!request.has_buffer() || world.memories.contains({}, request.local, transfer.bytes)))
            return true;
        const bool to_register =
            !targets[0].dram && request.offset <= UINT32_MAX && riscv::kBusAddresses.contains(request.offset);
        if (to_register) throw Unsupported("a NoC request to the hardware register at " + hex(request.offset));
        if (request.has_buffer() && check_undeclared_address(judge, site, core, request.local)) return false;
        if (!targets[0].dram && check_undeclared_address(judge, site, core, request.offset)) return false;
        if (!far_fits && targets[0].dram) {
            if (on(Check::TensorBounds))
                reject(Check::TensorBounds, "a DRAM bank ends at " + hex(world.chip.arch.dram_end));
        } else if (on(Check::L1Bounds)) {
            const bool private_ram = request.has_buffer() && request.local - abi::kRamBase < abi::kRamBytes;
            reject(Check::L1Bounds, private_ram ? "the NoC cannot reach a processor's stack or statics\nUse a CB"
                                                : "L1 ends at " + hex(world.chip.arch.l1_bytes));
        }
        return false;
    }

    void shape(uint32_t packet_bytes) const {
        if (packet_bytes > world.chip.arch.packet_bytes && on(Check::PacketSize))
            reject(Check::PacketSize, text("a one-packet call moves at most ", world.chip.arch.packet_bytes));
        if (!request.has_buffer() || intent.byte_enables) {
            if (request.offset % 4 && on(Check::Alignment)) reject(Check::Alignment, "that is not a multiple of 4");
            return;
        }
        const uint32_t modulus =
            request.is_read() && targets[0].dram ? world.chip.arch.dram_alignment : world.chip.arch.l1_alignment;
        if (request.local % modulus != request.offset % modulus && on(Check::Congruence))
            reject(Check::Congruence,
                   text("the two addresses must be congruent modulo ", modulus, ": the local one leaves ",
                        request.local % modulus, " and the other ", request.offset % modulus));
    }

    void far_end(Node target) const {
        const auto excess = outside_tensor(target, request.remote_range(), intended_tensor(target));
        if (excess) request.is_read() ? stray(target, *excess) : reject(Check::TensorBounds, excess->reason);
        if (target.dram || request.is_read()) return;
        const Core& far = world.cores[target.index];
        if (transfer.multicast && !far.used && !world.memories.tensor_at(false, request.offset) && !fills_a_gap(far))
            judge.note(Check::GridBounds, site,
                       text(action(), ", which covers ", world.name(target),
                            ". The program is not on that core, so this is harmless only while nothing else runs there"
                            "\nMulticast only to cores that the program is on"));
        l1_destination(far, request.remote_range());
        if (!transfer.multicast && transfer.op == noc::Op::Atomic)
            check_semaphore(world, judge, site, "increments", far, request.offset);
    }

    // A multicast needs a rectangle, so it may cover idle cores among the program's, where the others have their CB or
    // semaphore.
    bool fills_a_gap(const Core& idle) const {
        const uint32_t columns = world.columns;
        const auto has_core = [&](auto lies) {
            return std::ranges::any_of(world.cores, [&](const Core& it) { return it.used && lies(it.number); });
        };
        return (kSemaphores.contains(request.offset) || core.cb_at(request.offset)) &&
               has_core([&](uint32_t it) { return it % columns <= idle.number % columns; }) &&
               has_core([&](uint32_t it) { return it % columns >= idle.number % columns; }) &&
               has_core([&](uint32_t it) { return it / columns <= idle.number / columns; }) &&
               has_core([&](uint32_t it) { return it / columns >= idle.number / columns; });
    }

    void near_end() const {
        const Range range = request.local_range();
        const Node self{false, core.number};
        if (const auto excess = outside_tensor(self, range, nullptr)) reject(Check::TensorBounds, excess->reason);
        if (!request.is_read()) return;
        l1_destination(core, range);
        buffers.fill(processor, site, range);
    }

    // Tensors lie side by side, so only the accessor knows that a page past the end was not meant to be the next one's.
    const Tensor* intended_tensor(Node target) const {
        for (const Sender::PageAddress page : sender.pages)
            if (page.tensor && page.offset == request.offset) return world.memories.tensor_at(target.dram, page.tensor);
        return nullptr;
    }

    // None if the check does not apply.
    std::optional<Excess> outside_tensor(Node node, Range range, const Tensor* intended) const {
        const Tensor* tensor = intended ? intended : world.memories.tensor_at(node.dram, range.start);
        if (!tensor) tensor = world.memories.tensor_at(node.dram, range.end - 1);
        if (!tensor) {
            if (!node.dram || !on(Check::TensorBounds)) return {};
            return Excess{range, "no tensor is there" + nearest_tensor(range.start)};
        }
        const uint32_t start = tensor->range.start, bytes = tensor->bytes_in(node);
        // A shard's address is set aside on every core, and kernels use the spare copies as scratch.
        const uint32_t end = !node.dram && !intended ? tensor->range.end : start + bytes;
        if ((range.start >= start && range.end <= end) || !on(Check::TensorBounds)) return {};
        return Excess{{range.start < start ? range.start : std::max(range.start, end),
                       range.end > end ? range.end : std::min(range.end, start)},
                      bytes ? text("tensor '", tensor->name, "' has only the ", count(bytes, "byte"), " from ",
                                   hex(start), " to ", hex(start + bytes), " in ", world.name(node))
                            : text("tensor '", tensor->name, "' has no page in ", world.name(node))};
    }

    void stray(Node target, const Excess& excess) const {
        const Finding finding{site, text(action(), ", but ", excess.reason)};
        strays.add(Check::TensorBounds, finding, judge.is_excused(Check::TensorBounds, site),
                   {core.number, request.local, target, request.remote_range()}, excess.range);
        judge.note(Check::TensorBounds, site,
                   finding.text + ". That is harmless only while no result depends on those bytes");
    }

    std::string nearest_tensor(uint32_t address) const {
        const Tensor* nearest = nullptr;
        for (const Tensor& tensor : world.memories.tensors())
            if (tensor.dram && (!nearest || tensor.range.start <= address)) nearest = &tensor;
        if (!nearest) return "";
        return text(". The nearest is '", nearest->name, "', from ", hex(nearest->range.start), " to ",
                    hex(nearest->range.end));
    }

    void l1_destination(const Core& far, Range range) const {
        if (world.is_firmware(range) && on(Check::L1Bounds))
            reject(Check::L1Bounds, text("L1 below ", hex(world.cb_base), " belongs to the firmware"));
        // A tensor behind a CB may be larger than it, and has its own check.
        for (uint32_t cb : far.declared_cbs)
            if (const Range buffer = far.cbs[cb].range; buffer.contains(range.start) && range.end > buffer.end &&
                                                        !world.memories.tensor_at(false, range.start) &&
                                                        on(Check::CbBounds))
                reject(Check::CbBounds,
                       text("that runs ", count(range.end - buffer.end, "byte"), " past the end of CB ", cb, " on ",
                            world.name({false, far.number}), ", which has ", buffer.size()));
    }

    const World& world;
    Judge& judge;
    const Processor& processor;
    const Sender& sender;
    const Sender::Intent intent;
    Buffers& buffers;
    StrayReads& strays;
    const Request& request;
    const std::span<const Node> targets;
    const noc::Transfer& transfer = request.transfer;
    const Core& core = *processor.core;
    const Site site = processor.site();
};

}  // namespace

void Sender::hear(abi::Trap trap, uint32_t first, uint32_t second) {
    if (trap == abi::Trap::kDestinations) intent.destinations = first;
    if (trap == abi::Trap::kByteEnables) intent.byte_enables = first;
    if (trap == abi::Trap::kLongTransfer) intent.whole_bytes = first;
    if (trap != abi::Trap::kPageAddress) return;
    std::shift_right(pages.begin(), pages.end(), 1);
    pages[0] = {first, second};
}

void check_request(const World& world, Judge& judge, const Processor& processor, Sender& sender, Buffers& buffers,
                   StrayReads& strays, const Request& request, std::span<const Node> targets) {
    const noc::Transfer& transfer = request.transfer;
    const Sender::Intent intent = std::exchange(sender.intent, {});
    if (!sender.checked_bytes) {
        Request whole = request;
        sender.checked_bytes = whole.transfer.bytes = intent.whole_bytes.value_or(transfer.bytes);
        RequestRules{world, judge, processor, sender, intent, buffers, strays, whole, targets}.run(transfer.bytes);
    }
    sender.checked_bytes -= std::min(transfer.bytes, sender.checked_bytes);

    auto& chain = sender.chains[transfer.noc];
    chain.reset();
    if (transfer.multicast && transfer.linked) chain = {processor.site(), request.corners};
    auto& overwriter = sender.overwriters[transfer.noc][transfer.buffer];
    if (!request.relies_on_state) overwriter.reset();
    if (intent.byte_enables) overwriter = processor.site();
}

// A kernel's end has no line of its own, so these name the call that left the state.
void check_nothing_left(Judge& judge, const Processor& processor, const Sender& sender) {
    for (const auto& chain : sender.chains)
        if (chain && judge.applies(Check::LinkedChain, chain->site))
            judge.fail(Check::LinkedChain, chain->site,
                       "ends with this linked multicast open, which keeps its path for ever. The last multicast of a "
                       "chain must not be linked");
    for (const Niu& niu : processor.core->nius) {
        for (uint32_t number = 0; number < Niu::kBuffers; ++number) {
            const Niu::Buffer& buffer = niu.buffers[number];
            const Site site = buffer.tag_set_at;
            if (!buffer.trid() || site.kernel != processor.kernel || !judge.applies(Check::LeftState, site)) continue;
            // Processors that share the NoCs have two buffers each, and read through the second.
            const bool reads = sender.only_noc ? number == Niu::kReadBuffer : number % 2;
            // The firmware insists on it for all but reads, whose barrier covers any id.
            if (reads) continue;
            judge.fail(
                Check::LeftState, site,
                text("ends with transaction id ", buffer.trid(),
                     " still set, so it tags the next kernel's writes\nCall noc_async_write_set_trid(0) at the end"));
        }
    }
}

}  // namespace xbench::checks
