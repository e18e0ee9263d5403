#include "run/run.h"

namespace xbench {
namespace {

// Searching for endless loops this seldom costs under 1% of a long run.
constexpr uint64_t kAdvancesPerLoopSearch = 16;

// Threads that do not hand the tile registers over get what timing gives them, so none may run ahead of the others.
Launch for_checks(Launch launch, const Judge& judge) {
    launch.keeps_step = !judge.is_on(Check::ComputeRegisters);
    return launch;
}

}  // namespace

Run::Run(Machine& machine, Launch launch, Judge judge, checks::InitProbe probe, Shelf* shelf)
    : machine_(machine),
      launch_(for_checks(std::move(launch), judge)),
      judge_(std::move(judge)),
      probe_(std::move(probe)),
      shelf_(shelf) {
    if (auto tape = shelf ? shelf->tape_for(launch_, machine_.world().memories) : nullptr) {
        machine_.load(launch_);
        playback_.emplace(machine_, std::move(tape));
    } else {
        simulate();
    }
}

Run::Status Run::play() {
    const Playback::Status status = playback_->advance();
    if (status != Playback::Status::kUndone)
        return status == Playback::Status::kFinished ? Status::kFinished : Status::kRunning;
    playback_.reset();
    shelf_->note_miss();
    simulate();
    return Status::kRunning;
}

void Run::simulate() {
    room_for_tape_ = shelf_ ? shelf_->room() : 0;
    begin({});
    if (detector_ && Rewind::may_be_needed(launch_)) machine_.watch(rewind_.emplace(machine_.world().memories));
}

void Run::begin(races::Hindsight hindsight) {
    advances_ = 0;
    judge_.forget_notes();
    machine_.load(launch_);
    machine_.watch(*(rules_ = std::make_unique<checks::Rules>(machine_.world(), launch_, judge_, probe_)));
    if (launch_.record_timeline) {
        machine_.watch(path_.emplace(machine_.world(), machine_.processors()));
        machine_.watch(spans_.emplace(machine_.world().journal));
    }
    const auto is_on = [&](Check check) { return judge_.is_on(check); };
    if (std::ranges::any_of(races::kChecks, is_on) || std::ranges::any_of(races::kSharedChecks, is_on))
        machine_.watch(detector_.emplace(machine_.world(), judge_, rules_->strays().all(), machine_.processors(),
                                         std::move(hindsight)));
    if (!room_for_tape_) return;
    machine_.watch(taping_.emplace(machine_, room_for_tape_));
    if (detector_) detector_->shadows().on_equal_write = std::bind_front(&Taping::leaves_same, &*taping_);
}

Run::Status Run::advance() {
    if (failure_) return Status::kFaulted;
    try {
        const Status status = playback_ ? play() : go_on();
        if (status == Status::kFinished && taping_) {
            machine_.settle();
            shelf_->keep(launch_, taping_->finish(detector_ && detector_->shadows().relies_on_equal_writes()));
        }
        return status;
    } catch (Fault& fault) {
        failure_ = std::move(fault);
    } catch (Violation& violation) {
        failure_ = std::move(violation);
    }
    look_for_cause();
    return Status::kFaulted;
}

Run::Status Run::go_on() {
    if (!machine_.advance()) return conclude();
    const bool searches = ++advances_ % kAdvancesPerLoopSearch == 0 && judge_.is_on(Check::Deadlock);
    return searches && machine_.is_going_nowhere() ? conclude() : Status::kRunning;
}

Run::Status Run::conclude() {
    if (!machine_.has_finished()) {
        rules_->explain_deadlock();
        return Status::kDeadlocked;
    }
    if (!detector_) return Status::kFinished;
    detector_->check_left_state();
    races::Hindsight hindsight = std::exchange(is_replay_, true) ? races::Hindsight{} : detector_->hindsight();
    if (hindsight.empty() || (!rewind_ && !judge_.is_on(Check::Race))) return Status::kFinished;
    replay(std::move(hindsight));
    return Status::kRunning;
}

void Run::replay(races::Hindsight hindsight) {
    if (!rewind_) {
        const Unsupported lack(
            "checking races on a count that several senders increment through the NoC's own registers");
        throw Fault{{*detector_->last_increment(), lack.what()}, true};
    }
    Journal& journal = machine_.world().journal;
    std::vector<Journal::Print> prints = std::move(journal.prints);
    taping_.reset();
    rewind_->restore();
    rewind_.reset();
    begin(std::move(hindsight));
    journal.prints = std::move(prints);
    journal.muted = true;
}

void Run::look_for_cause() {
    const auto is_race = [](const Violation& it) { return std::ranges::count(races::kChecks, it.check) > 0; };
    const Violation* violation = std::get_if<Violation>(&*failure_);
    if (!detector_ || (violation ? is_race(*violation) : std::get<Fault>(*failure_).unsupported)) return;
    try {
        machine_.drain_network();
    } catch (Violation& later) {
        if (is_race(later)) cause_ = std::move(later);
    }
}

std::vector<races::Suspect> Run::suspects() const {
    return detector_ ? detector_->unwritten().suspects() : std::vector<races::Suspect>{};
}

std::vector<Finding> Run::activities() const {
    std::vector<Finding> findings;
    if (playback_) return findings;
    for (const Processor* processor : machine_.processors())
        if (processor->now.state != Processor::State::kFinished) findings.push_back(rules_->activity(*processor));
    return findings;
}

}  // namespace xbench
