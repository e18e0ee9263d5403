// Makes a Tape of the launch that it watches.
#pragma once

#include <string_view>
#include <unordered_map>

#include "base/intervals.h"
#include "run/tape.h"

namespace xbench {

// It must watch after the race detector, which says beforehand what a landing leaves as it is.
class Taping final : public Observer, Memories::Witness, tensix::Backlog::Witness {
public:
    // The machine has loaded the launch. A tape of over `most_bytes` is given up.
    Taping(Machine& machine, size_t most_bytes);
    ~Taping() override { stop(); }

    void leaves_same(Node node, Range range) { add({Step::kSame, node.dram, false, narrow(node), 0, 0, range}); }

    // The machine has settled. Null if the launch did something that no tape can hold.
    std::shared_ptr<const Tape> finish(bool relies_on_equal_writes);

    void sends(Processor&, const Request& request, std::span<const Node>) override;
    void reads_source(uint32_t tag, Node node, Range range) override;
    void lands(uint32_t tag, Node node, Range range, const uint8_t* data) override;

private:
    using Step = Tape::Step;

    void loads(const L1& l1, Range range) override;
    void stores(const L1& l1, Range range, const void* data) override;
    void loads_from_bank(uint32_t bank, Range range) override;

    void will_write(const tensix::Backlog& backlog, Range range) override;
    void hands_over(tensix::Backlog& backlog, std::span<const std::byte> jobs) override;
    void settles(tensix::Backlog& backlog, std::span<const std::byte> jobs) override;
    void is_bypassed() override { give_up(); }

    static uint16_t narrow(Node node) { return static_cast<uint16_t>(node.index); }
    Ranges& written(Node node) { return (node.dram ? written_banks_ : written_cores_)[node.index]; }
    void add(const Step& step);
    void add_values(Step::Kind kind, Node node, Range range, const void* values);
    void add_store(Node node, Range range, const void* data);
    void add_jobs(Step::Kind kind, const tensix::Backlog& backlog, std::span<const std::byte> jobs);
    void note_write(Node node, Range range);
    void note_tensors(Node node, Range range);
    void shorten(bool keeps_same);
    void give_up();
    void stop();

    World& world_;
    Memories& memories_ = world_.memories;
    const size_t most_bytes_;
    std::unique_ptr<Tape> tape_ = std::make_unique<Tape>();
    std::vector<bool> has_buffer_, is_touched_;  // by tag, and by tensor
    std::vector<Ranges> written_cores_, written_banks_;
    std::unordered_map<std::string_view, uint32_t> batch_numbers_;  // cores mostly do the same jobs
    bool is_attached_ = true;
};

}  // namespace xbench
