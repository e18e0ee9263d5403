// mailbox: each word that one of a core's processors sends another must be taken, and by the read that it is meant for.
#pragma once

#include <array>
#include <deque>
#include <map>

#include "checks/judge.h"
#include "machine/core.h"

namespace xbench::checks {

class Mail {
public:
    Mail(const Core& core, Judge& judge) : core_(core), judge_(judge) {}

    // A compute thread begins a call that mails a value from the unpack thread to the other two.
    void hear(const Processor& processor);
    void pass(const Processor& processor, uint32_t mailbox, bool sends);
    void end(const Processor& processor);
    void explain_deadlock();

private:
    // The args of such a call.
    using Subject = std::pair<uint32_t, uint32_t>;

    struct Letter {
        Site site;
        std::optional<Subject> subject;
    };
    struct Call {
        Subject subject;
        uint32_t words_left = 0;
    };
    struct Box {
        std::deque<Letter> letters;
        std::map<Site, uint64_t> writes, reads;  // how many each place has made
    };

    // Of BRISC, or else of a compute thread. Null if that has no kernel.
    const Processor* party(uint32_t number) const;
    bool has_ended(uint32_t number) const { return bit(ended_, number) || !party(number); }

    void check_match(const Letter& letter, const Letter& read);
    void check_empty(uint32_t mailbox);
    void reject_counts(uint32_t mailbox, Site site, const std::string& deed);

    const Core& core_;
    Judge& judge_;
    std::array<Call, tensix::kThreads> calls_;
    std::map<uint32_t, Box> boxes_;  // numbered as the core's
    uint32_t ended_ = 0;             // a bit for each party
};

// Such as "the math thread". A mailbox's number is four times its sender's, plus its receiver's.
const char* mail_party_name(uint32_t number);

}  // namespace xbench::checks
