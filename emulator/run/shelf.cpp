#include "run/shelf.h"

#include <string_view>

namespace xbench {
namespace {

size_t hash_of(const Launch& launch) {
    size_t hash = 0;
    const auto add = [&hash](const auto& items) {
        const std::string_view bytes(reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]);
        hash = hash * 31 + std::hash<std::string_view>{}(bytes);
    };
    for (const Launch::Kernel& kernel : launch.kernels) {
        for (const auto& image : kernel.images) add(image->code);
        for (const std::vector<uint32_t>& args : kernel.args) add(args);
        add(kernel.common_args), add(kernel.cores);
    }
    for (const Launch::CircularBuffer& cb : launch.cbs) add(std::array{cb.address, cb.pages, cb.page_bytes});
    return hash;
}

}  // namespace

std::shared_ptr<const Tape> Shelf::tape_for(const Launch& launch, const Memories& memories) {
    if (entries_.size() >= kMostLaunches) entries_.clear(), bytes_ = 0;
    Entry& entry = *(latest_ = &entries_[hash_of(launch)]);
    entry.seen_before = std::exchange(entry.seen_at, ++launches_);
    if (entry.tape && entry.launch->is_same_program(launch) && entry.tape->fits(memories)) return entry.tape;
    entry.misses += entry.tape != nullptr;
    return nullptr;
}

// A model goes round its launches, so dropping the oldest tape for the newest would leave none to be played. Only those
// make way that have not been wanted for a whole round of this one's.
size_t Shelf::room() {
    drop_tape(*latest_);
    if (latest_->misses >= kMostMisses) return 0;
    if (bytes_ + kMostBytesOfOne > kMostBytes)
        for (auto& [hash, entry] : entries_)
            if (entry.seen_at < latest_->seen_before) drop_tape(entry);
    return bytes_ + kMostBytesOfOne > kMostBytes ? 0 : kMostBytesOfOne;
}

void Shelf::keep(const Launch& launch, std::shared_ptr<const Tape> tape) {
    if (!tape) return void(latest_->misses = kMostMisses);
    bytes_ += tape->bytes();
    latest_->launch = std::make_unique<Launch>(launch);
    latest_->tape = std::move(tape);
}

void Shelf::drop_tape(Entry& entry) {
    if (entry.tape) bytes_ -= entry.tape->bytes();
    entry.tape.reset();
    entry.launch.reset();
}

}  // namespace xbench
