// Records that come and go by the million: named by index, reused, and queued without allocation.
#pragma once

#include <cstdint>
#include <vector>

namespace xbench::noc {

using Id = uint32_t;
inline constexpr Id kNone = ~Id{0};

// `add` may move the records, so a reference does not outlive the next one.
template <class Record>
class Pool {
public:
    Id add(const Record& record) {
        if (unused_ == kNone) {
            records_.push_back(record);
            return Id(records_.size() - 1);
        }
        const Id id = unused_;
        unused_ = records_[id].next;
        records_[id] = record;
        return id;
    }

    void remove(Id id) {
        records_[id].next = unused_;
        unused_ = id;
    }

    void clear() {
        records_.clear();
        unused_ = kNone;
    }

    Record& operator[](Id id) { return records_[id]; }
    const Record& operator[](Id id) const { return records_[id]; }

private:
    std::vector<Record> records_;
    Id unused_ = kNone;
};

// First in, first out, threaded through the records' own `next`.
struct Queue {
    Id front = kNone;
    Id back = kNone;

    bool empty() const { return front == kNone; }

    void push(auto& records, Id id) {
        records[id].next = kNone;
        (empty() ? front : records[back].next) = id;
        back = id;
    }

    Id pop(auto& records) {
        const Id id = front;
        front = records[id].next;
        return id;
    }
};

}  // namespace xbench::noc
