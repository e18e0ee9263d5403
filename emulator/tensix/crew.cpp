#include "tensix/crew.h"

#include <cstring>
#include <system_error>
#include <utility>

namespace xbench::tensix {
namespace {

// Waking a thread takes as long as a small batch.
constexpr uint32_t kBatchesWorthAThread = 4;
// Past this many the simulation works too, which bounds their memory.
constexpr uint32_t kMostWaitingBatches = 1024;

}  // namespace

void run_jobs(std::span<const std::byte> jobs, Contents& contents) {
    for (const std::byte *job = jobs.data(), *end = job + jobs.size(); job != end;) {
        JobFunction function;
        std::memcpy(&function, job, sizeof function);
        job = function(job + sizeof function, contents);
    }
}

void Crew::give(Line& line, std::shared_ptr<const Batch> batch) {
    if (!most_helpers_) return run_jobs(*batch, *line.contents);
    Lock lock(mutex_);
    line.batches.push_back(std::move(batch));
    list(line);
    if (++waiting_batches_ > kMostWaitingBatches) {
        lock.unlock();
        return finish(line);
    }
    if (waiting_batches_ < kBatchesWorthAThread) return;
    if (idle_) return has_work_.notify_one();
    if (helpers_.size() >= std::min<size_t>(most_helpers_, listed_.size())) return;
    try {
        helpers_.emplace_back(&Crew::help, this);
    } catch (const std::system_error&) {
        // The host allows no more threads, and `finish` needs none.
    }
}

void Crew::finish(Line& line) {
    Lock lock(mutex_);
    while (line.is_in_hand || !line.batches.empty()) {
        if (Line* other = line.is_in_hand ? next_line() : &line) {
            run_one(lock, *other);
            list(*other);
        } else {
            has_progressed_.wait(lock);
        }
    }
}

void Crew::dismiss() {
    Lock lock(mutex_);
    is_dismissed_ = true;
    for (Line* line : std::exchange(listed_, {})) line->is_listed = false;
    lock.unlock();
    has_work_.notify_all();
    for (std::thread& helper : helpers_) helper.join();
    helpers_.clear();
    is_dismissed_ = false;
}

void Crew::help() {
    for (Lock lock(mutex_); !is_dismissed_;) {
        if (Line* line = next_line()) {
            while (!line->batches.empty()) run_one(lock, *line);
            has_progressed_.notify_one();
            continue;
        }
        ++idle_;
        has_work_.wait(lock);
        --idle_;
    }
}

Crew::Line* Crew::next_line() {
    while (!listed_.empty()) {
        Line* line = listed_.front();
        listed_.pop_front();
        line->is_listed = false;
        if (!line->is_in_hand && !line->batches.empty()) return line;
    }
    return nullptr;
}

void Crew::run_one(Lock& lock, Line& line) {
    std::shared_ptr<const Batch> batch = std::move(line.batches.front());
    line.batches.pop_front();
    --waiting_batches_;
    line.is_in_hand = true;
    lock.unlock();
    run_jobs(*batch, *line.contents);
    batch.reset();
    lock.lock();
    line.is_in_hand = false;
}

void Crew::list(Line& line) {
    if (!line.is_in_hand && !line.batches.empty() && !std::exchange(line.is_listed, true)) listed_.push_back(&line);
}

}  // namespace xbench::tensix
