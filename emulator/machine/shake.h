// Seeded random delays, which let a launch take the orders that a busy card could.
#pragma once

#include <cstdint>
#include <random>
#include <unordered_map>

#include "base/bits.h"

namespace xbench {

class Shake {
public:
    explicit Shake(uint64_t seed) : random_(seed) {}

    // After each of a processor's calls.
    Cycle processor_delay(uint32_t number) { return draw(processors_[number]); }

    // When a packet that is due at `time` arrives. Those on one route keep their order.
    Cycle arrival(uint32_t route, Cycle time) {
        Temper& it = routes_[route];
        return it.last_arrival = std::max(it.last_arrival, time + draw(it));
    }
    // The same for what has no order, such as an answer.
    Cycle stray_delay() { return draw(strays_); }

private:
    // Some parts are slow all along, some stall now and then, and some keep their pace.
    struct Temper {
        uint32_t one_in = 0, longest = 0;
        Cycle last_arrival = 0;
    };

    // The standard fixes the generator's numbers, but not its distributions'. A seed must replay anywhere.
    Cycle draw(Temper& temper) {
        constexpr uint32_t kOneIn[] = {1, 2, 8, UINT32_MAX}, kLongest[] = {256, 2048, 16384};
        if (!temper.one_in) temper = {kOneIn[random_() % std::size(kOneIn)], kLongest[random_() % std::size(kLongest)]};
        return random_() % temper.one_in ? 0 : random_() % temper.longest;
    }

    std::mt19937_64 random_;
    std::unordered_map<uint32_t, Temper> processors_, routes_;
    Temper strays_;
};

}  // namespace xbench
