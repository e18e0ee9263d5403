#include "tensix/backlog.h"

#include <utility>

namespace xbench::tensix {

Backlog::Backlog(L1& l1, Crew& crew) : l1_(l1), crew_(crew) { contents_.l1 = l1.bytes; }

void Backlog::begin() {
    l1_.debtor = this;
    add(0, [](Contents& contents) {
        contents.dst.reset();
        for (auto& source : contents.banks)
            for (BankValues& bank : source) bank.fill(0);
    });
}

void Backlog::end() {
    if (!is_settled_) settle();
    l1_.debtor = nullptr;
}

std::span<const std::byte> Backlog::take_jobs() {
    work_ = 0;
    return {jobs_, std::exchange(size_, 0)};
}

void Backlog::hand_over() {
    const auto jobs = take_jobs();
    if (witness) witness->hands_over(*this, jobs);
    hand_over(std::make_shared<const Batch>(jobs.begin(), jobs.end()));
}

void Backlog::hand_over(std::shared_ptr<const Batch> batch) {
    has_handed_over_ = true, is_settled_ = false;
    crew_.give(line_, std::move(batch));
}

void Backlog::settle() {
    const auto jobs = take_jobs();
    if (witness) witness->settles(*this, jobs);
    settle(jobs);
    l1_.clear_marks();
    is_settled_ = true;
}

void Backlog::settle(std::span<const std::byte> jobs) {
    if (std::exchange(has_handed_over_, false)) crew_.finish(line_);
    run_jobs(jobs, contents_);
}

}  // namespace xbench::tensix
