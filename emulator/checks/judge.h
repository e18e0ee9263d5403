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

// A bit for each check that a comment waives on a site's line, a bit for each that is only a note there, and that line.
using Waivers = std::function<std::tuple<uint64_t, uint64_t, std::string>(Site)>;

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

    // The same for each thread that runs that line of source. The first answer is slow.
    const std::string& line_of(Site site) { return std::get<2>(waivers_at(site)); }

    // Of what a kernel may do on purpose, but which could explain a wrong result or a hang. Only those show it.
    template <typename Describe>
    void hint(Check check, Site site, Describe describe, std::vector<Site> mentions = {}) {
        if (is_on(check) && hinted_.insert({site.kernel, site.thread, site.pc}).second)
            hints_.push_back({{site, describe(), std::move(mentions)}, check});
    }
    const std::vector<Violation>& hints() const { return hints_; }

    // Of a rule that was broken harmlessly.
    void note(Check check, Site site, std::string text, std::optional<Site> mention = {});
    // The caller has found that it is news.
    void note(Violation violation) { notes_.push_back(std::move(violation)); }
    // These throw, unless all the sites are excused. Then they leave a note, and the launch goes on.
    void fail(Violation violation);
    void fail(Check check, Site site, std::string text, std::optional<Site> mention = {});

    const std::vector<Violation>& notes() const { return notes_; }
    void forget_notes() { notes_.clear(), noted_.clear(), hints_.clear(), hinted_.clear(); }

private:
    const Waivers::result_type& waivers_at(Site site);
    bool is_first(Check check, Site site);

    Checks checks_;
    Waivers waivers_;
    std::map<Site, Waivers::result_type> answers_;  // for core 0, since all have the same code
    std::vector<Violation> notes_, hints_;
    std::set<std::tuple<uint16_t, uint16_t, uint32_t>> hinted_;
    std::set<std::pair<Check, Site>> noted_;  // without `ra`
};

}  // namespace xbench
