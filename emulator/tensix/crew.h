// The host's threads that work off cores' backlogs while the simulation goes on.
//
// One core's batches run in order, on one thread at a time, so no result depends on how many threads there are.
#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "tensix/contents.h"

namespace xbench::tensix {

// Jobs, one after another. Each starts with the function that does it, which gives where the next one starts.
using Batch = std::vector<std::byte>;
using JobFunction = const std::byte* (*)(const std::byte* job, Contents& contents);
void run_jobs(std::span<const std::byte> jobs, Contents& contents);

// Only the simulation's thread calls it.
class Crew {
public:
    struct Line {
        Contents* contents;
        std::deque<std::shared_ptr<const Batch>> batches = {};
        bool is_listed = false, is_in_hand = false;
    };

    ~Crew() { dismiss(); }

    // The simulation's own is one of them.
    void allow_threads(uint32_t count) { most_helpers_ = count - 1; }

    void give(Line& line, std::shared_ptr<const Batch> batch);
    void finish(Line& line);
    // No thread outlives a launch, so a script may fork. All lines must be finished.
    void dismiss();

private:
    using Lock = std::unique_lock<std::mutex>;

    void help();
    Line* next_line();
    void run_one(Lock& lock, Line& line);
    void list(Line& line);

    std::mutex mutex_;
    std::condition_variable has_work_, has_progressed_;
    std::deque<Line*> listed_;
    std::vector<std::thread> helpers_;
    uint32_t most_helpers_ = 0, idle_ = 0, waiting_batches_ = 0;
    bool is_dismissed_ = false;
};

}  // namespace xbench::tensix
