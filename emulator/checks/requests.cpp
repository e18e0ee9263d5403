#include "checks/requests.h"

#include <algorithm>

#include "checks/overruns.h"
#include "base/text.h"

namespace xbench {
namespace {

std::string point(noc::Coord coord) { return text("(", int{coord.x}, ", ", int{coord.y}, ")"); }

class RequestChecks {
public:
    RequestChecks(World& world, Processor& processor, const Request& request, std::span<const Node> targets)
        : world_(world), processor_(processor), request_(request), transfer_(request.transfer), targets_(targets) {}

    bool run() const {
        own_noc();
        chain();
        if (!(transfer_.multicast ? rectangle() : destination())) return false;
        if (!within_memories()) return false;
        shape();
        if (!world_.chip.arch.is_wormhole()) inline_write();
        if (transfer_.bytes == 0) {
            note(world_, Check::EmptyTransfer, processor_.site(),
                 "makes a transfer of 0 bytes. Cards survive that, but the watcher aborts on it");
            return true;
        }
        for (const Node target : targets_) far_end(target);
        if (request_.has_buffer()) near_end();
        return true;
    }

private:
    bool on(Check check) const { return applies(world_, check, processor_); }

    std::string far_place() const {
        if (transfer_.multicast)
            return text(hex(request_.offset), " of NoC ", point(transfer_.peer), " to ", point(transfer_.end));
        return text(hex(request_.offset), " of ",
                    targets_.empty() ? "NoC " + point(transfer_.peer) : world_.name(targets_[0]));
    }

    std::string action() const {
        const std::string bytes = count(transfer_.bytes, "byte");
        const std::string local = describe(world_, *processor_.core, request_.local);
        if (request_.is_read()) return text("reads ", bytes, " from ", far_place(), " to ", local);
        if (transfer_.op == noc::Op::Atomic) return "increments " + far_place();
        const char* verb = transfer_.multicast ? "multicasts " : "writes ";
        return text(verb, bytes, request_.has_buffer() ? " from " + local : "", " to ", far_place());
    }

    void reject(Check check, const std::string& reason, std::optional<Site> mention = {}) const {
        fail(world_, check, processor_, text(action(), ", but ", reason), mention);
    }

    std::string grid() const {
        return text("the cores are at NoC ", point(world_.chip.cores.front()), " to ", point(world_.chip.cores.back()),
                    world_.chip.arch.is_wormhole() ? "" : ", less x 8 and 9",
                    ". Kernels take NoC coordinates, not logical ones");
    }

    void own_noc() const {
        if (const auto own = processor_.only_noc; own && *own != transfer_.noc && on(Check::OwnNoc))
            reject(Check::OwnNoc, text("that is on NoC ", int{transfer_.noc}, ", and this processor's is NoC ",
                                       int{*own}, ". The counters that barriers read are set up for that one alone"));
    }

    // Of Blackhole.
    void inline_write() const {
        const auto& buffers = processor_.now.ports[transfer_.noc].buffers;
        const auto& overwriter = buffers[static_cast<size_t>(abi::CommandBuffer::kWrite)].overwritten_at;
        if (transfer_.op == noc::Op::Write && transfer_.stateful && overwriter && on(Check::InlineWrite))
            reject(Check::InlineWrite,
                   text("on Blackhole the inline write by ", kMention,
                        " has overwritten the state that this call relies on. Set the state again"),
                   overwriter);
        if (transfer_.op != noc::Op::InlineWrite) return;
        if (request_.truly_inline && on(Check::InlineWrite))
            reject(Check::InlineWrite,
                   "on Blackhole a true inline write to memory can hang the NoC. Use "
                   "noc_inline_dw_write<InlineWriteDst::L1>()");
        if (request_.byte_enables != 0xF && on(Check::InlineWrite))
            reject(Check::InlineWrite, text("Blackhole ignores the byte enables, ", hex(request_.byte_enables),
                                            ", and writes the whole word"));
    }

    void chain() const {
        const auto& open = processor_.now.ports[transfer_.noc].chain;
        if (open && (!transfer_.multicast || open->corners != request_.corners) && on(Check::LinkedChain))
            reject(
                Check::LinkedChain,
                text(
                    "a linked multicast is still open, sent by ", kMention,
                    ". The request after it must go to the same rectangle, and the last of a chain must not be linked"),
                open->site);
    }

    bool destination() const {
        if (targets_.empty() && on(Check::GridBounds)) reject(Check::GridBounds, "nothing is there: " + grid());
        return !targets_.empty();
    }

    bool rectangle() const {
        const noc::Coord start = transfer_.peer, end = transfer_.end;
        const noc::Coord first = world_.chip.cores.front(), last = world_.chip.cores.back();
        for (const noc::Coord corner : {start, end}) {
            if (corner.x >= first.x && corner.x <= last.x && corner.y >= first.y && corner.y <= last.y) continue;
            if (on(Check::GridBounds))
                reject(Check::GridBounds, text("the corner ", point(corner), " is outside the grid: ", grid()));
            if (corner.x >= world_.chip.router_x.size() || corner.y >= world_.chip.router_y.size()) return false;
        }
        const auto [low, high] = transfer_.noc == 0 ? std::pair{start, end} : std::pair{end, start};
        if ((low.x > high.x || low.y > high.y) && on(Check::MulticastCorners))
            reject(Check::MulticastCorners,
                   text("on NoC ", int{transfer_.noc}, " the start corner must have the ",
                        transfer_.noc == 0 ? "smaller" : "larger",
                        " x and y. This order wraps round the chip and hits ", count(targets_.size(), "core")));
        destination_count(low, high);
        if (targets_.size() == 1 && targets_[0].index == processor_.core->number && on(Check::LoopbackAlone))
            reject(Check::LoopbackAlone, "that reaches only the sender, which can hang. Use noc_async_write()");
        return !targets_.empty();
    }

    void destination_count(noc::Coord low, noc::Coord high) const {
        const noc::Coord self = transfer_.issuer;
        const bool inside = low.x <= self.x && self.x <= high.x && low.y <= self.y && self.y <= high.y;
        const char* sender = !inside              ? ""
                             : transfer_.loopback ? ", the sender included"
                                                  : ", since only the _loopback_src calls include the sender";
        if (targets_.empty() && on(Check::NumDests)) reject(Check::NumDests, text("that reaches no core", sender));
        if (!transfer_.posted && request_.num_dests != targets_.size() && on(Check::NumDests))
            reject(Check::NumDests, text("num_dests is ", request_.num_dests, " and it reaches ",
                                         count(targets_.size(), "core"), sender, ". A barrier would never return"));
    }

    bool within_memories() const {
        const bool far_fits = world_.memories.contains(targets_[0], request_.offset, transfer_.bytes);
        if (far_fits && (!request_.has_buffer() || world_.memories.contains({}, request_.local, transfer_.bytes)))
            return true;
        if (!far_fits && targets_[0].dram) {
            if (on(Check::TensorBounds))
                reject(Check::TensorBounds, "a DRAM bank ends at " + hex(world_.chip.arch.dram_end));
        } else if (on(Check::L1Bounds)) {
            const bool private_ram = request_.has_buffer() && request_.local - abi::kRamBase < abi::kRamBytes;
            reject(Check::L1Bounds, private_ram ? "the NoC cannot reach a processor's stack or statics. Use a CB"
                                                : "L1 ends at " + hex(world_.chip.arch.l1_bytes));
        }
        return false;
    }

    void shape() const {
        if (request_.one_packet && transfer_.bytes > world_.chip.arch.packet_bytes && on(Check::PacketSize))
            reject(Check::PacketSize, text("a one-packet call moves at most ", world_.chip.arch.packet_bytes));
        if (!request_.has_buffer()) {
            if (request_.offset % 4 && on(Check::Alignment)) reject(Check::Alignment, "that is not a multiple of 4");
            return;
        }
        const uint32_t modulus =
            request_.is_read() && targets_[0].dram ? world_.chip.arch.dram_alignment : world_.chip.arch.l1_alignment;
        if (request_.local % modulus != request_.offset % modulus && on(Check::Congruence))
            reject(Check::Congruence,
                   text("the two addresses must be congruent modulo ", modulus, ": the local one leaves ",
                        request_.local % modulus, " and the other ", request_.offset % modulus));
    }

    void far_end(Node target) const {
        within_tensor(target, request_.remote_range(), intended_tensor(target));
        if (target.dram || request_.is_read()) return;
        const Core& core = world_.cores[target.index];
        l1_destination(core, request_.remote_range());
        if (!transfer_.multicast && transfer_.op == noc::Op::Atomic)
            check_semaphore(world_, processor_, "increments", core, request_.offset);
    }

    void near_end() const {
        const Range range = request_.local_range();
        const Node self{false, processor_.core->number};
        within_tensor(self, range, nullptr);
        if (!request_.is_read()) return;
        l1_destination(*processor_.core, range);
        check_overrun(world_, processor_, processor_.site(), range);
    }

    // Tensors lie side by side, so only the accessor knows that a page past the end was not meant to be the next one's.
    const Tensor* intended_tensor(Node target) const {
        for (const Processor::PageAddress page : processor_.now.page_addresses)
            if (page.base && page.offset == request_.offset) return world_.memories.tensor_at(target.dram, page.base);
        return nullptr;
    }

    void within_tensor(Node node, Range range, const Tensor* intended) const {
        const Tensor* tensor = intended ? intended : world_.memories.tensor_at(node.dram, range.start);
        if (!tensor) tensor = world_.memories.tensor_at(node.dram, range.end - 1);
        if (!tensor) {
            if (node.dram && on(Check::TensorBounds))
                reject(Check::TensorBounds, "no tensor is there" + nearest_tensor(range.start));
            return;
        }
        const uint32_t start = tensor->range.start, bytes = tensor->bytes_in(node);
        // A shard's address is set aside on every core, and kernels use the spare copies as scratch.
        const bool spare = !node.dram && !intended;
        if (range.start >= start && range.end <= (spare ? tensor->range.end : start + bytes)) return;
        if (!on(Check::TensorBounds)) return;
        reject(Check::TensorBounds,
               bytes ? text("tensor '", tensor->name, "' has only the ", count(bytes, "byte"), " from ", hex(start),
                            " to ", hex(start + bytes), " in ", world_.name(node))
                     : text("tensor '", tensor->name, "' has no page in ", world_.name(node)));
    }

    std::string nearest_tensor(uint32_t address) const {
        const Tensor* nearest = nullptr;
        for (const Tensor& tensor : world_.memories.tensors())
            if (tensor.dram && (!nearest || tensor.range.start <= address)) nearest = &tensor;
        if (!nearest) return "";
        return text(". The nearest is '", nearest->name, "', from ", hex(nearest->range.start), " to ",
                    hex(nearest->range.end));
    }

    void l1_destination(const Core& core, Range range) const {
        if (world_.is_firmware(range) && on(Check::L1Bounds))
            reject(Check::L1Bounds, text("L1 below ", hex(world_.cb_base), " belongs to the firmware"));
        // A tensor behind a CB may be larger than it, and has its own check.
        for (uint32_t cb : core.declared_cbs)
            if (const Range buffer = core.cbs[cb].range; buffer.contains(range.start) && range.end > buffer.end &&
                                                           !world_.memories.tensor_at(false, range.start) &&
                                                           on(Check::CbBounds))
                reject(Check::CbBounds,
                       text("that runs ", count(range.end - buffer.end, "byte"), " past the end of CB ", cb, " on ",
                            world_.name({false, core.number}), ", which has ", buffer.size()));
    }

    World& world_;
    Processor& processor_;
    const Request& request_;
    const noc::Transfer& transfer_;
    std::span<const Node> targets_;
};

}  // namespace

bool check_request(World& world, Processor& processor, const Request& request, std::span<const Node> targets) {
    return RequestChecks(world, processor, request, targets).run();
}

// A kernel's end has no line of its own, so these name the call that left the state.
void check_ports_at_end(World& world, const Processor& processor) {
    for (const NocPort& port : processor.now.ports) {
        if (port.chain && applies(world, Check::LinkedChain, port.chain->site))
            fail(world,
                 {{port.chain->site,
                   "ends with this linked multicast open, which keeps its path for ever. The last multicast of a "
                   "chain must not be linked"},
                  Check::LinkedChain});
        for (const NocPort::CommandBuffer& buffer : port.buffers) {
            if (!buffer.trid || !applies(world, Check::LeftState, buffer.trid_set_at)) continue;
            // The firmware insists on it for all but reads.
            const bool reads = &buffer == &port.buffers[static_cast<size_t>(abi::CommandBuffer::kRead)];
            const std::string what =
                text("ends with transaction id ", int{buffer.trid}, " still set, so it tags the next kernel's ",
                     reads ? "reads. Call noc_async_read_set_trid(0)" : "writes. Call noc_async_write_set_trid(0)",
                     " at the end");
            if (!reads) fail(world, {{buffer.trid_set_at, what}, Check::LeftState});
            note(world, Check::LeftState, buffer.trid_set_at, what);
        }
    }
}

void check_semaphore(const World& world, const Processor& processor, const char* action, const Core& core,
                     uint32_t address) {
    if (address < kSemaphores.start || address >= abi::kArgsBase) return;
    const uint32_t id = (address - kSemaphores.start) / abi::kSemaphoreStride;
    if ((id >= kMaxSemaphores || !(core.declared_semaphores >> id & 1)) &&
        applies(world, Check::SemaphoreId, processor))
        fail(world, Check::SemaphoreId, processor,
             text(action, " semaphore ", id, ", which the program does not declare on ",
                  world.name({false, core.number})));
}

}  // namespace xbench
