#include "races/access.h"

#include <algorithm>

namespace xbench::races {

void Access::join_route(Route& its_route) {
    route = next = &its_route;
    previous = its_route.previous;
    previous->next = its_route.previous = this;
}

Setting& Access::own_setting() {
    if (setting->references > 1) setting = Ref(new Setting(*setting));
    return *setting;
}

Clock Access::clock() const {
    Clock clock = setting->clock;
    clock.set({begun.thread, epoch_of(begun.thread)});
    return clock;
}

Access* Access::landing_on(Node target) const {
    for (Access& it : landings())
        if (it.node() == target) return &it;
    return nullptr;
}

void Access::witness(Stamp stamp) {
    if (seen.epoch)
        own_setting().also_seen.push_back(stamp);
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
