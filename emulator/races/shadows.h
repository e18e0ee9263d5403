// For each byte that a launch touches: the write that gave it its value, and who has used that value since.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "base/intervals.h"
#include "races/cell.h"
#include "races/scene.h"

namespace xbench::races {

// What a write leaves in memory.
struct Bytes {
    enum class Change : uint8_t { kCompare, kSame, kDifferent, kOwn };

    const uint8_t* data;  // null if they are not known
    Change change;        // kCompare: memory still holds the old ones. kOwn: and they are its source
};

class Shadows {
public:
    Shadows(Scene scene, std::function<bool(const Access&)> goes_to_flag);

    // Returns the parts of `range` that nothing has written. They are good until the next call.
    const std::vector<Range>& read(Node node, Range range, const Ref<Access>& access);

    // Flags order their own writes, so a write `to_flag` is held only against readers.
    void write(Node node, Range range, const Ref<Access>& access, Bytes bytes, bool to_flag);

    const Cell* find(Node node, uint32_t address) { return of(node).find(address); }

    // A poll has shown that `unit` of a longer transfer has landed, which `piece` now stands for.
    void replace_writer(Node node, Range unit, const Access& whole, const Ref<Access>& piece);

    // Whether there would have been a race, had some write changed the bytes that it found.
    bool relies_on_equal_writes() const { return relies_on_equal_writes_; }
    // It is told of the bytes that a transfer is about to leave as they are.
    std::function<void(Node, Range)> on_equal_write;

private:
    Intervals<Cell>& of(Node node) { return (node.dram ? banks_ : cores_)[node.index]; }
    bool host_wrote(Node node, Range range) const;
    bool is_blank(Node node, Range part, const Cell& cell) const;
    bool changes(Node node, Range part, const Cell& cell, const Access& access, Bytes bytes) const;
    void overwrite(Node node, Range part, Cell& cell, const Ref<Access>& access, const uint8_t* data, bool to_flag);
    bool raises_a_count(Node node, Access& send, const Access& write, const uint8_t* word);

    Scene scene_;
    World& world_ = scene_.world;
    std::function<bool(const Access&)> goes_to_flag_;
    std::vector<Intervals<Cell>> cores_, banks_;
    std::vector<Range> blanks_;
    bool relies_on_equal_writes_ = false;
};

}  // namespace xbench::races
