// A word through which threads signal: a semaphore, or any word that is waited on, polled or incremented.
//
// A wait shows only the earliest write that could have ended it, whatever else had landed by then in this run.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "races/hindsight.h"
#include "races/scene.h"
#include "races/thread.h"
#include "riscv/looks.h"

namespace xbench::races {

class Flag {
public:
    // `value` is what the word holds now, and `writer` put it there, if the launch has. It is `fresh` if the launch has
    // done nothing else with it.
    Flag(Scene scene, Node node, Range range, uint32_t value, const Ref<Access>& writer, bool fresh);

    Range range() const { return range_; }
    uint32_t value() const { return value_; }

    void set(const Ref<Access>& access, uint32_t value);
    void add(const Ref<Access>& access, uint32_t amount);

    // The writes that `thread` learns of from a look at the word. Without `wanted`, it uses the value that it saw.
    std::vector<Ref<Access>> look(Thread& thread, Place place, std::optional<riscv::Wanted> wanted);
    void replace(const Access& whole, const Ref<Access>& piece);

    // The launch is over.
    void check_left_state() const;
    Doubts doubts() const { return history_.doubts(lanes_.size()); }
    void doubt(const Doubts* doubts) { doubts_ = doubts; }

private:
    struct Set {
        Ref<Access> access;             // none for the value that the launch began with
        std::optional<uint32_t> value;  // which may be lost
    };
    struct Add {
        Ref<Access> access;
        uint32_t lane, amount, value;  // that it left
    };
    struct Lane {
        const Route* route;
        Ref<Access> newest, newest_dropped;
    };
    struct Waiter {
        const Thread* thread;
        uint32_t reached = 0, shown = 0;  // increments that its waits have needed, and have surely shown
        Ref<Access> exact_wait = {};      // its last wait, if that was for one value only
    };
    struct FirstWait {
        Site site;
        riscv::Wanted wanted;
        bool counted;
    };

    std::string name(const Access& by) const;
    void check_not_passed(const Access& write, uint32_t value);
    bool is_sure_to_see(const Access& wait, const Access& next) const;
    bool is_sure_to_lead(size_t reset, const Access& next) const;
    void check_wipe(const Access& store, const Access& increment) const;
    void check_other_sets(const Access& write, uint32_t value) const;
    void drop_old_adds();
    Waiter& waiter(const Thread& thread);
    size_t newest_known_set(const Thread& thread) const;
    uint32_t reach(const Waiter& waiter, const riscv::Wanted& wanted) const;
    uint32_t value_after(size_t kept, const Thread& thread) const;
    std::vector<Ref<Access>> take_adds(Waiter& waiter, Thread& thread, uint32_t reached, const riscv::Wanted& wanted);

    Scene scene_;
    Node node_;
    Range range_;
    uint32_t value_;
    std::optional<uint32_t> initial_;
    std::vector<Set> sets_;  // the latest, in the order that they landed
    // Increments are numbered through the flag's life. Those since the last set start at `counted_from_`.
    std::vector<Add> adds_;
    uint32_t counted_from_ = 0, kept_from_ = 0, value_before_kept_, generation_ = 0, waits_ = 0;
    std::vector<Lane> lanes_;
    std::vector<Waiter> waiters_;
    bool fresh_, goes_down_ = false;
    std::optional<FirstWait> first_wait_;  // if it counted on the value that the launch began with
    History history_;
    const Doubts* doubts_ = nullptr;
};

}  // namespace xbench::races
