#include "noc/network.h"

#include <algorithm>
#include <queue>

namespace xbench::noc {

// Each interface and each bank serves one transfer at a time.
class Network::Model {
public:
    struct Entry {
        Event event;
        uint64_t order;
        bool operator<(const Entry& o) const { return std::tie(event.time, order) > std::tie(o.event.time, o.order); }
    };
    Chip chip;
    std::priority_queue<Entry> events;
    std::map<int, Cycle> free_at;
    uint64_t order = 0;
    Cycle now = 0;

    void add(Event::Kind kind, const Transfer& t, Cycle time, Coord core) {
        events.push({{kind, core, t.tag, time}, order++});
    }
};

Network::Network(const Chip& chip) : model_(std::make_unique<Model>()) { model_->chip = chip; }
Network::~Network() = default;

void Network::reset() {
    model_->events = {};
    model_->free_at.clear();
    model_->now = 0;
}

void Network::issue(const Transfer& t, Cycle time) {
    Model& m = *model_;
    const bool read = t.op == Op::Read;
    time = std::max(time, m.now) + Cycle(m.chip.cost(read ? "read_issue" : "write_issue"));
    Cycle& free_at = m.free_at[t.bank >= 0 ? -1 - t.bank : (t.issuer.x * 64 + t.issuer.y) * 2 + t.noc];
    free_at = std::max(free_at, time) + 1 + (t.bytes + 63) / 64;
    const Cycle flight = Cycle(m.chip.cost("hop")) * m.chip.height;
    m.add(Event::Kind::Issued, t, time, t.issuer);
    m.add(Event::Kind::SourceRead, t, free_at, t.issuer);
    for (Coord core : t.multicast ? destinations(t) : std::vector{read ? t.issuer : t.peer})
        m.add(Event::Kind::Delivered, t, free_at + flight, core);
    m.add(Event::Kind::Done, t, free_at + (read || t.posted ? flight : 2 * flight), t.issuer);
}

std::optional<Event> Network::advance(Cycle limit) {
    if (model_->events.empty() || next_time() > limit) return std::nullopt;
    const Event event = model_->events.top().event;
    model_->events.pop();
    model_->now = event.time;
    return event;
}

Cycle Network::next_time() const { return model_->events.empty() ? kNever : model_->events.top().event.time; }

std::vector<Coord> Network::destinations(const Transfer& t) const {
    const auto within = [&](int v, int start, int end) {
        if (t.noc == 1) std::swap(start, end);
        return start <= end ? start <= v && v <= end : v >= start || v <= end;
    };
    std::vector<Coord> cores;
    for (Coord core : model_->chip.cores)
        if (within(core.x, t.peer.x, t.end.x) && within(core.y, t.peer.y, t.end.y) && (t.loopback || core != t.issuer))
            cores.push_back(core);
    return cores;
}

Loads Network::loads() const { return {{}, std::vector<double>(model_->chip.banks.size())}; }

}  // namespace xbench::noc
