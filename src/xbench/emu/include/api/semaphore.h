// The object form of the semaphore calls.
#pragma once

#include "api/dataflow/noc.h"

// Blackhole's readers and writers have only this scope.
enum class SemScope : uint8_t { LOCAL_NONATOMIC };

struct SemaphoreBindingToken {
    uint32_t id;
    SemScope scope;
};

template <ProgrammableCoreType CoreType = ProgrammableCoreType::TENSIX>
class Semaphore {
public:
    XBENCH_API explicit Semaphore(SemaphoreBindingToken token) : Semaphore(token.id) {}
    XBENCH_API explicit Semaphore(uint32_t id) : address_(get_semaphore(id)) {}

    // On this core. As on silicon, `up` and `down` are a load and a store, so they race with remote increments.
    XBENCH_API uint32_t value() const { return *word(); }
    XBENCH_API void set(uint32_t value) const { *word() = value; }
    XBENCH_API void wait(uint32_t value) const { noc_semaphore_wait(word(), value); }
    XBENCH_API void wait_min(uint32_t value) const { noc_semaphore_wait_min(word(), value); }
    XBENCH_API void up(uint32_t amount) const { set(value() + amount); }
    XBENCH_API void down(uint32_t amount) const {
        wait_min(amount);
        set(value() - amount);
    }

    XBENCH_API void up(const Noc& noc, uint32_t x, uint32_t y, uint32_t amount,
                       uint8_t vc = NOC_UNICAST_WRITE_VC) const {
        noc_semaphore_inc(get_noc_addr(x, y, address_), amount, noc.get_noc_id(), vc);
    }

    XBENCH_API void inc_multicast(const Noc& noc, uint32_t x_start, uint32_t y_start, uint32_t x_end, uint32_t y_end,
                                  uint32_t amount, uint32_t num_dests) const {
        noc_semaphore_inc_multicast(get_noc_multicast_addr(x_start, y_start, x_end, y_end, address_), amount, num_dests,
                                    noc.get_noc_id());
    }

    // A relay copies this semaphore's value into `target` on other cores.
    XBENCH_API void relay_unicast(const Noc& noc, const Semaphore& target, uint32_t x, uint32_t y) const {
        noc_semaphore_set_remote(address_, get_noc_addr(x, y, target.address_), noc.get_noc_id());
    }

    template <NocOptions Options = NocOptions::DEFAULT>
    XBENCH_API void relay_multicast(const Noc& noc, const Semaphore& target, uint32_t x_start, uint32_t y_start,
                                    uint32_t x_end, uint32_t y_end, uint32_t num_dests, bool linked = false) const {
        const uint64_t rectangle = get_noc_multicast_addr(x_start, y_start, x_end, y_end, target.address_);
        if constexpr (has_flag(Options, NocOptions::MCAST_INCL_SRC)) {
            noc_semaphore_set_multicast_loopback_src(address_, rectangle, num_dests, linked, noc.get_noc_id());
        } else {
            noc_semaphore_set_multicast(address_, rectangle, num_dests, linked, noc.get_noc_id());
        }
    }

    template <NocOptions Options = NocOptions::DEFAULT>
    XBENCH_API void set_multicast(const Noc& noc, uint32_t x_start, uint32_t y_start, uint32_t x_end, uint32_t y_end,
                                  uint32_t num_dests, bool linked = false) const {
        relay_multicast<Options>(noc, *this, x_start, y_start, x_end, y_end, num_dests, linked);
    }

private:
    XBENCH_API volatile uint32_t* word() const { return reinterpret_cast<volatile uint32_t*>(address_); }

    uint32_t address_;
};
