// Those who watch a part of the chip. The part tells them what it does, and knows nothing else of them.
#pragma once

#include <type_traits>
#include <vector>

namespace xbench {

template <typename Observer>
struct Observers : std::vector<Observer*> {
    template <typename... Parameters>
    void tell(void (Observer::*event)(Parameters...), std::type_identity_t<Parameters>... arguments) const {
        for (Observer* observer : *this) (observer->*event)(arguments...);
    }
};

}  // namespace xbench
