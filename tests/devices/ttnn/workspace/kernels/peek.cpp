// Reports the address, the first word and the last word of a CB, then clears those words.
#include "report.h"

void kernel_main() {
    Report report;
    const uint32_t address = get_write_ptr(get_arg_val<uint32_t>(1));
    const uint32_t last = get_arg_val<uint32_t>(2) / 4 - 1;
    auto* words = reinterpret_cast<volatile uint32_t*>(address);
    report[0] = address;
    report[1] = words[0];
    report[2] = words[last];
    words[0] = 0;
    words[last] = 0;
}
