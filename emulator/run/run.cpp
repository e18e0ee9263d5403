#include "run/run.h"

#include "checks/deadlock.h"

namespace xbench {
namespace {

// Searching for endless loops this seldom costs under 1% of a long run.
constexpr uint64_t kAdvancesPerLoopSearch = 16;

}  // namespace

Run::Run(Machine& machine, Launch launch, Judge judge)
    : machine_(machine), launch_(std::move(launch)), judge_(std::move(judge)) {
    begin();
}

void Run::begin() {
    advances_ = 0;
    judge_.forget_notes();
    machine_.load(launch_);
    if (launch_.record_timeline) {
        machine_.watch(path_.emplace(machine_.world(), machine_.processors()));
        machine_.watch(spans_.emplace(machine_.world().journal));
    }
}

Run::Status Run::advance() {
    if (failure_) return Status::kFaulted;
    try {
        return go_on();
    } catch (Fault& fault) {
        failure_ = std::move(fault);
    } catch (Violation& violation) {
        failure_ = std::move(violation);
    }
    return Status::kFaulted;
}

Run::Status Run::go_on() {
    if (!machine_.advance()) return conclude();
    const bool searches = ++advances_ % kAdvancesPerLoopSearch == 0 && judge_.is_on(Check::Deadlock);
    return searches && machine_.is_going_nowhere() ? conclude() : Status::kRunning;
}

Run::Status Run::conclude() {
    if (!machine_.has_finished()) return Status::kDeadlocked;
    return Status::kFinished;
}

std::vector<Finding> Run::activities() const {
    std::vector<Finding> findings;
    for (const Processor* processor : machine_.processors())
        if (processor->now.state != Processor::State::kFinished)
            findings.push_back(activity(machine_.world(), *processor));
    return findings;
}

}  // namespace xbench
