// compute_init: whether each piece of state that a vector function reads is as its own init would leave it.
#pragma once

#include <deque>

#include "checks/judge.h"
#include "checks/lagging.h"

namespace xbench::checks {

// The values of an init's template parameters. A function has abi::kAnyOption for those that it lacks.
using InitOptions = std::vector<uint32_t>;
using InitSettings = std::vector<std::pair<uint32_t, uint32_t>>;  // pieces, with their values

// What only the toolchain knows. An init goes by its number.
struct InitProbe {
    std::function<std::string(uint32_t, const InitOptions&)> name;
    // It builds and runs the init alone, so the first answer is slow.
    std::function<std::optional<InitSettings>(Site, uint32_t, const InitOptions&)> settings;
    // Whether the instruction there is in the kernel's own source, and not in a function of tt-metal's.
    std::function<bool(Site)> is_by_hand;
};

class VectorInits {
public:
    VectorInits(Judge& judge, const InitProbe& probe) : judge_(judge), probe_(probe) {}

    void hear(const Processor& processor, abi::Trap trap);

    void pass(const tensix::Origin& origin, const tensix::vector::Bracket& bracket);
    void set(const tensix::Origin& origin, uint32_t piece, uint32_t value);
    void hold(const tensix::Origin& origin, uint32_t vectors);
    // `family` is that of the matrix unit's init in force.
    void read(const tensix::Origin& origin, const tensix::vector::Reading& reading, abi::Family family);

    InitSettings of_last_init(uint32_t thread) const;

private:
    using Pieces = tensix::vector::Pieces;

    struct Call {
        abi::VectorCall kind;
        uint32_t init;  // its own number, or that of the init which it needs
        InitOptions options;
        Site site;
    };

    // Who set a piece last.
    struct Setter {
        Site site;
        uint32_t init = 0;  // as in its Call, or 0 outside the API's vector calls
        bool is_init = false;
        bool spoils = false;  // SFPI has taken the register for a value of its own
    };

    // What an init sets.
    struct Effect {
        uint32_t init;
        InitOptions options;
        std::optional<Site> site;  // none if it was probed
        Pieces pieces = 0;
        std::array<uint32_t, tensix::vector::kPieces> values{};
    };

    // A programmable constant, as code outside the API's vector calls last set it.
    struct OwnConstant {
        Site site;
        uint32_t value;
        std::optional<Site> first_reader = {};
    };

    struct Thread {
        InitOptions options;                    // of the call to come
        std::deque<std::optional<Call>> ahead;  // brackets that its instructions have yet to reach. None is an end.
        uint32_t depth = 0;
        std::optional<Call> call;  // the outermost
        Pieces written = 0, read = 0;
        uint32_t vectors_held = 0;
        Site holder{};
        std::array<uint32_t, tensix::vector::kPieces> values{};  // as it last set them
        std::vector<Effect> effects;                             // of the inits that it has called, the latest last
        std::vector<Effect> probed;
    };

    std::optional<Setter>& setter(uint32_t thread, uint32_t piece);
    Setter setter_at(Site site) const;
    void spoil_registers(Thread& thread);
    void learn(Thread& thread, const tensix::vector::Bracket& bracket);
    const Effect* own_effect(Thread& thread);

    void read_in_function(Thread& thread, const tensix::vector::Reading& reading);
    void read_elsewhere(Site site, const tensix::vector::Reading& reading, abi::Family family);
    void read_own_constant(Site site, const tensix::vector::Reading& reading, const Setter& last);
    void blame_init(const Thread& thread, const Effect& own, uint32_t piece);
    void note_unset(const Call& call, uint32_t piece);
    void reject(Finding finding);

    Judge& judge_;
    const InitProbe& probe_;
    std::array<Thread, tensix::kThreads> threads_;
    std::array<std::array<std::optional<Setter>, tensix::vector::kPieces>, tensix::kThreads> setters_;
    std::array<std::optional<OwnConstant>, 4> own_constants_;
    std::set<Site> settled_;  // where nothing more is to be said
};

}  // namespace xbench::checks
