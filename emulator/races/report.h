// Words for two accesses that nothing orders: both of them, the signals between their threads, and the usual cure.
#pragma once

#include <optional>
#include <string>

#include "races/access.h"
#include "races/scene.h"

namespace xbench::races {

struct Side {
    const Access& access;
    bool writes;
};

Site site_of(const Access& access);

// Such as "unpacks".
const char* deed_of(const Access& read);

// The call that waits for a read or a write to be done with its local bytes.
const char* barrier_for(const Access& access);

class Race {
public:
    // `first` reached the bytes first in this run.
    Race(Scene scene, Node node, Range range, Side first, Side second);
    // Puts `second` at the head of the message, whichever began first.
    static Race blaming_second(Scene scene, Node node, Range range, Side first, Side second);

    // None if the check is off, or is waived on a line that the message would name.
    std::optional<Violation> violation() const;
    void fail() const;
    void note(const char* why_harmless) const;

    // For flags, which know better what is wrong and how to mend it.
    void fail_as(Check check, const std::string& deed, const char* cure) const;
    void note_as(Check check, const std::string& deed, const char* cure) const;

private:
    Race(Scene scene, Node node, Range range, std::pair<Side, Side> sides);

    Check check() const;
    std::string bytes() const;
    std::string deed() const;
    void add_signals(Finding& finding) const;
    std::string cure() const;
    std::string cure_within_core() const;
    std::optional<Violation> compose(Check check, const std::string& deed, const std::string& cure) const;

    const World& world_;
    Judge& judge_;
    Node node_;
    Range range_;
    Side earlier_, later_;  // in program order, where there is one
    bool issued_before_;    // `earlier_` is known to have begun, though not to have ended
};

}  // namespace xbench::races
