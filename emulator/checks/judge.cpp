#include "checks/judge.h"

#include <algorithm>

namespace xbench {
namespace {

std::vector<Site> listed(std::optional<Site> site) { return site ? std::vector{*site} : std::vector<Site>{}; }

}  // namespace

const Waivers::result_type& Judge::waivers_at(Site site) {
    site.core = 0;
    const auto [answer, added] = answers_.try_emplace(site);
    if (added) answer->second = waivers_(site);
    return answer->second;
}

bool Judge::is_first(Check check, Site site) {
    site.ra = 0;
    return noted_.insert({check, site}).second;
}

bool Judge::applies(Check check, Site site) { return checks_[check] && Checks{std::get<0>(waivers_at(site))}[check]; }

bool Judge::is_excused(Check check, Site site) { return !Checks{std::get<1>(waivers_at(site))}[check]; }

bool Judge::is_news(Check check, Site site) { return applies(check, site) && is_first(check, site); }

void Judge::note(Check check, Site site, std::string text, std::optional<Site> mention) {
    if ((!mention || applies(check, *mention)) && is_news(check, site))
        notes_.push_back({{site, std::move(text), listed(mention)}, check});
}

void Judge::fail(Violation violation) {
    const auto excused = [&](Site each) { return is_excused(violation.check, each); };
    if (!excused(violation.finding.site) || !std::ranges::all_of(violation.finding.mentions, excused)) throw violation;
    violation.excused = true;
    if (is_first(violation.check, violation.finding.site)) notes_.push_back(std::move(violation));
}

void Judge::fail(Check check, Site site, std::string text, std::optional<Site> mention) {
    fail({{site, std::move(text), listed(mention)}, check});
}

}  // namespace xbench
