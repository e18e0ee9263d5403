// A core's wall clock. Every name has a prefix, since a kernel's own defines apply here too.

__attribute__((always_inline)) inline unsigned xbench_clock_low() {
    return *reinterpret_cast<volatile unsigned*>(0xFFB121F0);
}

// Stores the low word, then the high one. The latched high word will not do: a core's processors share the latch.
__attribute__((always_inline)) inline void xbench_store_clock(volatile unsigned* xbench_to) {
    const auto xbench_live_high = reinterpret_cast<volatile unsigned*>(0xFFB121F4);
    unsigned xbench_high, xbench_low;
    do {
        xbench_high = *xbench_live_high;
        xbench_low = xbench_clock_low();
    } while (xbench_high != *xbench_live_high);
    xbench_to[0] = xbench_low;
    xbench_to[1] = xbench_high;
}
