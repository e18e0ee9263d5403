#include "races/access.h"

#include <algorithm>

namespace xbench::races {

void Access::join_route(Route& its_route) {
    route = next = &its_route;
    previous = its_route.previous;
    previous->next = its_route.previous = this;
}

bool Access::is_known_otherwise(const Clock& then) const {
    // What has landed anywhere has left its source.
    return std::ranges::any_of(also_seen, [&](Stamp stamp) { return then.knows(stamp); }) ||
           std::ranges::any_of(landings, [&](const Landing& landing) { return landing.access->is_known(then); });
}

void Access::witness(Stamp stamp) {
    if (seen.epoch)
        also_seen.push_back(stamp);
    else
        seen = stamp;
}

void Access::witness_those_ahead(Stamp stamp, const Clock& then) {
    if (!route) return;
    for (Link* link = previous; link != route; link = link->previous) {
        Access& ahead = static_cast<Access&>(*link);
        if (ahead.is_known(then)) return;  // and with it all before it
        if (ahead.lands()) ahead.witness(stamp);
    }
}

}  // namespace xbench::races
