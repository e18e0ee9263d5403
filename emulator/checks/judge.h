// Decides what becomes of a broken rule: a Violation that stops the launch, a note, or nothing.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "checks/check.h"

namespace xbench {

// A bit for each check that a comment waives on a site's line, and for each that is only a note there.
using Waivers = std::function<std::pair<uint64_t, uint64_t>(Site)>;

class Judge {
public:
    Judge(Checks checks, Waivers waivers) : checks_(checks), waivers_(std::move(waivers)) {}

    bool is_on(Check check) const { return checks_[check]; }
    // Whether a check is on, and not waived there. Ask once the rule is known to be broken: the first answer is slow.
    bool applies(Check check, Site site);
    // Whether the code there is tt-metal's own, which the user cannot mend.
    bool is_excused(Check check, Site site);
    // True the first time that a check which applies is asked about at a site.
    bool is_news(Check check, Site site);

    // Of a rule that was broken harmlessly.
    void note(Check check, Site site, std::string text, std::optional<Site> mention = {});
    // The caller has found that it is news.
    void note(Violation violation) { notes_.push_back(std::move(violation)); }
    // These throw, unless all the sites are excused. Then they leave a note, and the launch goes on.
    void fail(Violation violation);
    void fail(Check check, Site site, std::string text, std::optional<Site> mention = {});

    const std::vector<Violation>& notes() const { return notes_; }
    void forget_notes() { notes_.clear(), noted_.clear(); }

private:
    std::pair<uint64_t, uint64_t> waivers_at(Site site);
    bool is_first(Check check, Site site);

    Checks checks_;
    Waivers waivers_;
    std::map<Site, std::pair<uint64_t, uint64_t>> answers_;  // for core 0, since all have the same code
    std::vector<Violation> notes_;
    std::set<std::pair<Check, Site>> noted_;  // without `ra`
};

}  // namespace xbench
