#include "races/report.h"

#include <algorithm>

#include "base/text.h"
#include "races/thread.h"

namespace xbench::races {
namespace {

using Kind = Access::Kind;

struct Words {
    const char *deed, *noun, *doing;
};

Words words_for(Side side) {
    switch (side.access.kind) {
        case Kind::kLoad:
            return {"loads", "a load", "reading"};
        case Kind::kStore:
            return {"changes", "a store", "changing"};
        case Kind::kUnpack:
            return {"unpacks", "the unpacker", "reading"};
        case Kind::kPack:
            return {side.writes ? "packs" : "accumulates onto", "the packer", "filling"};
        case Kind::kRead:
            return side.writes ? Words{"reads into", "a read", "filling"} : Words{"reads", "a read", "fetching"};
        case Kind::kSend:
            return {"sends", "a write", "sending"};
        case Kind::kLand:
            return {"writes", "a write", "filling"};
        default:
            return {"increments", "an increment", "changing"};
    }
}

bool began_before(Side a, Side b) { return b.access.knows(a.access.begun); }

// The last signal from one access's thread that the other access came after.
std::optional<Site> signal_between(const Access& from, const Access& to) {
    if (from.begun.thread == to.begun.thread) return std::nullopt;
    const auto place = from.thread().signal_at(to.epoch_of(from.thread().id));
    return place ? std::optional(from.thread().site(*place)) : std::nullopt;
}

Place last_wait(const Access& access, const Access& other) {
    return access.thread().core != other.thread().core && access.waits().flag.pc ? access.waits().flag
                                                                                 : access.waits().any;
}

}  // namespace

Site site_of(const Access& access) { return access.thread().site(access.place()); }

const char* deed_of(const Access& read) { return words_for({read, false}).deed; }

const char* barrier_for(const Access& access) {
    if (access.kind == Kind::kRead) return "noc_async_read_barrier()";
    return access.posted ? "noc_async_posted_writes_flushed()"
                         : "noc_async_write_barrier() or noc_async_writes_flushed()";
}

Race::Race(Scene scene, Node node, Range range, std::pair<Side, Side> sides)
    : world_(scene.world),
      judge_(scene.judge),
      node_(node),
      range_(range),
      earlier_(sides.first),
      later_(sides.second),
      issued_before_(began_before(earlier_, later_)) {}

Race::Race(Scene scene, Node node, Range range, Side first, Side second)
    : Race(scene, node, range, began_before(second, first) ? std::pair{second, first} : std::pair{first, second}) {}

Race Race::blaming_second(Scene scene, Node node, Range range, Side first, Side second) {
    return Race(scene, node, range, {first, second});
}

std::optional<Violation> Race::violation() const {
    return judge_.is_on(check()) ? compose(check(), deed(), text("\n", cure())) : std::nullopt;
}

void Race::fail() const {
    if (auto it = violation()) judge_.fail(std::move(*it));
}

void Race::note(const char* why_harmless) const {
    if (!judge_.is_news(check(), site_of(later_.access))) return;
    if (auto it = compose(check(), deed(), text(". ", why_harmless))) judge_.note(std::move(*it));
}

void Race::fail_as(Check check, const std::string& deed, const char* cure) const {
    if (auto it = compose(check, deed, text("\n", cure))) judge_.fail(std::move(*it));
}

void Race::note_as(Check check, const std::string& deed, const char* cure) const {
    if (!judge_.is_news(check, site_of(later_.access))) return;
    if (auto it = compose(check, deed, text("\n", cure))) judge_.note(std::move(*it));
}

Check Race::check() const {
    const Access& access = earlier_.access;
    if (!issued_before_ || !access.is_transfer() || access.lands()) return Check::Race;
    if (earlier_.writes) return Check::ReadBarrier;
    return node_ == Node{false, access.thread().core} ? Check::WriteSource : Check::Race;
}

std::string Race::bytes() const {
    const bool local = node_ == Node{false, later_.access.thread().core};
    return text(count(range_.size(), "byte"), " at ", describe(world_, node_, range_.start),
                local ? "" : " of " + world_.name(node_));
}

std::string Race::deed() const {
    const Words other = words_for(earlier_);
    return text(words_for(later_).deed, " ", bytes(), " while ", other.noun, " may ", issued_before_ ? "still " : "",
                "be ", other.doing, " them. That is by ", kMention);
}

void Race::add_signals(Finding& finding) const {
    const Access &earlier = earlier_.access, &later = later_.access;
    const auto add = [&](const std::string& sentence, std::initializer_list<Site> sites) {
        finding.text += ". " + sentence;
        finding.mentions.insert(finding.mentions.end(), sites);
    };
    const auto add_signal = [&](const Access& from, const Access& to, const char* flaw) {
        const auto signal = signal_between(from, to);
        if (const Place wait = last_wait(to, from); signal && wait.pc)
            add(text("The signal by ", kMention, ", awaited by ", kMention, ", ", flaw),
                {*signal, to.thread().site(wait)});
        else if (signal)
            add(text("The signal by ", kMention, " ", flaw), {*signal});
        else if (wait.pc)
            add(text("The wait by ", kMention, " does not cover it"), {to.thread().site(wait)});
    };
    if (earlier.setting->polled_at) {
        add(text("The poll by ", kMention, " shows only that its own 16 bytes have landed"),
            {*earlier.setting->polled_at});
    } else if (issued_before_) {
        if (earlier.begun.thread != later.begun.thread) add_signal(earlier, later, "does not wait for that request");
    } else {
        add_signal(earlier, later, "comes before that access");
        if (signal_between(later, earlier)) add_signal(later, earlier, "comes before this one");
    }
    if (earlier.setting->flushed_at.pc && issued_before_)
        add(text("The flush by ", kMention, " shows only that the data has left"),
            {earlier.thread().site(earlier.setting->flushed_at)});
}

std::string Race::cure() const {
    const Access &earlier = earlier_.access, &later = later_.access;
    const char* when = earlier.begun.thread == later.begun.thread ? " first" : " before the signal";
    if (earlier.lands() && earlier.setting->polled_at) return "Send a flag after the data, and poll that";
    if (issued_before_ && !earlier.lands()) return text("Call ", barrier_for(earlier), when);
    if (issued_before_)
        return text(earlier.posted ? "Make the write not posted, and call " : "Call ",
                    earlier.kind == Kind::kAdd ? "noc_async_atomic_barrier()" : "noc_async_write_barrier()", when,
                    ": only packets to one destination, on one NoC and channel, arrive in order");
    if (earlier.waits().doubtful || later.waits().doubtful)
        return "That semaphore counts several senders, so one's increments can stand in for another's. Give each its "
               "own";
    if (earlier.thread().core != later.thread().core)
        return "Signal only after an access is done, and wait for that signal before the other";
    return cure_within_core();
}

std::string Race::cure_within_core() const {
    constexpr const char* kThreeThreads =
        "A compute kernel is three threads. Only the unpack thread waits in cb_wait_front, and only the pack thread in "
        "cb_reserve_back. Keep the access to one with UNPACK() or PACK(), or order it by a mailbox, as "
        "read_tile_value() and get_tile_address() do";
    constexpr const char* kThroughCb =
        "Hand the bytes over through a CB. Write only the pages at get_write_ptr that cb_reserve_back has granted, and "
        "read only those at get_read_ptr that cb_wait_front has covered. Each call counts from the last push or pop";
    const Access &earlier = earlier_.access, &later = later_.access;
    if (earlier.thread().kernel != later.thread().kernel) {
        const auto is_scalar = [](const Access& it) { return it.thread().computes && !it.is_tile(); };
        return is_scalar(earlier) || is_scalar(later) ? text(kThroughCb, ". ", kThreeThreads) : kThroughCb;
    }
    if (earlier.is_tile() && later.is_tile())
        return "The unpacker and the packer are separate threads: pass the tile through a CB, with a push and a wait";
    if (earlier.place().thread != later.place().thread) return kThreeThreads;
    return "A call only queues its work for the unpacker or the packer\nCall tensix_sync() to wait for that";
}

std::optional<Violation> Race::compose(Check check, const std::string& deed, const std::string& cure) const {
    Finding finding{site_of(later_.access), deed, {site_of(earlier_.access)}};
    if (!judge_.applies(check, finding.site) || !judge_.applies(check, finding.mentions[0])) return std::nullopt;
    add_signals(finding);
    if (!std::ranges::all_of(finding.mentions, [&](Site site) { return judge_.applies(check, site); }))
        return std::nullopt;
    finding.text += cure;
    return Violation{std::move(finding), check};
}

}  // namespace xbench::races
