// One launch on a machine, with all that watch it.
#pragma once

#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "checks/judge.h"
#include "checks/rules.h"
#include "machine/machine.h"
#include "profile/path.h"
#include "profile/spans.h"
#include "races/detector.h"
#include "run/rewind.h"
#include "run/shelf.h"
#include "run/taping.h"

namespace xbench {

class Run {
public:
    enum class Status { kRunning, kFinished, kDeadlocked, kFaulted };
    using Failure = std::variant<Fault, Violation>;

    // With a shelf, the launch may be played from a tape, or leave one. It must then have none of a Launch's
    // variations.
    Run(Machine& machine, Launch launch, Judge judge, checks::InitProbe probe, Shelf* shelf);

    // Runs for a few milliseconds of the host's time, so that the caller can handle signals in between.
    Status advance();

    // Then only memory tells of it, and the machine has no times or counts.
    bool is_played() const { return playback_.has_value(); }
    // Ends the host's other threads, and the taping. With a shelf, it must come before the machine is used again.
    void stop() { machine_.settle(), taping_.reset(); }

    const std::optional<Failure>& failure() const { return failure_; }
    // A race among the transfers that were on their way at the failure, which may be what led to it.
    const std::optional<Violation>& cause() const { return cause_; }
    const std::vector<Violation>& notes() const { return judge_.notes(); }
    const std::vector<Violation>& hints() const { return judge_.hints(); }
    std::vector<races::Suspect> suspects() const;
    const std::vector<checks::StrayRead>& stray_reads() const { return rules_->strays().calls(); }
    // Of the processors that have not finished.
    std::vector<Finding> activities() const;
    checks::InitSettings last_vector_init(uint32_t core, uint32_t thread) const {
        return rules_->last_vector_init(core, thread);
    }
    // Of a launch that is recorded.
    const profile::Path& path() const { return path_.value(); }

private:
    void simulate();
    Status play();
    void begin(races::Hindsight hindsight);
    Status go_on();
    // Nothing is left to happen. The launch may start again: see races/hindsight.h.
    Status conclude();
    void replay(races::Hindsight hindsight);
    void look_for_cause();

    Machine& machine_;
    const Launch launch_;
    Judge judge_;
    const checks::InitProbe probe_;
    std::unique_ptr<checks::Rules> rules_;
    std::optional<Failure> failure_;
    std::optional<Violation> cause_;
    std::optional<profile::Path> path_;
    std::optional<profile::Spans> spans_;
    std::optional<races::Detector> detector_;  // none if all its checks are off
    std::optional<Rewind> rewind_;
    Shelf* const shelf_;
    size_t room_for_tape_ = 0;
    std::optional<Taping> taping_;
    std::optional<Playback> playback_;
    bool is_replay_ = false;
    uint64_t advances_ = 0;
};

}  // namespace xbench
