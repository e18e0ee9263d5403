// Each thread pushes the instructions at the address that its arg gives, up to a zero.
// The opcode 0xFF stands for a store of the next word to one of the registers that MOP expands.
#include "api/compute/common.h"

void kernel_main() {
    for (auto* next = reinterpret_cast<volatile uint32_t*>(get_arg_val<uint32_t>(COMPILE_FOR_TRISC)); *next; ++next) {
        const uint32_t word = *next;
        if (word >> 24 == 0xFF) {
            ckernel::mop_sync();
            reinterpret_cast<volatile uint32_t*>(TENSIX_MOP_CFG_BASE)[word & 15] = *++next;
        } else {
            ckernel::instrn_buffer[0] = word;
        }
    }
}
