// Counts its launches in the word that arg 1 names, and leaves that arg in word 0.
// Arg 2 says which arg to put in word 15.
#include "report.h"

void kernel_main() {
    Report report;
    const uint32_t counter = get_arg_val<uint32_t>(1);
    report[counter] = report[counter] + 1;
    report[0] = counter;
    report[15] = get_arg_val<uint32_t>(get_arg_val<uint32_t>(2));
}
