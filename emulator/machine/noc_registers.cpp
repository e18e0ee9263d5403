// The registers of a core's two NoC interfaces, as its processors load and store them.
#include "machine/loops.h"
#include "machine/registers.h"

namespace xbench {
namespace {

Wait wait_for(const Niu& niu, Niu::Count count) {
    const bool reads =
        count.stages == only(Stage::kReads) || niu.pending({count.stages & only(Stage::kReads), count.trid});
    return reads ? Wait::kReadBarrier : Wait::kWriteBarrier;
}

// The counts are zero already, unless requests are on their way.
void clear_trid_counts(const Niu& niu, uint32_t trids) {
    constexpr Stages kCounted = only(Stage::kReads) | only(Stage::kWritesAcked);
    for (uint32_t trid = 0; trid < kTrids; ++trid)
        if (bit(trids, trid) && niu.pending({kCounted, trid}))
            throw Unsupported("clearing the count of a transaction id whose requests are on their way");
}

}  // namespace

void Registers::store_to_niu(Processor& processor, uint32_t address, uint32_t value) {
    const Niu::Place place = Niu::place_of(address, world_.wormhole);
    Niu& niu = processor.core->nius[place.noc];
    if (bits(address, 0, 16) == (world_.wormhole ? 0x50 : 0x60)) return clear_trid_counts(niu, value);
    if (place.what > Niu::kSend) refuse_register("storing to", address);
    Niu::Buffer& buffer = niu.buffers[place.buffer];

    if (place.what != Niu::kSend) {
        buffer.registers[place.what] = value;
        buffer.has_new_control |= place.what == Niu::kControl;
        if (place.what == Niu::kTag) buffer.tag_set_at = processor.site();
    } else if (bit(value, 0)) {
        processor.now.polls = 0;
        transfers_.start(processor, niu.request(place.buffer), processor.time + 1);
        buffer.has_new_control = false;
        world_.delay(processor);
    }
}

bool Registers::load_from_niu(Processor& processor, uint32_t address, uint32_t& value) {
    const Niu::Place place = Niu::place_of(address, world_.wormhole);
    const Niu& niu = processor.core->nius[place.noc];
    const Niu::Buffer& buffer = niu.buffers[place.buffer];

    if (place.count) {
        if (!load_counter(processor, address, place, value)) return false;
    } else if (place.what == Niu::kSend) {
        if (buffer.held && !world_.scheduler.catch_up(processor)) return false;
        if ((value = buffer.held != 0) && riscv::foresee(processor, address, value).goes_round) {
            world_.scheduler.wait_until(processor, processor.time + world_.costs.poll_again, Wait::kIssue, address);
            world_.scheduler.block(processor, Wait::kIssue, address);
            return false;
        }
    } else if (place.what == Niu::kNodeId) {
        value = abi::pack_xy(processor.core->coord.x, processor.core->coord.y);
    } else if (place.what < Niu::kSend) {
        value = buffer.registers[place.what];
    } else {
        refuse_register("loading", address);
    }
    return true;
}

// A barrier is a loop that only the counter's last value ends.
bool Registers::load_counter(Processor& processor, uint32_t address, Niu::Place place, uint32_t& value) {
    const Niu& niu = processor.core->nius[place.noc];
    const uint32_t pending = niu.pending(*place.count), nearly = niu.value(*place.count, 1);
    if (pending && !world_.scheduler.catch_up(processor)) return false;
    value = niu.value(*place.count, pending);

    const riscv::Outlook outlook = riscv::foresee(processor, address, value);
    if (outlook.goes_round) {
        if (outlook.word_count && !world_.scheduler.catch_up(processor)) return false;
        const bool needs_all = !pending || riscv::foresee(processor, address, nearly).goes_round;
        processor.now.wanted = needs_all ? 0 : pending - 1;
        processor.watched.assign(outlook.words.begin(), outlook.words.begin() + outlook.word_count);
        world_.scheduler.block(processor, wait_for(niu, *place.count), address);
        return false;
    }
    if (pending || !riscv::matters(processor, address, value, nearly))
        return !pending || !sleeps_in_loop(world_, processor);
    world_.observers.tell(&Observer::passes_barrier, processor, place.noc, *place.count);
    world_.delay(processor);
    return true;
}

}  // namespace xbench
