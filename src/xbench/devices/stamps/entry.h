// Follows a kernel whose kernel_main has been renamed. pad.py describes the words that it uses.

#if defined(COMPILE_FOR_TRISC)
#define XBENCH_STAMP_RECORD (2 + COMPILE_FOR_TRISC)
#elif defined(COMPILE_FOR_NCRISC)
#define XBENCH_STAMP_RECORD 1
#else
#define XBENCH_STAMP_RECORD 0
#endif

void kernel_main() {
    const auto xbench_gate = reinterpret_cast<volatile unsigned*>(XBENCH_STAMP_PAD) + 30;
    const auto xbench_record = reinterpret_cast<volatile unsigned*>(XBENCH_STAMP_PAD) + 6 * XBENCH_STAMP_RECORD;

    if (const unsigned xbench_window = xbench_gate[0]) {
        const unsigned xbench_next = ((xbench_clock_low() - xbench_gate[1]) | (xbench_window - 1)) + 1 + xbench_gate[1];
        while (static_cast<int>(xbench_clock_low() - xbench_next) < 0) {
        }
    }

    // Only a load and a store fall between the two stamps. The whole clock is read outside them.
    xbench_store_clock(xbench_record);
    xbench_record[2] = xbench_clock_low();
    asm volatile("" ::: "memory");
    xbench_stamped_main();
#if defined(COMPILE_FOR_TRISC)
    ckernel::tensix_sync();  // what it has queued is part of its work
#endif
    asm volatile("" ::: "memory");
    xbench_record[3] = xbench_clock_low();
    xbench_store_clock(xbench_record + 4);
}
