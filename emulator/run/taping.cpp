#include "run/taping.h"

#include <cstring>

namespace xbench {

Taping::Taping(Machine& machine, size_t most_bytes)
    : world_(machine.world()),
      most_bytes_(most_bytes),
      is_touched_(memories_.tensors().size()),
      written_cores_(world_.cores.size()),
      written_banks_(world_.chip.banks.size()) {
    memories_.set_witness(this);
    for (Core& core : world_.cores)
        if (core.backlog) core.backlog->witness = this;
}

void Taping::stop() {
    if (!std::exchange(is_attached_, false)) return;
    memories_.set_witness(nullptr);
    for (Core& core : world_.cores)
        if (core.backlog) core.backlog->witness = nullptr;
}

void Taping::give_up() {
    stop();
    batch_numbers_.clear();
    tape_.reset();
}

void Taping::add(const Step& step) {
    if (!tape_) return;
    tape_->steps.push_back(step);
    if (tape_->bytes() > most_bytes_) give_up();
}

void Taping::sends(Processor&, const Request& request, std::span<const Node>) {
    if (request.transfer.tag >= has_buffer_.size()) has_buffer_.resize(request.transfer.tag + 1);
    has_buffer_[request.transfer.tag] = request.has_buffer();
}

// Asking for the bytes first puts the jobs that they wait for on the tape.
void Taping::reads_source(uint32_t tag, Node node, Range range) {
    if (!tape_) return;
    memories_.to_read(node, range);
    note_tensors(node, range);
    add({Step::kTake, node.dram, false, narrow(node), 0, tag, range});
}

void Taping::lands(uint32_t tag, Node node, Range range, const uint8_t* data) {
    if (!tape_) return;
    memories_.to_write(node, range);
    note_tensors(node, range);
    if (!node.dram && range.overlaps(kArgs)) return give_up();
    if (!has_buffer_[tag]) return add_store(node, range, data);
    note_write(node, range);
    add({Step::kPut, node.dram, false, narrow(node), 0, tag, range});
}

// The args are part of the launch.
void Taping::loads(const L1& l1, Range range) {
    if (!kArgs.contains(range.start))
        add_values(Step::kExpect, {false, memories_.core_of(l1)}, range, l1.bytes + range.start);
}

void Taping::loads_from_bank(uint32_t bank, Range range) {
    add_values(Step::kExpect, {true, bank}, range, memories_.to_read({true, bank}, range));
}

void Taping::stores(const L1& l1, Range range, const void* data) {
    add_store({false, memories_.core_of(l1)}, range, data);
}

void Taping::add_store(Node node, Range range, const void* data) {
    const bool is_same = !std::memcmp(memories_.to_read(node, range), data, range.size());
    add_values(is_same ? Step::kStoreAgain : Step::kStore, node, range, data);
}

void Taping::add_values(Step::Kind kind, Node node, Range range, const void* values) {
    if (!tape_) return;
    const auto* bytes = static_cast<const uint8_t*>(values);
    const uint32_t from = tape_->values.size();
    tape_->values.insert(tape_->values.end(), bytes, bytes + range.size());
    Step* last = tape_->steps.empty() ? nullptr : &tape_->steps.back();
    if (!last || last->kind != kind || last->node() != node || last->range.end != range.start)
        return add({kind, node.dram, false, narrow(node), 0, from, range});
    last->range.end = range.end;
    if (tape_->bytes() > most_bytes_) give_up();
}

void Taping::will_write(const tensix::Backlog& backlog, Range range) {
    if (range.overlaps(kArgs)) return give_up();
    note_write({false, memories_.core_of(backlog.l1())}, range);
}

void Taping::hands_over(tensix::Backlog& backlog, std::span<const std::byte> jobs) {
    add_jobs(Step::kHandOver, backlog, jobs);
}

void Taping::settles(tensix::Backlog& backlog, std::span<const std::byte> jobs) {
    add_jobs(Step::kSettle, backlog, jobs);
}

void Taping::add_jobs(Step::Kind kind, const tensix::Backlog& backlog, std::span<const std::byte> jobs) {
    const auto text_of = [](std::span<const std::byte> it) {
        return std::string_view(reinterpret_cast<const char*>(it.data()), it.size());
    };
    auto known = batch_numbers_.find(text_of(jobs));
    if (known == batch_numbers_.end()) {
        tape_->batches.push_back(std::make_shared<const tensix::Batch>(jobs.begin(), jobs.end()));
        tape_->batch_bytes += jobs.size();
        known = batch_numbers_.emplace(text_of(*tape_->batches.back()), tape_->batches.size() - 1).first;
    }
    add({kind, false, false, static_cast<uint16_t>(memories_.core_of(backlog.l1())), 0, known->second});
}

void Taping::note_write(Node node, Range range) { written(node).add(range); }

void Taping::note_tensors(Node node, Range range) {
    for (const uint32_t address : {range.start, range.end - 1})
        if (const Tensor* tensor = memories_.tensor_at(node.dram, address))
            is_touched_[tensor - memories_.tensors().data()] = true;
}

std::shared_ptr<const Tape> Taping::finish(bool relies_on_equal_writes) {
    stop();
    if (!tape_ || world_.journal.printed) return nullptr;
    for (const Step& step : tape_->steps)
        if (step.kind == Step::kStore || step.kind == Step::kStoreAgain) note_write(step.node(), step.range);
    shorten(relies_on_equal_writes);
    tape_->slots = has_buffer_.size();
    for (size_t n = 0; n < is_touched_.size(); ++n)
        if (is_touched_[n]) tape_->tensors.push_back(memories_.tensors()[n]);
    if (std::ranges::none_of(tape_->steps, &Step::may_fail)) return std::move(tape_);
    for (const bool dram : {false, true})
        for (uint32_t index = 0; index < (dram ? written_banks_ : written_cores_).size(); ++index)
            written({dram, index}).for_each([&](Range range) { tape_->at_stake.push_back({{dram, index}, range}); });
    return std::move(tape_);
}

// It leaves out the takes of bytes that never change. Equal writes need stay so only if they excused a race.
void Taping::shorten(bool keeps_same) {
    std::vector<std::optional<Step>> unchanging(has_buffer_.size());
    std::vector<Step>& steps = tape_->steps;
    auto kept = steps.begin();
    for (Step step : steps) {
        if (step.kind == Step::kSame && !keeps_same) continue;
        if (step.kind == Step::kStoreAgain && !keeps_same) step.kind = Step::kStore;
        if (step.kind == Step::kTake) {
            unchanging[step.from] = written(step.node()).overlap(step.range) ? std::nullopt : std::optional(step);
            if (unchanging[step.from]) continue;
        }
        if (step.kind == Step::kPut && unchanging[step.from]) {
            const Step& take = *unchanging[step.from];
            step = {Step::kCopy, step.dram, take.dram, step.index, take.index, take.range.start, step.range};
        }
        *kept++ = step;
    }
    steps.erase(kept, steps.end());
    steps.shrink_to_fit();
    tape_->values.shrink_to_fit();
}

}  // namespace xbench
